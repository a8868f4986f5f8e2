//! What can go wrong that is not the caller's mistake.

use rusqlite::ffi;

pub type Result<T, E = Error> = std::result::Result<T, E>;

type Cause = Box<dyn std::error::Error + Send + Sync>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("the database is unavailable: {0}")]
    Unavailable(Cause),
    #[error("the database is read-only")]
    ReadOnly,
    #[error("the database did not answer in time")]
    Timeout,
    #[error("another writer got there first")]
    Conflict,
    #[error("the database is damaged ({0}); restore a backup")]
    Damaged(Cause),
    /// The same call would fail in the same way again.
    #[error("the database failed: {0}")]
    Failed(Cause),
    #[error("the client that asked has gone")]
    Abandoned,
    #[error("the store or tenant has been deleted")]
    Gone,
    #[error("a stored record cannot be read: {0}")]
    Unreadable(String),
    #[error("the system gave no random numbers: {0}")]
    NoRandomness(getrandom::Error),
}

impl Error {
    /// Whether the same call may succeed later.
    pub fn is_temporary(&self) -> bool {
        matches!(self, Self::Unavailable(_) | Self::ReadOnly | Self::Timeout | Self::Conflict | Self::NoRandomness(_))
    }

    pub fn unreadable(cause: impl ToString) -> Self {
        Self::Unreadable(cause.to_string())
    }
}

/// The codes are those of <https://www.postgresql.org/docs/current/errcodes-appendix.html>.
impl From<sqlx::Error> for Error {
    fn from(error: sqlx::Error) -> Self {
        use sqlx::Error::{Database, Io, PoolClosed, PoolTimedOut, Protocol, Tls};
        let code = match &error {
            Database(cause) => cause.code().unwrap_or_default().into_owned(),
            Io(_) | Tls(_) | Protocol(_) | PoolTimedOut | PoolClosed => return Self::Unavailable(error.into()),
            _ => return Self::Failed(error.into()),
        };
        match (code.get(..2).unwrap_or_default(), code.as_str()) {
            // Two stores that register the same new barcodes deadlock in the index of barcodes.
            (_, "23505" | "40001" | "40P01") => Self::Conflict,
            (_, "25006") => Self::ReadOnly,
            (_, "XX001" | "XX002") => Self::Damaged(error.into()),
            // In this order, the classes are: the connection, the login, a missing database, a lack of resources, a
            // lock, a stop by the operator or by a time-out, and the disk.
            ("08" | "28" | "3D" | "53" | "55" | "57" | "58", _) => Self::Unavailable(error.into()),
            // A transaction has been idle or open for too long.
            (_, "25P03" | "25P04") => Self::Unavailable(error.into()),
            _ => Self::Failed(error.into()),
        }
    }
}

/// The codes are those of <https://sqlite.org/rescode.html>. The low byte of each is its kind.
impl From<rusqlite::Error> for Error {
    fn from(error: rusqlite::Error) -> Self {
        let code = error.sqlite_error().map_or(ffi::SQLITE_ERROR, |cause| cause.extended_code.get());
        match (code & 0xff, code) {
            (_, ffi::SQLITE_CONSTRAINT_PRIMARYKEY | ffi::SQLITE_CONSTRAINT_UNIQUE) => Self::Conflict,
            (ffi::SQLITE_CORRUPT | ffi::SQLITE_NOTADB, _) | (_, ffi::SQLITE_IOERR_CORRUPTFS) => {
                Self::Damaged(error.into())
            }
            (ffi::SQLITE_INTERRUPT, _) => Self::Abandoned,
            (ffi::SQLITE_READONLY, _) => Self::ReadOnly,
            (ffi::SQLITE_BUSY | ffi::SQLITE_LOCKED | ffi::SQLITE_PROTOCOL, _)
            | (ffi::SQLITE_NOMEM | ffi::SQLITE_FULL | ffi::SQLITE_IOERR | ffi::SQLITE_CANTOPEN, _) => {
                Self::Unavailable(error.into())
            }
            _ => Self::Failed(error.into()),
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
    #[error(
        "the pooler at --database shares sessions among its clients, which would lose Shelfgraph's time-outs and \
         prepared statements; set PgBouncer's pool_mode to session, or connect to PostgreSQL itself"
    )]
    SessionsShared,
    #[error("--redis cannot be used: {0}")]
    Redis(redis::RedisError),
    #[error("cannot open the database {0}: {1}")]
    File(String, std::io::Error),
    #[error(
        "the database {path} is damaged: {cause}. Move it and its -wal and -shm files away. Then restore a backup, or \
         start again for a new installation"
    )]
    Damaged { path: String, cause: String },
    #[error("another Shelfgraph is using {0}; several processes need PostgreSQL and Redis")]
    InUse(String),
    #[error("the database was written by a newer Shelfgraph (it has the migration {0}); upgrade this one")]
    FromNewerVersion(String),
    #[error("{0}")]
    Unsuitable(&'static str),
    #[error(transparent)]
    Database(#[from] Error),
}

/// Does for a refusal what `?` does for an error, in a function that returns `Result<Checked<_>>`.
macro_rules! refuse {
    ($checked:expr) => {
        match $checked {
            Ok(value) => value,
            Err(refusal) => return Ok(Err(refusal)),
        }
    };
}
pub(crate) use refuse;
