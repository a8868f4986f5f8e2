//! Brings a database's schema up to date, one process at a time.

use sea_orm::{ConnectionTrait, DatabaseConnection, DbBackend, TransactionTrait};
use shelfgraph_migrations::{Migrator, MigratorTrait};

use crate::OpenError;

pub(super) async fn migrate(pool: &DatabaseConnection) -> Result<(), OpenError> {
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
