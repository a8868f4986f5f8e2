//! Visits the real links for a dry run. Each request covers only a part of them.

use std::sync::Arc;

use async_graphql::ID;
use shelfgraph_domain::access::Action;
use shelfgraph_domain::id::StoreId;
use shelfgraph_domain::refusal::{At, each};
use shelfgraph_storage::{EslKey, EslWithSnapshot, StoreScope};

use crate::fault::Result;
use crate::schema::paging::{PageInfo, Pair, page};
use crate::session::Session;

/// A request ends with the chunk that takes it past this many links.
const LINKS: usize = 20_000;

/// How many examples of each kind an answer holds.
pub const EXAMPLES: usize = 100;

/// Calls `look` for each linked ESL, off the request's own thread. Returns how many there were.
pub async fn survey<Tally: Send + 'static>(
    session: &Session,
    store_ids: Option<Vec<ID>>,
    after: Option<String>,
    mut tally: Tally,
    look: impl Fn(&mut Tally, &StoreScope, EslWithSnapshot) + Send + Sync + 'static,
) -> Result<(Tally, usize, PageInfo)> {
    let tenant = session.tenant(Action::Read)?;
    let look = Arc::new(look);
    store_ids.iter().flatten().try_for_each(|id| session.check_covers(id))?;
    let named = store_ids.map(|ids| each(ids, StoreId::parse)).transpose().at("storeIds")?;
    let among = named.as_deref().or(session.caller.grant.stores.as_deref());
    let start = page::<Pair<EslKey, String>>(None, after)?.1;
    let mut seen = 0;
    for store in tenant.list_stores(among, "", i32::MAX as usize).await?.rows {
        let id = store.store.settings.id.to_string();
        let mut after = match &start {
            Some(Pair(_, first)) if id < *first => continue,
            start => start.as_ref().filter(|Pair(_, first)| id == *first).map(|&Pair(esl, _)| esl),
        };
        loop {
            let loaded = store.labels().linked_snapshots(after).await?;
            let Some(last) = loaded.last().map(|(record, _)| record.key) else { break };
            after = Some(last);
            seen += loaded.len();
            let look = look.clone();
            let store = store.clone();
            tally = session
                .compute(move || {
                    loaded.into_iter().for_each(|each| look(&mut tally, &store, each));
                    tally
                })
                .await?;
            if seen >= LINKS || session.abandoned.is_cancelled() {
                return Ok((tally, seen, PageInfo::before_more(Pair(last, id))));
            }
        }
    }
    Ok((tally, seen, PageInfo::default()))
}
