//! Brings a database's schema up to date, one process at a time.

use std::collections::HashSet;

use shelfgraph_domain::time::Moment;
use shelfgraph_migrations::{ALL, Dialect};

use super::{Connection, params};
use crate::OpenError;

/// The table has the name and the columns that SeaORM's migrator gives it, as format 1 has them.
const APPLIED: &str =
    "CREATE TABLE IF NOT EXISTS seaql_migrations (version varchar NOT NULL PRIMARY KEY, applied_at bigint NOT NULL)";
const WAIT_FOR_OTHERS: &str = "SET LOCAL lock_timeout = 0; SET LOCAL statement_timeout = 0;
                               SELECT pg_advisory_xact_lock(hashtext('shelfgraph migrations'))";

pub(super) async fn migrate(transaction: Connection) -> Result<(), OpenError> {
    if transaction.dialect() == Dialect::Postgres {
        transaction.run_script(WAIT_FOR_OTHERS).await?;
    }
    transaction.run_script(APPLIED).await?;
    let applied: HashSet<String> =
        transaction.all("SELECT version FROM seaql_migrations", params![], |row| row.get()).await?;
    if let Some(newer) = applied.iter().find(|applied| ALL.iter().all(|known| known.name != *applied)) {
        return Err(OpenError::FromNewerVersion(newer.clone()));
    }
    for migration in ALL.iter().filter(|migration| !applied.contains(migration.name)) {
        transaction.run_script(&migration.sql(transaction.dialect())).await?;
        let seconds = Moment::now().since(Moment(0)).as_secs() as i64;
        let sql = "INSERT INTO seaql_migrations (version, applied_at) VALUES ($1, $2)";
        transaction.run(sql, params![migration.name, seconds]).await?;
    }
    Ok(transaction.commit().await?)
}
