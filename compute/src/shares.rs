//! Gives each tenant the same number of places for running work.

use std::collections::HashMap;
use std::hash::Hash;
use std::sync::Arc;

use parking_lot::Mutex;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

pub struct Shares<Tenant> {
    places: usize,
    by_tenant: Mutex<HashMap<Tenant, Arc<Semaphore>>>,
}

pub struct Place {
    /// This is always `Some`, because no share's semaphore is ever closed.
    _permit: Option<OwnedSemaphorePermit>,
}

impl<Tenant: Hash + Eq> Shares<Tenant> {
    pub fn new(places: usize) -> Self {
        Self { places, by_tenant: Mutex::default() }
    }

    /// Waits for one of the tenant's places, in order of arrival. The place is freed when the result is dropped.
    pub async fn take(&self, tenant: Tenant) -> Place {
        let share = self.by_tenant.lock().entry(tenant).or_insert_with(|| Semaphore::new(self.places).into()).clone();
        Place { _permit: share.acquire_owned().await.ok() }
    }
}
