//! `shelfgraph gateway`

#[derive(clap::Args)]
pub struct Options {}

pub async fn run(_: Options) -> anyhow::Result<()> {
    anyhow::bail!("gateway is not built yet")
}
