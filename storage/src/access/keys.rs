//! The keys that open a tenant. Only a key's hash is stored.

use std::time::Duration;

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use serde::{Deserialize, Serialize};
use shelfgraph_domain::access::Grant;
use shelfgraph_domain::id::TenantId;
use shelfgraph_domain::labels::pass::Lane;
use shelfgraph_domain::refusal::{Checked, Refusal};
use shelfgraph_domain::time::Moment;

use super::tenants::FIRST_TENANT;
use crate::database::{Columns, Connection, Json, params};
use crate::events::signals::Signal;
use crate::{Error, Result, Slice, Storage, StoreKey, TenantKey, TenantScope};

/// For a revocation from the command line, or one whose signal was lost.
const LOOK_AGAIN: Duration = Duration::from_secs(60);

#[derive(Clone)]
pub struct Caller {
    pub tenant: TenantScope,
    pub grant: Grant,
    /// `None` for a token.
    pub key_id: Option<String>,
    pub expires_at: Option<Moment>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ApiKey {
    pub id: String,
    pub grant: Grant,
    pub created_at: Moment,
    pub expires_at: Option<Moment>,
    #[serde(skip)]
    pub revoked_at: Option<Moment>,
    /// It opens nothing until the operator has reviewed it, after a restore.
    #[serde(skip)]
    pub is_held: bool,
}

/// What a secret turns out to be.
pub enum Recognition {
    Valid(Caller),
    Held,
    Unknown,
}

pub(crate) const KEY_COLUMNS: &str = "record, revoked_at, held";

pub(crate) fn read_key(row: &mut Columns) -> Result<ApiKey> {
    let key = row.json()?;
    Ok(ApiKey { revoked_at: row.optional()?, is_held: row.get()?, ..key })
}

impl ApiKey {
    pub fn is_valid(&self, now: Moment) -> bool {
        self.revoked_at.is_none() && self.expires_at.is_none_or(|end| now < end)
    }
}

impl Storage {
    pub async fn authenticate(&self, secret: &str) -> Result<Recognition> {
        let sql = "SELECT k.tenant, (SELECT id FROM tenant t WHERE t.tenant = k.tenant), record, revoked_at, held
                   FROM api_key k WHERE hash = $1";
        let read = |row: &mut Columns| {
            Ok((TenantScope { storage: self.clone(), key: row.get()?, id: row.get()? }, read_key(row)?))
        };
        let found = self.database.read().first(sql, params![hash(secret)], read).await?;
        Ok(match found.filter(|(_, key)| key.is_valid(self.now())) {
            None => Recognition::Unknown,
            Some((_, key)) if key.is_held => Recognition::Held,
            Some((tenant, key)) => Recognition::Valid(Caller {
                tenant,
                grant: key.grant,
                key_id: Some(key.id),
                expires_at: key.expires_at,
            }),
        })
    }

    /// Revokes the operator's key, and returns the new one.
    pub async fn replace_operator_key(&self) -> Result<String> {
        let secret = new_key()?;
        let tenant = self.tenant(&TenantId::known(FIRST_TENANT)).await?.ok_or(Error::Gone)?;
        let write = self.database.write(tenant.key, Lane::Urgent).await?;
        let keys: Vec<_> = write
            .all("SELECT record, revoked_at, held FROM api_key WHERE tenant = $1", params![tenant.key], read_key)
            .await?;
        for key in keys.iter().filter(|key| key.grant.operator) {
            revoke(&write, tenant.key, &key.id, self.now()).await?;
        }
        add_key(write, tenant.key, &secret, Grant::operator(), self.now(), None).await?;
        tenant.announce_revocation();
        Ok(secret)
    }
}

impl Caller {
    /// Ready once its key is revoked or has expired. While the database is away, it is taken to hold.
    pub async fn lapsed(&self) {
        let mut revocations = self.tenant.storage.signals.listen(self.tenant.revocations());
        let expiry = async {
            match self.expires_at {
                Some(end) => self.tenant.storage.clock.sleep_until(end).await,
                None => std::future::pending().await,
            }
        };
        let revocation = async {
            let Some(id) = &self.key_id else { return std::future::pending().await };
            loop {
                let pause = match self.tenant.api_key(id).await {
                    Ok(Some(key)) if key.is_valid(self.tenant.storage.now()) => LOOK_AGAIN,
                    Ok(_) => return,
                    Err(_) => Duration::from_secs(1),
                };
                _ = tokio::time::timeout(pause, revocations.changed()).await;
            }
        };
        tokio::select! { () = expiry => {}, () = revocation => {} }
    }
}

impl TenantScope {
    pub async fn create_key(&self, grant: Grant, expires_at: Option<Moment>) -> Result<(String, ApiKey)> {
        let secret = new_key()?;
        let write = self.storage.database.write(self.key, Lane::Urgent).await?;
        crate::library::lock(&write, self.key).await?;
        let key = add_key(write, self.key, &secret, grant, self.storage.now(), expires_at).await?;
        Ok((secret, key))
    }

    pub async fn api_key(&self, id: &str) -> Result<Option<ApiKey>> {
        let sql = "SELECT record, revoked_at, held FROM api_key WHERE tenant = $1 AND id = $2";
        self.storage.database.read().first(sql, params![self.key, id], read_key).await
    }

    pub async fn list_keys(&self, after: &str, first: usize) -> Result<Slice<ApiKey>> {
        let sql = "SELECT record, revoked_at, held FROM api_key WHERE tenant = $1 AND id > $2 ORDER BY id LIMIT $3";
        Ok(Slice::cut(
            self.storage.database.read().all(sql, params![self.key, after, first + 1], read_key).await?,
            first,
        ))
    }

    pub async fn revoke_key(&self, id: &str) -> Result<Checked<ApiKey>> {
        let key = match self.api_key(id).await? {
            Some(key) if key.grant.operator => {
                return Ok(Err(Refusal::invalid("replace the operator's key with the command operator-key")));
            }
            Some(key) => key,
            None => return Ok(Err(Refusal::not_found("key", id))),
        };
        let write = self.storage.database.write(self.key, Lane::Urgent).await?;
        revoke(&write, self.key, id, self.storage.now()).await?;
        write.commit().await?;
        self.announce_revocation();
        Ok(Ok(self.api_key(id).await?.unwrap_or(key)))
    }

    pub(crate) fn announce_revocation(&self) {
        self.storage.announce(Signal::Changed(self.revocations()));
    }

    /// No store is ever given this key.
    fn revocations(&self) -> StoreKey {
        *self.key.stores().end()
    }
}

async fn revoke(write: &Connection, tenant: TenantKey, id: &str, now: Moment) -> Result<()> {
    let sql = "UPDATE api_key SET revoked_at = $3, held = FALSE WHERE tenant = $1 AND id = $2 AND revoked_at IS NULL";
    write.run(sql, params![tenant, id, now]).await.map(drop)
}

pub(crate) async fn add_key(
    write: Connection,
    tenant: TenantKey,
    secret: &str,
    grant: Grant,
    created_at: Moment,
    expires_at: Option<Moment>,
) -> Result<ApiKey> {
    // It starts with the time, so that keys are listed in the order in which they were made.

    let id = format!("{:x}{}", created_at.0, &new_secret()?[..4]);
    let key = ApiKey { id, grant, created_at, expires_at, revoked_at: None, is_held: false };
    let sql = "INSERT INTO api_key (hash, tenant, id, record) VALUES ($1, $2, $3, $4)";
    write.run(sql, params![hash(secret), tenant, key.id.as_str(), Json(&key)]).await?;
    write.commit().await.map(|()| key)
}

/// A fast hash is enough for secrets that cannot be guessed.
fn hash(secret: &str) -> String {
    blake3::hash(secret.as_bytes()).to_string()
}

pub(crate) fn new_key() -> Result<String> {
    Ok(format!("sg_{}", new_secret()?))
}

pub(crate) fn new_secret() -> Result<String> {
    let mut bytes = [0; 30];
    getrandom::fill(&mut bytes).map_err(Error::NoRandomness)?;
    Ok(URL_SAFE_NO_PAD.encode(bytes))
}
