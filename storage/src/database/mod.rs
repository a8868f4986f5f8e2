//! Connections and transactions, on either database.

mod connection;
mod dialect;
mod gate;
mod open;
mod values;

use std::fs::File;

use sea_orm::{AccessMode, DatabaseConnection, DbBackend, IsolationLevel, SqliteTransactionMode, TransactionOptions};
use shelfgraph_domain::pass::Lane;

pub(crate) use self::connection::Connection;
use self::connection::in_time;
use self::gate::Gate;
pub(crate) use self::values::{Bindings, Columns, Json, Param, params};
use crate::{Result, StoreKey, TenantKey};

pub(crate) struct Database {
    readers: DatabaseConnection,
    /// On SQLite one connection; on PostgreSQL the same pool.
    writer: DatabaseConnection,
    gate: Gate,
    _only_user: Option<File>,
}

impl Database {
    /// Each statement sees the database at a moment of its own.
    pub fn read(&self) -> Connection {
        Connection::pooled(self.readers.clone())
    }

    /// All statements see the database at one moment.
    pub async fn snapshot(&self) -> Result<Connection> {
        let mut options = TransactionOptions::default();
        if self.readers.get_database_backend() == DbBackend::Postgres {
            options.isolation_level = Some(IsolationLevel::RepeatableRead);
            options.access_mode = Some(AccessMode::ReadOnly);
        }
        Connection::begin(&self.readers, options, None).await
    }

    /// For what belongs to no one store.
    pub async fn write(&self, tenant: TenantKey, lane: Lane) -> Result<Connection> {
        self.write_store(*tenant.stores().start(), lane).await
    }

    pub async fn write_store(&self, store: StoreKey, lane: Lane) -> Result<Connection> {
        let pass =
            in_time(self.writer.get_database_backend(), async { Ok(self.gate.enter(store, lane).await) }).await?;
        let options = TransactionOptions {
            sqlite_transaction_mode: Some(SqliteTransactionMode::Immediate),
            ..Default::default()
        };
        Connection::begin(&self.writer, options, Some(pass)).await
    }

    /// Outside any transaction, as `VACUUM` must be.
    pub fn writer(&self) -> Connection {
        Connection::pooled(self.writer.clone())
    }

    /// The writer goes last, so that SQLite folds its log into the database file.
    pub async fn close(&self) -> Result<()> {
        self.readers.close_by_ref().await?;
        Ok(self.writer.close_by_ref().await?)
    }
}
