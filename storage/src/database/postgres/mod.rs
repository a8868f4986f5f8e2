//! PostgreSQL, with no wait that does not end.
//!
//! The driver's futures are large, so they are boxed here. Otherwise each would be part of every caller's future, on
//! either database, and would be compiled again for each caller.

mod pool;

use std::time::Duration;

use futures_util::TryStreamExt;
use futures_util::future::BoxFuture;
use sqlx::postgres::{PgArguments, PgConnection, PgPool, PgRow};
use sqlx::query::Query;
use sqlx::{AssertSqlSafe, Row, Transaction};
use tokio::sync::Mutex;
use tokio::time::{sleep, timeout};

use self::pool::LastReadOnly;
use super::gate::Permits;
use super::row::RawRow;
use super::share::Share;
use super::values::{Param, sorted};
use super::{allowance, share};
use crate::{Error, OpenError, Result};

pub(super) const WRITERS: usize = 12;
/// The number of spare places for readers. With these and its own two places, one tenant's reads can hold half of the
/// connections.
pub(super) const SPARE_READERS: usize = 6;

/// How long to wait for an answer. A limit is needed because an unreachable database gives no error.
const PATIENCE: Duration = Duration::from_secs(10);
/// A statement whose client has gone gets this long to end by itself, because stopping it closes its connection.
const GRACE: Duration = Duration::from_millis(100);

const IS_READ_ONLY: &str = "SELECT current_setting('transaction_read_only') = 'on'";

type Statement = Query<'static, sqlx::Postgres, PgArguments>;

#[derive(Clone)]
pub(super) struct Postgres {
    pool: PgPool,
    last_read_only: LastReadOnly,
}

pub(crate) struct Session {
    postgres: Postgres,
    /// If there is no transaction, each statement takes a connection from the pool.
    transaction: Option<Mutex<Transaction<'static, sqlx::Postgres>>>,
    _permits: Permits,
}

impl Postgres {
    pub async fn open(url: &str) -> Result<Self, OpenError> {
        let last_read_only = LastReadOnly::default();
        let pool = pool::open(url, &last_read_only).await?;
        let postgres = Self { pool, last_read_only };
        super::migrate::migrate(super::Connection::Postgres(postgres.write(async { Permits::new() }).await?)).await?;
        Ok(postgres)
    }

    pub fn check(&self) -> BoxFuture<'_, Result<()>> {
        Box::pin(async move {
            let row = in_time(statement(format!("{IS_READ_ONLY} FROM deployment")).fetch_one(&self.pool)).await?;
            self.noting_read_only(if row.try_get(0)? { Err(Error::ReadOnly) } else { Ok(()) })
        })
    }

    pub fn read(&self) -> Session {
        Session { postgres: self.clone(), transaction: None, _permits: Permits::new() }
    }

    pub fn snapshot(&self) -> BoxFuture<'_, Result<Session>> {
        Box::pin(async move {
            let place = in_time(share::take_place()).await?;
            let transaction = in_time(self.pool.begin_with("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY")).await?;
            Ok(Session {
                postgres: self.clone(),
                transaction: Some(transaction.into()),
                _permits: Permits::from_iter(place),
            })
        })
    }

    pub async fn write(&self, permits: impl Future<Output = Permits>) -> Result<Session> {
        let permits = in_time(async { Result::<_>::Ok(permits.await) }).await?;
        self.begin(permits).await
    }

    fn begin(&self, permits: Permits) -> BoxFuture<'_, Result<Session>> {
        Box::pin(async move {
            let transaction = in_time(self.pool.begin()).await?;
            Ok(Session { postgres: self.clone(), transaction: Some(transaction.into()), _permits: permits })
        })
    }

    pub async fn close(&self) -> Result<()> {
        self.pool.close().await;
        Ok(())
    }

    /// The driver cannot cancel a statement, but PostgreSQL stops one whose connection is closed.
    async fn fetch_within_share(&self, statement: Statement) -> Result<Vec<PgRow>> {
        let _place = share::take_place().await?;
        let mut connection = self.pool.acquire().await?;
        let given_up = async {
            Share::abandoned().await;
            sleep(GRACE).await;
        };
        tokio::select! {
            biased;
            rows = fetch_allowed(statement, &mut connection) => return rows,
            () = given_up => {}
        }
        connection.close_on_drop();
        Err(Error::Abandoned)
    }

    fn noting_read_only<T>(&self, outcome: Result<T>) -> Result<T> {
        if matches!(outcome, Err(Error::ReadOnly)) {
            self.last_read_only.is_now();
        }
        outcome
    }
}

async fn fetch_allowed(statement: Statement, connection: &mut PgConnection) -> Result<Vec<PgRow>> {
    let mut arriving = statement.fetch(connection);
    let mut rows = Vec::new();
    while let Some(row) = arriving.try_next().await? {
        allowance::check(RawRow::Postgres(&row))?;
        rows.push(row);
    }
    Ok(rows)
}

async fn in_time<T, E: Into<Error>>(call: impl Future<Output = Result<T, E>>) -> Result<T> {
    timeout(PATIENCE, call).await.map_err(|_| Error::Timeout)?.map_err(Into::into)
}

impl Session {
    pub fn all(&self, sql: String, params: Vec<Param>) -> BoxFuture<'_, Result<Vec<PgRow>>> {
        Box::pin(async move {
            let statement = params.into_iter().fold(statement(sql), bind);
            self.postgres.noting_read_only(match &self.transaction {
                None => in_time(self.postgres.fetch_within_share(statement)).await,
                Some(_) if share::is_abandoned() => Err(Error::Abandoned),
                Some(transaction) => in_time(fetch_allowed(statement, &mut **transaction.lock().await)).await,
            })
        })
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

    pub fn run_script<'a>(&'a self, sql: &'a str) -> BoxFuture<'a, Result<()>> {
        Box::pin(async move {
            let script = sqlx::raw_sql(AssertSqlSafe(sql));
            match &self.transaction {
                None => script.execute(&self.postgres.pool).await?,
                Some(transaction) => script.execute(&mut **transaction.lock().await).await?,
            };
            Ok(())
        })
    }

    fn execute(&self, statement: Statement) -> BoxFuture<'_, Result<u64>> {
        Box::pin(async move {
            let outcome = match &self.transaction {
                None => in_time(statement.execute(&self.postgres.pool)).await,
                Some(transaction) => in_time(statement.execute(&mut **transaction.lock().await)).await,
            };
            Ok(self.postgres.noting_read_only(outcome)?.rows_affected())
        })
    }

    pub fn commit(self) -> BoxFuture<'static, Result<()>> {
        Box::pin(async move {
            match self.transaction {
                None => Ok(()),
                Some(transaction) => in_time(transaction.into_inner().commit()).await,
            }
        })
    }
}

/// Marks the SQL as safe. It is built only from our own text, and a caller's input is always sent as a parameter.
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
