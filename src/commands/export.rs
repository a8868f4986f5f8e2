//! `shelfgraph export`

#[derive(clap::Args)]
pub struct Options {}

pub async fn run(_: Options) -> anyhow::Result<()> {
    anyhow::bail!("export is not built yet")
}
