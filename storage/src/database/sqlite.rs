//! SQLite: one writer and a few readers.
//!
//! Statements run on the caller's own thread, which the runtime replaces meanwhile. A driver that gives each connection
//! a thread copies every value and wakes its caller for every row.

use std::fs::{File, TryLockError};
use std::sync::Arc;

use parking_lot::Mutex;
use rusqlite::config::DbConfig;
use rusqlite::types::Value;
use rusqlite::{CachedStatement, OpenFlags};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio::task::block_in_place;

use super::checkpoint::{Checkpointer, FULL_LOG};
use super::gate::Pass;
use super::values::{Columns, Param, json, sorted};
use crate::{Error, OpenError, Result};

const READERS: usize = 6;
const CACHED_STATEMENTS: usize = 256;

pub(super) struct Sqlite {
    readers: Arc<Pool>,
    writer: Arc<Pool>,
    checkpointer: Checkpointer,
    _only_user: Option<File>,
}

struct Pool {
    /// The one that was used last is taken first, since its cache is warm.
    idle: Mutex<Vec<rusqlite::Connection>>,
    places: Arc<Semaphore>,
    size: usize,
}

/// One of a pool's connections. It goes back when this is dropped.
struct Loan {
    connection: Mutex<Option<rusqlite::Connection>>,
    pool: Arc<Pool>,
    _place: OwnedSemaphorePermit,
    _pass: Option<Pass>,
}

pub(crate) struct Session(Source);

enum Source {
    Pool(Arc<Pool>),
    Snapshot(Loan),
    Write(Loan, Checkpointer),
}

impl Sqlite {
    pub async fn open(path: &str, beside: bool) -> Result<Self, OpenError> {
        let only_user = match beside {
            true => std::fs::metadata(path).map(|_| None).map_err(|error| OpenError::File(path.to_owned(), error))?,
            false => Some(lock(path)?),
        };
        let connect = |pragmas: &str| {
            let connection =
                rusqlite::Connection::open_with_flags(path, OpenFlags::default() - OpenFlags::SQLITE_OPEN_URI)?;
            connection.set_prepared_statement_cache_capacity(CACHED_STATEMENTS);
            // Or a statement would be planned again whenever it gets other values.
            connection.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_QPSG, true)?;
            connection.execute_batch(&format!("{pragmas}; PRAGMA temp_store = MEMORY"))?;
            Ok::<_, Error>(connection)
        };
        let writer = connect(&format!(
            "PRAGMA page_size = 8192; PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA cache_size = -24576;
             PRAGMA wal_autocheckpoint = {FULL_LOG}; PRAGMA journal_size_limit = 67108864"
        ))?;
        if !beside {
            let (mut options, file) = (sea_orm::ConnectOptions::new("sqlite://"), path.to_owned());
            options.sqlx_logging(false).map_sqlx_sqlite_opts(move |sqlite| sqlite.filename(&file));
            let migrator = sea_orm::Database::connect(options).await?;
            super::migrate::migrate(&migrator).await?;
            migrator.close().await?;
        }
        let readers = (0..READERS).map(|_| connect("PRAGMA query_only = ON; PRAGMA cache_size = -2048"));
        Ok(Self {
            readers: Pool::of(readers.collect::<Result<_>>()?),
            writer: Pool::of(vec![writer]),
            checkpointer: Checkpointer::new(connect("PRAGMA synchronous = FULL")?),
            _only_user: only_user,
        })
    }

    pub fn read(&self) -> Session {
        Session(Source::Pool(self.readers.clone()))
    }

    pub fn writer(&self) -> Session {
        Session(Source::Pool(self.writer.clone()))
    }

    pub async fn snapshot(&self) -> Result<Session> {
        let loan = self.readers.lend(None).await?;
        loan.with(|connection| Ok(connection.execute_batch("BEGIN")?)).map(|()| Session(Source::Snapshot(loan)))
    }

    pub async fn write(&self, pass: Pass) -> Result<Session> {
        let loan = self.writer.lend(Some(pass)).await?;
        loan.with(|connection| Ok(connection.execute_batch("BEGIN IMMEDIATE")?))
            .map(|()| Session(Source::Write(loan, self.checkpointer.clone())))
    }

    /// The writer goes last, so that SQLite folds its log into the database file.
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

/// A second process would not hear of the first one's work. SQLite's own locks are on the database file.
fn lock(path: &str) -> Result<File, OpenError> {
    let mut options = File::options();
    options.append(true).create(true);
    // SQLite's other files take their permissions from the database.
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    let file = options.open(format!("{path}.lock")).map_err(|error| OpenError::File(path.to_owned(), error))?;
    match file.try_lock() {
        Ok(()) => options.open(path).map(|_| file).map_err(|error| OpenError::File(path.to_owned(), error)),
        Err(TryLockError::WouldBlock) => Err(OpenError::InUse(path.to_owned())),
        Err(TryLockError::Error(error)) => Err(OpenError::File(path.to_owned(), error)),
    }
}

impl Pool {
    fn of(connections: Vec<rusqlite::Connection>) -> Arc<Self> {
        let size = connections.len();
        Arc::new(Self { idle: Mutex::new(connections), places: Semaphore::new(size).into(), size })
    }

    async fn lend(self: &Arc<Self>, pass: Option<Pass>) -> Result<Loan> {
        let place = self.places.clone().acquire_owned().await.map_err(|_| Error::Timeout)?;
        Ok(Loan { connection: self.idle.lock().pop().into(), pool: self.clone(), _place: place, _pass: pass })
    }
}

impl Loan {
    fn with<T>(&self, work: impl FnOnce(&rusqlite::Connection) -> Result<T>) -> Result<T> {
        block_in_place(|| work(self.connection.lock().as_ref().ok_or(Error::Timeout)?))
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
    async fn prepared<T>(&self, sql: &str, work: impl FnOnce(&mut CachedStatement) -> Result<T>) -> Result<T> {
        let work = |connection: &rusqlite::Connection| work(&mut connection.prepare_cached(sql)?);
        match &self.0 {
            Source::Pool(pool) => pool.lend(None).await?.with(work),
            Source::Snapshot(loan) | Source::Write(loan, _) => loan.with(work),
        }
    }

    pub async fn all<T, C: FromIterator<T>>(
        &self,
        sql: &str,
        params: Vec<Param>,
        mut read: impl FnMut(&mut Columns) -> Result<T>,
    ) -> Result<C> {
        self.prepared(sql, |statement| {
            bind(statement, params)?;
            statement.raw_query().and_then(|row| read(&mut Columns::of_sqlite(row))).collect()
        })
        .await
    }

    /// Once for each row of parameters.
    pub async fn run(&self, sql: &str, rows: Vec<Vec<Param>>) -> Result<u64> {
        self.prepared(sql, |statement| {
            let run = |params| bind(statement, params).and_then(|()| Ok(statement.raw_execute()? as u64));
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

/// A statement need not use its last parameters. A list goes as JSON.
fn bind(statement: &mut CachedStatement, params: Vec<Param>) -> Result<()> {
    for (number, param) in (1..=statement.parameter_count()).zip(params) {
        let value: Value = match param {
            Param::Integer(integer) => integer.into(),
            Param::Boolean(truth) => truth.into(),
            Param::Text(text) => text.into(),
            Param::Bytes(bytes) => bytes.into(),
            Param::Integers(list) => json(&sorted(list)).into(),
            Param::Texts(list) => json(&sorted(list)).into(),
        };
        statement.raw_bind_parameter(number, value)?;
    }
    Ok(())
}
