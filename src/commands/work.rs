//! `shelfgraph work`

use anyhow::Result;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use shelfgraph_api::Access;
use shelfgraph_storage::Stage;

use crate::process::{Process, listen};
use crate::settings::Settings;

#[derive(clap::Args)]
pub struct Options {
    #[command(flatten)]
    settings: Settings,
    /// Do only these kinds of work
    #[arg(long, env = "SHELFGRAPH_ONLY", value_name = "STAGES", value_delimiter = ',', num_args = 1..)]
    #[arg(value_parser = PossibleValuesParser::new(Stage::NAMES).try_map(|name| name.parse::<Stage>()))]
    only: Vec<Stage>,
    /// Where to serve /healthz, /readyz and /metrics (nowhere if left out)
    #[arg(long, env = "SHELFGRAPH_LISTEN", value_name = "ADDRESS")]
    listen: Option<String>,
}

pub async fn run(Options { settings, only, listen: address }: Options) -> Result<()> {
    let mut process = Process::start(&settings.apply(Some("work"))?, &settings.telemetry, Access::default()).await?;
    if let Some(address) = &address {
        process.serve(listen(address).await?, shelfgraph_api::operator_routes)?;
    }
    process.work(Stage::ALL.into_iter().filter(|stage| only.is_empty() || only.contains(stage)).collect());
    process.run(std::future::pending()).await
}
