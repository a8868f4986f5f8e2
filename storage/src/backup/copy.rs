//! Copies a SQLite database into an empty PostgreSQL one. It learns the tables from them, so it needs no upkeep.

use shelfgraph_domain::labels::pass::Lane;

use crate::database::{Columns, Connection, Database, Param, params};
use crate::{OpenError, Result, TenantKey};

const ROWS: usize = 500;
/// Its rows hold whole fonts and pictures.
const HEAVY_TABLE: &str = "library_part";

/// All or nothing. Returns the number of rows.
pub async fn copy_to_postgres(from: &str, to: &str) -> Result<usize, OpenError> {
    let path = from.strip_prefix("sqlite://").filter(|_| to.starts_with("postgres"));
    let path = path.ok_or(OpenError::Unsuitable("copy goes from a sqlite:// database to a postgres:// one"))?;
    std::fs::metadata(path).map_err(|error| OpenError::File(path.to_owned(), error))?;
    let source = Database::open_sqlite(path, false).await?;
    let target = Database::open_postgres(to).await?;
    let read = source.snapshot().await?;
    let write = target.write(TenantKey(0), Lane::Bulk).await?;
    if write.one("SELECT EXISTS (SELECT 1 FROM deployment)", params![], |row| row.get()).await? {
        return Err(OpenError::Unsuitable(
            "a Shelfgraph has used the PostgreSQL database already; copy into a new one",
        ));
    }
    let sql =
        "SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT LIKE 'sqlite%' AND name NOT LIKE 'seaql%'";
    let mut rows = 0;
    for table in read.all::<String, Vec<_>>(sql, params![], |row| row.get()).await? {
        rows += copy_table(&read, &write, &table).await?;
    }
    write.commit().await?;
    Ok(rows)
}

async fn copy_table(read: &Connection, write: &Connection, table: &str) -> Result<usize> {
    // The key's columns come first, in its order.
    let sql = "SELECT name, type, pk FROM pragma_table_info($1) ORDER BY pk = 0, pk";
    let columns: Vec<(String, String, i64)> =
        read.all(sql, params![table], |row| Ok((row.get()?, row.get()?, row.get()?))).await?;
    let names = Vec::from_iter(columns.iter().map(|(name, ..)| name.as_str()));
    let keys = columns.iter().filter(|(.., key)| *key > 0).count();
    let all = names.join(", ");
    let key = names[..keys].join(", ");
    let most = if table == HEAVY_TABLE { 1 } else { ROWS };
    let value = |row: &mut Columns, kind: &str| -> Result<Param> {
        Ok(match kind {
            "BIGINT" => row.optional::<i64>()?.into(),
            "BOOLEAN" => row.optional::<bool>()?.into(),
            "BLOB" => row.optional::<Vec<u8>>()?.into(),
            _ => row.optional::<String>()?.into(),
        })
    };
    let mut last = Vec::new();
    let mut copied = 0;
    loop {
        let places = Vec::from_iter((1..=keys).map(|number| format!("${number}"))).join(", ");
        let after = if last.is_empty() { String::new() } else { format!("WHERE ({key}) > ({places})") };
        let select = format!("SELECT {all} FROM {table} {after} ORDER BY {key} LIMIT {most}");
        let rows: Vec<Vec<Param>> =
            read.all(&select, last, |row| columns.iter().map(|(_, kind, _)| value(row, kind)).collect()).await?;
        let Some(row) = rows.last() else { return Ok(copied) };
        last = row[..keys].to_vec();
        copied = copied + rows.len();
        write.insert(&format!("INSERT INTO {table} ({all}) {{rows}}"), rows).await?;
    }
}
