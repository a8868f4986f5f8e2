//! The consumers of the queue. They meet the API only in the database.

mod easel;
mod label;
mod quarantine;
mod timekeeper;
mod transmit;
mod turns;

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use shelfgraph_domain::pass::Lane;
use shelfgraph_render::Renderer;
use shelfgraph_storage::{Error, Result, Stage, Storage, Stream, Task};
use tokio::sync::Semaphore;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;
use tracing::Instrument;

use self::quarantine::{Quarantine, Suspicion};

const URGENT_AT_ONCE: usize = 8;
const FIRST_RETRY: Duration = Duration::from_millis(50);
const SLOWEST_RETRY: Duration = Duration::from_secs(2);

struct Worker {
    storage: Storage,
    renderer: Arc<Renderer>,
    retries: Mutex<HashMap<Task, Retry>>,
    quarantine: Quarantine,
}

struct Retry {
    wait: Duration,
    suspicion: Suspicion,
}

/// Works until `stop`, and then finishes the tasks that it has begun.
pub async fn run(storage: Storage, renderer: Arc<Renderer>, stages: Vec<Stage>, stop: CancellationToken) {
    let worker = Arc::new(Worker { storage, renderer, retries: Mutex::default(), quarantine: Quarantine::new() });
    let tasks = TaskTracker::new();
    for stream in stages.into_iter().flat_map(Stage::streams) {
        tasks.spawn(stop.clone().run_until_cancelled_owned(worker.clone().consume(stream, tasks.clone())));
    }
    stop.run_until_cancelled(timekeeper::run(&worker.storage)).await;
    tasks.close();
    tasks.wait().await;
}

/// Drawing takes a core, and one more pass can be reading or writing meanwhile. The rest mostly waits on the database,
/// and has a place to spare for when one store is held up. More bulk work at once is no faster, and delays the urgent.
fn tasks_at_once(stream: Stream) -> usize {
    match (stream.stage, stream.lane) {
        (Stage::Label, Lane::Bulk) => easel::cores() + 1,
        (_, Lane::Urgent) => URGENT_AT_ONCE,
        (_, Lane::Bulk) => 2,
    }
}

impl Worker {
    async fn consume(self: Arc<Self>, stream: Stream, tasks: TaskTracker) {
        let (mut consumer, room) = (self.storage.consumer(stream), Arc::new(Semaphore::new(tasks_at_once(stream))));
        while let Ok(place) = room.clone().acquire_owned().await {
            let ticket = consumer.take().await;
            let work = self
                .clone()
                .attempt(ticket.task, ticket.reclaimed)
                .instrument(tracing::debug_span!("task", task = ?ticket.task));
            // In a task of its own, so that a panic ends no more than this work.
            let work = tokio::spawn(work);
            tasks.spawn(async move {
                ticket.redeem(work).await;
                drop(place);
            });
        }
    }

    /// A task that the database fails is given back, so that it keeps no other waiting, and is offered again.
    async fn attempt(self: Arc<Self>, task: Task, reclaimed: bool) {
        let mut retry = self
            .retries
            .lock()
            .remove(&task)
            .unwrap_or_else(|| Retry { wait: FIRST_RETRY, suspicion: Suspicion::new(reclaimed) });
        match self.perform(task, &mut retry.suspicion).await {
            Ok(()) | Err(Error::Gone) => {}
            Err(error) if error.is_passing() => {
                tracing::warn!(%error, ?task, wait = ?retry.wait, "a task failed; trying again");
                turns::offer_after(&self.storage, task, retry.wait);
                self.retries.lock().insert(task, Retry { wait: SLOWEST_RETRY.min(retry.wait * 2), ..retry });
            }
            Err(error) => tracing::error!(%error, ?task, "a task failed; the next sweep tries it again"),
        }
    }

    async fn perform(&self, task: Task, suspicion: &mut Suspicion) -> Result<()> {
        let go_on = |progress| turns::go_on(&self.storage, task, progress);
        match task {
            Task::Label(store, lane, block) => self.label(store, lane, block, suspicion).await,
            Task::Transmit(store, lane) => timed("transmit", transmit::transmit(&self.storage, store, lane)).await,
            Task::Spread(tenant) => timed("fan-out", self.storage.spread_wide_change(tenant)).await.map(go_on),
            Task::Job(tenant, job) => timed("bulk", self.storage.advance_job(tenant, job)).await.map(go_on),
            Task::Timers => timed("fan-out", self.storage.spread_timers()).await.map(go_on),
            Task::Prune(store) => timed("prune", self.storage.prune(store)).await.map(go_on),
        }
    }
}

async fn timed<T>(stage: &'static str, work: impl Future<Output = T>) -> T {
    let start = Instant::now();
    let outcome = work.await;
    metrics::histogram!("shelfgraph_stage_seconds", "stage" => stage).record(start.elapsed());
    outcome
}
