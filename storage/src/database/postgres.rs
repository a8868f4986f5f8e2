//! PostgreSQL, with the settings that Shelfgraph needs, and with no wait that does not end.

use std::time::Duration;

use sea_orm::{ConnectOptions, DbErr, RuntimeErr};
use sqlx::postgres::{PgArguments, PgPool, PgRow};
use sqlx::query::Query;
use sqlx::{AssertSqlSafe, Transaction};
use tokio::sync::Mutex;

use super::gate::Pass;
use super::values::{Param, sorted};
use crate::{Error, OpenError, Result};

const CONNECTIONS: u32 = 16;
pub(super) const WRITERS: usize = 12;
const CACHED_STATEMENTS: usize = 256;
const PING_TIME: Duration = Duration::from_secs(1);

/// A database that is cut off gives no error, only silence.
const PATIENCE: Duration = Duration::from_secs(10);

type Statement = Query<'static, sqlx::Postgres, PgArguments>;

pub(super) struct Postgres(PgPool);

pub(crate) enum Session {
    Pool(PgPool),
    Transaction { transaction: Mutex<Transaction<'static, sqlx::Postgres>>, _pass: Option<Pass> },
}

impl Postgres {
    pub async fn open(url: &str) -> Result<Self, OpenError> {
        let mut options = ConnectOptions::new(url);
        options.max_connections(CONNECTIONS).sqlx_logging(false).test_before_acquire(false);
        options.acquire_timeout(Duration::from_secs(3));
        options.map_sqlx_postgres_pool_opts(|pool| {
            pool.after_release(|connection, _| Box::pin(answers(connection))).before_acquire(|connection, rest| {
                Box::pin(async move { Ok(rest.idle_for < PING_TIME || answers(connection).await?) })
            })
        });
        options.map_sqlx_postgres_opts(|postgres| {
            postgres.application_name("shelfgraph").statement_cache_capacity(CACHED_STATEMENTS).options([
                // A stalled process must not keep its store's lock.
                ("idle_in_transaction_session_timeout", "5s"),
                // And whatever it has queued, or its clients have given up on, must not keep waiting.
                ("lock_timeout", "4s"),
                ("statement_timeout", "9s"),
                // Every statement is written for an index, which its ORDER BY names, whatever the statistics say.
                ("enable_seqscan", "off"),
                ("enable_bitmapscan", "off"),
                ("enable_sort", "off"),
                ("enable_incremental_sort", "off"),
                ("plan_cache_mode", "force_generic_plan"),
                ("jit", "off"),
                ("client_min_messages", "warning"),
            ])
        });
        let pool = sea_orm::Database::connect(options).await.map_err(|error| match error {
            DbErr::Conn(RuntimeErr::SqlxError(cause)) if matches!(*cause, sqlx::Error::PoolTimedOut) => {
                OpenError::PostgresAway
            }
            other => other.into(),
        })?;
        super::migrate::migrate(&pool).await?;
        Ok(Self(pool.get_postgres_connection_pool().clone()))
    }

    pub fn read(&self) -> Session {
        Session::Pool(self.0.clone())
    }

    pub async fn snapshot(&self) -> Result<Session> {
        let transaction = in_time(self.0.begin_with("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY")).await?;
        Ok(Session::Transaction { transaction: transaction.into(), _pass: None })
    }

    pub async fn write(&self, pass: impl Future<Output = Pass>) -> Result<Session> {
        let pass = in_time(async { Ok(pass.await) }).await?;
        Ok(Session::Transaction { transaction: in_time(self.0.begin()).await?.into(), _pass: Some(pass) })
    }

    pub async fn close(&self) -> Result<()> {
        self.0.close().await;
        Ok(())
    }
}

/// The pool itself would wait for ever on a connection that has been cut off. After an error it closes it.
async fn answers(connection: &mut sqlx::PgConnection) -> sqlx::Result<bool> {
    let silence = |_| std::io::Error::from(std::io::ErrorKind::TimedOut);
    tokio::time::timeout(PING_TIME, sqlx::Connection::ping(connection)).await.map_err(silence)?.map(|()| true)
}

/// The driver's futures are large, and unboxed they would be part of every caller's, on either database.
fn in_time<T>(call: impl Future<Output = sqlx::Result<T>>) -> impl Future<Output = Result<T>> {
    let call = Box::pin(tokio::time::timeout(PATIENCE, call));
    async { Ok(call.await.map_err(|_| Error::Timeout)??) }
}

impl Session {
    pub async fn all(&self, sql: String, params: Vec<Param>) -> Result<Vec<PgRow>> {
        let statement = params.into_iter().fold(statement(sql), bind);
        match self {
            Self::Pool(pool) => in_time(statement.fetch_all(pool)).await,
            Self::Transaction { transaction, .. } => {
                in_time(statement.fetch_all(&mut **transaction.lock().await)).await
            }
        }
    }

    pub async fn run(&self, sql: String, params: Vec<Param>) -> Result<u64> {
        self.execute(params.into_iter().fold(statement(sql), bind)).await
    }

    /// Each parameter is an array of one column, so that one prepared statement serves any number of rows.
    pub async fn run_on_columns(&self, sql: String, rows: Vec<Vec<Param>>) -> Result<u64> {
        let mut rows = Vec::from_iter(rows.into_iter().map(Vec::into_iter));
        let mut statement = statement(sql);
        loop {
            let column = Vec::from_iter(rows.iter_mut().filter_map(Iterator::next));
            macro_rules! array {
                ($kind:path) => {
                    statement.bind(Vec::from_iter(
                        column.into_iter().map(|it| if let $kind(value) = it { value } else { None }),
                    ))
                };
            }
            statement = match column.first() {
                Some(Param::Integer(_)) => array!(Param::Integer),
                Some(Param::Boolean(_)) => array!(Param::Boolean),
                Some(Param::Text(_)) => array!(Param::Text),
                Some(Param::Bytes(_)) => array!(Param::Bytes),
                _ => return self.execute(statement).await,
            };
        }
    }

    async fn execute(&self, statement: Statement) -> Result<u64> {
        let outcome = match self {
            Self::Pool(pool) => in_time(statement.execute(pool)).await,
            Self::Transaction { transaction, .. } => in_time(statement.execute(&mut **transaction.lock().await)).await,
        };
        Ok(outcome?.rows_affected())
    }

    pub async fn commit(self) -> Result<()> {
        match self {
            Self::Pool(_) => Ok(()),
            Self::Transaction { transaction, _pass } => in_time(transaction.into_inner().commit()).await,
        }
    }
}

/// Its text is put together from our own words alone. What a caller has sent is always a parameter.
fn statement(sql: String) -> Statement {
    sqlx::query(AssertSqlSafe(sql))
}

fn bind(statement: Statement, param: Param) -> Statement {
    match param {
        Param::Integer(integer) => statement.bind(integer),
        Param::Boolean(truth) => statement.bind(truth),
        Param::Text(text) => statement.bind(text),
        Param::Bytes(bytes) => statement.bind(bytes),
        Param::Integers(list) => statement.bind(sorted(list)),
        Param::Texts(list) => statement.bind(sorted(list)),
    }
}
