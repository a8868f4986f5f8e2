//! Runs work that keeps a core busy, such as drawing and compiling, away from the threads that serve requests.
//!
//! Each tenant may use a few threads at once, and its further work waits for those. So no work ever waits for another
//! tenant's to end, however long that takes: the operating system shares the cores between them.

mod shares;

use std::num::NonZero;
use std::sync::LazyLock;

use shelfgraph_domain::limits::STACK_BYTES;
use tokio::runtime::{Builder, Runtime};
use tokio::task::JoinError;

pub use self::shares::{Place, Shares};

/// Each kind of work has its own threads and shares, so a tenant's previews and campaigns do not delay its own scans.
#[derive(Clone, Copy)]
pub enum Work {
    /// Work that a request does itself, such as a preview or the check of an upload.
    Request,
    Urgent,
    /// Bulk work has a lower priority than the other kinds, and than the database's one writer.
    Bulk,
}

struct Pool {
    /// This is `None` if the operating system refused to create the runtime.
    threads: Option<Runtime>,
    shares: Shares<i64>,
}

// There are twice as many places as cores, so that short work need not wait for long work of the same tenant.
static REQUEST: LazyLock<Pool> = LazyLock::new(|| Pool::new("request", 2 * cores(), || ()));
static URGENT: LazyLock<Pool> = LazyLock::new(|| Pool::new("urgent", 2 * cores(), || ()));
static BULK: LazyLock<Pool> = LazyLock::new(|| Pool::new("bulk", cores(), lower_priority));

impl Pool {
    fn new(name: &str, share: usize, on_start: fn()) -> Self {
        let mut threads = Builder::new_current_thread();
        threads.thread_name(name).thread_stack_size(STACK_BYTES).on_thread_start(on_start);
        Self { threads: threads.build().ok(), shares: Shares::new(share) }
    }
}

/// Lowers the priority of this thread. It does so only on Linux, where each thread has its own priority.
fn lower_priority() {
    #[cfg(target_os = "linux")]
    let _ = rustix::process::nice(5);
}

pub fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, NonZero::get)
}

impl Work {
    /// Runs `work` within the tenant's share, and fails if it panics. If the caller is dropped before the work has
    /// begun, the work never runs.
    pub async fn run<T: Send + 'static>(
        self,
        tenant: impl Into<i64>,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> Result<T, JoinError> {
        let pool = match self {
            Self::Request => &*REQUEST,
            Self::Urgent => &*URGENT,
            Self::Bulk => &*BULK,
        };
        let place = pool.shares.take(tenant.into()).await;
        // The thread holds the place, because the thread continues even if the caller is dropped.
        let work = move || {
            let _place = place;
            work()
        };
        match &pool.threads {
            Some(threads) => threads.spawn_blocking(work).await,
            None => tokio::task::spawn_blocking(work).await,
        }
    }
}
