//! Decides who writes next: urgent work goes before bulk work, and tenants alternate.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use shelfgraph_domain::labels::pass::Lane;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use crate::{StoreKey, TenantKey};

/// Bulk work counts as finished when it has not asked to write for this long.
const LULL: Duration = Duration::from_millis(200);

/// A transaction waits in up to four lines: its owner's, its tenant's, the bulk lane's and the one for all writers.
///
/// Each line is first come, first served, and lets only a few transactions on to the next line. So a transaction has
/// few others ahead of it, and a store that is held up takes few places from the other stores.
pub(super) struct Gate {
    writers: usize,
    lines: Mutex<HashMap<Line, Arc<Semaphore>>>,
    last_bulk: Mutex<Option<Instant>>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Line {
    Owner(Owner, Lane),
    Tenant(TenantKey, Lane),
    Bulk,
    Writers,
}

/// Whose data a transaction writes.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Owner {
    Deployment,
    Tenant(TenantKey),
    Store(StoreKey),
}

impl Owner {
    fn tenant(self) -> TenantKey {
        match self {
            Self::Deployment => TenantKey::DEPLOYMENT,
            Self::Tenant(tenant) => tenant,
            Self::Store(store) => store.tenant(),
        }
    }
}

pub(super) type Permits = Vec<OwnedSemaphorePermit>;

impl Gate {
    pub fn new(writers: usize) -> Self {
        Self { writers, lines: Mutex::default(), last_bulk: Mutex::default() }
    }

    pub fn has_bulk_work(&self) -> bool {
        self.last_bulk.lock().is_some_and(|at| at.elapsed() < LULL)
    }

    pub async fn enter(&self, owner: Owner, lane: Lane) -> Permits {
        // A line with the share 6 may use a sixth of the writers.
        let shares = [
            (Line::Owner(owner, lane), 6),
            (Line::Tenant(owner.tenant(), lane), 3),
            (Line::Bulk, 2),
            (Line::Writers, 1),
        ];
        let mut permits = Permits::new();
        for (line, share) in shares.into_iter().filter(|&(line, _)| line != Line::Bulk || lane == Lane::Bulk) {
            let places = self
                .lines
                .lock()
                .entry(line)
                .or_insert_with(|| Arc::new(Semaphore::new(self.writers.div_ceil(share))))
                .clone();
            permits.extend(places.acquire_owned().await);
        }
        if lane == Lane::Bulk {
            *self.last_bulk.lock() = Some(Instant::now());
        }
        // The writer's place must be released first, so that it goes to a transaction that already waits for it.
        permits.reverse();
        permits
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn urgent_goes_first_and_tenants_take_turns() {
        let gate = Arc::new(Gate::new(1));
        let order = Arc::new(Mutex::new(Vec::new()));
        let first = gate.enter(Owner::Tenant(TenantKey(1)), Lane::Bulk).await;
        let waiting = [(1, Lane::Bulk), (1, Lane::Bulk), (2, Lane::Bulk), (3, Lane::Urgent)].map(|(tenant, lane)| {
            let gate = gate.clone();
            let order = order.clone();
            tokio::spawn(async move {
                let _permits = gate.enter(Owner::Tenant(TenantKey(tenant)), lane).await;
                order.lock().push(tenant);
            })
        });
        tokio::task::yield_now().await;
        drop(first);
        futures_util::future::join_all(waiting).await;
        assert_eq!(*order.lock(), [3, 2, 1, 1]);
    }
}
