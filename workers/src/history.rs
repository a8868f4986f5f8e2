//! The worker that cleans up history. Each call deletes one chunk, so that no transaction is long.

use shelfgraph_storage::{Progress, Result, Storage, StoreKey};

/// Deletes displays, link changes and prices that are past the tenant's retention, and commands that have expired.
pub async fn prune(storage: &Storage, store: StoreKey) -> Result<Progress> {
    storage.prune(store).await
}

/// Deletes the history of a store that has been deleted.
pub async fn erase(storage: &Storage, store: StoreKey) -> Result<Progress> {
    storage.erase_history(store).await
}
