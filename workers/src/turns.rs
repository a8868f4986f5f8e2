//! Wide changes and bulk jobs go a short way for each turn that their tenant gets.

use std::time::Duration;

use shelfgraph_storage::{Progress, Storage, Task};

const PAUSE: Duration = Duration::from_millis(50);

pub fn go_on(storage: &Storage, task: Task, progress: Progress) {
    match progress {
        Progress::Done => {}
        Progress::More => storage.offer(task),
        Progress::Paused => offer_after(storage, task, PAUSE),
    }
}

pub fn offer_after(storage: &Storage, task: Task, wait: Duration) {
    let storage = storage.clone();
    tokio::spawn(async move {
        tokio::time::sleep(wait).await;
        storage.offer(task);
    });
}
