//! Works out how many connections the process has file descriptors for.

use std::sync::LazyLock;

use shelfgraph_domain::limits;

/// This many descriptors are reserved for the database, Redis and temporary files.
const RESERVED: usize = 128;

pub static MOST_CONNECTIONS: LazyLock<usize> = LazyLock::new(|| {
    let wanted = limits::CONNECTIONS.get();
    let descriptors = raise_limit(wanted + RESERVED);
    let most = descriptors.saturating_sub(RESERVED).max(descriptors / 2).min(wanted);
    if most < wanted {
        tracing::warn!(
            "the limit of {descriptors} open files leaves room for only {most} connections; raise `ulimit -Hn`"
        );
    }
    most
});

/// Many systems start a process with a limit of 1,024, and allow it to raise that.
#[cfg(unix)]
fn raise_limit(wanted: usize) -> usize {
    use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
    let Rlimit { current, maximum } = getrlimit(Resource::Nofile);
    let current = current.unwrap_or(u64::MAX);
    let raised = maximum.unwrap_or(u64::MAX).min(wanted as u64);
    let is_raised = current < raised && setrlimit(Resource::Nofile, Rlimit { current: Some(raised), maximum }).is_ok();
    usize::try_from(if is_raised { raised } else { current }).unwrap_or(usize::MAX)
}

#[cfg(not(unix))]
fn raise_limit(wanted: usize) -> usize {
    wanted
}
