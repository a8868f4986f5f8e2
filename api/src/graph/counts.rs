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

/// Whether work is unfinished.
#[derive(SimpleObject)]
pub struct Backlog {
    /// Every accepted change that is due has become images.
    rendered: bool,
    /// And every one of those images has been acknowledged.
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
    pub code: String,
    /// How many have it.
    pub esls: usize,
}

/// ESLs by state and by problem, as of one moment.
#[Object]
impl EslCounts {
    /// All of them.
    async fn total(&self) -> usize {
        self.0.total
    }

    /// In the state OK.
    async fn ok(&self) -> usize {
        self.0.of(EslState::Ok)
    }

    /// In the state UPDATING.
    async fn updating(&self) -> usize {
        self.0.of(EslState::Updating)
    }

    /// In the state WAITING.
    async fn waiting(&self) -> usize {
        self.0.of(EslState::Waiting)
    }

    /// In the state FAILED.
    async fn failed(&self) -> usize {
        self.0.of(EslState::Failed)
    }

    /// With any problem but GATEWAY_QUIET, which `Store.gateways` tells.
    async fn with_problems(&self) -> usize {
        self.0.with_problems
    }

    /// The same, by code.
    async fn problems(&self) -> Vec<ProblemCount> {
        self.0.problems.iter().map(|(code, &esls)| ProblemCount { code: code.clone(), esls }).collect()
    }
}

pub struct StalePrices(pub StoreScope, pub storage::StalePrices);

/// An ESL that shows a price which is no longer true.
#[derive(SimpleObject)]
struct StalePrice {
    esl: Esl,
    /// When that price ended.
    since: DateTime,
}

/// A store's ESLs that show a price which is no longer true.
#[Object]
impl StalePrices {
    /// How many there are.
    async fn count(&self) -> usize {
        self.1.len()
    }

    /// When the price ended that has been wrong for longest. Null if there is none.
    async fn since(&self) -> Option<DateTime> {
        self.1.first().map(|&(since, _)| since.into())
    }

    /// Those that have been wrong for longest.
    async fn nodes(&self, ctx: &Context<'_>, first: Option<i32>) -> Result<Vec<StalePrice>> {
        let node = async |&(since, key)| {
            let record = Session::of(ctx).edges.get(&self.0, EslByKey {}, key).await?;
            Ok(StalePrice { esl: Esl::new(&self.0, record), since: DateTime::from(since) })
        };
        try_join_all(self.1.iter().take(page::<String>(first, None)?.0).map(node)).await
    }
}

/// The receipts of one minute, and how long after their changes they came.
#[derive(SimpleObject)]
struct GlassTime {
    /// Its start.
    minute: DateTime,
    /// One for each page.
    receipts: usize,
    /// The mean of those times.
    mean_seconds: f64,
    /// The longest of them.
    longest_seconds: f64,
}

#[derive(Default)]
pub struct CountQueries;

#[Object]
impl CountQueries {
    /// The unfinished work of all the stores that the key covers. It may be asked many times a second.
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

    /// The ESLs of all the stores that the key covers.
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

    /// The time from change to glass, for each minute that had a receipt, oldest first.
    async fn time_to_glass(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "Leave it out for every store that the key covers.")] store_id: Option<ID>,
        #[graphql(default = 60, desc = "How far to look back: at most 1,440.")] minutes: i32,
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
