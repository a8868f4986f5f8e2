//! Connections and transactions, on either database.

mod allowance;
mod connection;
mod dialect;
mod gate;
mod migrate;
mod postgres;
mod share;
mod sqlite;
#[cfg(test)]
mod stored_forms;
mod values;

use shelfgraph_domain::pass::Lane;

pub use self::allowance::Allowance;
pub use self::allowance::with_allowance;
pub(crate) use self::connection::Connection;
use self::gate::Gate;
use self::postgres::Postgres;
pub use self::share::Purpose;
pub use self::share::Share;
use self::share::Shares;
use self::sqlite::Sqlite;
pub(crate) use self::values::Bindings;
pub(crate) use self::values::Columns;
pub(crate) use self::values::Json;
pub(crate) use self::values::Packed;
pub(crate) use self::values::Param;
pub(crate) use self::values::params;
use crate::OpenError;
use crate::Result;
use crate::StoreKey;
use crate::TenantKey;

pub(crate) struct Database {
    engine: Engine,
    gate: Gate,
    shares: Shares,
}

enum Engine {
    Sqlite(Sqlite),
    Postgres(Postgres),
}

impl Database {
    /// One that is opened `beside` a server must exist, and is neither locked nor migrated.
    pub async fn open_sqlite(path: &str, beside: bool) -> Result<Self, OpenError> {
        let engine = Engine::Sqlite(Sqlite::open(path, beside).await?);
        Ok(Self { engine, gate: Gate::new(1), shares: Shares::new(sqlite::SPARE_READERS) })
    }

    pub async fn open_postgres(url: &str) -> Result<Self, OpenError> {
        let engine = Engine::Postgres(Postgres::open(url).await?);
        Ok(Self { engine, gate: Gate::new(postgres::WRITERS), shares: Shares::new(postgres::SPARE_READERS) })
    }

    /// Whether it can take changes now.
    pub async fn check(&self) -> Result<()> {
        match &self.engine {
            Engine::Sqlite(sqlite) => sqlite.check().await,
            Engine::Postgres(postgres) => postgres.check().await,
        }
    }

    pub fn share(&self, tenant: TenantKey, purpose: Purpose) -> Share {
        self.shares.of(tenant, purpose)
    }

    /// Each statement sees the database at a moment of its own.
    pub fn read(&self) -> Connection {
        match &self.engine {
            Engine::Sqlite(sqlite) => Connection::Sqlite(sqlite.read()),
            Engine::Postgres(postgres) => Connection::Postgres(postgres.read()),
        }
    }

    /// All statements see the database at one moment.
    pub async fn snapshot(&self) -> Result<Connection> {
        match &self.engine {
            Engine::Sqlite(sqlite) => sqlite.snapshot().await.map(Connection::Sqlite),
            Engine::Postgres(postgres) => postgres.snapshot().await.map(Connection::Postgres),
        }
    }

    /// For what belongs to no one store.
    pub async fn write(&self, tenant: TenantKey, lane: Lane) -> Result<Connection> {
        self.write_store(*tenant.stores().start(), lane).await
    }

    pub async fn write_store(&self, store: StoreKey, lane: Lane) -> Result<Connection> {
        let pass = self.gate.enter(store, lane);
        match &self.engine {
            Engine::Sqlite(sqlite) => sqlite.write(pass.await).await.map(Connection::Sqlite),
            Engine::Postgres(postgres) => postgres.write(pass).await.map(Connection::Postgres),
        }
    }

    /// In this process.
    pub fn has_bulk_work(&self) -> bool {
        self.gate.has_bulk_work()
    }

    /// Outside any transaction, as `VACUUM` must be.
    pub fn writer(&self) -> Connection {
        match &self.engine {
            Engine::Sqlite(sqlite) => Connection::Sqlite(sqlite.writer()),
            Engine::Postgres(_) => self.read(),
        }
    }

    pub async fn close(&self) -> Result<()> {
        match &self.engine {
            Engine::Sqlite(sqlite) => sqlite.close().await,
            Engine::Postgres(postgres) => postgres.close().await,
        }
    }
}
