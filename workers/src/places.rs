//! Limits how many of a stream's tasks run at once. Running only a few is fastest, but one tenant's slow tasks must not
//! block other tenants. So a task that has become slow no longer counts among those few, and counts only against its
//! own tenant's share.

use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use shelfgraph_compute::{Place, Shares, cores};
use shelfgraph_domain::labels::pass::Lane;
use shelfgraph_storage::{Stage, Stream, TenantKey};
use tokio::sync::{AcquireError, OwnedSemaphorePermit, Semaphore};
use tokio::time::timeout;

/// Limits the running tasks of all tenants to this many full shares. Each task holds its inputs in memory, and a
/// stalled database makes every tenant's tasks slow.
const FULL_SHARES_AT_ONCE: usize = 8;

pub struct Places {
    fresh: Arc<Semaphore>,
    all: Arc<Semaphore>,
    shares: Shares<TenantKey>,
    slow_after: Duration,
}

/// The right to take one more task.
pub struct Opening {
    fresh: OwnedSemaphorePermit,
    among_all: OwnedSemaphorePermit,
    slow_after: Duration,
}

impl Places {
    pub fn of(stream: Stream) -> Self {
        // Each core can draw for one pass, and one more pass can read or write meanwhile. Other work mostly waits for
        // the database, and has a spare place in case one store is blocked. More bulk work at once would delay urgent
        // work.
        let at_once = match (stream.stage, stream.lane) {
            (Stage::Label, Lane::Bulk) => cores() + 1,
            (_, Lane::Urgent) => 8,
            (_, Lane::Bulk) => 2,
        };
        Self {
            fresh: Semaphore::new(at_once).into(),
            all: Semaphore::new(at_once * FULL_SHARES_AT_ONCE).into(),
            shares: Shares::new(at_once),
            slow_after: match stream.lane {
                Lane::Urgent => Duration::from_millis(50),
                Lane::Bulk => Duration::from_secs(1),
            },
        }
    }

    pub async fn opening(&self) -> Result<Opening, AcquireError> {
        let among_all = self.all.clone().acquire_owned().await?;
        let fresh = self.fresh.clone().acquire_owned().await?;
        Ok(Opening { fresh, among_all, slow_after: self.slow_after })
    }

    /// Returns `None` if slow tasks fill the tenant's share. Waiting longer would keep the task from other processes.
    pub async fn of_tenant(&self, tenant: TenantKey) -> Option<Place> {
        timeout(self.slow_after, self.shares.take(tenant)).await.ok()
    }
}

impl Opening {
    pub async fn hold_during(self, task: impl Future) {
        let mut task = pin!(task);
        if timeout(self.slow_after, &mut task).await.is_err() {
            drop(self.fresh);
            task.await;
        }
        drop(self.among_all);
    }
}
