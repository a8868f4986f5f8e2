//! Subscriptions.

use async_graphql::{Context, ID, Object};
use futures_util::{Stream, StreamExt, TryStreamExt, stream};
use shelfgraph_domain::access::Action;
use shelfgraph_domain::esls::barcode::Barcode;
use shelfgraph_domain::labels::notice::Subject;
use shelfgraph_domain::links;
use shelfgraph_storage::{Cursor, Event, Feed, FeedFilter, JobWatch, Topic};

use super::esls::Esl;
use super::jobs::Job;
use super::link_history::LinkChange;
use super::links::RenderSystem;
use super::outside::RenderRequest;
use super::scalars::DateTime;
use crate::edges::unless_temporary;
use crate::fault::{Fault, Result, nullable};
use crate::session::Session;

struct EslEvent(Event);
struct LinkEvent(Event);
struct RenderEvent(Event, links::RenderSystem);

/// Says that an ESL's link, images or state have changed.
#[Object]
impl EslEvent {
    async fn cursor(&self) -> String {
        self.0.cursor().to_string()
    }

    async fn store_id(&self) -> ID {
        self.0.store.store.settings.id.as_str().into()
    }

    async fn barcode(&self) -> &str {
        self.0.row.esl.esl.barcode.as_str()
    }

    /// The ESL after the change. Null if it has left the store.
    async fn esl(&self) -> Option<Esl> {
        (!self.0.row.esl.removed).then(|| Esl::new(&self.0.store, self.0.row.esl.clone()))
    }
}

/// Says that a link was created, changed or deleted.
#[Object]
impl LinkEvent {
    async fn cursor(&self) -> String {
        self.0.cursor().to_string()
    }

    async fn store_id(&self) -> ID {
        self.0.store.store.settings.id.as_str().into()
    }

    /// The entry of the link's history, which says who changed what.
    async fn change(&self) -> Result<LinkChange> {
        Ok(LinkChange(self.0.store.clone(), self.0.row.change.clone().ok_or(Fault::Internal)?))
    }
}

/// Says that an outside renderer has something new to draw for an ESL, or nothing any more.
#[Object]
impl RenderEvent {
    async fn cursor(&self) -> String {
        self.0.cursor().to_string()
    }

    async fn store_id(&self) -> ID {
        self.0.store.store.settings.id.as_str().into()
    }

    async fn barcode(&self) -> &str {
        self.0.row.esl.esl.barcode.as_str()
    }

    async fn sla_timestamp(&self) -> Option<DateTime> {
        self.0.row.provenance.sla.map(Into::into)
    }

    /// What the renderer must draw now. Null if there is nothing to draw any more.
    async fn request(&self, ctx: &Context<'_>) -> Option<Result<RenderRequest>> {
        nullable(RenderRequest::find(ctx, &self.0.store, &self.0.row.esl.esl.barcode, self.1)).await
    }
}

/// Starts at `after`, or else now.
pub async fn follow(
    session: &Session,
    topic: Topic,
    store_id: Option<ID>,
    barcode: Option<String>,
    after: Option<String>,
) -> Result<impl Stream<Item = Result<Event>> + use<>> {
    let tenant = session.tenant(Action::Read)?;
    let mut barcode = barcode.as_deref().map(Barcode::parse).transpose()?;
    let mut store = None;
    if let Some(id) = store_id {
        store
            .insert(session.store(Action::Read, &id).await?)
            .esls()
            .resolve_aliases(barcode.iter_mut().collect())
            .await?;
    }
    let after = after.map(|cursor| Cursor::parse(&cursor).ok_or(Fault::CursorExpired)).transpose()?;
    let feed = tenant.feed(&session.caller.grant, FeedFilter { topic, store, barcode }, after).await?;
    Ok(stream::unfold(Some(feed.ok_or(Fault::CursorExpired)?), next_events).flat_map(stream::iter))
}

#[derive(Default)]
pub struct Subscriptions;

#[async_graphql::Subscription]
impl Subscriptions {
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

    /// Sends the job's current state, and then its new state after each step, until the job ends.
    async fn job_updated(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "The id of the job to follow.")] id: ID,
    ) -> Result<impl Stream<Item = Result<Job>> + use<>> {
        let session = Session::of(ctx);
        let watch = session.caller.tenant.watch_job(Job::named(session, &id).await?.0.key);
        Ok(stream::unfold(Some(watch), next_state))
    }
}

async fn next_events(feed: Option<Feed>) -> Option<(Vec<Result<Event>>, Option<Feed>)> {
    let mut feed = feed?;
    loop {
        match unless_temporary(feed.next().await).await {
            Some(Ok(events)) => return Some((events.into_iter().map(Ok).collect(), Some(feed))),
            Some(Err(fault)) => return Some((vec![Err(fault)], None)),
            None => {}
        }
    }
}

async fn next_state(watch: Option<JobWatch>) -> Option<(Result<Job>, Option<JobWatch>)> {
    let mut watch = watch?;
    loop {
        match unless_temporary(watch.next().await).await {
            Some(Ok(job)) => return Some((Ok(Job(job?)), Some(watch))),
            Some(Err(fault)) => return Some((Err(fault), None)),
            None => {}
        }
    }
}
