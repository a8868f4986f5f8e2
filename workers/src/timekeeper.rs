//! Offers the work that no request announces: what time brings, and what a crash or a lost Redis left behind.

use std::time::Duration;

use shelfgraph_storage::Storage;
use tokio::time::{sleep, timeout};

/// Timers that run out closer together than this are looked at together.
const RESOLUTION: Duration = Duration::from_millis(50);
const RETRY: Duration = Duration::from_secs(1);

pub async fn run(storage: &Storage) {
    tokio::join!(keep_time(storage), sweep(storage));
}

async fn keep_time(storage: &Storage) {
    loop {
        match storage.offer_elapsed().await {
            Ok(()) => {
                sleep(RESOLUTION).await;
                _ = timeout(storage.sweep_interval(), storage.alarm()).await;
            }
            Err(error) => {
                tracing::warn!(%error, "cannot look at the timers");
                sleep(RETRY).await;
            }
        }
    }
}

async fn sweep(storage: &Storage) {
    loop {
        let wait = match storage.sweep().await {
            Ok(()) => storage.sweep_interval(),
            Err(error) => {
                tracing::warn!(%error, "cannot sweep");
                RETRY
            }
        };
        sleep(wait).await;
    }
}
