//! The queue of many processes: Redis Streams for tasks, and a channel for signals.

mod connection;
mod consumer;
mod relay;

use std::sync::{Arc, LazyLock};
use std::time::Duration;

use redis::{AsyncConnectionConfig, Client, RedisResult, Script};
use tokio::sync::mpsc;

use self::connection::SharedConnection;
pub(super) use self::consumer::{RedisConsumer, RedisEntry};
use self::relay::Outgoing;
use super::{Stream, Task};
use crate::events::signals::{Signal, Signals};

pub(super) const SWEEP_INTERVAL: Duration = Duration::from_secs(2);
const PATIENCE: Duration = Duration::from_secs(3);
const OUTBOX: usize = 4096;

static LINE: LazyLock<Script> = LazyLock::new(|| Script::new(include_str!("line.lua")));

pub(crate) struct RedisQueue {
    client: Client,
    shared: SharedConnection,
    prefix: String,
    outbox: mpsc::Sender<Outgoing>,
}

impl RedisQueue {
    /// Connects to Redis. If Redis is down, the queue waits for it. If Redis refuses this process, that is an error.
    pub async fn connect(url: &str, deployment: &str, signals: Arc<Signals>) -> RedisResult<Arc<Self>> {
        let client = Client::open(url)?;
        match probe(&client, deployment).await {
            Err(error) if error.code() == Some("NOGROUP") => {}
            Err(error) if is_away(&error) => {
                tracing::warn!(%error, "Redis is away, or --redis has the wrong address or scheme; nothing is drawn until it answers")
            }
            other => other?,
        }
        let (outbox, outgoing) = mpsc::channel(OUTBOX);
        let queue = Arc::new(Self {
            shared: SharedConnection::new(&client)?,
            client,
            prefix: format!("shelfgraph:{deployment}"),
            outbox,
        });
        tokio::spawn(relay::send(queue.clone(), outgoing));
        tokio::spawn(relay::listen(queue.clone(), signals));
        Ok(queue)
    }

    pub fn offer(&self, tasks: Vec<Task>) {
        if !tasks.is_empty() {
            _ = self.outbox.try_send(Outgoing::Tasks(tasks));
        }
    }

    pub fn broadcast(&self, signal: Signal) {
        _ = self.outbox.try_send(Outgoing::Signal(signal));
    }

    /// Checks Redis with a write, because a server that has become a replica still answers `PING`.
    pub async fn check(&self) -> RedisResult<()> {
        let mut write = redis::cmd("SET");
        write.arg(format!("{}:ready", self.prefix)).arg(1).arg("EX").arg(1);
        write.exec_async(&mut self.shared.clone()).await
    }

    /// The claim ends a little before the next sweep, so that a lone worker gets every sweep.
    pub async fn claim_sweep(&self) -> bool {
        let mut claim = redis::cmd("SET");
        claim
            .arg(format!("{}:sweep", self.prefix))
            .arg(1)
            .arg("NX")
            .arg("PX")
            .arg(SWEEP_INTERVAL.as_millis() as u64 * 9 / 10);
        claim.query_async(&mut self.shared.clone()).await.unwrap_or(false)
    }

    /// The braces keep a stream and its bookkeeping on one shard.
    fn key(&self, stream: Stream, part: &str) -> String {
        format!("{{{}:{}:{}}}:{part}", self.prefix, stream.stage, stream.lane)
    }

    /// Runs a step of `line.lua`.
    async fn step(&self, name: &str, stream: Stream, tasks: &[Task], entry: Option<&str>) -> RedisResult<()> {
        let mut call = LINE.prepare_invoke();
        call.key(&["stream", "states", "unread", "waiting"].map(|part| self.key(stream, part))).arg(name);
        for task in tasks {
            call.arg(serde_json::to_string(task).unwrap_or_default()).arg(task.tenant().0);
        }
        call.arg(entry).invoke_async(&mut self.shared.clone()).await
    }
}

/// Checks the Redis version by running the newest command that we need, from Redis 6.2, on a stream that does not
/// exist.
async fn probe(client: &Client, key: &str) -> RedisResult<()> {
    let config =
        AsyncConnectionConfig::new().set_connection_timeout(Some(PATIENCE)).set_response_timeout(Some(PATIENCE));
    let mut connection = client.get_multiplexed_async_connection_with_config(&config).await?;
    redis::cmd("XAUTOCLAIM").arg(key).arg(&["group", "consumer", "0", "0"]).exec_async(&mut connection).await
}

/// Whether waiting may end this error. It helps during a start or a failover, but not with a wrong certificate or
/// password.
fn is_away(error: &redis::RedisError) -> bool {
    (error.is_io_error() && !error.to_string().contains("certificate"))
        || matches!(error.code(), Some("LOADING" | "READONLY" | "MASTERDOWN"))
}
