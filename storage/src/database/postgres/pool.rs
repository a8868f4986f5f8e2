//! Opens connections with the settings that Shelfgraph needs, and replaces those that have become useless.

use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use sqlx::pool::PoolConnectionMetadata;
use sqlx::postgres::{PgConnectOptions, PgConnection, PgPool, PgPoolOptions};
use sqlx::{ConnectOptions, Executor, Row};

use crate::{Error, OpenError};

const CONNECTIONS: u32 = 16;
const CACHED_STATEMENTS: usize = 256;
const ACQUIRE_TIME: Duration = Duration::from_secs(3);
const PING_TIME: Duration = Duration::from_secs(1);
/// How long a connection that may be read-only stays in use, so that each read does not have to open a new connection.
const READ_ONLY_LIFE: Duration = Duration::from_secs(1);

/// These settings are made with statements, because PgBouncer refuses them as options at the start of a connection.
const SETTINGS: &str = "
    -- A stalled process must not keep its store's lock.
    SET idle_in_transaction_session_timeout = '5s';
    -- And whatever it has queued, or its clients have given up on, must not keep waiting.
    SET lock_timeout = '4s';
    SET statement_timeout = '9s';
    -- Every statement is written for an index, which its ORDER BY names, whatever the statistics say.
    SET enable_seqscan = off;
    SET enable_bitmapscan = off;
    SET enable_sort = off;
    SET enable_incremental_sort = off;
    SET plan_cache_mode = force_generic_plan;
    SET jit = off;
    SET client_min_messages = warning";

/// With this setting, closing a connection stops its statement. PostgreSQL 13 refuses the setting, and so does every
/// version on Windows.
const NOTICE_CLOSING: &str = "SET client_connection_check_interval = '100ms'";

/// When the database last refused to write.
///
/// A session stays read-only after the database has stopped being so, and after a failover it stays on the old server.
/// Only a new connection finds out, so all that were opened up to then are replaced.
#[derive(Clone, Default)]
pub(super) struct LastReadOnly(Arc<Mutex<Option<Instant>>>);

impl LastReadOnly {
    pub fn is_now(&self) {
        *self.0.lock() = Some(Instant::now());
    }

    /// Whether the connection must be replaced. `PING_TIME` is added as a margin, because the pool counts a
    /// connection's age from just after its check.
    fn rules_out(&self, connection: &PoolConnectionMetadata) -> bool {
        connection.age > READ_ONLY_LIFE && self.0.lock().is_some_and(|at| at.elapsed() < connection.age + PING_TIME)
    }
}

pub(super) async fn open(url: &str, last_read_only: &LastReadOnly) -> Result<PgPool, OpenError> {
    let options = url
        .parse::<PgConnectOptions>()
        .map_err(Error::from)?
        .application_name("shelfgraph")
        .statement_cache_capacity(CACHED_STATEMENTS)
        // PgBouncer refuses this option too, and no column holds a float.
        .extra_float_digits(None)
        .disable_statement_logging();
    let plain =
        PgPoolOptions::new().max_connections(CONNECTIONS).acquire_timeout(ACQUIRE_TIME).test_before_acquire(false);
    match super::in_time(keeps_sessions(plain.clone().connect_lazy_with(options.clone()))).await {
        Ok(Some(true)) => {}
        Ok(Some(false)) => return Err(OpenError::SessionsShared),
        Ok(None) | Err(Error::Timeout) => return Err(OpenError::PostgresAway),
        Err(other) => return Err(other.into()),
    }
    let on_connect = last_read_only.clone();
    let on_acquire = last_read_only.clone();
    Ok(plain
        .after_connect(move |connection, _| Box::pin(set_up(connection, on_connect.clone())))
        .after_release(|connection, _| Box::pin(answers(connection)))
        .before_acquire(move |connection, rest| {
            let is_ruled_out = on_acquire.rules_out(&rest);
            Box::pin(async move { Ok(!is_ruled_out && (rest.idle_for < PING_TIME || answers(connection).await?)) })
        })
        .connect_lazy_with(options))
}

/// Returns whether each connection has its own server process, or `None` if there is no server. A transaction pooler
/// that reuses the latest process gives two connections the same process. One that rotates its processes gives one
/// connection several. Nothing is set or prepared here, because it would remain for the pooler's other clients.
async fn keeps_sessions(pool: PgPool) -> sqlx::Result<Option<bool>> {
    let mut connections = match tokio::try_join!(pool.acquire(), pool.acquire()) {
        Err(sqlx::Error::PoolTimedOut) => return Ok(None),
        both => <[_; 2]>::from(both?),
    };
    let mut processes = [Vec::new(), Vec::new()];
    for turn in [0, 0, 1, 1, 0, 1, 0, 1] {
        let row = connections[turn].fetch_one("SELECT pg_backend_pid()").await?;
        processes[turn].push(row.try_get::<i32, _>(0)?);
    }
    drop(connections);
    pool.close().await;
    processes.iter_mut().for_each(Vec::dedup);
    Ok(Some(processes.iter().all(|own| own.len() == 1) && processes[0] != processes[1]))
}

async fn set_up(connection: &mut PgConnection, last_read_only: LastReadOnly) -> sqlx::Result<()> {
    connection.execute(SETTINGS).await?;
    if let Err(error) = connection.execute(NOTICE_CLOSING).await {
        tracing::debug!(%error, "this PostgreSQL will not stop a query whose client has gone");
    }
    if connection.fetch_one(super::IS_READ_ONLY).await?.try_get(0)? {
        last_read_only.is_now();
    }
    Ok(())
}

/// Pings the connection with a time limit, because the pool itself would wait for ever on a connection that has been
/// cut off. After an error, the pool closes the connection.
async fn answers(connection: &mut PgConnection) -> sqlx::Result<bool> {
    let silence = |_| std::io::Error::from(std::io::ErrorKind::TimedOut);
    tokio::time::timeout(PING_TIME, sqlx::Connection::ping(connection)).await.map_err(silence)?.map(|()| true)
}
