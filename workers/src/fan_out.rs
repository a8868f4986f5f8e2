//! The fan-out worker: spreads a tenant's wide changes, one chunk for each turn that the tenant gets.

use std::time::Duration;

use shelfgraph_storage::{Result, Spread, Storage, Task, TenantKey};

use crate::timed;

const PAUSE: Duration = Duration::from_millis(50);

pub async fn spread(storage: &Storage, tenant: TenantKey) -> Result<()> {
    match timed("fan-out", storage.spread_wide_change(tenant)).await? {
        Spread::Done => {}
        Spread::More => storage.offer(Task::Spread(tenant)),
        Spread::Paused => {
            let storage = storage.clone();
            tokio::spawn(async move {
                tokio::time::sleep(PAUSE).await;
                storage.offer(Task::Spread(tenant));
            });
        }
    }
    Ok(())
}
