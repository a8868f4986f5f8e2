//! Takes entries from one stream as a member of its consumer group, and reclaims the entries of dead consumers.

use std::sync::Arc;
use std::time::Duration;

use redis::aio::ConnectionManager;
use redis::streams::{StreamAutoClaimOptions, StreamAutoClaimReply, StreamId, StreamReadOptions, StreamReadReply};
use redis::{AsyncCommands, RedisResult};
use tokio::time::{Instant, sleep};

use super::RedisQueue;
use super::connection::connection;
use crate::queue::{Stream, Task};

const GROUP: &str = "workers";
/// All consumers use this one name, so no unused names collect in Redis. That works because an entry is reclaimed by
/// its idle time, and not by the name of its holder.
const CONSUMER: &str = "worker";
const HEARTBEAT: Duration = Duration::from_secs(1);
const DEAD_AFTER: Duration = Duration::from_secs(4);

pub(crate) struct RedisConsumer {
    queue: Arc<RedisQueue>,
    stream: Stream,
    /// A blocking read needs a connection of its own.
    own: Option<ConnectionManager>,
    next_reclaim: Instant,
}

pub(crate) struct RedisEntry {
    queue: Arc<RedisQueue>,
    id: String,
    pub task: Task,
}

impl RedisConsumer {
    pub fn new(queue: Arc<RedisQueue>, stream: Stream) -> Self {
        Self { queue, stream, own: None, next_reclaim: Instant::now() }
    }

    /// Waits for the next entry, and returns it with whether it was reclaimed.
    pub async fn take(&mut self) -> (RedisEntry, bool) {
        let key = self.queue.key(self.stream, "stream");
        loop {
            match self.try_take(&key).await {
                Ok(Some(taken)) => return taken,
                Ok(None) => {}
                // Redis is new, or was wiped. The sweep fills it again.
                Err(error) if error.code() == Some("NOGROUP") && self.create_group(&key).await => {}
                Err(error) => {
                    tracing::debug!(%error, key, "cannot read the stream");
                    self.own = None;
                    sleep(Duration::from_millis(250)).await;
                }
            }
        }
    }

    async fn create_group(&self, key: &str) -> bool {
        self.queue.shared.clone().xgroup_create_mkstream::<_, _, _, ()>(key, GROUP, "0").await.is_ok()
    }

    async fn try_take(&mut self, key: &str) -> RedisResult<Option<(RedisEntry, bool)>> {
        let abandoned = self.reclaim(key).await?;
        let reclaimed = abandoned.is_some();
        let Some(entry) = (if reclaimed { abandoned } else { self.read(key).await? }) else { return Ok(None) };
        // A task from a newer Shelfgraph is left for one that understands it.
        let Some(task) = entry.get::<String>("task").and_then(|task| serde_json::from_str(&task).ok()) else {
            return Ok(None);
        };
        self.queue.step("start", self.stream, &[task], None).await?;
        Ok(Some((RedisEntry { queue: self.queue.clone(), id: entry.id, task }, reclaimed)))
    }

    async fn read(&mut self, key: &str) -> RedisResult<Option<StreamId>> {
        let own = match &mut self.own {
            Some(own) => own,
            none => none.insert(connection(&self.queue.client)?),
        };
        let options =
            StreamReadOptions::default().group(GROUP, CONSUMER).count(1).block(HEARTBEAT.as_millis() as usize);
        let reply: Option<StreamReadReply> = own.xread_options(&[key], &[">"], &options).await?;
        Ok(reply.into_iter().flat_map(|reply| reply.keys).flat_map(|stream| stream.ids).next())
    }

    async fn reclaim(&mut self, key: &str) -> RedisResult<Option<StreamId>> {
        let mut from = "0-0".to_owned();
        let mut shared = self.queue.shared.clone();
        while Instant::now() >= self.next_reclaim {
            let options = StreamAutoClaimOptions::default().count(1);
            let mut reply: StreamAutoClaimReply =
                shared.xautoclaim_options(key, GROUP, CONSUMER, DEAD_AFTER.as_millis() as u64, &from, options).await?;
            if let Some(entry) = reply.claimed.pop() {
                return Ok(Some(entry));
            }
            from = reply.next_stream_id;
            if from == "0-0" {
                self.next_reclaim = Instant::now() + HEARTBEAT;
            }
        }
        Ok(None)
    }
}

impl RedisEntry {
    pub async fn hold_during(self, work: impl Future) {
        let queue = &self.queue;
        let stream = self.task.stream();
        let heartbeat = async {
            loop {
                sleep(HEARTBEAT).await;
                let mut claim = redis::cmd("XCLAIM");
                claim.arg(queue.key(stream, "stream")).arg(GROUP).arg(CONSUMER).arg(0).arg(&self.id).arg("JUSTID");
                _ = claim.exec_async(&mut queue.shared.clone()).await;
            }
        };
        tokio::select! {
            _ = work => {}
            () = heartbeat => {}
        }
        if let Err(error) = queue.step("finish", stream, &[self.task], Some(&self.id)).await {
            tracing::debug!(%error, "cannot finish an entry; it will be reclaimed");
        }
    }
}
