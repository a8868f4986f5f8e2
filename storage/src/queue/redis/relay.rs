//! Carries tasks and signals to Redis and signals back, so that no request ever waits for Redis.

use std::collections::{HashMap, HashSet};
use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use futures_util::StreamExt;
use redis::RedisResult;
use tokio::sync::mpsc;
use tokio::time::{sleep, timeout};

use super::{PATIENCE, RedisQueue, SWEEP_INTERVAL};
use crate::events::signals::{Signal, Signals};
use crate::queue::{Stream, Task};

const TASKS_A_CALL: usize = 500;

pub(super) enum Outgoing {
    Tasks(Vec<Task>),
    Signal(Signal),
}

pub(super) async fn send(queue: Arc<RedisQueue>, mut outgoing: mpsc::Receiver<Outgoing>) {
    let mut batch = Vec::new();
    let mut is_up = true;
    while outgoing.recv_many(&mut batch, 1024).await > 0 {
        let sent = send_batch(&queue, std::mem::take(&mut batch)).await;
        match &sent {
            Err(error) if is_up => tracing::warn!(%error, "Redis is away; work waits in the database"),
            Ok(()) if !is_up => tracing::info!("Redis is back"),
            _ => {}
        }
        is_up = sent.is_ok();
    }
}

async fn send_batch(queue: &RedisQueue, batch: Vec<Outgoing>) -> RedisResult<()> {
    let mut by_stream = HashMap::<Stream, Vec<Task>>::new();
    let mut signals = HashSet::new();
    for outgoing in batch {
        match outgoing {
            Outgoing::Tasks(tasks) => {
                tasks.into_iter().for_each(|task| by_stream.entry(task.stream()).or_default().push(task))
            }
            Outgoing::Signal(signal) => _ = signals.insert(signal),
        }
    }
    for (stream, tasks) in by_stream {
        for tasks in tasks.chunks(TASKS_A_CALL) {
            queue.step("offer", stream, tasks, None).await?;
        }
    }
    if signals.is_empty() {
        return Ok(());
    }
    let message = serde_json::to_string(&signals).unwrap_or_default();
    redis::cmd("PUBLISH").arg(&queue.prefix).arg(message).exec_async(&mut queue.shared.clone()).await
}

/// Receives the signals of other processes. A process can die between its commit and its signal, so all listeners are
/// also woken at intervals.
pub(super) async fn listen(queue: Arc<RedisQueue>, signals: Arc<Signals>) {
    let hear = async {
        loop {
            tokio::select! {
                Err(error) = hear_until_cut_off(&queue, &signals) => tracing::debug!(%error, "not hearing other processes"),
                // After a failover the old server may still answer, but nobody publishes there.
                () = queue.shared.replaced() => {}
            }
            sleep(Duration::from_millis(250)).await;
        }
    };
    let poll = async {
        loop {
            sleep(SWEEP_INTERVAL).await;
            signals.wake_everyone();
        }
    };
    tokio::join!(hear, poll);
}

async fn hear_until_cut_off(
    queue: &RedisQueue,
    signals: &Signals,
) -> Result<Infallible, Box<dyn std::error::Error + Send + Sync>> {
    let (mut commands, mut messages) = timeout(PATIENCE, queue.client.get_async_pubsub()).await??.split();
    timeout(PATIENCE, commands.subscribe(&queue.prefix)).await??;
    signals.wake_everyone();
    loop {
        match timeout(PATIENCE, messages.next()).await {
            Ok(Some(message)) => serde_json::from_slice::<Vec<Signal>>(message.get_payload_bytes())?
                .into_iter()
                .for_each(|signal| signals.receive(signal)),
            Ok(None) => {
                tracing::warn!("Redis has closed the connection");
                return Err("the connection is closed".into());
            }
            Err(_quiet) => {
                timeout(PATIENCE, commands.ping::<()>()).await??;
                queue.check().await?;
            }
        }
    }
}
