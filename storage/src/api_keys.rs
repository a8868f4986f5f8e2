//! Tenants, and the keys that open them. Only a key's hash is stored.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use shelfgraph_domain::access::Grant;
use shelfgraph_domain::id::TenantId;
use shelfgraph_domain::pass::Lane;
use shelfgraph_domain::refusal::{Checked, Code, Refusal};
use shelfgraph_domain::time::Moment;

use crate::database::{Connection, Json, params};
use crate::{Error, Result, Storage, TenantKey, TenantScope};

#[derive(Clone)]
pub struct Caller {
    pub tenant: TenantScope,
    pub grant: Grant,
}

impl Storage {
    pub async fn authenticate(&self, secret: &str) -> Result<Option<Caller>> {
        let sql = "SELECT k.tenant, (SELECT id FROM tenant t WHERE t.tenant = k.tenant), k.record FROM api_key k
                   WHERE hash = $1";
        let read = self.database.read();
        read.first(sql, params![hash(secret)], |row| {
            let tenant = TenantScope { storage: self.clone(), key: row.get()?, id: row.get()? };
            Ok(Caller { tenant, grant: row.json()? })
        })
        .await
    }

    /// On the first start, creates the tenant `default` and returns the operator's key.
    pub async fn found(&self, chosen: Option<&str>) -> Result<Option<String>> {
        let secret = chosen.map_or_else(new_key, |chosen| Ok(chosen.to_owned()))?;
        let grant = Grant { operator: true, ..Grant::admin("operator") };
        Ok(self.add_tenant(&TenantId::known("default"), &secret, &grant).await?.ok().map(|()| secret))
    }

    /// Returns the tenant's first admin key.
    pub async fn create_tenant(&self, id: &TenantId) -> Result<Checked<String>> {
        let secret = new_key()?;
        Ok(self.add_tenant(id, &secret, &Grant::admin("admin")).await?.map(|()| secret))
    }

    async fn add_tenant(&self, id: &TenantId, secret: &str, grant: &Grant) -> Result<Checked<()>> {
        let write = self.database.write(TenantKey(0), Lane::Urgent).await?;
        // The lock on this row makes tenants get their numbers one at a time.
        write.run("UPDATE deployment SET one = 1", params![]).await?;
        let sql = "INSERT INTO tenant (tenant, id) VALUES ((SELECT COALESCE(MAX(tenant), 0) + 1 FROM tenant), $1)
                   ON CONFLICT DO NOTHING RETURNING tenant";
        let Some(tenant) = write.first(sql, params![id], |row| row.get()).await? else {
            return Ok(Err(Refusal::new(Code::AlreadyExists, format!("there is already a tenant {id}"))));
        };
        add_key(write, tenant, secret, grant).await.map(Ok)
    }
}

impl TenantScope {
    pub async fn create_key(&self, grant: &Grant) -> Result<String> {
        let secret = new_key()?;
        add_key(self.storage.database.write(self.key, Lane::Urgent).await?, self.key, &secret, grant).await?;
        Ok(secret)
    }
}

async fn add_key(write: Connection, tenant: TenantKey, secret: &str, grant: &Grant) -> Result<()> {
    let sql = "INSERT INTO api_key (hash, tenant, record, created_at) VALUES ($1, $2, $3, $4)";
    write.run(sql, params![hash(secret), tenant, Json(grant), Moment::now()]).await?;
    write.commit().await
}

/// A fast hash is enough for secrets that cannot be guessed.
fn hash(secret: &str) -> String {
    blake3::hash(secret.as_bytes()).to_string()
}

fn new_key() -> Result<String> {
    Ok(format!("sg_{}", new_secret()?))
}

pub(crate) fn new_secret() -> Result<String> {
    let mut bytes = [0; 30];
    getrandom::fill(&mut bytes).map_err(Error::NoRandomness)?;
    Ok(URL_SAFE_NO_PAD.encode(bytes))
}
