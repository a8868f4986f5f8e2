//! Runs SQL that is written once on either database.

use std::fmt::Write;
use std::time::Duration;

use sea_orm::{
    ConnectionTrait, DatabaseConnection, DatabaseTransaction, DbBackend, DbErr, Statement, TransactionOptions,
    TransactionTrait,
};

use super::dialect;
use super::gate::Pass;
use super::values::{Columns, Param};
use crate::{Error, Result};

/// A database that is cut off gives no error, only silence.
const PATIENCE: Duration = Duration::from_secs(10);

/// Rows go in statements of this many, or a power of two below it, so that few have to be prepared.
const ROWS_A_STATEMENT: usize = 256;

/// A transaction that is dropped is rolled back.
pub(crate) struct Connection {
    backend: DbBackend,
    inner: Inner,
    _pass: Option<Pass>,
}

enum Inner {
    Pool(DatabaseConnection),
    Transaction(DatabaseTransaction),
}

impl Connection {
    pub(super) fn pooled(pool: DatabaseConnection) -> Self {
        Self { backend: pool.get_database_backend(), inner: Inner::Pool(pool), _pass: None }
    }

    pub(super) async fn begin(
        pool: &DatabaseConnection,
        options: TransactionOptions,
        pass: Option<Pass>,
    ) -> Result<Self> {
        let backend = pool.get_database_backend();
        let transaction = in_time(backend, pool.begin_with_options(options)).await?;
        Ok(Self { backend, inner: Inner::Transaction(transaction), _pass: pass })
    }

    pub async fn commit(self) -> Result<()> {
        match self.inner {
            Inner::Pool(_) => Ok(()),
            Inner::Transaction(transaction) => in_time(self.backend, transaction.commit()).await,
        }
    }

    pub async fn all<T, C: FromIterator<T>>(
        &self,
        sql: &str,
        params: Vec<Param>,
        mut read: impl FnMut(&mut Columns) -> Result<T>,
    ) -> Result<C> {
        let rows = in_time(self.backend, self.executor().query_all_raw(self.statement(sql, params))).await?;
        rows.into_iter().map(|row| read(&mut Columns::of(row))).collect()
    }

    pub async fn first<T>(
        &self,
        sql: &str,
        params: Vec<Param>,
        read: impl FnMut(&mut Columns) -> Result<T>,
    ) -> Result<Option<T>> {
        Ok(self.all::<_, Vec<T>>(sql, params, read).await?.into_iter().next())
    }

    /// For a statement that always gives a row.
    pub async fn one<T>(
        &self,
        sql: &str,
        params: Vec<Param>,
        read: impl FnMut(&mut Columns) -> Result<T>,
    ) -> Result<T> {
        self.first(sql, params, read).await?.ok_or_else(|| Error::unreadable(format!("no row for {sql}")))
    }

    /// Returns the number of rows written.
    pub async fn run(&self, sql: &str, params: Vec<Param>) -> Result<u64> {
        self.execute(self.statement(sql, params)).await
    }

    /// Runs `sql` with the rows in the place of `{rows}`. No two of them may have the same key.
    pub async fn insert(&self, sql: &str, rows: impl IntoIterator<Item = Vec<Param>>) -> Result<()> {
        let mut rows = rows.into_iter().collect::<Vec<_>>().into_iter();
        while let Some(width) = rows.as_slice().first().map(Vec::len) {
            let count = 1 << rows.len().min(ROWS_A_STATEMENT).ilog2();
            let values = rows.by_ref().take(count).flatten().map(|param| param.into_value(self.backend));
            let sql = sql.replace("{rows}", &self.placeholders(count, width));
            self.execute(Statement::from_sql_and_values(self.backend, sql, values)).await?;
        }
        Ok(())
    }

    /// Numbered ones would cost SQLite a search of all their names for each.
    fn placeholders(&self, rows: usize, width: usize) -> String {
        let mut text = String::from("VALUES ");
        for index in 0..rows * width {
            text.push_str(if index == 0 {
                "("
            } else if index % width == 0 {
                "),("
            } else {
                ","
            });
            match self.backend {
                DbBackend::Sqlite => text.push('?'),
                _ => _ = write!(text, "${}", index + 1),
            }
        }
        text + ")"
    }

    async fn execute(&self, statement: Statement) -> Result<u64> {
        Ok(in_time(self.backend, self.executor().execute_raw(statement)).await?.rows_affected())
    }

    fn statement(&self, sql: &str, params: Vec<Param>) -> Statement {
        let values = params.into_iter().map(|param| param.into_value(self.backend));
        Statement::from_sql_and_values(self.backend, dialect::spell(sql, self.backend), values)
    }

    fn executor(&self) -> sea_orm::DatabaseExecutor<'_> {
        metrics::counter!("shelfgraph_statements_total").increment(1);
        match &self.inner {
            Inner::Pool(pool) => pool.into(),
            Inner::Transaction(transaction) => transaction.into(),
        }
    }
}

pub(super) async fn in_time<T>(backend: DbBackend, call: impl Future<Output = Result<T, DbErr>>) -> Result<T> {
    match backend {
        DbBackend::Sqlite => Ok(call.await?),
        _ => Ok(tokio::time::timeout(PATIENCE, call).await.map_err(|_| Error::Timeout)??),
    }
}
