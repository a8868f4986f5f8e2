//! The threads on which labels are drawn.

use std::num::NonZero;
use std::sync::LazyLock;

use shelfgraph_domain::limits::STACK_BYTES;
use shelfgraph_domain::pass::Lane;
use tokio::runtime::{Builder, Runtime};
use tokio::task::JoinHandle;

/// One for each core. They give way to requests, to urgent work and to the database's one writer.
static BULK: LazyLock<Option<Runtime>> = LazyLock::new(|| {
    threads(cores(), || {
        // Only there is a priority a thread's own.
        #[cfg(target_os = "linux")]
        let _ = rustix::process::nice(5);
    })
});

static URGENT: LazyLock<Option<Runtime>> = LazyLock::new(|| threads(crate::URGENT_AT_ONCE, || ()));

fn threads(most: usize, on_start: fn()) -> Option<Runtime> {
    let mut threads = Builder::new_current_thread();
    threads
        .max_blocking_threads(most)
        .thread_name("drawing")
        .thread_stack_size(STACK_BYTES)
        .on_thread_start(on_start)
        .build()
        .ok()
}

pub fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, NonZero::get)
}

pub fn draw<T: Send + 'static>(lane: Lane, work: impl FnOnce() -> T + Send + 'static) -> JoinHandle<T> {
    match if lane == Lane::Bulk { &*BULK } else { &*URGENT } {
        Some(threads) => threads.spawn_blocking(work),
        None => tokio::task::spawn_blocking(work),
    }
}
