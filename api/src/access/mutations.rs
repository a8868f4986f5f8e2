//! Creates and revokes API keys, and creates and deletes tenants.

use async_graphql::{Context, ID, Object, SimpleObject};
use shelfgraph_domain::access::{Action, Grant};
use shelfgraph_domain::id::TenantId;
use shelfgraph_domain::refusal::{At, Refusal};
use shelfgraph_storage as storage;
use shelfgraph_storage::{Storage, TenantScope};

use super::inputs::ApiKeyInput;
use super::operator::for_operator;
use super::types::ApiKey;
use crate::fault::{Result, in_input};
use crate::schema::payloads::{BatchPayload, UserError, attempt, single};
use crate::session::Session;

#[derive(Default)]
pub struct AccessMutations;

#[Object]
impl AccessMutations {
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

    /// Creates a tenant, and returns its first admin key. Only the operator may do this.
    async fn tenant_create(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "The id of the new tenant, which you choose.")] id: ID,
    ) -> Result<KeyPayload> {
        let storage = for_operator(ctx)?;
        new_key(async { Ok(storage.create_tenant(&TenantId::parse(id).at("id")?).await?.at("id")?) }).await
    }

    /// Creates another admin key for a tenant that has lost its own. Only the operator may do this.
    async fn tenant_key_create(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "The id of the tenant that gets the key.")] id: ID,
    ) -> Result<KeyPayload> {
        let storage = for_operator(ctx)?;
        new_key(async { Ok(named(storage, id).await?.create_key(Grant::admin("admin"), None).await?) }).await
    }

    /// Deletes a tenant. A tenant that has a store is refused with IN_USE. Only the operator may do this.
    async fn tenant_delete(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "The id of the tenant to delete.")] id: ID,
    ) -> Result<BatchPayload> {
        let storage = for_operator(ctx)?;
        single(async { Ok(named(storage, id).await?.delete().await?.at("id").map(|()| true)?) }).await
    }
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

pub async fn new_key(create: impl Future<Output = Result<(String, storage::ApiKey)>>) -> Result<KeyPayload> {
    let (made, user_errors) = attempt(create).await?;
    let (secret, key) = made.unzip();
    Ok(KeyPayload { key: key.map(Into::into), secret, user_errors })
}

async fn named(storage: &Storage, id: ID) -> Result<TenantScope> {
    let id = TenantId::parse(id).at("id")?;
    Ok(storage.tenant(&id).await?.ok_or_else(|| Refusal::not_found("tenant", id)).at("id")?)
}
