//! Who reads next: each tenant's requests get a share of the database's readers, and never all of them.
//!
//! The share belongs to the task that serves a request, so no read can be written in a way that escapes it. Workers
//! and the check of a key have none: their reads are short, and wait only for a free reader.

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::Mutex;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio_util::sync::CancellationToken;

use crate::{Error, Result, TenantKey};

tokio::task_local! {
    static SHARE: Option<Share>;
}

/// A tenant has one place for each purpose, so that its searches do not delay its own changes.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Purpose {
    Reading,
    Changing,
}

pub(super) struct Shares {
    own: Mutex<HashMap<(TenantKey, Purpose), Arc<Semaphore>>>,
    spare: Arc<Semaphore>,
}

/// A request may read in its tenant's own place, or in one of the spare places that all tenants compete for.
#[derive(Clone)]
pub struct Share {
    own: Arc<Semaphore>,
    spare: Arc<Semaphore>,
    client_gone: Option<CancellationToken>,
}

impl Shares {
    pub fn new(spare_places: usize) -> Self {
        Self { own: Mutex::default(), spare: Semaphore::new(spare_places).into() }
    }

    pub fn of(&self, tenant: TenantKey, purpose: Purpose) -> Share {
        let own = self.own.lock().entry((tenant, purpose)).or_insert_with(|| Semaphore::new(1).into()).clone();
        Share { own, spare: self.spare.clone(), client_gone: None }
    }
}

impl Share {
    /// Once `client_gone` is cancelled, reads fail with [`Error::Abandoned`].
    pub fn until(self, client_gone: CancellationToken) -> Self {
        Self { client_gone: Some(client_gone), ..self }
    }

    /// Every read that `work` makes counts against this share.
    pub fn scope<F: Future>(self, work: F) -> impl Future<Output = F::Output> {
        SHARE.scope(Some(self), work)
    }

    /// Runs `work` within the current task's share. Use it for work that a request hands to another task.
    pub fn inherited_by<F: Future>(work: F) -> impl Future<Output = F::Output> {
        SHARE.scope(Self::present(), work)
    }

    /// Completes when the client of the current task's query has gone. For other work, it never completes.
    pub async fn abandoned() {
        match client_gone() {
            Some(gone) => gone.cancelled().await,
            None => std::future::pending().await,
        }
    }

    fn present() -> Option<Self> {
        SHARE.try_get().ok().flatten()
    }
}

/// Waits for a place in the present task's share, if it has one.
pub(super) async fn take_place() -> Result<Option<OwnedSemaphorePermit>> {
    let Some(Share { own, spare, .. }) = Share::present() else { return Ok(None) };
    let wait = async {
        tokio::select! {
            biased;
            () = Share::abandoned() => Err(Error::Abandoned),
            place = own.acquire_owned() => Ok(place.ok()),
            place = spare.acquire_owned() => Ok(place.ok()),
        }
    };
    // The future is boxed. Otherwise, its three waits would be part of every caller's future.
    Box::pin(wait).await
}

pub(super) fn is_abandoned() -> bool {
    client_gone().is_some_and(|gone| gone.is_cancelled())
}

fn client_gone() -> Option<CancellationToken> {
    SHARE.try_with(|share| share.as_ref()?.client_gone.clone()).ok().flatten()
}
