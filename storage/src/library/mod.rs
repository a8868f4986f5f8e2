//! Reads a tenant's library, and keeps it until its version moves.

mod write;

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::RwLock;
use shelfgraph_domain::id::DesignId;
use shelfgraph_domain::library::{Design, Library};
use shelfgraph_domain::pack::{Pack, ScenarioSource};

use crate::database::{Connection, params};
use crate::{Error, Result, Slice, Storage, TenantKey, TenantScope};

#[derive(Default)]
pub(crate) struct Libraries(RwLock<HashMap<TenantKey, Arc<Library>>>);

impl Libraries {
    /// `sql` must see the library as it is at `version`.
    pub async fn at(&self, sql: &Connection, tenant: TenantKey, version: i64) -> Result<Arc<Library>> {
        if let Some(kept) = self.kept(tenant, version) {
            return Ok(kept);
        }
        let esl_types =
            sql.all("SELECT record FROM esl_type WHERE tenant = $1", params![tenant], |row| row.json()).await?;
        let select = "SELECT record FROM design d WHERE tenant = $1
                      AND version = (SELECT MAX(version) FROM design WHERE tenant = $1 AND id = d.id)";
        let designs = sql.all(select, params![tenant], |row| row.json()).await?;
        let select = "SELECT version, record FROM pack WHERE tenant = $1 ORDER BY version DESC LIMIT 1";
        let source =
            sql.first(select, params![tenant], |row| Ok((row.get()?, row.json::<Vec<ScenarioSource>>()?))).await?;
        let pack = source
            .map(|(version, scenarios)| Pack::compile(version, &scenarios))
            .transpose()
            .map_err(Error::unreadable)?;

        let library = Arc::new(Library::new(version, esl_types, designs, pack));
        self.0.write().insert(tenant, library.clone());
        Ok(library)
    }

    fn kept(&self, tenant: TenantKey, version: i64) -> Option<Arc<Library>> {
        self.0.read().get(&tenant).filter(|kept| kept.version == version).cloned()
    }
}

impl Storage {
    pub(crate) async fn library(&self, tenant: TenantKey) -> Result<Arc<Library>> {
        if let Some(kept) = self.libraries.kept(tenant, version(&self.database.read(), tenant).await?) {
            return Ok(kept);
        }
        let snapshot = self.database.snapshot().await?;
        let library = self.libraries.at(&snapshot, tenant, version(&snapshot, tenant).await?).await?;
        snapshot.commit().await?;
        Ok(library)
    }
}

async fn version(sql: &Connection, tenant: TenantKey) -> Result<i64> {
    sql.one("SELECT library_version FROM tenant WHERE tenant = $1", params![tenant], |row| row.get()).await
}

impl TenantScope {
    pub async fn library(&self) -> Result<Arc<Library>> {
        self.storage.library(self.key).await
    }

    /// Newest first.
    pub async fn design_versions(&self, id: &DesignId, before: i64, first: usize) -> Result<Slice<Design>> {
        let sql =
            "SELECT record FROM design WHERE tenant = $1 AND id = $2 AND version < $3 ORDER BY version DESC LIMIT $4";
        let versions =
            self.storage.database.read().all(sql, params![self.key, id, before, first + 1], |row| row.json()).await?;
        Ok(Slice::cut(versions, first))
    }
}
