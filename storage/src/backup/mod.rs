//! What an operator does to a whole database: back it up, bring it back, and move it to PostgreSQL.

mod copy;
mod recovery;

use sea_orm::{ColumnTrait, EntityTrait, QueryFilter, Set};
use shelfgraph_domain::time::Moment;

pub use self::copy::copy_to_postgres;
pub(crate) use self::recovery::Floors;
use crate::database::entities::deployment;
use crate::database::{Database, StatementBuilder};
use crate::{Clock, OpenError, Storage};

async fn open_beside(url: &str) -> Result<Database, OpenError> {
    match url.split_once("://") {
        Some(("sqlite", path)) => Database::open_sqlite(path, true).await,
        Some(("postgres" | "postgresql", _)) => Database::open_postgres(url).await,
        _ => Err(OpenError::UnknownScheme),
    }
}

/// Copies the database to `file`, which must be empty. The copy is marked as restored, so a server knows that it is a
/// backup, however the file is brought back. `as_of` is the time that the data are from, if the caller knows it.
pub async fn back_up(url: &str, file: &str, as_of: Option<Moment>) -> Result<(), OpenError> {
    if !url.starts_with("sqlite://") {
        return Err(OpenError::Unsuitable("backup is for SQLite; use pg_dump for PostgreSQL, and restore afterwards"));
    }
    let database = open_beside(url).await?;
    let mut builder = StatementBuilder::default();
    let sql = format!("VACUUM INTO {}", builder.bind(file));
    database.writer().execute(builder.finish(sql)).await?;
    database.close().await?;
    mark_restored(&format!("sqlite://{file}"), as_of).await
}

/// Marks the database as restored, so that the next start holds every store's frames. A copy of a copy keeps the time
/// of the first copy.
pub async fn mark_restored(url: &str, as_of: Option<Moment>) -> Result<(), OpenError> {
    let database = open_beside(url).await?;
    let restored = deployment::ActiveModel {
        restored: Set(true),
        copied_at: Set(as_of.map(|moment| moment.0)),
        ..Default::default()
    };
    let update = deployment::Entity::update_many().set(restored).filter(deployment::Column::Restored.eq(false));
    database.writer().change(update).await?;
    Ok(database.close().await?)
}

impl Storage {
    /// Opens the database for a command that may run beside a server.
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
