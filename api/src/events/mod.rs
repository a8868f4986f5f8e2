//! Turns the events in the database into a stream, for the subscriptions of every subject.

use async_graphql::ID;
use futures_util::{Stream, StreamExt, stream};
use shelfgraph_domain::access::Action;
use shelfgraph_domain::esls::barcode::Barcode;
use shelfgraph_storage::{Cursor, Event, Feed, FeedFilter, Topic};

use crate::fault::{Fault, Result};
use crate::loaders::unless_temporary;
use crate::session::Session;

/// The stream starts at the cursor `after`, or else now.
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
