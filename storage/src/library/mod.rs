//! A tenant's library: its types, designs, pack, files and settings.

mod cache;
pub(crate) mod parts;
mod stored;
mod types;
pub(crate) mod write;

use std::sync::Arc;

use shelfgraph_domain::library::Library;

pub(crate) use self::cache::Libraries;
use crate::database::{Connection, params};
use crate::{Error, Result, TenantKey, TenantScope};

pub(crate) async fn version(sql: &Connection, tenant: TenantKey) -> Result<i64> {
    let select = "SELECT library_version FROM tenant WHERE tenant = $1";
    sql.first(select, params![tenant], |row| row.get()).await?.ok_or(Error::Gone)
}

/// Holds the tenant until the transaction ends, and returns its library's version.
pub(crate) async fn lock(write: &Connection, tenant: TenantKey) -> Result<i64> {
    let sql = "UPDATE tenant SET library_version = library_version WHERE tenant = $1 RETURNING library_version";
    write.first(sql, params![tenant], |row| row.get()).await?.ok_or(Error::Gone)
}

impl TenantScope {
    pub async fn library(&self) -> Result<Arc<Library>> {
        self.storage.library(self.key).await
    }
}
