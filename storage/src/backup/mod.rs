//! What an operator does to a whole database: back it up, bring it back, and move it to PostgreSQL.

mod copy;
mod recovery;

use shelfgraph_domain::time::Moment;

pub use self::copy::copy_to_postgres;
pub(crate) use self::recovery::Floors;
use crate::database::{Database, params};
use crate::{Clock, OpenError, Storage};

async fn open_beside(url: &str) -> Result<Database, OpenError> {
    match url.split_once("://") {
        Some(("sqlite", path)) => Database::open_sqlite(path, true).await,
        Some(("postgres" | "postgresql", _)) => Database::open_postgres(url).await,
        _ => Err(OpenError::UnknownScheme),
    }
}

/// `file` must be empty. The copy knows that it is one, however it is brought back. `as_of` is the time that
/// the data are from, if the caller knows it.
pub async fn back_up(url: &str, file: &str, as_of: Option<Moment>) -> Result<(), OpenError> {
    if !url.starts_with("sqlite://") {
        return Err(OpenError::Unsuitable("backup is for SQLite; use pg_dump for PostgreSQL, and restore afterwards"));
    }
    let database = open_beside(url).await?;
    database.writer().run("VACUUM INTO $1", params![file]).await?;
    database.close().await?;
    mark_restored(&format!("sqlite://{file}"), as_of).await
}

/// The next start then holds every store's frames. A copy of a copy keeps the time of the first.
pub async fn mark_restored(url: &str, as_of: Option<Moment>) -> Result<(), OpenError> {
    let database = open_beside(url).await?;
    let sql = "UPDATE deployment SET restored = TRUE, copied_at = $1 WHERE NOT restored";
    database.writer().run(sql, params![as_of]).await?;
    Ok(database.close().await?)
}

impl Storage {
    /// For a command that may run beside a server.
    pub async fn open_beside(url: &str) -> Result<Self, OpenError> {
        // Without a server nothing has migrated the database, and it may be an old backup.
        let alone = match url.strip_prefix("sqlite://").filter(|path| std::fs::metadata(path).is_ok()) {
            Some(path) => Database::open_sqlite(path, false).await,
            None => open_beside(url).await,
        };
        let database = match alone {
            Err(OpenError::InUse(_)) => open_beside(url).await?,
            opened => opened?,
        };
        let storage = Self::on(database, None, Clock::default()).await?;
        storage.hold_restored_keys().await?;
        Ok(storage)
    }
}
