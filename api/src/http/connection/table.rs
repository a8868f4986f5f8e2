//! The table of open connections. When there are too many, an idle connection is closed to make room for a new one.

use std::collections::HashMap;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering};
use std::sync::{Arc, Weak};
use std::time::Duration;

use parking_lot::Mutex;
use shelfgraph_domain::limits;
use shelfgraph_storage::Caller;
use tokio::sync::Notify;
use tokio::time::Instant;

use super::client_time;
use super::descriptors::MOST_CONNECTIONS;
use crate::fault::Result;
use crate::memory_pool::{Hold, Pool, Size};

/// The limit on connections that have not shown a key. It is lower than the limit on all connections, because each of
/// them can fill its buffer.
const MOST_STRANGERS: usize = 1_500;
/// A connection has at least this long to send a request. Otherwise, clients that connect at the same time would cause
/// each other's connections to be closed.
const GRACE: Duration = Duration::from_secs(1);
const BETWEEN_WARNINGS: Duration = Duration::from_secs(10);

/// This pool counts WebSockets, and connections whose request is running. They are never closed to make room.
static BUSY: Pool = Pool::new("connections", Duration::ZERO, || {
    let total = *MOST_CONNECTIONS;
    Size { share: total - total / 8, total, reserve: 0 }
});

pub struct Table {
    most: usize,
    /// This mutex must not be held while a [`Peer`] is dropped, because the drop locks it too.
    peers: Mutex<HashMap<u64, Weak<Peer>>>,
    next_number: AtomicU64,
    strangers: AtomicUsize,
    warned_at: Mutex<Option<Instant>>,
}

/// One connection's entry, which lasts as long as the connection.
pub struct Peer {
    table: Arc<Table>,
    number: u64,
    state: Mutex<State>,
    dismissal: Notify,
}

struct State {
    is_stranger: bool,
    has_asked: bool,
    /// This is `None` while the server is working for the connection.
    idle_since: Option<Instant>,
}

impl Table {
    pub fn new() -> Arc<Self> {
        Arc::new(Self {
            most: *MOST_CONNECTIONS,
            peers: Mutex::default(),
            next_number: AtomicU64::new(0),
            strangers: AtomicUsize::new(0),
            warned_at: Mutex::default(),
        })
    }

    /// Returns whether another connection may enter now.
    pub fn make_room(&self) -> bool {
        let is_full = self.peers.lock().len() >= self.most;
        if is_full {
            self.warn(format_args!("at the limit of {} connections; idle ones are closed for new ones", self.most));
        } else if self.strangers.load(Ordering::Relaxed) >= MOST_STRANGERS {
            self.warn(format_args!("at the limit of {MOST_STRANGERS} connections with no key; the oldest are closed"));
        } else {
            return true;
        }
        let peers = Vec::from_iter(self.peers.lock().values().filter_map(Weak::upgrade));
        let idle = peers.iter().filter_map(|peer| {
            let state = peer.state.lock();
            Some((!state.is_stranger, state.idle_since?, peer))
        });
        let first = idle
            .filter(|(has_key, since, _)| (is_full || !has_key) && since.elapsed() >= GRACE)
            .min_by_key(|&(has_key, since, _)| (has_key, since));
        let Some((.., peer)) = first else { return false };
        peer.leave();
        peer.dismissal.notify_one();
        true
    }

    pub fn enter(self: &Arc<Self>) -> Arc<Peer> {
        let number = self.next_number.fetch_add(1, Ordering::Relaxed);
        let state = Mutex::new(State { is_stranger: true, has_asked: false, idle_since: Some(Instant::now()) });
        let peer = Arc::new(Peer { table: self.clone(), number, state, dismissal: Notify::new() });
        self.strangers.fetch_add(1, Ordering::Relaxed);
        self.peers.lock().insert(number, Arc::downgrade(&peer));
        peer
    }

    /// Logs a warning at most once in `BETWEEN_WARNINGS`, so that a large number of connections cannot fill the log.
    pub fn warn(&self, message: std::fmt::Arguments) {
        let mut warned_at = self.warned_at.lock();
        if warned_at.is_none_or(|last| last.elapsed() >= BETWEEN_WARNINGS) {
            *warned_at = Some(Instant::now());
            tracing::warn!("{message}");
        }
    }
}

impl Peer {
    /// The connection counts towards the caller's tenant while the hold lasts.
    pub fn work_for(&self, caller: &Caller) -> Result<Hold> {
        let mut hold = BUSY.empty_hold(caller.tenant.key());
        hold.grow_to(1)?;
        self.stop_counting_as_stranger();
        Ok(hold)
    }

    pub fn set_busy(&self) {
        let mut state = self.state.lock();
        state.has_asked = true;
        state.idle_since = None;
    }

    pub fn set_idle(&self) {
        self.state.lock().idle_since = Some(Instant::now());
    }

    /// Restarts the idle time, because a client that is still reading a long answer is not idle.
    pub fn restart_idle_time(&self) {
        if let Some(since) = &mut self.state.lock().idle_since {
            *since = Instant::now();
        }
    }

    /// Returns when the connection has been idle for too long, or must close to make room for another.
    pub async fn dismissed(&self) {
        tokio::select! {
            () = self.dismissal.notified() => {}
            () = self.idle_too_long() => {}
        }
    }

    /// Returns when the connection has been idle for too long. It checks the state only when its own timer ends, so
    /// that a request does not need to set a timer.
    async fn idle_too_long(&self) {
        let between_requests = Duration::from_secs(limits::IDLE_SECONDS.get() as u64);
        loop {
            let left = {
                let state = self.state.lock();
                let allowed = if state.has_asked { between_requests } else { client_time() };
                allowed.saturating_sub(state.idle_since.map_or(Duration::ZERO, |since| since.elapsed()))
            };
            if left.is_zero() {
                return;
            }
            tokio::time::sleep(left.min(between_requests)).await;
        }
    }

    fn stop_counting_as_stranger(&self) {
        if std::mem::take(&mut self.state.lock().is_stranger) {
            self.table.strangers.fetch_sub(1, Ordering::Relaxed);
        }
    }

    fn leave(&self) {
        self.stop_counting_as_stranger();
        self.table.peers.lock().remove(&self.number);
    }
}

impl Drop for Peer {
    fn drop(&mut self) {
        self.leave();
    }
}
