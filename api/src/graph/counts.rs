//! What dashboards ask: counts, the backlog, stale prices, and the time from change to glass.

use async_graphql::{Context, ID, Object, SimpleObject};
use futures_util::future::try_join_all;
use shelfgraph_domain::access::Action;
use shelfgraph_domain::esls::EslState;
use shelfgraph_domain::id::StoreId;
use shelfgraph_domain::refusal::{At, within};
use shelfgraph_storage::{
    Counts, StoreScope, {self as storage},
};

use super::esls::Esl;
use super::paging::page;
use super::scalars::DateTime;
use crate::edges::EslByKey;
use crate::fault::Result;
use crate::session::Session;

/// Says whether the server still has accepted changes to draw or to deliver.
#[derive(SimpleObject)]
pub struct Backlog {
    /// True if the images have been drawn for every accepted change that is due.
    rendered: bool,
    /// True if `rendered` is true, and the ESLs have also acknowledged all those images.
    delivered: bool,
}

impl Backlog {
    pub fn of(parts: &[storage::Backlog]) -> Self {
        Self { rendered: parts.iter().all(|part| part.rendered), delivered: parts.iter().all(|part| part.delivered) }
    }
}

pub struct EslCounts(pub Counts);

/// How many ESLs have one kind of problem.
#[derive(SimpleObject)]
pub struct ProblemCount {
    /// The code of the problem, such as PRICE_MISSING.
    pub code: String,
    /// The number of ESLs that have this problem.
    pub esls: usize,
}

/// The number of ESLs in each state and with each problem. All counts are taken at the same moment.
#[Object]
impl EslCounts {
    /// The number of all ESLs, in any state.
    async fn total(&self) -> usize {
        self.0.total
    }

    /// The number of ESLs in the state OK.
    async fn ok(&self) -> usize {
        self.0.of(EslState::Ok)
    }

    /// The number of ESLs in the state UPDATING.
    async fn updating(&self) -> usize {
        self.0.of(EslState::Updating)
    }

    /// The number of ESLs in the state WAITING.
    async fn waiting(&self) -> usize {
        self.0.of(EslState::Waiting)
    }

    /// The number of ESLs in the state FAILED.
    async fn failed(&self) -> usize {
        self.0.of(EslState::Failed)
    }

    /// The number of ESLs that have a problem. GATEWAY_QUIET is not counted: see `Store.gateways` for it.
    async fn with_problems(&self) -> usize {
        self.0.with_problems
    }

    /// The number of ESLs for each problem code, also without GATEWAY_QUIET.
    async fn problems(&self) -> Vec<ProblemCount> {
        self.0.problems.iter().map(|(code, &esls)| ProblemCount { code: code.clone(), esls }).collect()
    }
}

pub struct StalePrices(pub StoreScope, pub storage::StalePrices);

/// An ESL that shows a price which is no longer true.
#[derive(SimpleObject)]
struct StalePrice {
    esl: Esl,
    /// When the price that the ESL shows stopped being true.
    since: DateTime,
}

/// A store's ESLs that show a price which is no longer true.
#[Object]
impl StalePrices {
    /// The number of ESLs that show an outdated price.
    async fn count(&self) -> usize {
        self.1.len()
    }

    /// The earliest time at which one of these prices stopped being true. Null if no price is outdated.
    async fn since(&self) -> Option<DateTime> {
        self.1.first().map(|&(since, _)| since.into())
    }

    /// The ESLs that have shown an outdated price for the longest time.
    async fn nodes(&self, ctx: &Context<'_>, first: Option<i32>) -> Result<Vec<StalePrice>> {
        let node = async |&(since, key)| {
            let record = Session::of(ctx).edges.get(&self.0, EslByKey {}, key).await?;
            Ok(StalePrice { esl: Esl::new(&self.0, record), since: DateTime::from(since) })
        };
        try_join_all(self.1.iter().take(page::<String>(first, None)?.0).map(node)).await
    }
}

/// How long changes took to reach the ESLs' screens, measured for the receipts of one minute.
#[derive(SimpleObject)]
struct GlassTime {
    /// The start of the minute.
    minute: DateTime,
    /// The number of receipts in this minute. Each page of an ESL has its own receipt.
    receipts: usize,
    /// The mean time from a change to its receipt.
    mean_seconds: f64,
    /// The longest time from a change to its receipt.
    longest_seconds: f64,
}

#[derive(Default)]
pub struct CountQueries;

#[Object]
impl CountQueries {
    /// Says whether any store that the key can access still has changes to draw or to deliver. You may ask this many
    /// times a second.
    async fn backlog(&self, ctx: &Context<'_>) -> Result<Backlog> {
        let session = Session::of(ctx);
        let tenant = session.tenant(Action::Read)?;
        Ok(Backlog::of(&match &session.caller.grant.stores {
            None => vec![tenant.backlog().await?],
            Some(ids) => {
                try_join_all(tenant.stores(ids).await?.iter().map(async |store| store.labels().backlog().await)).await?
            }
        }))
    }

    /// The number of ESLs in each state and with each problem, in all stores that the key can access.
    async fn counts(&self, ctx: &Context<'_>) -> Result<EslCounts> {
        let session = Session::of(ctx);
        let tenant = session.tenant(Action::Read)?;
        Ok(EslCounts(match &session.caller.grant.stores {
            None => tenant.counts().await?,
            Some(ids) => {
                let each =
                    try_join_all(tenant.stores(ids).await?.iter().map(async |store| store.esls().counts().await))
                        .await?;
                each.into_iter().fold(Counts::default(), Counts::plus)
            }
        }))
    }

    /// How long changes took to reach the ESLs' screens. There is one entry for each minute that had a receipt, oldest
    /// first.
    async fn time_to_glass(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "Only this store. Leave it out for every store that the key can access.")] store_id: Option<
            ID,
        >,
        #[graphql(default = 60, desc = "How many of the last minutes to cover. At most 1,440.")] minutes: i32,
    ) -> Result<Vec<GlassTime>> {
        let session = Session::of(ctx);
        let tenant = session.tenant(Action::Read)?;
        store_id.iter().try_for_each(|id| session.check_covers(id))?;
        let only = store_id.map(StoreId::parse).transpose().at("storeId")?.map(|id| vec![id]);
        let among = only.as_ref().or(session.caller.grant.stores.as_ref());
        let minutes = within(minutes, 1..=1_440).at("minutes")?;
        let times = tenant.glass_times(among.map(Vec::as_slice), minutes).await?.into_iter().map(|time| GlassTime {
            minute: time.minute.into(),
            receipts: time.receipts,
            mean_seconds: time.mean.as_secs_f64(),
            longest_seconds: time.longest.as_secs_f64(),
        });
        Ok(times.collect())
    }
}
