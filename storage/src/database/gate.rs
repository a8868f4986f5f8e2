//! Who writes next: urgent before bulk, and tenants in turn.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use shelfgraph_domain::labels::pass::Lane;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use crate::{StoreKey, TenantKey};

/// Bulk work that has not asked to write for this long is over.
const LULL: Duration = Duration::from_millis(200);

/// Lines for a store, a tenant, the bulk lane and the writers, each first come, first served. Each lets only a few on to
/// the next, so whoever joins one has few ahead, and a store that is held up takes few places from the others.
pub(super) struct Gate {
    writers: usize,
    lines: Mutex<HashMap<Line, Arc<Semaphore>>>,
    last_bulk: Mutex<Option<Instant>>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Line {
    Store(StoreKey, Lane),
    Tenant(TenantKey, Lane),
    Bulk,
    Writers,
}

pub(super) type Permits = Vec<OwnedSemaphorePermit>;

impl Gate {
    pub fn new(writers: usize) -> Self {
        Self { writers, lines: Mutex::default(), last_bulk: Mutex::default() }
    }

    pub fn has_bulk_work(&self) -> bool {
        self.last_bulk.lock().is_some_and(|at| at.elapsed() < LULL)
    }

    pub async fn enter(&self, store: StoreKey, lane: Lane) -> Permits {
        let shares = [
            (Line::Store(store, lane), 6),
            (Line::Tenant(store.tenant(), lane), 3),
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
        // Released in this order: the writer's place first, for whoever already waits at it.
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
        let first = gate.enter(*TenantKey(1).stores().end(), Lane::Bulk).await;
        let waiting = [(1, Lane::Bulk), (1, Lane::Bulk), (2, Lane::Bulk), (3, Lane::Urgent)].map(|(tenant, lane)| {
            let gate = gate.clone();
            let order = order.clone();
            tokio::spawn(async move {
                let _permits = gate.enter(*TenantKey(tenant).stores().end(), lane).await;
                order.lock().push(tenant);
            })
        });
        tokio::task::yield_now().await;
        drop(first);
        futures_util::future::join_all(waiting).await;
        assert_eq!(*order.lock(), [3, 2, 1, 1]);
    }
}
