//! The DataLoader, which combines a request's reads into batches. An edge is a read that leads from one record to
//! others, such as from a link to its items. Nothing is cached, so a subscription never sees old data.

mod dispatch;
mod kinds;

use std::collections::HashMap;
use std::hash::{Hash, Hasher};
use std::sync::Arc;
use std::time::Duration;

use async_graphql::dataloader::{DataLoader, Loader};
use shelfgraph_domain::designs::Design;
use shelfgraph_domain::id::DesignId;
use shelfgraph_domain::library::Library;
use shelfgraph_storage::{
    Slice, StoreScope, TenantScope, with_allowance, {self as storage},
};

pub use self::dispatch::Dispatcher;
pub use self::kinds::*;
use crate::fault::{Fault, Result};
use crate::request::Meter;

/// One kind of read within a store. The value holds the read's arguments. Reads with equal arguments form one batch.
pub trait Edge: Clone + Eq + Hash + Send + Sync + 'static {
    type From: Clone + Eq + Hash + Send + Sync + 'static;
    type To: Clone + Send + Sync + 'static;

    fn load(
        &self,
        store: &StoreScope,
        from: &[Self::From],
    ) -> impl Future<Output = storage::Result<HashMap<Self::From, Self::To>>> + Send;
}

pub struct Edges(DataLoader<Reads>);

struct Reads {
    tenant: TenantScope,
    /// A subscriber cannot ask again for an event, so its reads wait while the database is unavailable.
    patient: bool,
    meter: Arc<Meter>,
}

#[derive(Clone)]
struct InStore(StoreScope);

#[derive(Clone, PartialEq, Eq, Hash)]
struct TheLibrary;

#[derive(Clone, PartialEq, Eq, Hash)]
struct VersionsOfDesign {
    id: DesignId,
    before: i64,
    first: usize,
}

impl Edges {
    pub fn new(tenant: TenantScope, patient: bool, meter: Arc<Meter>, dispatcher: &Dispatcher) -> Self {
        Self(
            DataLoader::new(Reads { tenant, patient, meter }, dispatcher.clone(), dispatcher.clone())
                .max_batch_size(usize::MAX),
        )
    }

    pub async fn follow<E: Edge>(&self, store: &StoreScope, edge: E, from: E::From) -> Result<Option<E::To>> {
        self.0.load_one((InStore(store.clone()), edge, from)).await
    }

    /// Follows an edge whose target always exists.
    pub async fn get<E: Edge>(&self, store: &StoreScope, edge: E, from: E::From) -> Result<E::To> {
        self.follow(store, edge, from).await?.ok_or_else(|| Fault::internal(std::any::type_name::<E>()))
    }

    pub async fn library(&self) -> Result<Arc<Library>> {
        self.0.load_one(TheLibrary).await?.ok_or(Fault::Internal)
    }

    pub async fn design_versions(&self, id: &DesignId, before: i64, first: usize) -> Result<Slice<Design>> {
        Ok(self.0.load_one(VersionsOfDesign { id: id.clone(), before, first }).await?.unwrap_or_default())
    }
}

impl Reads {
    async fn read<T, F: Future<Output = storage::Result<T>>>(&self, read: impl Fn() -> F) -> Result<T> {
        let read = || with_allowance(Some(self.meter.clone()), read());
        if self.patient { patiently(read).await } else { Ok(read().await?) }
    }
}

/// Repeats a read until the database is available again.
pub async fn patiently<T, F: Future<Output = storage::Result<T>>>(mut read: impl FnMut() -> F) -> Result<T> {
    loop {
        if let Some(outcome) = unless_temporary(read().await).await {
            return outcome;
        }
    }
}

/// If the error is temporary, this pauses and returns `None`, so that the caller reads again.
pub async fn unless_temporary<T>(outcome: storage::Result<T>) -> Option<Result<T>> {
    match outcome {
        Err(error) if error.is_temporary() => tracing::debug!(%error, "a subscription waits for the database"),
        outcome => return Some(outcome.map_err(Into::into)),
    }
    tokio::time::sleep(Duration::from_millis(500)).await;
    None
}

impl<E: Edge> Loader<(InStore, E, E::From)> for Reads {
    type Value = E::To;
    type Error = Fault;

    #[expect(clippy::mutable_key_type, reason = "a store is hashed by its key alone")]
    async fn load(&self, keys: &[(InStore, E, E::From)]) -> Result<HashMap<(InStore, E, E::From), E::To>> {
        let mut groups = HashMap::<_, Vec<_>>::new();
        for (store, edge, from) in keys {
            groups.entry((store, edge)).or_default().push(from.clone());
        }
        let mut found = HashMap::with_capacity(keys.len());
        for ((store, edge), from) in groups {
            let loaded = self.read(|| edge.load(&store.0, &from)).await?;
            found.extend(loaded.into_iter().map(|(from, to)| ((store.clone(), edge.clone(), from), to)));
        }
        Ok(found)
    }
}

impl Loader<TheLibrary> for Reads {
    type Value = Arc<Library>;
    type Error = Fault;

    async fn load(&self, _: &[TheLibrary]) -> Result<HashMap<TheLibrary, Arc<Library>>> {
        Ok([(TheLibrary, self.read(|| self.tenant.library()).await?)].into())
    }
}

impl Loader<VersionsOfDesign> for Reads {
    type Value = Slice<Design>;
    type Error = Fault;

    async fn load(&self, keys: &[VersionsOfDesign]) -> Result<HashMap<VersionsOfDesign, Slice<Design>>> {
        let mut found = HashMap::new();
        for key in keys {
            found.insert(key.clone(), self.read(|| self.tenant.design_versions(&key.id, key.before, key.first)).await?);
        }
        Ok(found)
    }
}

impl PartialEq for InStore {
    fn eq(&self, other: &Self) -> bool {
        self.0.key == other.0.key
    }
}

impl Eq for InStore {}

impl Hash for InStore {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.key.hash(state);
    }
}
