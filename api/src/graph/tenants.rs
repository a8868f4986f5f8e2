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

/// One retail chain on this server. A tenant cannot see the data of any other tenant.
#[derive(SimpleObject)]
pub struct Tenant {
    /// The id that the tenant was created with. It is unique on this server.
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
    /// All tenants on this server, in the order of their ids. Only the operator may ask this.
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
