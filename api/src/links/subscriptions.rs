//! The stream of changes to links.

use async_graphql::{Context, ID, Object};
use futures_util::{Stream, TryStreamExt};
use shelfgraph_storage::{Event, Topic};

use super::types::LinkChange;
use crate::events::follow;
use crate::fault::{Fault, Result};
use crate::session::Session;

#[derive(Default)]
pub struct LinkSubscriptions;

#[async_graphql::Subscription]
impl LinkSubscriptions {
    /// Sends every change to a link as a separate event. The events of one store arrive in order.
    async fn link_updated(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "Only this store's events. Leave it out for every store that the key can access.")]
        store_id: Option<ID>,
        #[graphql(desc = "Only the events of the ESL with this barcode.")] barcode: Option<String>,
        #[graphql(
            desc = "The `cursor` of an event, or a list's `eventCursor`, to continue from. Leave it out to start \
                    now."
        )]
        after: Option<String>,
    ) -> Result<impl Stream<Item = Result<LinkEvent>> + use<>> {
        Ok(follow(Session::of(ctx), Topic::Links, store_id, barcode, after).await?.map_ok(LinkEvent))
    }
}

struct LinkEvent(Event);

/// Says that a link was created, changed or deleted.
#[Object]
impl LinkEvent {
    fn cursor(&self) -> String {
        self.0.cursor().to_string()
    }

    fn store_id(&self) -> ID {
        self.0.store.store.settings.id.as_str().into()
    }

    /// The entry of the link's history, which says who changed what.
    async fn change(&self) -> Result<LinkChange> {
        Ok(LinkChange(self.0.store.clone(), self.0.row.change.clone().ok_or(Fault::Internal)?))
    }
}
