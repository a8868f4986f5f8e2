//! Wakes the tasks in this process that wait for a store or for the clock. A signal carries no data, so a lost signal
//! causes only a delay.

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use shelfgraph_domain::time::Moment;
use tokio::sync::watch;

use super::SharedReads;
use crate::StoreKey;
use crate::database::clock::Clock;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) enum Signal {
    Changed(StoreKey),
    Alarm(Moment),
}

#[derive(Default)]
pub(crate) struct Signals {
    /// The listeners of each store. Listeners to a whole tenant use the first key of the tenant's range, which no store
    /// has.
    listeners: Mutex<HashMap<StoreKey, watch::Sender<Arc<SharedReads>>>>,
    alarm: watch::Sender<Option<Moment>>,
}

impl Signals {
    pub fn listen(&self, key: StoreKey) -> watch::Receiver<Arc<SharedReads>> {
        self.listeners.lock().entry(key).or_default().subscribe()
    }

    pub fn receive(&self, signal: Signal) {
        match signal {
            Signal::Alarm(moment) => self.set_alarm(moment),
            Signal::Changed(store) => {
                let mut listeners = self.listeners.lock();
                for key in [store, store.tenant().tenant_signal()] {
                    if listeners.get(&key).is_some_and(|sender| !wake(sender)) {
                        listeners.remove(&key);
                    }
                }
            }
        }
    }

    /// Wakes all listeners. This is called when signals may have been lost.
    pub fn wake_everyone(&self) {
        self.listeners.lock().retain(|_, sender| wake(sender));
    }

    pub fn set_alarm(&self, moment: Moment) {
        self.alarm.send_if_modified(|alarm| {
            let is_sooner = alarm.is_none_or(|alarm| moment < alarm);
            if is_sooner {
                *alarm = Some(moment);
            }
            is_sooner
        });
    }

    pub fn clear_alarm(&self) {
        self.alarm.send_replace(None);
    }

    pub async fn alarm(&self, clock: &Clock) {
        let mut alarm = self.alarm.subscribe();
        loop {
            let set_for = *alarm.borrow_and_update();
            tokio::select! {
                biased;
                _ = alarm.changed() => {}
                () = clock.sleep_until(set_for.unwrap_or(Moment(i64::MAX))) => return,
            }
        }
    }
}

/// Returns false if nobody listens any more.
fn wake(sender: &watch::Sender<Arc<SharedReads>>) -> bool {
    sender.send(Arc::default()).is_ok()
}
