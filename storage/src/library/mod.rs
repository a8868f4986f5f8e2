//! A tenant's library: its types, designs, pack, files and settings.

mod cache;
pub(crate) mod entities;
pub(crate) mod numbering;
pub(crate) mod parts;
mod stored;
mod types;
pub(crate) mod write;

use std::sync::Arc;

use shelfgraph_domain::library::Library;

pub(crate) use self::cache::Libraries;
use crate::database::{Connection, statements};
use crate::{Error, Result, TenantKey, TenantScope};

statements! {
    fn library_version(tenant: TenantKey) -> i64 = format!("SELECT library_version FROM tenant WHERE tenant = {tenant}");

    /// The update changes nothing, but it locks the row on both databases.
    fn lock_tenant(tenant: TenantKey) -> i64 = format!(
        "UPDATE tenant SET library_version = library_version WHERE tenant = {tenant} RETURNING library_version"
    );
}

pub(crate) async fn version(sql: &Connection, tenant: TenantKey) -> Result<i64> {
    sql.fetch_first(library_version(tenant)).await?.ok_or(Error::Gone)
}

/// Holds the tenant until the transaction ends, and returns its library's version.
pub(crate) async fn lock(write: &Connection, tenant: TenantKey) -> Result<i64> {
    write.fetch_first(lock_tenant(tenant)).await?.ok_or(Error::Gone)
}

impl TenantScope {
    pub async fn library(&self) -> Result<Arc<Library>> {
        self.storage.library(self.key).await
    }
}
