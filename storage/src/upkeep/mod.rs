//! What an operator does to a whole database: back it up, bring it back, and move it to PostgreSQL.

mod copy;

use std::collections::BTreeMap;

use shelfgraph_domain::id::EslTypeId;
use shelfgraph_domain::pass::Lane;
use shelfgraph_domain::time::Moment;

pub use self::copy::copy_to_postgres;
use crate::database::{Database, params};
use crate::rows::CHUNK;
use crate::{Deliveries, EslKey, OpenError, Result, Storage, StoreKey, TenantKey};

/// 2026 began at this many microseconds. No clock or sequence counts faster than time has since.
const EPOCH: i64 = 1_767_225_600_000_000;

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

/// The next start then sends every image again. A copy of a copy keeps the time of the first.
pub async fn mark_restored(url: &str, as_of: Option<Moment>) -> Result<(), OpenError> {
    let database = open_beside(url).await?;
    let sql = "UPDATE deployment SET restored = TRUE, copied_at = $1 WHERE NOT restored";
    database.writer().run(sql, params![as_of]).await?;
    Ok(database.close().await?)
}

impl Storage {
    /// For a command that may run beside a server.
    pub async fn open_beside(url: &str) -> Result<Self, OpenError> {
        Self::on(open_beside(url).await?, None).await
    }

    /// Frames have gone out since the copy was made. So no glass is known, and whatever counts must pass the numbers
    /// that gateways and subscribers have seen.
    pub(crate) async fn recover_from_restore(&self) -> Result<()> {
        let read = self.database.read();
        if !read.one("SELECT restored FROM deployment", params![], |row| row.get()).await? {
            return Ok(());
        }
        tracing::warn!("this database is a restored one, so every image will be sent again");
        let copied_at: Option<Moment> =
            read.one("SELECT copied_at FROM deployment", params![], |row| row.optional()).await?;
        let stores: Vec<StoreKey> = read.all("SELECT store FROM store", params![], |row| row.get()).await?;
        for store in stores {
            let write = self.write(store, Lane::Bulk).await?;
            let elapsed = write.now.0 - EPOCH;
            let sql = "UPDATE store SET clock = $2 WHERE store = $1 AND clock < $2";
            write.sql.run(sql, params![store, elapsed / 100]).await?;
            write.commit().await?;
            // A dump has no time of its own, but is no older than the last thing in it.
            let sql = "SELECT until FROM showing WHERE store = $1 ORDER BY until DESC LIMIT 1";
            let last_change = read.first(sql, params![store], |row| row.get()).await?;
            let (copied_at, library) =
                (copied_at.or(last_change).unwrap_or(Moment(0)), self.library(store.tenant()).await?);
            let sql = "SELECT esl, esl_type, removed FROM esl WHERE store = $1 AND moved = FALSE";
            let found: BTreeMap<EslKey, (EslTypeId, bool)> =
                read.all(sql, params![store], |row| Ok((row.get()?, (row.get()?, row.get()?)))).await?;
            for esls in Vec::from_iter(found.keys().copied()).chunks(CHUNK) {
                let mut write = self.write(store, Lane::Bulk).await?;
                write.stamp(esls).await?;
                let (now, mut deliveries) = (write.now, Deliveries::within(write));
                for (esl, delivery) in deliveries.each(esls).await? {
                    let (esl_type, retired) = &found[&esl];
                    let pages = library.esl_type(esl_type).map_or(0, |it| it.pages.into());
                    delivery.recover(copied_at, pages, *retired, now);
                    delivery.skip_to_sequence((elapsed / 1_000_000).try_into().unwrap_or(0));
                }
                deliveries.commit().await?;
            }
        }
        let write = self.database.write(TenantKey(0), Lane::Urgent).await?;
        write.run("UPDATE deployment SET restored = FALSE, copied_at = NULL", params![]).await?;
        write.commit().await
    }
}
