//! Starts a request's loads when it has nothing else to do, rather than after a delay.
//!
//! With a delay, a long list splits into a number of batches that depends on the machine's speed, and a
//! subscription pays the delay for every event.

use std::future::poll_fn;
use std::pin::pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::task::{Context, Poll, Wake, Waker};
use std::time::Duration;

use futures_util::StreamExt;
use futures_util::future::{BoxFuture, FutureObj};
use futures_util::stream::FuturesUnordered;
use futures_util::task::{AtomicWaker, Spawn, SpawnError};
use parking_lot::Mutex;
use shelfgraph_storage::Share;

#[derive(Clone, Default)]
pub struct Dispatcher(Arc<Shared>);

#[derive(Default)]
struct Shared {
    waiting: Mutex<Vec<FutureObj<'static, ()>>>,
    /// This is true if the request was woken, and so can continue without any load.
    woken: AtomicBool,
    task: AtomicWaker,
}

impl Dispatcher {
    /// Runs a request and its loads. Loads run in the request's own task, so all their results are delivered before the
    /// request asks for the next level of fields.
    pub async fn drive<T>(&self, request: impl Future<Output = T>) -> T {
        let mut request = pin!(request);
        let mut loads = FuturesUnordered::new();
        let shared = &self.0;
        let waker = Waker::from(self.0.clone());
        poll_fn(|task| {
            shared.task.register(task.waker());
            loop {
                while let Poll::Ready(Some(())) = loads.poll_next_unpin(task) {}
                shared.woken.store(false, Ordering::SeqCst);
                let answer = request.as_mut().poll(&mut Context::from_waker(&waker));
                let mut waiting = shared.waiting.lock();
                if answer.is_ready() || shared.woken.load(Ordering::SeqCst) || !loads.is_empty() || waiting.is_empty() {
                    // After a field has failed, there may be loads that nobody awaits. They are still run, because the
                    // loader expects every load to run.
                    if answer.is_ready() {
                        for load in waiting.drain(..).chain(std::mem::take(&mut loads)) {
                            tokio::spawn(Share::inherited_by(load));
                        }
                    }
                    return answer;
                }
                loads.extend(waiting.drain(..));
            }
        })
        .await
    }
}

impl Wake for Shared {
    fn wake(self: Arc<Self>) {
        self.woken.store(true, Ordering::SeqCst);
        self.task.wake();
    }
}

impl Spawn for Dispatcher {
    fn spawn_obj(&self, load: FutureObj<'static, ()>) -> Result<(), SpawnError> {
        self.0.waiting.lock().push(load);
        Ok(())
    }
}

impl async_graphql::runtime::Timer for Dispatcher {
    fn delay(&self, _: Duration) -> BoxFuture<'static, ()> {
        Box::pin(async {})
    }
}
