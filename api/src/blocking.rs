//! Runs a request's work that keeps a core busy, on threads that nothing else waits for.

use std::sync::LazyLock;

use shelfgraph_domain::limits::STACK_BYTES;
use tokio::runtime::{Builder, Runtime};

use crate::fault::{Fault, Result};

static THREADS: LazyLock<std::io::Result<Runtime>> =
    LazyLock::new(|| Builder::new_current_thread().thread_name("request").thread_stack_size(STACK_BYTES).build());

pub async fn blocking<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Result<T> {
    THREADS.as_ref().map_err(Fault::internal)?.spawn_blocking(work).await.map_err(Fault::internal)
}
