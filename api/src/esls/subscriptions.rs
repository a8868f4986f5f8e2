//! The stream of changes to ESLs.

use async_graphql::{Context, ID, Object};
use futures_util::{Stream, TryStreamExt};
use shelfgraph_storage::{Event, Topic};

use super::types::Esl;
use crate::events::follow;
use crate::fault::Result;
use crate::session::Session;

#[derive(Default)]
pub struct EslSubscriptions;

#[async_graphql::Subscription]
impl EslSubscriptions {
    /// Sends an ESL after each change to its link, images or state. Changes that are close in time may arrive as one
    /// event, but the last state always arrives.
    async fn esl_updated(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "Only this store's events. Leave it out for every store that the key can access.")]
        store_id: Option<ID>,
        #[graphql(desc = "Only the events of the ESL with this barcode.")] barcode: Option<String>,
        #[graphql(
            desc = "The `cursor` of an event, or a list's `eventCursor`, to continue from. A cursor that can no \
                    longer be used gives CURSOR_EXPIRED. Leave it out to start now."
        )]
        after: Option<String>,
    ) -> Result<impl Stream<Item = Result<EslEvent>> + use<>> {
        Ok(follow(Session::of(ctx), Topic::Esls, store_id, barcode, after).await?.map_ok(EslEvent))
    }
}

struct EslEvent(Event);

/// Says that an ESL's link, images or state have changed.
#[Object]
impl EslEvent {
    fn cursor(&self) -> String {
        self.0.cursor().to_string()
    }

    fn store_id(&self) -> ID {
        self.0.store.store.settings.id.as_str().into()
    }

    fn barcode(&self) -> &str {
        self.0.row.esl.esl.barcode.as_str()
    }

    /// The ESL after the change. Null if it has left the store.
    async fn esl(&self) -> Option<Esl> {
        (!self.0.row.esl.removed).then(|| Esl::new(&self.0.store, self.0.row.esl.clone()))
    }
}
