//! Marks ESLs as due, in the same transaction as the change that affects them.

use shelfgraph_domain::labels::pass::Lane;
use shelfgraph_domain::time::Moment;

use super::fan_out::FanOut;
use crate::database::{insertion, statements};
use crate::events::trace;
use crate::stores::transaction::StoreWrite;
use crate::{EslKey, Result, StoreKey, Task};

/// A store's ESLs are shared out among workers in blocks of this many keys.
pub(crate) const BLOCK: i64 = 512;

statements! {
    fn retired_esls(store: StoreKey) -> EslKey =
        format!("SELECT esl FROM esl WHERE store = {store} AND removed AND moved = FALSE");
}

insertion! {
    struct NewMark { store: StoreKey, esl: EslKey, generation: i64, lane: Lane, since: Moment } = |rows| format!(
        "INSERT INTO due {rows}
         ON CONFLICT (store, esl) DO UPDATE SET generation = excluded.generation,
             lane = CASE WHEN excluded.lane < due.lane THEN excluded.lane ELSE due.lane END"
    );
}

pub(crate) fn label_task(store: StoreKey, lane: Lane, esl: EslKey) -> Task {
    Task::Label(store, lane, esl.0 / BLOCK)
}

impl EslKey {
    pub fn first_of_block(block: i64) -> Self {
        Self(block * BLOCK)
    }
}

impl StoreWrite {
    /// Starts a fan-out over the store. A fan-out leaves out retired ESLs.
    pub async fn mark_all_due(&mut self) -> Result<()> {
        self.then_offer(Task::FanOut(self.store.tenant()));
        FanOut::over_store(self.store, self.now).mark(&self.sql).await
    }

    /// A retired ESL needs a pass too, because its blank image may still have to reach the glass.
    pub async fn mark_retired_due(&mut self) -> Result<()> {
        let retired = self.sql.fetch_all(retired_esls(self.store)).await?;
        self.mark_due(retired, Lane::Bulk, self.now).await
    }

    /// Marks the ESLs as due. An existing due mark keeps its age, and an urgent mark stays urgent.
    pub async fn mark_due(&mut self, mut esls: Vec<EslKey>, lane: Lane, since: Moment) -> Result<()> {
        if esls.is_empty() {
            return Ok(());
        }
        esls.sort();
        esls.dedup();
        let store = self.store;
        let generation = self.clock();
        self.sql.insert_rows(esls.iter().map(|&esl| NewMark { store, esl, generation, lane, since })).await?;
        for block in esls.chunk_by(|a, b| a.0 / BLOCK == b.0 / BLOCK) {
            self.then_offer(label_task(store, lane, block[0]));
        }
        trace::step(trace::Step::Marked, store, &vec![since; esls.len()], self.now);
        Ok(())
    }
}
