//! `shelfgraph render`

#[derive(clap::Args)]
pub struct Options {}

pub async fn run(_: Options) -> anyhow::Result<()> {
    anyhow::bail!("render is not built yet")
}
