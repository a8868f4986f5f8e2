//! What can go wrong that is not the caller's mistake.

use rusqlite::ffi::{SQLITE_CONSTRAINT_PRIMARYKEY, SQLITE_CONSTRAINT_UNIQUE};
use sea_orm::DbErr;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("the database failed: {0}")]
    Database(Box<dyn std::error::Error + Send + Sync>),
    #[error("the database did not answer in time")]
    Timeout,
    #[error("another writer got there first")]
    Conflict,
    #[error("the store or tenant has been deleted")]
    Gone,
    #[error("a stored record cannot be read: {0}")]
    Unreadable(String),
    #[error("the system gave no random numbers: {0}")]
    NoRandomness(getrandom::Error),
}

impl Error {
    /// Whether the same call may succeed later.
    pub fn is_passing(&self) -> bool {
        !matches!(self, Self::Unreadable(_) | Self::Gone)
    }

    pub fn unreadable(cause: impl ToString) -> Self {
        Self::Unreadable(cause.to_string())
    }
}

impl From<sqlx::Error> for Error {
    fn from(error: sqlx::Error) -> Self {
        // Two stores that register the same new barcodes deadlock in the index of barcodes.
        match error.as_database_error() {
            Some(cause) if cause.is_unique_violation() || cause.code().as_deref() == Some("40P01") => Self::Conflict,
            _ => Self::Database(error.into()),
        }
    }
}

impl From<rusqlite::Error> for Error {
    fn from(error: rusqlite::Error) -> Self {
        match error.sqlite_error().map(|cause| cause.extended_code) {
            Some(SQLITE_CONSTRAINT_PRIMARYKEY | SQLITE_CONSTRAINT_UNIQUE) => Self::Conflict,
            _ => Self::Database(error.into()),
        }
    }
}

/// Why a process cannot start. No message holds a URL, which may hold a password.
#[derive(Debug, thiserror::Error)]
pub enum OpenError {
    #[error("--database must start with sqlite:// or postgres://")]
    UnknownScheme,
    #[error("--redis needs a postgres:// database: SQLite serves one process, which has its own queue")]
    RedisWithoutPostgres,
    #[error("a postgres:// database needs --redis, through which processes share out work and wake each other")]
    PostgresWithoutRedis,
    #[error("nothing accepts connections at the address of --database; is PostgreSQL running?")]
    PostgresAway,
    #[error("--redis cannot be used: {0}")]
    Redis(redis::RedisError),
    #[error("cannot open the database {0}: {1}")]
    File(String, std::io::Error),
    #[error("another Shelfgraph is using {0}; several processes need PostgreSQL and Redis")]
    InUse(String),
    #[error("the database was written by a newer Shelfgraph (it has the migration {0}); upgrade this one")]
    FromNewerVersion(String),
    #[error("{0}")]
    Unsuitable(&'static str),
    #[error(transparent)]
    Database(#[from] Error),
}

impl From<DbErr> for OpenError {
    fn from(error: DbErr) -> Self {
        Self::Database(Error::Database(error.into()))
    }
}

/// `?` for a refusal, in a function that returns `Result<Checked<_>>`.
macro_rules! refuse {
    ($checked:expr) => {
        match $checked {
            Ok(value) => value,
            Err(refusal) => return Ok(Err(refusal)),
        }
    };
}
pub(crate) use refuse;
