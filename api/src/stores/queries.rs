//! Finds and lists stores.

use async_graphql::{Context, ID, Object};
use shelfgraph_domain::access::Action;

use super::types::Store;
use crate::fault::{Result, nullable};
use crate::schema::paging::{Connection, page};
use crate::session::Session;

#[derive(Default)]
pub struct StoreQueries;

#[Object]
impl StoreQueries {
    /// Finds a store by its id. Null if there is none.
    async fn store(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "The id of the store.")] id: ID,
    ) -> Option<Result<Store>> {
        nullable(async { Ok(Session::of(ctx).find_store(Action::Read, &id).await?.map(Store)) }).await
    }

    /// The stores that the key can access, in the order of their ids.
    async fn stores(&self, ctx: &Context<'_>, first: Option<i32>, after: Option<String>) -> Result<Connection<Store>> {
        let session = Session::of(ctx);
        let tenant = session.tenant(Action::Read)?;
        let (first, after) = page::<String>(first, after)?;
        let stores =
            tenant.list_stores(session.caller.grant.stores.as_deref(), &after.unwrap_or_default(), first).await?;
        Ok(Connection::of(stores, |store| store.store.settings.id.clone(), Store))
    }
}
