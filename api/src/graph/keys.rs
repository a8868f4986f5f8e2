//! API keys, and who is asking.

use async_graphql::{Context, Enum, ID, InputObject, Object, SimpleObject};
use shelfgraph_domain::access::{Action, Grant};
use shelfgraph_domain::id::StoreId;
use shelfgraph_domain::refusal::{At, Checked, Refusal, each, short_text};
use shelfgraph_domain::time::Moment;
use shelfgraph_storage as storage;

use super::paging::{Connection, page};
use super::payloads::{UserError, attempt};
use super::scalars::{DateTime, optional};
use crate::fault::{Result, in_input};
use crate::session::Session;

/// What an API key or a token is allowed to do.
#[derive(Clone, Copy, PartialEq, Eq, Enum)]
#[graphql(remote = "shelfgraph_domain::access::Role")]
enum Role {
    /// May do anything in the tenant. If it is limited by `storeIds`, it may do anything in those stores, but may not
    /// change what all stores share.
    Admin,
    /// May read, and change items and links.
    Editor,
    /// May read, and change links.
    Linker,
    /// May read, and may change nothing.
    Viewer,
    /// May claim and acknowledge transmissions, and report ESLs. It may not read other data.
    Gateway,
}

/// An API key, without its secret.
#[derive(SimpleObject)]
pub struct ApiKey {
    /// Identifies the key, for example in `apiKeyRevoke`. It is not the secret.
    id: ID,
    /// The key's name. The server records it as the author of the key's changes.
    name: String,
    /// What the key is allowed to do.
    role: Role,
    /// The stores that the key can access. Null if it can access every store.
    store_ids: Option<Vec<ID>>,
    /// When the key was created.
    created_at: DateTime,
    /// When the key stops working. Null if it never expires.
    expires_at: Option<DateTime>,
    /// When the key was revoked. Null if it has not been revoked.
    revoked_at: Option<DateTime>,
    /// True if the server was restored from a backup and the operator has not reviewed this key yet. Requests with a
    /// held key get KEY_HELD.
    is_held: bool,
}

/// The caller, as identified by the request's API key or token.
#[derive(SimpleObject)]
struct Viewer {
    /// The key's name. For a token, it is the email address, or else the subject.
    name: String,
    /// The id of the tenant that the caller belongs to.
    tenant_id: ID,
    /// What the caller is allowed to do.
    role: Role,
    /// The stores that the caller can access. Null if it can access every store.
    store_ids: Option<Vec<ID>>,
    /// True if the caller may also manage tenants and read the metrics.
    is_operator: bool,
    /// The id of the caller's API key. Null if the caller uses a token.
    key_id: Option<ID>,
    /// When the key or token stops working. Null if it never expires.
    expires_at: Option<DateTime>,
}

/// A new API key.
#[derive(InputObject)]
struct ApiKeyInput {
    /// A name for the key. The server records it as the author of the key's changes.
    name: String,
    /// What the key is allowed to do.
    role: Role,
    /// The stores that the key can access. Leave it out for every store.
    store_ids: Option<Vec<ID>>,
    /// When the key stops working. Leave it out for a key that never expires.
    expires_at: Option<DateTime>,
}

/// The result of creating or revoking an API key.
#[derive(SimpleObject)]
pub struct KeyPayload {
    /// The key that was created or revoked. Null if the request was refused.
    key: Option<ApiKey>,
    /// The secret of a new key, to send as `Authorization: Bearer SECRET`. The server keeps only its hash, and cannot
    /// show it again.
    secret: Option<String>,
    user_errors: Vec<UserError>,
}

impl ApiKeyInput {
    fn parse(self, now: Moment) -> Checked<(Grant, Option<Moment>)> {
        let expires_at = optional(self.expires_at).at("expiresAt")?;
        if let Some(past) = expires_at.filter(|&end| end <= now) {
            return Err(Refusal::invalid(format!("{past} is in the past")).at("expiresAt"));
        }
        short_text(&self.name).at("name")?;
        if self.name.trim().is_empty() {
            return Err(Refusal::invalid("a key needs a name, which the history gives as the author").at("name"));
        }
        if self.store_ids.as_ref().is_some_and(Vec::is_empty) {
            return Err(
                Refusal::invalid("name at least one store, or leave storeIds out for every store").at("storeIds")
            );
        }
        let stores = self.store_ids.map(|ids| each(ids, StoreId::parse)).transpose().at("storeIds")?;
        Ok((Grant { name: self.name, role: self.role.into(), stores, operator: false }, expires_at))
    }
}

fn store_ids(grant: &Grant) -> Option<Vec<ID>> {
    grant.stores.as_ref().map(|stores| stores.iter().map(Into::into).collect())
}

impl From<storage::ApiKey> for ApiKey {
    fn from(key: storage::ApiKey) -> Self {
        Self {
            id: key.id.into(),
            role: key.grant.role.into(),
            store_ids: store_ids(&key.grant),
            name: key.grant.name,
            created_at: key.created_at.into(),
            expires_at: key.expires_at.map(Into::into),
            revoked_at: key.revoked_at.map(Into::into),
            is_held: key.is_held,
        }
    }
}

pub async fn new_key(create: impl Future<Output = Result<(String, storage::ApiKey)>>) -> Result<KeyPayload> {
    let (made, user_errors) = attempt(create).await?;
    let (secret, key) = made.unzip();
    Ok(KeyPayload { key: key.map(Into::into), secret, user_errors })
}

#[derive(Default)]
pub struct KeyQueries;

#[Object]
impl KeyQueries {
    /// Says who the caller is, and what it may do. Every key may ask this.
    async fn viewer(&self, ctx: &Context<'_>) -> Viewer {
        let storage::Caller { tenant, grant, key_id, expires_at } = &Session::of(ctx).caller;
        Viewer {
            name: grant.name.clone(),
            tenant_id: tenant.id.as_str().into(),
            role: grant.role.into(),
            store_ids: store_ids(grant),
            is_operator: grant.operator,
            key_id: key_id.as_ref().map(Into::into),
            expires_at: expires_at.map(Into::into),
        }
    }

    /// The tenant's API keys, oldest first. Revoked and expired keys are included.
    async fn api_keys(
        &self,
        ctx: &Context<'_>,
        first: Option<i32>,
        after: Option<String>,
    ) -> Result<Connection<ApiKey>> {
        let tenant = Session::of(ctx).tenant(Action::Administer)?;
        let (first, after) = page::<String>(first, after)?;
        Ok(Connection::of(tenant.list_keys(&after.unwrap_or_default(), first).await?, |key| key.id.clone(), Into::into))
    }
}

#[derive(Default)]
pub struct KeyMutations;

#[Object]
impl KeyMutations {
    /// Creates an API key. The response is the only place where its secret appears.
    async fn api_key_create(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "The new key's name and rights.")] input: ApiKeyInput,
    ) -> Result<KeyPayload> {
        let tenant = Session::of(ctx).tenant(Action::Administer)?;
        new_key(in_input(async {
            let (grant, expires_at) = input.parse(Session::of(ctx).now())?;
            Ok(tenant.create_key(grant, expires_at).await?)
        }))
        .await
    }

    /// Revokes an API key, so that it stops working immediately. The server ends its subscriptions and waiting claims.
    async fn api_key_revoke(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "The id of the key to revoke, as in `ApiKey.id`.")] id: ID,
    ) -> Result<KeyPayload> {
        let tenant = Session::of(ctx).tenant(Action::Administer)?;
        let (key, user_errors) =
            attempt(async { Ok(tenant.revoke_key(&id.replace('\0', "")).await?.at("id")?) }).await?;
        Ok(KeyPayload { key: key.map(Into::into), secret: None, user_errors })
    }
}
