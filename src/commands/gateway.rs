//! `shelfgraph gateway`

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result};
use clap::value_parser;
use shelfgraph_client::gateway;
use shelfgraph_client::gateway::{Settings, Timing};

use crate::cli::ServerOptions;
use crate::process::stop_on_signal;
use crate::telemetry;

#[derive(clap::Args)]
pub struct Options {
    /// The store's id
    #[arg(long, env = "SHELFGRAPH_STORE")]
    store: String,
    /// The access point, such as http://192.168.1.50
    #[arg(long, env = "SHELFGRAPH_OPENEPAPERLINK", value_name = "URL")]
    openepaperlink: String,
    #[command(flatten)]
    server: ServerOptions,
    /// This gateway's name, in a store that has several
    #[arg(long, env = "SHELFGRAPH_GATEWAY_ID", value_name = "ID")]
    gateway_id: Option<String>,
    /// Where it notes what the tags show. Without that file, a start sends every tag its image again
    #[arg(long, env = "SHELFGRAPH_MEMORY", value_name = "FILE", default_value = "shelfgraph-gateway.json")]
    memory: PathBuf,
    /// The pause between two uploads. A real access point loses images if it is much shorter
    #[arg(long, env = "SHELFGRAPH_PACE_MILLISECONDS", value_name = "N", default_value_t = 1_000)]
    #[arg(value_parser = value_parser!(u64).range(1..=10_000))]
    pace_milliseconds: u64,
    /// How long a tag may take to fetch a frame, before the frame has failed
    #[arg(long, env = "SHELFGRAPH_PATIENCE_SECONDS", value_name = "N", default_value_t = 900)]
    #[arg(value_parser = value_parser!(u64).range(1..=86_400))]
    patience_seconds: u64,
    /// How long a frame is held without word from the server
    #[arg(long, env = "SHELFGRAPH_LEASE_SECONDS", value_name = "N", default_value_t = 120)]
    #[arg(value_parser = value_parser!(u64).range(1..=86_400))]
    lease_seconds: u64,
    #[command(flatten)]
    telemetry: telemetry::Options,
}

pub async fn run(options: Options) -> Result<()> {
    let Options { store, gateway_id, memory, openepaperlink, .. } = options;
    let access_point = openepaperlink
        .parse()
        .with_context(|| format!("--openepaperlink {openepaperlink:?} is not a URL such as http://192.168.1.50"))?;
    let timing = Timing {
        pace: Duration::from_millis(options.pace_milliseconds),
        patience: Duration::from_secs(options.patience_seconds),
        lease: Duration::from_secs(options.lease_seconds),
    };
    let telemetry = options.telemetry.start()?;
    let stop = stop_on_signal()?.cancelled_owned();
    let settings = Settings { store, gateway_id, access_point, memory, timing };
    let outcome = gateway::run(options.server.client()?, settings, stop).await;
    telemetry.finish().await;
    outcome
}
