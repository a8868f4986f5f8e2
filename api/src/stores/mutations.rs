//! Creates, changes, releases and deletes stores.

use async_graphql::{Context, ID, Object, SimpleObject};
use shelfgraph_domain::access::Action;
use shelfgraph_domain::refusal::At;

use super::inputs::StoreInput;
use super::types::Store;
use crate::fault::{Result, in_input};
use crate::schema::payloads::{BatchPayload, UserError, attempt, single};
use crate::session::Session;

#[derive(Default)]
pub struct StoreMutations;

#[Object]
impl StoreMutations {
    /// Creates a store, or changes its settings.
    async fn store_set(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "The store's id, and the settings to give it.")] input: StoreInput,
    ) -> Result<StorePayload> {
        let session = Session::of(ctx);
        let tenant = session.tenant(Action::EditStore)?;
        session.check_covers(&input.id)?;
        let set = in_input(async { Ok(Store(tenant.set_store(input.parse()?).await??)) });
        attempt(set).await.map(|(store, user_errors)| StorePayload { store, user_errors })
    }

    /// Ends a store's hold after a restore. Its ESLs then get the stored prices, including those that come from the
    /// backup.
    async fn store_release(&self, ctx: &Context<'_>, store_id: ID) -> Result<BatchPayload> {
        single(async { Ok(Session::of(ctx).store(Action::EditStore, &store_id).await?.release().await?) }).await
    }

    /// Deletes a store with all its history. A store that has an ESL, an item or an asset is refused with IN_USE.
    async fn store_delete(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "The id of the store to delete.")] id: ID,
    ) -> Result<BatchPayload> {
        single(async {
            Ok(Session::of(ctx).store(Action::Administer, &id).await?.delete().await?.at("id").map(|()| true)?)
        })
        .await
    }
}

/// The result of creating or changing a store.
#[derive(SimpleObject)]
struct StorePayload {
    /// The store after the change. Null if the request was refused.
    store: Option<Store>,
    user_errors: Vec<UserError>,
}
