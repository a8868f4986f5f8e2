//! The API keys that give access to a tenant. Only a key's hash is stored.

use std::time::Duration;

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use sea_orm::{ColumnTrait, EntityTrait, QueryFilter, QueryOrder, QuerySelect, Select, Set};
use serde::{Deserialize, Serialize};
use shelfgraph_domain::access::Grant;
use shelfgraph_domain::id::TenantId;
use shelfgraph_domain::labels::pass::Lane;
use shelfgraph_domain::refusal::{Checked, Refusal};
use shelfgraph_domain::time::Moment;

use super::entities::api_key;
use super::tenants::FIRST_TENANT;
use crate::database::{Connection, Json, rows, statements, to_json};
use crate::events::signals::Signal;
use crate::{Error, Result, Slice, Storage, TenantKey, TenantScope};

/// A key is checked again this often, because the command line sends no signal, and a signal can be lost.
const LOOK_AGAIN: Duration = Duration::from_secs(60);
const LOOK_AGAIN_AFTER_ERROR: Duration = Duration::from_secs(1);

pub(super) const SELECT_KEY_WITH_TENANT: &str =
    "SELECT tenant, (SELECT id FROM tenant t WHERE t.tenant = k.tenant) AS tenant_id, record, revoked_at, held
     FROM api_key k";

rows! {
    pub(super) struct StoredKey { record: Json<ApiKey>, revoked_at: Option<Moment>, held: bool }

    pub(super) struct KeyWithTenant { tenant: TenantKey, tenant_id: TenantId, key: StoredKey }
}

statements! {
    fn key_by_hash(hash: String) -> KeyWithTenant = format!("{SELECT_KEY_WITH_TENANT} WHERE hash = {hash}");
}

#[derive(Clone)]
pub struct Caller {
    pub tenant: TenantScope,
    pub grant: Grant,
    /// This is `None` if the caller used a token instead of a key.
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
    /// Whether the key is held after a restore. A held key gives no access until the operator has reviewed it.
    #[serde(skip)]
    pub is_held: bool,
}

/// The result of checking a secret.
pub enum Recognition {
    Valid(Caller),
    Held,
    Unknown,
}

impl From<StoredKey> for ApiKey {
    fn from(stored: StoredKey) -> Self {
        Self { revoked_at: stored.revoked_at, is_held: stored.held, ..stored.record.0 }
    }
}

fn keys_of(tenant: TenantKey) -> Select<api_key::Entity> {
    api_key::Entity::find().filter(api_key::Column::Tenant.eq(tenant.0))
}

async fn read_keys(sql: &Connection, select: Select<api_key::Entity>) -> Result<Vec<ApiKey>> {
    Ok(sql.selected::<StoredKey>(select).await?.into_iter().map(ApiKey::from).collect())
}

impl ApiKey {
    pub fn is_valid(&self, now: Moment) -> bool {
        self.revoked_at.is_none() && self.expires_at.is_none_or(|end| now < end)
    }
}

impl Storage {
    pub async fn authenticate(&self, secret: &str) -> Result<Recognition> {
        let found = self.database.read().fetch_first(key_by_hash(hash(secret))).await?.map(|row| {
            let tenant = TenantScope { storage: self.clone(), key: row.tenant, id: row.tenant_id };
            (tenant, ApiKey::from(row.key))
        });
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
        let write = self.database.write_tenant(tenant.key, Lane::Urgent).await?;
        let keys = read_keys(&write, keys_of(tenant.key)).await?;
        for key in keys.iter().filter(|key| key.grant.operator) {
            revoke(&write, tenant.key, &key.id, self.now()).await?;
        }
        add_key(write, tenant.key, &secret, Grant::operator(), self.now(), None).await?;
        tenant.announce_revocation();
        Ok(secret)
    }
}

impl Caller {
    /// Waits until the caller's key is revoked or has expired. While the database is unreachable, the key counts as
    /// valid.
    pub async fn lapsed(&self) {
        let mut revocations = self.tenant.storage.signals.listen(self.tenant.key.revocation_signal());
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
                    Err(_) => LOOK_AGAIN_AFTER_ERROR,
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
        let write = self.storage.database.write_tenant(self.key, Lane::Urgent).await?;
        crate::library::lock(&write, self.key).await?;
        let key = add_key(write, self.key, &secret, grant, self.storage.now(), expires_at).await?;
        Ok((secret, key))
    }

    pub async fn api_key(&self, id: &str) -> Result<Option<ApiKey>> {
        let select = keys_of(self.key).filter(api_key::Column::Id.eq(id));
        Ok(read_keys(&self.storage.database.read(), select).await?.pop())
    }

    pub async fn list_keys(&self, after: &str, first: usize) -> Result<Slice<ApiKey>> {
        let select = keys_of(self.key)
            .filter(api_key::Column::Id.gt(after))
            .order_by_asc(api_key::Column::Id)
            .limit(first as u64 + 1);
        Ok(Slice::cut(read_keys(&self.storage.database.read(), select).await?, first))
    }

    pub async fn revoke_key(&self, id: &str) -> Result<Checked<ApiKey>> {
        let key = match self.api_key(id).await? {
            Some(key) if key.grant.operator => {
                return Ok(Err(Refusal::invalid("replace the operator's key with the command operator-key")));
            }
            Some(key) => key,
            None => return Ok(Err(Refusal::not_found("key", id))),
        };
        let write = self.storage.database.write_tenant(self.key, Lane::Urgent).await?;
        revoke(&write, self.key, id, self.storage.now()).await?;
        write.commit().await?;
        self.announce_revocation();
        Ok(Ok(self.api_key(id).await?.unwrap_or(key)))
    }

    pub(crate) fn announce_revocation(&self) {
        self.storage.announce(Signal::Changed(self.key.revocation_signal()));
    }
}

async fn revoke(write: &Connection, tenant: TenantKey, id: &str, now: Moment) -> Result<()> {
    let update = api_key::Entity::update_many()
        .set(api_key::ActiveModel { revoked_at: Set(Some(now.0)), held: Set(false), ..Default::default() })
        .filter(api_key::Column::Tenant.eq(tenant.0))
        .filter(api_key::Column::Id.eq(id))
        .filter(api_key::Column::RevokedAt.is_null());
    write.change(update).await.map(drop)
}

pub(crate) async fn add_key(
    write: Connection,
    tenant: TenantKey,
    secret: &str,
    grant: Grant,
    created_at: Moment,
    expires_at: Option<Moment>,
) -> Result<ApiKey> {
    // The id starts with the time, so that keys are listed in the order in which they were made.
    let id = format!("{:x}{}", created_at.0, &new_secret()?[..4]);
    let key = ApiKey { id, grant, created_at, expires_at, revoked_at: None, is_held: false };
    let row = api_key::ActiveModel {
        hash: Set(hash(secret)),
        tenant: Set(tenant.0),
        id: Set(key.id.clone()),
        record: Set(to_json(&key)),
        ..Default::default()
    };
    write.change(api_key::Entity::insert(row)).await?;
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
