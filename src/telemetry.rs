//! Logs on standard error, traces, and the recorder behind `/metrics`.

use std::io::{IsTerminal, stderr};
use std::time::Duration;

use anyhow::{Context, Result};
use metrics_exporter_prometheus::{PrometheusBuilder, PrometheusHandle};
use opentelemetry_otlp::{SpanExporter, WithExportConfig};
use opentelemetry_sdk::Resource;
use opentelemetry_sdk::trace::SdkTracerProvider;
use tracing_subscriber::EnvFilter;

/// The histogram buckets, in seconds. They range from a quick request to sending a change to a whole large store.
const SECONDS: [f64; 16] =
    [0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1.0, 2.5, 10.0, 60.0, 300.0, 1800.0, 7200.0];

#[derive(clap::Args)]
#[group(id = "telemetry")]
pub struct Options {
    /// What to log. Add requests=info for a line for each request, and shelfgraph=debug to follow changes
    #[arg(long, env = "SHELFGRAPH_LOG", value_name = "FILTER", default_value = "warn,shelfgraph=info")]
    log: String,
    /// How to log
    #[arg(long, env = "SHELFGRAPH_LOG_FORMAT", value_name = "FORMAT", value_parser = ["text", "json"], default_value = "text")]
    log_format: String,
    /// Send traces to this OpenTelemetry collector, such as http://localhost:4318
    #[arg(long, env = "SHELFGRAPH_OTLP_ENDPOINT", hide_env_values = true, value_name = "URL")]
    otlp_endpoint: Option<String>,
}

pub struct Telemetry {
    pub metrics: PrometheusHandle,
    traces: Option<SdkTracerProvider>,
}

impl Options {
    /// Returns options that log only warnings and errors by default, for a command whose own output matters most.
    pub fn quiet() -> Self {
        Self {
            log: std::env::var("SHELFGRAPH_LOG").unwrap_or("warn".into()),
            log_format: "text".into(),
            otlp_endpoint: None,
        }
    }

    pub fn start(&self) -> Result<Telemetry> {
        let filter = EnvFilter::try_new(&self.log).context("--log is not a filter such as shelfgraph=debug")?;
        let log = tracing_subscriber::fmt().with_env_filter(filter).with_writer(stderr).log_internal_errors(false);
        match self.log_format.as_str() {
            "json" => log.json().flatten_event(true).with_current_span(false).init(),
            _ => log.with_ansi(stderr().is_terminal()).init(),
        }
        let metrics = PrometheusBuilder::new().set_buckets(&SECONDS)?.install_recorder()?;
        let samples = metrics.clone();
        tokio::spawn(async move {
            loop {
                tokio::time::sleep(Duration::from_secs(10)).await;
                samples.run_upkeep();
            }
        });
        Ok(Telemetry { metrics, traces: self.otlp_endpoint.as_deref().map(trace_to).transpose()? })
    }
}

fn trace_to(collector: &str) -> Result<SdkTracerProvider> {
    let exporter =
        SpanExporter::builder().with_http().with_endpoint(format!("{}/v1/traces", collector.trim_end_matches('/')));
    let provider = SdkTracerProvider::builder()
        .with_batch_exporter(exporter.build().context("--otlp-endpoint is not a URL such as http://localhost:4318")?)
        .with_resource(Resource::builder().with_service_name("shelfgraph").build())
        .build();
    opentelemetry::global::set_tracer_provider(provider.clone());
    Ok(provider)
}

impl Telemetry {
    /// Sends the last traces.
    pub async fn finish(self) {
        _ = tokio::task::spawn_blocking(|| {
            self.traces.map(|traces| traces.shutdown_with_timeout(Duration::from_secs(1)))
        })
        .await;
    }
}
