//! Puts a task back in the queue. Long work is done in short parts, so that other tenants are served in between.

use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Duration;

use shelfgraph_storage::{Progress, Storage, Task};

const PAUSE: Duration = Duration::from_millis(50);

const LONGEST_PAUSE: Duration = Duration::from_secs(2);

/// The number of paused tasks. The more there are, the longer each waits, so that checking whether they may continue
/// stays cheap.
static PAUSED: AtomicU32 = AtomicU32::new(0);

pub fn if_unfinished(storage: &Storage, task: Task, progress: Progress) {
    match progress {
        Progress::Done => {}
        Progress::More => storage.offer(task),
        Progress::Paused => {
            let others = PAUSED.fetch_add(1, Ordering::Relaxed);
            let storage = storage.clone();
            tokio::spawn(async move {
                tokio::time::sleep(LONGEST_PAUSE.min(PAUSE * (1 + others / 4))).await;
                PAUSED.fetch_sub(1, Ordering::Relaxed);
                storage.offer(task);
            });
        }
    }
}

pub fn after(storage: &Storage, task: Task, wait: Duration) {
    let storage = storage.clone();
    tokio::spawn(async move {
        tokio::time::sleep(wait).await;
        storage.offer(task);
    });
}
