//! Tenants, for the operator.

use async_graphql::{Context, ID, Object, SimpleObject};
use shelfgraph_domain::access::{Action, Grant};
use shelfgraph_domain::id::TenantId;
use shelfgraph_domain::refusal::{At, Refusal};
use shelfgraph_storage::{Storage, TenantScope};

use super::keys::{KeyPayload, new_key};
use super::paging::{Connection, page};
use super::payloads::{BatchPayload, single};
use crate::fault::Result;
use crate::session::Session;

/// A chain. It sees nothing of any other.
#[derive(SimpleObject)]
pub struct Tenant {
    /// Unique on this server.
    id: ID,
}

fn for_operator<'a>(ctx: &Context<'a>) -> Result<&'a Storage> {
    let session = Session::of(ctx);
    session.tenant(Action::Operate).map(|_| &session.server.storage)
}

async fn named(storage: &Storage, id: ID) -> Result<TenantScope> {
    let id = TenantId::parse(id).at("id")?;
    Ok(storage.tenant(&id).await?.ok_or_else(|| Refusal::not_found("tenant", id)).at("id")?)
}

#[derive(Default)]
pub struct TenantQueries;

#[Object]
impl TenantQueries {
    /// For the operator. In the order of their ids.
    async fn tenants(
        &self,
        ctx: &Context<'_>,
        first: Option<i32>,
        after: Option<String>,
    ) -> Result<Connection<Tenant>> {
        let storage = for_operator(ctx)?;
        let (first, after) = page::<String>(first, after)?;
        Ok(Connection::of(storage.list_tenants(&after.unwrap_or_default(), first).await?, Clone::clone, |id| Tenant {
            id: id.into(),
        }))
    }
}

#[derive(Default)]
pub struct TenantMutations;

#[Object]
impl TenantMutations {
    /// For the operator. The answer holds the new tenant's first admin key.
    async fn tenant_create(&self, ctx: &Context<'_>, id: ID) -> Result<KeyPayload> {
        let storage = for_operator(ctx)?;
        new_key(async { Ok(storage.create_tenant(&TenantId::parse(id).at("id")?).await?.at("id")?) }).await
    }

    /// For the operator. Makes another admin key for a tenant that has lost its own.
    async fn tenant_key_create(&self, ctx: &Context<'_>, id: ID) -> Result<KeyPayload> {
        let storage = for_operator(ctx)?;
        new_key(async { Ok(named(storage, id).await?.create_key(Grant::admin("admin"), None).await?) }).await
    }

    /// For the operator. One that has a store is refused as IN_USE.
    async fn tenant_delete(&self, ctx: &Context<'_>, id: ID) -> Result<BatchPayload> {
        let storage = for_operator(ctx)?;
        single(async { Ok(named(storage, id).await?.delete().await?.at("id").map(|()| true)?) }).await
    }
}
