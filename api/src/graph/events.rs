//! Subscriptions.

use async_graphql::{Context, ID, Object};
use futures_util::{Stream, StreamExt, stream};
use shelfgraph_domain::access::Action;
use shelfgraph_domain::barcode::Barcode;
use shelfgraph_storage::{Cursor, Event, Feed, FeedFilter, JobWatch};

use super::esls::Esl;
use super::jobs::Job;
use crate::edges::wait_for_database;
use crate::fault::{Fault, Result};
use crate::session::Session;

struct EslEvent(Event);

#[Object]
impl EslEvent {
    /// Give it as `after` to go on from this event.
    async fn cursor(&self) -> String {
        self.0.cursor().to_string()
    }

    async fn store_id(&self) -> ID {
        self.0.store.store.settings.id.as_str().into()
    }

    async fn barcode(&self) -> &str {
        self.0.esl.esl.barcode.as_str()
    }

    /// Null if it has left the store.
    async fn esl(&self) -> Option<Esl> {
        (!self.0.esl.removed).then(|| Esl::new(&self.0.store, self.0.esl.clone()))
    }
}

pub struct Subscription;

#[async_graphql::Subscription]
impl Subscription {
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
        let session = Session::of(ctx);
        let tenant = session.tenant(Action::Read)?;
        let store = match store_id {
            Some(id) => Some(session.store(Action::Read, &id).await?),
            None => None,
        };
        let filter = FeedFilter { store, barcode: barcode.as_deref().map(Barcode::parse).transpose()? };
        let after = after.map(|cursor| Cursor::parse(&cursor).ok_or(Fault::CursorExpired)).transpose()?;
        let feed = tenant.feed(&session.caller.grant, filter, after).await?.ok_or(Fault::CursorExpired)?;
        Ok(stream::unfold(Some(feed), next_events).flat_map(stream::iter))
    }

    /// The job as it is now, and then after each step until it ends.
    async fn job_updated(&self, ctx: &Context<'_>, id: ID) -> Result<impl Stream<Item = Result<Job>> + use<>> {
        let session = Session::of(ctx);
        let watch = session.caller.tenant.watch_job(Job::named(session, &id).await?.0.key);
        Ok(stream::unfold(Some(watch), next_state))
    }
}

async fn next_events(feed: Option<Feed>) -> Option<(Vec<Result<EslEvent>>, Option<Feed>)> {
    let mut feed = feed?;
    loop {
        match feed.next().await {
            Ok(events) => return Some((events.into_iter().map(EslEvent).map(Ok).collect(), Some(feed))),
            Err(error) if error.is_passing() => wait_for_database(&error).await,
            Err(error) => return Some((vec![Err(error.into())], None)),
        }
    }
}

async fn next_state(watch: Option<JobWatch>) -> Option<(Result<Job>, Option<JobWatch>)> {
    let mut watch = watch?;
    loop {
        match watch.next().await {
            Ok(job) => return Some((Ok(Job(job?)), Some(watch))),
            Err(error) if error.is_passing() => wait_for_database(&error).await,
            Err(error) => return Some((Err(error.into()), None)),
        }
    }
}
