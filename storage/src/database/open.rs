//! Opens each kind of database with the settings that Shelfgraph needs, and migrates it.

use std::fs::{File, TryLockError};
use std::time::Duration;

use sea_orm::sqlx::sqlite::{SqliteJournalMode, SqliteSynchronous};
use sea_orm::{ConnectOptions, ConnectionTrait, DatabaseConnection, DbBackend, DbErr, RuntimeErr, TransactionTrait};
use shelfgraph_migrations::{Migrator, MigratorTrait};

use super::Database;
use super::gate::Gate;
use crate::OpenError;

const SQLITE_READERS: u32 = 6;
const POSTGRES_CONNECTIONS: u32 = 16;
const POSTGRES_WRITERS: usize = 12;
const PING_TIME: Duration = Duration::from_secs(1);
const CACHED_STATEMENTS: usize = 256;

impl Database {
    /// One that is opened `beside` a server must exist, and is neither locked nor migrated.
    pub async fn open_sqlite(path: &str, beside: bool) -> Result<Self, OpenError> {
        let only_user = match beside {
            true => std::fs::metadata(path).map(|_| None).map_err(|error| OpenError::File(path.to_owned(), error))?,
            false => Some(lock(path)?),
        };
        let pool = |connections, cache_kib: i32, read_only| {
            let (mut options, path) = (options("sqlite://", connections), path.to_owned());
            options.map_sqlx_sqlite_opts(move |sqlite| {
                sqlite
                    .filename(&path)
                    .create_if_missing(true)
                    .page_size(8192)
                    .journal_mode(SqliteJournalMode::Wal)
                    .synchronous(SqliteSynchronous::Full)
                    .pragma("wal_autocheckpoint", "4096")
                    .pragma("journal_size_limit", (64 << 20).to_string())
                    .pragma("cache_size", (-cache_kib).to_string())
                    .pragma("temp_store", "memory")
                    .pragma("query_only", if read_only { "on" } else { "off" })
                    .statement_cache_capacity(CACHED_STATEMENTS)
                    .row_buffer_size(1024)
            });
            sea_orm::Database::connect(options)
        };
        let writer = pool(1, 24 << 10, false).await?;
        if !beside {
            migrate(&writer).await?;
        }
        let readers = pool(SQLITE_READERS, 2 << 10, true).await?;
        Ok(Self { readers, writer, gate: Gate::new(1), _only_user: only_user })
    }

    pub async fn open_postgres(url: &str) -> Result<Self, OpenError> {
        let mut options = options(url, POSTGRES_CONNECTIONS);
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
        migrate(&pool).await?;
        Ok(Self { readers: pool.clone(), writer: pool, gate: Gate::new(POSTGRES_WRITERS), _only_user: None })
    }
}

/// The pool itself would wait for ever on a connection that has been cut off. After an error it closes it.
async fn answers(connection: &mut sqlx::PgConnection) -> sqlx::Result<bool> {
    let silence = |_| std::io::Error::from(std::io::ErrorKind::TimedOut);
    tokio::time::timeout(PING_TIME, sqlx::Connection::ping(connection)).await.map_err(silence)?.map(|()| true)
}

fn options(url: &str, connections: u32) -> ConnectOptions {
    let mut options = ConnectOptions::new(url);
    options.max_connections(connections).sqlx_logging(false).test_before_acquire(false);
    options
}

/// A second process would not hear of the first one's work. SQLite's own locks are on the database file.
fn lock(path: &str) -> Result<File, OpenError> {
    let file = File::create(format!("{path}.lock")).map_err(|error| OpenError::File(path.to_owned(), error))?;
    match file.try_lock() {
        Ok(()) => Ok(file),
        Err(TryLockError::WouldBlock) => Err(OpenError::InUse(path.to_owned())),
        Err(TryLockError::Error(error)) => Err(OpenError::File(path.to_owned(), error)),
    }
}

async fn migrate(pool: &DatabaseConnection) -> Result<(), OpenError> {
    let transaction = pool.begin().await?;
    if pool.get_database_backend() == DbBackend::Postgres {
        transaction.execute_unprepared("SET LOCAL lock_timeout = 0; SET LOCAL statement_timeout = 0").await?;
        transaction.execute_unprepared("SELECT pg_advisory_xact_lock(hashtext('shelfgraph migrations'))").await?;
    }
    let known = Migrator::migrations();
    let mut applied = Migrator::get_migration_models(&transaction).await?.into_iter();
    if let Some(newer) = applied.find(|applied| known.iter().all(|known| known.name() != applied.version)) {
        return Err(OpenError::FromNewerVersion(newer.version));
    }
    Migrator::up(&transaction, None).await?;
    Ok(transaction.commit().await?)
}
