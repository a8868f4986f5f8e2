//! Brings a database's schema up to date, one process at a time.

use sea_orm::{EntityTrait, Set};
use shelfgraph_domain::time::Moment;
use shelfgraph_migrations::{ALL, Dialect};

use super::Connection;
use super::entities::seaql_migrations;
use crate::OpenError;

const CREATE_APPLIED: &str =
    "CREATE TABLE IF NOT EXISTS seaql_migrations (version varchar NOT NULL PRIMARY KEY, applied_at bigint NOT NULL)";
const WAIT_FOR_OTHERS: &str = "SET LOCAL lock_timeout = 0; SET LOCAL statement_timeout = 0;
                               SELECT pg_advisory_xact_lock(hashtext('shelfgraph migrations'))";

pub(super) async fn migrate(transaction: Connection) -> Result<(), OpenError> {
    if transaction.dialect() == Dialect::Postgres {
        transaction.run_script(WAIT_FOR_OTHERS).await?;
    }
    transaction.run_script(CREATE_APPLIED).await?;
    let applied = transaction.models(seaql_migrations::Entity::find()).await?;
    if let Some(newer) = applied.iter().find(|applied| ALL.iter().all(|known| known.name != applied.version)) {
        return Err(OpenError::FromNewerVersion(newer.version.clone()));
    }
    for migration in ALL.iter().filter(|migration| applied.iter().all(|applied| applied.version != migration.name)) {
        transaction.run_script(&migration.sql(transaction.dialect())).await?;
        let seconds = Moment::now().since(Moment(0)).as_secs() as i64;
        let row = seaql_migrations::ActiveModel { version: Set(migration.name.to_owned()), applied_at: Set(seconds) };
        transaction.change(seaql_migrations::Entity::insert(row)).await?;
    }
    Ok(transaction.commit().await?)
}
