//! The connection for all commands that do not block. It follows a failover.
//!
//! The client's own manager connects again only when a connection is closed. After a failover the old server may keep
//! it open, and refuse to write or say nothing. Only a new connection reaches the new server.

use std::sync::Arc;

use redis::aio::{ConnectionLike, ConnectionManager, ConnectionManagerConfig};
use redis::{Client, Cmd, Pipeline, RedisFuture, RedisResult, Value};
use tokio::sync::watch;

use super::PATIENCE;

/// The errors that a healthy server returns when it is new, or when its data has been erased.
const ORDINARY_ERRORS: [&str; 3] = ["NOGROUP", "BUSYGROUP", "NOSCRIPT"];

#[derive(Clone)]
pub(super) struct SharedConnection {
    client: Arc<Client>,
    present: watch::Sender<Arc<ConnectionManager>>,
}

/// Returns a connection that connects when it is first used.
pub(super) fn connection(client: &Client) -> RedisResult<ConnectionManager> {
    let config = ConnectionManagerConfig::new()
        .set_number_of_retries(0)
        .set_connection_timeout(Some(PATIENCE))
        .set_response_timeout(Some(PATIENCE));
    ConnectionManager::new_lazy_with_config(client.clone(), config)
}

impl SharedConnection {
    pub fn new(client: &Client) -> RedisResult<Self> {
        Ok(Self { client: client.clone().into(), present: watch::Sender::new(connection(client)?.into()) })
    }

    /// Waits until the connection is next replaced.
    pub async fn replaced(&self) {
        _ = self.present.subscribe().changed().await;
    }

    /// Many commands fail together, and only the first of them replaces the connection.
    fn replace(&self, failed: &Arc<ConnectionManager>) -> RedisResult<()> {
        let new = connection(&self.client)?.into();
        self.present.send_if_modified(|present| {
            let is_present = Arc::ptr_eq(present, failed);
            if is_present {
                *present = new;
            }
            is_present
        });
        Ok(())
    }
}

fn is_refusal(reply: &Value) -> bool {
    matches!(reply, Value::ServerError(error) if !ORDINARY_ERRORS.contains(&error.code()))
}

impl ConnectionLike for SharedConnection {
    fn req_packed_command<'a>(&'a mut self, command: &'a Cmd) -> RedisFuture<'a, Value> {
        let used = self.present.borrow().clone();
        Box::pin(async move {
            let reply = ConnectionManager::clone(&used).send_packed_command(command).await;
            if reply.as_ref().map_or(true, is_refusal) {
                self.replace(&used)?;
            }
            reply
        })
    }

    fn req_packed_commands<'a>(
        &'a mut self,
        commands: &'a Pipeline,
        offset: usize,
        count: usize,
    ) -> RedisFuture<'a, Vec<Value>> {
        let used = self.present.borrow().clone();
        Box::pin(async move {
            let replies = ConnectionManager::clone(&used).send_packed_commands(commands, offset, count).await;
            if replies.as_ref().map_or(true, |replies| replies.iter().any(is_refusal)) {
                self.replace(&used)?;
            }
            replies
        })
    }

    fn get_db(&self) -> i64 {
        self.present.borrow().get_db()
    }
}
