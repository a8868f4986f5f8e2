//! Copies a SQLite database into an empty PostgreSQL one. The tables come from SQLite's catalogue, so a new
//! table needs no change here.

use sea_orm::EntityTrait;
use shelfgraph_domain::labels::pass::Lane;

use crate::database::entities::deployment;
use crate::database::raw_rows::Table;
use crate::database::{Connection, Database};
use crate::{OpenError, Result};

const ROWS_AT_ONCE: usize = 500;
/// The rows of this table hold whole fonts and pictures, so they are copied one at a time.
const HEAVY_TABLE: &str = "library_part";

/// Copies everything in one transaction, and returns the number of rows.
pub async fn copy_to_postgres(from: &str, to: &str) -> Result<usize, OpenError> {
    let path = from.strip_prefix("sqlite://").filter(|_| to.starts_with("postgres"));
    let path = path.ok_or(OpenError::Unsuitable("copy goes from a sqlite:// database to a postgres:// one"))?;
    std::fs::metadata(path).map_err(|error| OpenError::File(path.to_owned(), error))?;
    let source = Database::open_sqlite(path, false).await?;
    let target = Database::open_postgres(to).await?;
    let read = source.snapshot().await?;
    let write = target.write_deployment(Lane::Bulk).await?;
    if write.model(deployment::Entity::find()).await?.is_some() {
        return Err(OpenError::Unsuitable(
            "a Shelfgraph has used the PostgreSQL database already; copy into a new one",
        ));
    }
    let mut rows = 0;
    for table in Table::all(&read).await? {
        rows += copy_table(&read, &write, &table).await?;
    }
    write.commit().await?;
    Ok(rows)
}

async fn copy_table(read: &Connection, write: &Connection, table: &Table) -> Result<usize> {
    let limit = if table.name == HEAVY_TABLE { 1 } else { ROWS_AT_ONCE };
    let mut last = None;
    let mut copied = 0;
    loop {
        let rows = table.read(read, last.as_ref(), limit).await?;
        if rows.is_empty() {
            return Ok(copied);
        }
        last = rows.last().cloned();
        copied += rows.len();
        table.insert(write, rows).await?;
    }
}
