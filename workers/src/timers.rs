//! The timer worker. Time alone can change a label, as when an offer begins, so a pass sets a timer for that moment.
//! This worker waits for timers, and marks their ESLs as due.

use std::collections::HashMap;
use std::time::Duration;

use shelfgraph_storage::{EslKey, MARKS_AT_ONCE, Progress, Result, Storage, StoreEsl, StoreKey};
use tokio::task::JoinSet;
use tokio::time::{sleep, timeout};
use tracing::Instrument;

/// Timers that run out closer together than this are looked at together.
const RESOLUTION: Duration = Duration::from_millis(50);
const RETRY: Duration = Duration::from_secs(1);

/// Offers a task whenever a timer, a lease or the wait before a retry runs out. It never returns.
pub async fn watch(storage: &Storage) {
    loop {
        match storage.offer_elapsed().await {
            Ok(()) => {
                sleep(RESOLUTION).await;
                _ = timeout(storage.sweep_interval(), storage.alarm()).await;
            }
            Err(error) => {
                tracing::warn!(%error, "cannot look at the timers");
                sleep(RETRY).await;
            }
        }
    }
}

/// Marks one chunk of ESLs: those whose timers ran out first.
pub async fn mark_elapsed(storage: &Storage) -> Result<Progress> {
    let elapsed = storage.elapsed_timers(MARKS_AT_ONCE).await?;
    let progress = if elapsed.len() == MARKS_AT_ONCE { Progress::More } else { Progress::Done };
    let mut by_store = HashMap::<StoreKey, Vec<EslKey>>::new();
    for StoreEsl { store, esl } in elapsed {
        by_store.entry(store).or_default().push(esl);
    }
    // The stores are marked at the same time, so that one which is held up keeps no other waiting.
    let mark = |(store, esls)| mark_in_store(storage.clone(), store, esls).in_current_span();
    let stores = JoinSet::from_iter(by_store.into_iter().map(mark));
    stores.join_all().await.into_iter().collect::<Result<()>>()?;
    Ok(progress)
}

async fn mark_in_store(storage: Storage, store: StoreKey, esls: Vec<EslKey>) -> Result<()> {
    let mut timers = storage.timers(store).await?;
    // A pass may have set some of these timers again before the store was held.
    let elapsed = timers.elapsed_among(&esls).await?;
    let Some(since) = elapsed.iter().map(|timer| timer.refresh_at).min() else { return Ok(()) };
    let esls = Vec::from_iter(elapsed.into_iter().map(|timer| timer.esl));
    timers.clear(&esls).await?;
    timers.mark_due(esls, since).await?;
    timers.commit().await
}
