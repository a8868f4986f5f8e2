//! Reads the caller, API keys and tenants.

use async_graphql::{Context, Object};
use shelfgraph_domain::access::Action;
use shelfgraph_storage as storage;

use super::operator::for_operator;
use super::types::{ApiKey, Tenant, Viewer, store_ids};
use crate::fault::Result;
use crate::schema::paging::{Connection, page};
use crate::session::Session;

#[derive(Default)]
pub struct AccessQueries;

#[Object]
impl AccessQueries {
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
