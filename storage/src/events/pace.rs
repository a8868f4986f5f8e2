//! Subscribers who have fallen behind take turns, and give way to bulk work. Changes that wait are merged, not lost.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::time::{Instant, sleep_until};

use crate::TenantKey;

/// About a tenth of a core's work.
const PAGE_BESIDE_BULK: Duration = Duration::from_millis(25);

/// About as fast as pages can be sent, so that few are in memory at once.
const PAGE_OTHERWISE: Duration = Duration::from_millis(1);

#[derive(Default)]
pub(crate) struct Pace {
    next_turn: Mutex<HashMap<TenantKey, Arc<tokio::sync::Mutex<Option<Instant>>>>>,
}

impl Pace {
    pub(super) async fn turn(&self, tenant: TenantKey, has_bulk_work: impl Fn() -> bool) {
        let line = self.next_turn.lock().entry(tenant).or_default().clone();
        let mut next_turn = line.lock().await;
        if let Some(at) = next_turn.filter(|&at| at > Instant::now()) {
            sleep_until(at).await;
        }
        *next_turn = Some(Instant::now() + if has_bulk_work() { PAGE_BESIDE_BULK } else { PAGE_OTHERWISE });
    }
}
