//! A running process: its listener and workers, and how they stop.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use axum::Router;
use shelfgraph_api::{Access, Server};
use shelfgraph_render::Renderer;
use shelfgraph_storage::{Backend, Clock, Stage, Storage};
use tokio::net::TcpListener;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use crate::telemetry;
use crate::telemetry::Telemetry;

/// How long a stopping process waits for its work. Unfinished work is safe in the database, and the next start
/// continues it.
const TIME_TO_STOP: Duration = Duration::from_secs(8);

pub struct Process {
    pub storage: Storage,
    renderer: Arc<Renderer>,
    server: Arc<Server>,
    telemetry: Telemetry,
    stop: CancellationToken,
    parts: TaskTracker,
}

pub async fn listen(address: &str) -> Result<TcpListener> {
    TcpListener::bind(address)
        .await
        .with_context(|| format!("cannot listen on {address}; choose another with --listen"))
}

impl Process {
    pub async fn start(backend: &Backend, telemetry: &telemetry::Options, access: Access) -> Result<Self> {
        let telemetry = telemetry.start()?;
        let stop = stop_on_signal()?;
        let storage = stop
            .run_until_cancelled(Storage::open(backend, Clock::default()))
            .await
            .context("stopped while it was starting")??;
        let renderer = Arc::<Renderer>::default();
        let server = Server::new(storage.clone(), renderer.clone(), telemetry.metrics.clone(), access, stop.clone());
        Ok(Self { storage, renderer, server, telemetry, stop, parts: TaskTracker::new() })
    }

    /// Starts serving the routes in the background, and returns the server's URL.
    pub fn serve(&mut self, listener: TcpListener, routes: fn(&Arc<Server>) -> Router) -> Result<String> {
        let url = format!("http://{}", listener.local_addr()?);
        self.parts.spawn(shelfgraph_api::serve(listener, routes(&self.server), self.stop.clone()));
        tracing::info!("listening on {url}");
        Ok(url)
    }

    pub fn work(&mut self, stages: Vec<Stage>) {
        tracing::info!(?stages, "working");
        self.parts.spawn(shelfgraph_workers::run(
            self.storage.clone(),
            self.renderer.clone(),
            stages,
            self.stop.clone(),
        ));
    }

    /// Runs until a signal comes or `job` ends, and then lets the requests and passes that have begun finish.
    pub async fn run(self, job: impl Future<Output = Result<()>>) -> Result<()> {
        let outcome = self.stop.run_until_cancelled(job).await.unwrap_or(Ok(()));
        self.stop.cancel();
        self.parts.close();
        let finish = async {
            self.parts.wait().await;
            self.server.drained().await;
            self.storage.close().await
        };
        match tokio::time::timeout(TIME_TO_STOP, finish).await {
            Ok(closed) => closed.map(|()| tracing::info!("stopped"))?,
            Err(_) => tracing::warn!("stopped with work unfinished; it is kept"),
        }
        self.telemetry.finish().await;
        outcome
    }
}

pub fn stop_on_signal() -> Result<CancellationToken> {
    #[cfg(unix)]
    let mut terminate = tokio::signal::unix::signal(tokio::signal::unix::SignalKind::terminate())?;
    #[cfg(windows)]
    let mut terminate = tokio::signal::windows::ctrl_close()?;
    let stop = CancellationToken::new();
    let guard = stop.clone().drop_guard();
    tokio::spawn(async move {
        tokio::select! {
            _ = terminate.recv() => {}
            _ = tokio::signal::ctrl_c() => {}
        }
        drop(guard);
    });
    Ok(stop)
}
