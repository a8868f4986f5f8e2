//! `shelfgraph demo`

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use shelfgraph_client::Client;
use shelfgraph_client::demo::{Demo, Settings};
use shelfgraph_client::import::FileOptions;
use shelfgraph_storage::{Backend, Stage};

use crate::cli::DEFAULT_ADDRESS;
use crate::process::{Process, listen};
use crate::{cli, telemetry};

#[derive(Args)]
pub struct Options {
    /// A CSV, TSV or Excel file with a row for each item
    pub file: Option<PathBuf>,
    /// How the store writes prices (en-IE if left out). It also settles a number in the file such as 1.299
    #[arg(long, env = "SHELFGRAPH_LOCALE")]
    pub locale: Option<String>,
    /// The store's currency
    #[arg(long, env = "SHELFGRAPH_CURRENCY", default_value = "EUR")]
    pub currency: String,
    /// The store's time zone
    #[arg(long, env = "SHELFGRAPH_TIME_ZONE", default_value = "UTC")]
    pub time_zone: String,
    /// Where to serve
    #[arg(long, env = "SHELFGRAPH_LISTEN", value_name = "ADDRESS", default_value = DEFAULT_ADDRESS)]
    pub listen: String,
    #[command(flatten)]
    pub reading: FileOptions,
}

pub async fn run(options: Options) -> Result<()> {
    let Options { file, reading, locale, currency, time_zone, listen: address } = options;
    let demo = Demo::prepare(file.as_deref(), reading, Settings { locale, currency, time_zone })?;
    let folder = tempfile::Builder::new().prefix("shelfgraph-demo-").tempdir()?;
    let backend = Backend::OneProcess { path: folder.path().join("demo.db").display().to_string() };
    let mut process = Process::start(&backend, &telemetry::Options::quiet(), Default::default()).await?;
    let key = process.storage.bootstrap(cli::key()?.as_deref()).await?.unwrap_or_default();
    let url = process.serve(listen(&address).await?, shelfgraph_api::routes)?;
    process.work(Stage::ALL.to_vec());
    process.run(demo.run(&Client::local(url, key)?)).await
}
