//! Logs on standard error, and the recorder behind `/metrics`.

use std::io::{IsTerminal, stderr};
use std::time::Duration;

use anyhow::{Context, Result};
use metrics_exporter_prometheus::{PrometheusBuilder, PrometheusHandle};
use tracing_subscriber::EnvFilter;

/// From a quick request to a large store's whole change over the air.
const SECONDS: [f64; 16] =
    [0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1.0, 2.5, 10.0, 60.0, 300.0, 1800.0, 7200.0];

pub fn start(level: &str) -> Result<PrometheusHandle> {
    let filter = std::env::var("SHELFGRAPH_LOG").unwrap_or_else(|_| format!("warn,shelfgraph={level}"));
    let filter = EnvFilter::try_new(filter).context("SHELFGRAPH_LOG is not a filter such as shelfgraph=debug")?;
    tracing_subscriber::fmt()
        .with_env_filter(filter)
        .with_writer(stderr)
        .with_ansi(stderr().is_terminal())
        .log_internal_errors(false)
        .init();

    let metrics = PrometheusBuilder::new().set_buckets(&SECONDS)?.install_recorder()?;
    let samples = metrics.clone();
    tokio::spawn(async move {
        loop {
            tokio::time::sleep(Duration::from_secs(10)).await;
            samples.run_upkeep();
        }
    });
    Ok(metrics)
}
