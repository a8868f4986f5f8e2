//! Keeps each tenant's compiled library until its version moves.
//!
//! Compiling a large pack takes seconds. So it is done once however many wait for it, on a thread of the tenant's
//! share, and while no connection to the database is held.

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::RwLock;
use shelfgraph_compute::Work;
use shelfgraph_domain::library::Library;
use tokio::sync::{Mutex, OwnedMutexGuard};

use super::stored::{Compiled, StoredLibrary};
use super::version;
use crate::{Error, Result, Storage, TenantKey, with_allowance};

#[derive(Default)]
pub(crate) struct Libraries(RwLock<HashMap<TenantKey, Arc<Entry>>>);

#[derive(Default)]
struct Entry {
    latest: RwLock<Option<Compiled>>,
    loading: Arc<Mutex<()>>,
    writing: Arc<Mutex<()>>,
}

impl Entry {
    fn at(&self, version: i64) -> Option<Arc<Library>> {
        self.latest.read().as_ref().map(|it| it.library.clone()).filter(|library| library.version == version)
    }
}

impl Libraries {
    fn entry(&self, tenant: TenantKey) -> Arc<Entry> {
        let known = self.0.read().get(&tenant).cloned();
        known.unwrap_or_else(|| self.0.write().entry(tenant).or_default().clone())
    }

    /// This process writes to a library one change at a time. Otherwise, each writer would make the others load it
    /// again.
    pub(crate) async fn lock_for_writing(&self, tenant: TenantKey) -> OwnedMutexGuard<()> {
        self.entry(tenant).writing.clone().lock_owned().await
    }
}

impl Storage {
    /// The caller must hold no transaction, since this may take long.
    pub(crate) async fn library(&self, tenant: TenantKey) -> Result<Arc<Library>> {
        self.library_since(tenant, version(&self.database.read(), tenant).await?).await
    }

    /// The library at the version that the caller has `seen`, or a later one.
    pub(crate) async fn library_since(&self, tenant: TenantKey, seen: i64) -> Result<Arc<Library>> {
        let entry = self.libraries.entry(tenant);
        if let Some(library) = entry.at(seen) {
            return Ok(library);
        }
        let loading = entry.loading.clone().lock_owned().await;
        let snapshot = self.database.snapshot().await?;
        let present = version(&snapshot, tenant).await?;
        if let Some(library) = entry.at(present) {
            return snapshot.commit().await.map(|()| library);
        }
        let earlier = entry.latest.read().clone();
        // The process keeps the library for all requests, so it counts towards no request's memory.
        let stored = with_allowance(None, StoredLibrary::read(&snapshot, tenant, present, earlier)).await?;
        snapshot.commit().await?;
        // The thread keeps the result itself, so that the work is not lost if this caller has gone by then.
        let compile = move || {
            let _loading = loading;
            let compiled = stored.compile()?;
            let library = compiled.library.clone();
            let _outdated = entry.latest.write().replace(compiled);
            Ok(library)
        };
        Work::Urgent.run(tenant, compile).await.map_err(Error::unreadable)?
    }
}
