//! Who writes next: urgent before bulk, and tenants in turn.

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::Mutex;
use shelfgraph_domain::pass::Lane;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use crate::TenantKey;

/// Three lines, each first come, first served. A tenant has few writers in the later ones, and so has the bulk
/// lane, so whoever joins them has few ahead and nobody starves.
pub(super) struct Gate {
    width: usize,
    tenants: Mutex<HashMap<(TenantKey, Lane), Arc<Semaphore>>>,
    bulk: Arc<Semaphore>,
    writers: Arc<Semaphore>,
}

pub(super) type Pass = Vec<OwnedSemaphorePermit>;

impl Gate {
    pub fn new(writers: usize) -> Self {
        let semaphore = |permits| Arc::new(Semaphore::new(permits));
        Self {
            width: writers.div_ceil(3),
            tenants: Mutex::default(),
            bulk: semaphore(writers.div_ceil(2)),
            writers: semaphore(writers),
        }
    }

    pub async fn enter(&self, tenant: TenantKey, lane: Lane) -> Pass {
        let own =
            self.tenants.lock().entry((tenant, lane)).or_insert_with(|| Arc::new(Semaphore::new(self.width))).clone();
        let mut pass = Pass::new();
        for line in [Some(own), (lane == Lane::Bulk).then(|| self.bulk.clone()), Some(self.writers.clone())]
            .into_iter()
            .flatten()
        {
            pass.extend(line.acquire_owned().await);
        }
        // Released in this order: the writer's place first, for whoever already waits at it.
        pass.reverse();
        pass
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn urgent_goes_first_and_tenants_take_turns() {
        let (gate, order) = (Arc::new(Gate::new(1)), Arc::new(Mutex::new(Vec::new())));
        let first = gate.enter(TenantKey(1), Lane::Bulk).await;
        let waiting = [(1, Lane::Bulk), (1, Lane::Bulk), (2, Lane::Bulk), (3, Lane::Urgent)].map(|(tenant, lane)| {
            let (gate, order) = (gate.clone(), order.clone());
            tokio::spawn(async move {
                let _pass = gate.enter(TenantKey(tenant), lane).await;
                order.lock().push(tenant);
            })
        });
        tokio::task::yield_now().await;
        drop(first);
        futures_util::future::join_all(waiting).await;
        assert_eq!(*order.lock(), [3, 2, 1, 1]);
    }
}
