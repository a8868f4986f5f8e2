//! The stream of requests to outside renderers.

use async_graphql::{Context, ID, Object};
use futures_util::{Stream, TryStreamExt};
use shelfgraph_domain::labels::notice::Subject;
use shelfgraph_domain::links;
use shelfgraph_storage::{Event, Topic};

use super::types::RenderRequest;
use crate::events::follow;
use crate::fault::{Result, nullable};
use crate::links::types::RenderSystem;
use crate::schema::scalars::DateTime;
use crate::session::Session;

#[derive(Default)]
pub struct LabelSubscriptions;

#[async_graphql::Subscription]
impl LabelSubscriptions {
    /// Tells an outside renderer which ESLs it must draw.
    async fn render_requested(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "The track that the outside renderer draws.")] track: RenderSystem,
        #[graphql(desc = "Only this store's events. Leave it out for every store that the key can access.")]
        store_id: Option<ID>,
        #[graphql(
            desc = "The `cursor` of an event to continue from. Without it, the stream starts with every ESL that has \
                    ever had a request."
        )]
        after: Option<String>,
    ) -> Result<impl Stream<Item = Result<RenderEvent>> + use<>> {
        let session = Session::of(ctx);
        let track = track.into();
        let after = after.unwrap_or_else(|| session.caller.tenant.first_cursor().to_string());
        let events = follow(session, Topic::Notices(Subject::request(track)), store_id, None, Some(after)).await?;
        Ok(events.map_ok(move |event| RenderEvent(event, track)))
    }
}

struct RenderEvent(Event, links::RenderSystem);

/// Says that an outside renderer has something new to draw for an ESL, or nothing any more.
#[Object]
impl RenderEvent {
    fn cursor(&self) -> String {
        self.0.cursor().to_string()
    }

    fn store_id(&self) -> ID {
        self.0.store.store.settings.id.as_str().into()
    }

    fn barcode(&self) -> &str {
        self.0.row.esl.esl.barcode.as_str()
    }

    fn sla_timestamp(&self) -> Option<DateTime> {
        self.0.row.provenance.sla.map(Into::into)
    }

    /// What the renderer must draw now. Null if there is nothing to draw any more.
    async fn request(&self, ctx: &Context<'_>) -> Option<Result<RenderRequest>> {
        nullable(RenderRequest::find(ctx, &self.0.store, &self.0.row.esl.esl.barcode, self.1)).await
    }
}
