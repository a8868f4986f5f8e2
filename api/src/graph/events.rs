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

/// An ESL has changed.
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

    /// Null if it has left the store.
    async fn esl(&self) -> Option<Esl> {
        (!self.0.row.esl.removed).then(|| Esl::new(&self.0.store, self.0.row.esl.clone()))
    }
}

/// A link has changed.
#[Object]
impl LinkEvent {
    async fn cursor(&self) -> String {
        self.0.cursor().to_string()
    }

    async fn store_id(&self) -> ID {
        self.0.store.store.settings.id.as_str().into()
    }

    /// Who has changed what.
    async fn change(&self) -> Result<LinkChange> {
        Ok(LinkChange(self.0.store.clone(), self.0.row.change.clone().ok_or(Fault::Internal)?))
    }
}

/// What an outside renderer is to draw for an ESL has changed.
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

    /// As it is now. Null if there is nothing to draw any more.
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
    /// An ESL as it is after a change to its link, images or state. Changes close together may arrive as one,
    /// and the last always arrives.
    async fn esl_updated(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "Leave it out for every store that the key covers.")] store_id: Option<ID>,
        barcode: Option<String>,
        #[graphql(desc = "A cursor to go on from, with no gap. One that cannot be resumed is CURSOR_EXPIRED.")]
        after: Option<String>,
    ) -> Result<impl Stream<Item = Result<EslEvent>> + use<>> {
        Ok(follow(Session::of(ctx), Topic::Esls, store_id, barcode, after).await?.map_ok(EslEvent))
    }

    /// Every change to a link, each by itself, in the order of its store. It takes an `eventCursor` too.
    async fn link_updated(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "Leave it out for every store that the key covers.")] store_id: Option<ID>,
        barcode: Option<String>,
        after: Option<String>,
    ) -> Result<impl Stream<Item = Result<LinkEvent>> + use<>> {
        Ok(follow(Session::of(ctx), Topic::Links, store_id, barcode, after).await?.map_ok(LinkEvent))
    }

    /// For an outside renderer. Without `after`, it starts with every ESL that has ever had a request.
    async fn render_requested(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "The renderer's.")] track: RenderSystem,
        #[graphql(desc = "Leave it out for every store that the key covers.")] store_id: Option<ID>,
        after: Option<String>,
    ) -> Result<impl Stream<Item = Result<RenderEvent>> + use<>> {
        let session = Session::of(ctx);
        let track = track.into();
        let after = after.unwrap_or_else(|| session.caller.tenant.first_cursor().to_string());
        let events = follow(session, Topic::Notices(Subject::request(track)), store_id, None, Some(after)).await?;
        Ok(events.map_ok(move |event| RenderEvent(event, track)))
    }

    /// The job as it is now, and then after each step until it ends.
    async fn job_updated(&self, ctx: &Context<'_>, id: ID) -> Result<impl Stream<Item = Result<Job>> + use<>> {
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
