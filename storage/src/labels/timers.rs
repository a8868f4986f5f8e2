//! Loads and clears timers. An ESL's timer is the moment at which time alone can next change its label.

use shelfgraph_domain::labels::pass::Lane;
use shelfgraph_domain::time::Moment;

use super::fan_out::StoreEsl;
use crate::database::{List, rows, statements};
use crate::stores::transaction::StoreWrite;
use crate::{EslKey, Result, Storage, StoreKey};

rows! {
    pub struct Timer { esl: EslKey, refresh_at: Moment }
}

statements! {
    fn first_elapsed(now: Moment, limit: usize) -> StoreEsl = format!(
        "SELECT store, esl FROM esl_status WHERE refresh_at <= {now} ORDER BY refresh_at, store LIMIT {limit}"
    );

    /// The `+ 0` keeps the planner from choosing the index of timers instead of the primary key.
    fn elapsed_among(store: StoreKey, esls: List<EslKey>, now: Moment) -> Timer = |db| db.for_each(&esls, |each| {
        format!(
            "SELECT refresh_at, esl FROM esl_status
             WHERE store = {store} AND esl {each} AND refresh_at + 0 <= {now}"
        )
    });

    fn clear_timers(store: StoreKey, esls: List<EslKey>) = |db| {
        let rows = db.where_each("esl_status", &esls, |each| format!("store = {store} AND esl {each}"));
        format!("UPDATE esl_status SET refresh_at = NULL {rows}")
    };
}

/// A transaction over one store's timers. It holds the store.
pub struct Timers(StoreWrite);

impl Storage {
    /// The ESLs whose timers ran out first, in any store.
    pub async fn elapsed_timers(&self, limit: usize) -> Result<Vec<StoreEsl>> {
        self.database.read().fetch_all(first_elapsed(self.now(), limit)).await
    }

    pub async fn timers(&self, store: StoreKey) -> Result<Timers> {
        self.write(store, Lane::Bulk).await.map(Timers)
    }
}

impl Timers {
    pub async fn elapsed_among(&self, esls: &[EslKey]) -> Result<Vec<Timer>> {
        self.0.sql.fetch_all(elapsed_among(self.0.store, esls.iter().collect(), self.0.now)).await
    }

    pub async fn clear(&self, esls: &[EslKey]) -> Result<()> {
        self.0.sql.execute(clear_timers(self.0.store, esls.iter().collect())).await.map(drop)
    }

    pub async fn mark_due(&mut self, esls: Vec<EslKey>, since: Moment) -> Result<()> {
        self.0.mark_due(esls, Lane::Bulk, since).await
    }

    pub async fn commit(self) -> Result<()> {
        self.0.commit().await
    }
}
