//! SQLite: one writer and a few readers.
//!
//! Statements run on the caller's own thread, which the runtime replaces meanwhile. A driver that gives each connection
//! a thread copies every value and wakes its caller for every row.

mod checkpoint;
mod file;

use std::fs::File;
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;
use rusqlite::CachedStatement;
use rusqlite::config::DbConfig;
use rusqlite::types::Value;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio::task::block_in_place;

use self::checkpoint::{Checkpointer, FULL_LOG};
use super::gate::Permits;
use super::row::RawRow;
use super::values::{Param, sorted, to_json};
use super::{allowance, row, share};
use crate::{Error, OpenError, Result};

const READERS: usize = 6;
/// The number of spare places for readers. With these and its own two places, one tenant can hold all readers but one.
pub(super) const SPARE_READERS: usize = READERS - 3;
const CACHED_STATEMENTS: usize = 256;
/// After this many steps of a statement, a reader checks whether its client is still there. A `ROLLBACK` has fewer
/// steps, so it is never stopped.
const STEPS_BETWEEN_LOOKS: i32 = 4000;

pub(super) struct Sqlite {
    readers: Arc<Pool>,
    writer: Arc<Pool>,
    checkpointer: Checkpointer,
    _only_user: Option<File>,
}

struct Pool {
    /// The idle connections. The most recently used one is taken first, because its cache is most likely to be useful.
    idle: Mutex<Vec<rusqlite::Connection>>,
    places: Arc<Semaphore>,
    size: usize,
    /// The first damage that a statement has found. It is kept, because the file is not repaired while it is open.
    damage: OnceLock<String>,
}

/// A connection that is borrowed from a pool. It returns to the pool when this value is dropped.
struct Loan {
    connection: Mutex<Option<rusqlite::Connection>>,
    pool: Arc<Pool>,
    _place: OwnedSemaphorePermit,
    _permits: Permits,
}

pub(crate) struct Session(Source);

enum Source {
    Pool(Arc<Pool>),
    Snapshot(Loan),
    Write(Loan, Checkpointer),
}

impl Sqlite {
    pub async fn open(path: &str, beside: bool) -> Result<Self, OpenError> {
        let only_user = (!beside).then(|| file::lock(path)).transpose()?;
        if !beside {
            file::create_if_absent(path).await?;
        }
        file::check(path)?;
        let connect = |pragmas: &str| {
            let connection = file::connect(path)?;
            connection.set_prepared_statement_cache_capacity(CACHED_STATEMENTS);
            // Without this setting, SQLite would plan a statement again whenever it gets other values.
            connection.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_QPSG, true)?;
            connection.execute_batch(&format!("{pragmas}; PRAGMA temp_store = MEMORY"))?;
            Ok::<_, Error>(connection)
        };
        let writer = connect(&format!(
            "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA cache_size = -24576;
             PRAGMA wal_autocheckpoint = {FULL_LOG}; PRAGMA journal_size_limit = 67108864"
        ))?;
        if !beside {
            file::bring_up_to_date(path).await?;
        }
        let readers = (0..READERS).map(|_| {
            let mut reader = connect("PRAGMA query_only = ON; PRAGMA cache_size = -2048")?;
            // SQLite calls the handler on the thread of the task that reads, so the handler sees that task's share.
            reader.progress_handler(STEPS_BETWEEN_LOOKS, Some(share::is_abandoned))?;
            Ok(reader)
        });
        Ok(Self {
            readers: Pool::of(readers.collect::<Result<_>>()?),
            writer: Pool::of(vec![writer]),
            checkpointer: Checkpointer::new(connect("PRAGMA synchronous = FULL")?),
            _only_user: only_user,
        })
    }

    /// Checks that the file can still be read. The reader's cache is emptied first, because it would hide changes to
    /// the file.
    pub async fn check(&self) -> Result<()> {
        if let Some(damage) = self.readers.damage.get().or(self.writer.damage.get()) {
            return Err(Error::Damaged(damage.as_str().into()));
        }
        self.readers.lend_within_share().await?.with(|connection| {
            match connection.execute_batch("PRAGMA shrink_memory; SELECT one FROM deployment").map_err(Error::from) {
                // The table was there at the start, so the file has been emptied or replaced.
                Err(Error::Failed(cause)) => Err(Error::Damaged(cause)),
                outcome => outcome,
            }
        })
    }

    pub fn read(&self) -> Session {
        Session(Source::Pool(self.readers.clone()))
    }

    pub fn writer(&self) -> Session {
        Session(Source::Pool(self.writer.clone()))
    }

    pub async fn snapshot(&self) -> Result<Session> {
        let loan = self.readers.lend_within_share().await?;
        loan.with(|connection| Ok(connection.execute_batch("BEGIN")?)).map(|()| Session(Source::Snapshot(loan)))
    }

    pub async fn write(&self, permits: Permits) -> Result<Session> {
        let loan = self.writer.lend(permits).await?;
        loan.with(|connection| Ok(connection.execute_batch("BEGIN IMMEDIATE")?))
            .map(|()| Session(Source::Write(loan, self.checkpointer.clone())))
    }

    /// Closes all connections. The writer is closed last, so that SQLite copies its log into the database file.
    pub async fn close(&self) -> Result<()> {
        block_in_place(|| self.checkpointer.close());
        for pool in [&self.readers, &self.writer] {
            let _all = pool.places.acquire_many(pool.size as u32).await;
            pool.places.close();
            block_in_place(|| {
                pool.idle.lock().drain(..).try_for_each(|it| it.close().map_err(|(_, error)| Error::from(error)))
            })?;
        }
        Ok(())
    }
}

impl Pool {
    fn of(connections: Vec<rusqlite::Connection>) -> Arc<Self> {
        let size = connections.len();
        Arc::new(Self {
            idle: Mutex::new(connections),
            places: Semaphore::new(size).into(),
            size,
            damage: OnceLock::new(),
        })
    }

    async fn lend_within_share(self: &Arc<Self>) -> Result<Loan> {
        self.lend(Permits::from_iter(share::take_place().await?)).await
    }

    async fn lend(self: &Arc<Self>, permits: Permits) -> Result<Loan> {
        let place = self.places.clone().acquire_owned().await.map_err(|_| Error::Timeout)?;
        Ok(Loan { connection: self.idle.lock().pop().into(), pool: self.clone(), _place: place, _permits: permits })
    }
}

impl Loan {
    fn with<T>(&self, work: impl FnOnce(&rusqlite::Connection) -> Result<T>) -> Result<T> {
        let outcome = block_in_place(|| work(self.connection.lock().as_ref().ok_or(Error::Timeout)?));
        if let Err(Error::Damaged(cause)) = &outcome {
            self.pool.damage.get_or_init(|| cause.to_string());
        }
        outcome
    }
}

impl Drop for Loan {
    fn drop(&mut self) {
        let Some(connection) = self.connection.get_mut().take() else { return };
        if !connection.is_autocommit() {
            _ = connection.execute_batch("ROLLBACK");
        }
        self.pool.idle.lock().push(connection);
    }
}

impl Session {
    /// A transaction on a connection that belongs to no pool.
    async fn alone(connection: rusqlite::Connection) -> Result<Self> {
        let loan = Pool::of(vec![connection]).lend(Permits::new()).await?;
        loan.with(|connection| Ok(connection.execute_batch("BEGIN IMMEDIATE")?)).map(|()| Self(Source::Snapshot(loan)))
    }

    pub async fn run_script(&self, sql: &str) -> Result<()> {
        self.with(|connection| Ok(connection.execute_batch(sql)?)).await
    }

    async fn prepared<T>(&self, sql: &str, work: impl FnOnce(&mut CachedStatement) -> Result<T>) -> Result<T> {
        self.with(|connection| work(&mut connection.prepare_cached(sql)?)).await
    }

    async fn with<T>(&self, work: impl FnOnce(&rusqlite::Connection) -> Result<T>) -> Result<T> {
        match &self.0 {
            Source::Pool(pool) => pool.lend_within_share().await?.with(work),
            Source::Snapshot(loan) | Source::Write(loan, _) => loan.with(work),
        }
    }

    pub async fn read_rows<T>(
        &self,
        sql: &str,
        params: Vec<Param>,
        columns: &[Option<&str>],
        read: fn(RawRow, &[usize]) -> Result<T>,
    ) -> Result<Vec<T>> {
        self.prepared(sql, |statement| {
            let positions = row::positions(columns, &Vec::from_iter(statement.column_names()))?;
            let places = places(statement, params.len());
            bind(statement, &places, params)?;
            let read = |row: &rusqlite::Row| {
                allowance::check(RawRow::Sqlite(row)).and_then(|()| read(RawRow::Sqlite(row), &positions))
            };
            statement.raw_query().and_then(read).collect()
        })
        .await
    }

    /// Runs the statement once for each row of parameters.
    pub async fn run(&self, sql: &str, rows: Vec<Vec<Param>>) -> Result<u64> {
        self.prepared(sql, |statement| {
            let places = places(statement, rows.first().map_or(0, Vec::len));
            let run = |params| bind(statement, &places, params).and_then(|()| Ok(statement.raw_execute()? as u64));
            rows.into_iter().map(run).sum()
        })
        .await
    }

    pub fn commit(self) -> Result<()> {
        match self.0 {
            Source::Pool(_) => Ok(()),
            Source::Snapshot(loan) => loan.with(|connection| Ok(connection.execute_batch("COMMIT")?)),
            Source::Write(loan, checkpointer) => loan.with(|connection| {
                connection.execute_batch("COMMIT")?;
                checkpointer.after_commit(connection);
                Ok(())
            }),
        }
    }
}

/// Returns SQLite's index for each of `count` parameters, if the statement uses it. SQLite numbers a parameter such as
/// `$2` by where it first appears, and not by its name.
fn places(statement: &CachedStatement, count: usize) -> Vec<Option<usize>> {
    let mut places = vec![None; count];
    for place in 1..=statement.parameter_count() {
        let number = statement.parameter_name(place).and_then(|name| name[1..].parse().ok()).unwrap_or(place);
        if let Some(slot) = places.get_mut(number - 1) {
            *slot = Some(place);
        }
    }
    places
}

/// Binds the parameters. A list is bound as JSON.
fn bind(statement: &mut CachedStatement, places: &[Option<usize>], params: Vec<Param>) -> Result<()> {
    for (place, param) in places.iter().zip(params) {
        let Some(number) = *place else { continue };
        let value: Value = match param {
            Param::Integer(integer) => integer.into(),
            Param::Boolean(truth) => truth.into(),
            Param::Text(text) => text.into(),
            Param::Bytes(bytes) => bytes.into(),
            Param::Integers(list) => to_json(&sorted(list)).into(),
            Param::Texts(list) => to_json(&sorted(list)).into(),
        };
        statement.raw_bind_parameter(number, value)?;
    }
    Ok(())
}
