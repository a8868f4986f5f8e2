//! Marks ESLs as due for a pass, in the transaction of the change that makes them so.

use shelfgraph_domain::labels::pass::Lane;
use shelfgraph_domain::time::Moment;

use super::fan_out::FanOut;
use crate::database::params;
use crate::events::trace;
use crate::stores::transaction::StoreWrite;
use crate::{EslKey, Result, StoreKey, Task};

/// A store's ESLs are shared out among workers in blocks of this many keys.
pub(crate) const BLOCK: i64 = 512;

pub(crate) fn label_task(store: StoreKey, lane: Lane, esl: EslKey) -> Task {
    Task::Label(store, lane, esl.0 / BLOCK)
}

impl StoreWrite {
    /// All but the retired ones, by a fan-out.
    pub async fn mark_all_due(&mut self) -> Result<()> {
        self.then_offer(Task::Spread(self.store.tenant()));
        FanOut::over_store(self.store, self.now).mark(&self.sql).await
    }

    /// Their blanks may still have to reach the glass.
    pub async fn mark_retired_due(&mut self) -> Result<()> {
        let sql = "SELECT esl FROM esl WHERE store = $1 AND removed AND moved = FALSE";
        let retired = self.sql.all(sql, params![self.store], |row| row.get()).await?;
        self.mark_due(retired, Lane::Bulk, self.now).await
    }

    // blank
    /// A mark that is already there keeps its age, and its lane if that is the urgent one.
    pub async fn mark_due(&mut self, mut esls: Vec<EslKey>, lane: Lane, since: Moment) -> Result<()> {
        if esls.is_empty() {
            return Ok(());
        }
        esls.sort();
        esls.dedup();
        let sql = "INSERT INTO due (store, esl, generation, lane, since) {rows}
                   ON CONFLICT (store, esl) DO UPDATE SET generation = excluded.generation,
                       lane = CASE WHEN excluded.lane < due.lane THEN excluded.lane ELSE due.lane END";
        let store = self.store;
        let generation = self.clock();
        self.sql.insert(sql, esls.iter().map(|&esl| params![store, esl, generation, lane, since])).await?;
        for block in esls.chunk_by(|a, b| a.0 / BLOCK == b.0 / BLOCK) {
            self.then_offer(label_task(store, lane, block[0]));
        }
        trace::step(trace::Step::Marked, store, &vec![since; esls.len()], self.now);
        Ok(())
    }
}
