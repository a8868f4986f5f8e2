//! `shelfgraph import`

#[derive(clap::Args)]
pub struct Options {}

pub async fn run(_: Options) -> anyhow::Result<()> {
    anyhow::bail!("import is not built yet")
}
