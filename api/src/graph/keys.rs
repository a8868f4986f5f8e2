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

/// What a key may do.
#[derive(Clone, Copy, PartialEq, Eq, Enum)]
#[graphql(remote = "shelfgraph_domain::access::Role")]
enum Role {
    /// May do anything in the tenant. With `storeIds`, anything in those stores, and nothing that all stores share.
    Admin,
    /// May read, and change items and links.
    Editor,
    /// May read, and change links.
    Linker,
    /// May read.
    Viewer,
    /// May claim and acknowledge transmissions and report ESLs, and may not read.
    Gateway,
}

/// A key, without its secret.
#[derive(SimpleObject)]
pub struct ApiKey {
    id: ID,
    /// Recorded as the author of what it makes.
    name: String,
    /// What it may do.
    role: Role,
    /// Null for every store.
    store_ids: Option<Vec<ID>>,
    created_at: DateTime,
    /// Null if it never expires.
    expires_at: Option<DateTime>,
    /// Null unless it has been revoked.
    revoked_at: Option<DateTime>,
    /// After a restore it opens nothing, until the operator has reviewed it.
    is_held: bool,
}

/// The holder of the request's key or token.
#[derive(SimpleObject)]
struct Viewer {
    /// The key's name, or the token's email, or else its subject.
    name: String,
    /// The id of its tenant.
    tenant_id: ID,
    /// What it may do.
    role: Role,
    /// Null for every store.
    store_ids: Option<Vec<ID>>,
    /// It may also manage tenants, and read the metrics.
    is_operator: bool,
    /// Null for a token.
    key_id: Option<ID>,
    /// Null if it never expires.
    expires_at: Option<DateTime>,
}

/// A new key.
#[derive(InputObject)]
struct ApiKeyInput {
    /// Recorded as the author of what the key creates.
    name: String,
    /// What it may do.
    role: Role,
    /// Leave it out for every store.
    store_ids: Option<Vec<ID>>,
    /// Leave it out for a key that never expires.
    expires_at: Option<DateTime>,
}

#[derive(SimpleObject)]
pub struct KeyPayload {
    /// Null if it was refused.
    key: Option<ApiKey>,
    /// Only its hash is kept, so it cannot be shown again.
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
    /// Who is asking. Every key may ask this.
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

    /// The tenant's keys, oldest first, also those that are revoked or have expired.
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
    /// Makes a key, whose secret is in the answer and nowhere else.
    async fn api_key_create(&self, ctx: &Context<'_>, input: ApiKeyInput) -> Result<KeyPayload> {
        let tenant = Session::of(ctx).tenant(Action::Administer)?;
        new_key(in_input(async {
            let (grant, expires_at) = input.parse(Session::of(ctx).now())?;
            Ok(tenant.create_key(grant, expires_at).await?)
        }))
        .await
    }

    /// The key opens nothing from now on. Its subscriptions and waiting claims are ended.
    async fn api_key_revoke(&self, ctx: &Context<'_>, id: ID) -> Result<KeyPayload> {
        let tenant = Session::of(ctx).tenant(Action::Administer)?;
        let (key, user_errors) =
            attempt(async { Ok(tenant.revoke_key(&id.replace('\0', "")).await?.at("id")?) }).await?;
        Ok(KeyPayload { key: key.map(Into::into), secret: None, user_errors })
    }
}
