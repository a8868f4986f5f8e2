//! The queue of a single process.

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;

use parking_lot::Mutex;
use tokio::sync::Notify;

use super::{Stream, Task};
use crate::TenantKey;

#[derive(Default)]
pub(crate) struct LocalQueue(Mutex<HashMap<Stream, Line>>);

#[derive(Default)]
struct Line {
    states: HashMap<Task, State>,
    /// The waiting tasks of each tenant. The tenant at the front is served next.
    rotation: VecDeque<(TenantKey, VecDeque<Task>)>,
    arrival: Arc<Notify>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    Waiting,
    Running,
    /// The task was offered again while it was running.
    Again,
}

impl LocalQueue {
    pub fn offer(&self, task: Task) {
        let mut lines = self.0.lock();
        let line = lines.entry(task.stream()).or_default();
        match line.states.get_mut(&task) {
            Some(State::Waiting) => {}
            Some(running) => *running = State::Again,
            None => line.push(task),
        }
    }

    pub async fn take(&self, stream: Stream) -> Task {
        loop {
            let arrival = {
                let mut lines = self.0.lock();
                let line = lines.entry(stream).or_default();
                match line.pop() {
                    Some(task) => return task,
                    None => line.arrival.clone(),
                }
            };
            arrival.notified().await;
        }
    }

    pub fn finish(&self, task: Task) {
        let mut lines = self.0.lock();
        let line = lines.entry(task.stream()).or_default();
        if line.states.remove(&task) == Some(State::Again) {
            line.push(task);
        }
    }
}

impl Line {
    fn push(&mut self, task: Task) {
        self.states.insert(task, State::Waiting);
        match self.rotation.iter_mut().find(|(tenant, _)| *tenant == task.tenant()) {
            Some((_, tasks)) => tasks.push_back(task),
            None => self.rotation.push_back((task.tenant(), [task].into())),
        }
        self.arrival.notify_one();
    }

    fn pop(&mut self) -> Option<Task> {
        let (tenant, mut tasks) = self.rotation.pop_front()?;
        let task = tasks.pop_front()?;
        if !tasks.is_empty() {
            self.rotation.push_back((tenant, tasks));
        }
        self.states.insert(task, State::Running);
        Some(task)
    }
}
