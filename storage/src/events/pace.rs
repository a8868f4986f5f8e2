//! Slows down subscribers that have fallen behind. A tenant's subscribers read one after another, and less often while
//! there is bulk work. Changes that wait meanwhile are merged, and are not lost.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::time::{Instant, sleep_until};

use crate::TenantKey;

/// With this pause between pages, reading takes about a tenth of a core.
const PAUSE_DURING_BULK_WORK: Duration = Duration::from_millis(25);

/// Pages are read about as fast as they can be sent, so few are in memory at once.
const USUAL_PAUSE: Duration = Duration::from_millis(1);

#[derive(Default)]
pub(crate) struct Pace {
    next_read: Mutex<HashMap<TenantKey, Arc<tokio::sync::Mutex<Option<Instant>>>>>,
}

impl Pace {
    pub(super) async fn wait(&self, tenant: TenantKey, has_bulk_work: impl Fn() -> bool) {
        let queue = self.next_read.lock().entry(tenant).or_default().clone();
        let mut next_read = queue.lock().await;
        if let Some(at) = next_read.filter(|&at| at > Instant::now()) {
            sleep_until(at).await;
        }
        *next_read = Some(Instant::now() + if has_bulk_work() { PAUSE_DURING_BULK_WORK } else { USUAL_PAUSE });
    }
}
