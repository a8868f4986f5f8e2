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

/// Each kind has threads and shares of its own, so a tenant's previews and campaigns do not hold up its own scans.
#[derive(Clone, Copy)]
pub enum Work {
    /// What a request does itself, such as a preview or the check of an upload.
    Request,
    Urgent,
    /// It gives way to the other kinds, and to the database's one writer.
    Bulk,
}

struct Pool {
    /// `None` if the system refused to make it.
    threads: Option<Runtime>,
    shares: Shares<i64>,
}

// With twice as many places as cores, short work can pass long work of the same tenant.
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

/// Only on Linux is a priority a thread's own.
fn lower_priority() {
    #[cfg(target_os = "linux")]
    let _ = rustix::process::nice(5);
}

pub fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, NonZero::get)
}

impl Work {
    /// Fails if `work` panics. If the caller is dropped, work that has not begun never does.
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
        // The thread holds the place, because it goes on when the caller is dropped.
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
