//! Offers the work that no request announces: old history, and what a crash or a lost Redis left behind.

use std::time::Duration;

use shelfgraph_storage::Storage;
use tokio::time::sleep;

const RETRY: Duration = Duration::from_secs(1);

/// It never returns.
pub async fn repeat(storage: &Storage) {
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
