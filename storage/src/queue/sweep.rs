//! Fills the queue from the database: with work whose task was lost, and with work whose time has come.

use std::time::Duration;

use shelfgraph_domain::labels::pass::Lane;
use shelfgraph_domain::time::{Moment, earliest};

use crate::database::params;
use crate::labels::due::{BLOCK, label_task};
use crate::labels::status::FIRST_WITHHELD_SEND_ORDER;
use crate::{Result, Storage, Task};

impl Storage {
    /// How long a lost task or signal may go unnoticed.
    pub fn sweep_interval(&self) -> Duration {
        self.queue.sweep_interval()
    }

    /// Offers a task for all unfinished work, unless another process has just done so.
    pub async fn sweep(&self) -> Result<()> {
        if !self.queue.is_own_turn_to_sweep().await {
            return Ok(());
        }
        let read = self.database.read();
        let sql = "SELECT store, MIN(esl) FROM due WHERE lane = 0 GROUP BY store, esl / $1";
        let urgent: Vec<_> =
            read.all(sql, params![BLOCK], |row| Ok(label_task(row.get()?, Lane::Urgent, row.get()?))).await?;
        // It skips from block to block, so that it costs little however many marks there are.
        let sql = "WITH RECURSIVE block (store, esl) AS (
                       SELECT store, (SELECT esl FROM due WHERE due.store = store.store ORDER BY esl LIMIT 1) FROM store
                       UNION ALL
                       SELECT store, (SELECT esl FROM due
                       WHERE due.store = block.store AND due.esl >= (block.esl / $1 + 1) * $1
                                      ORDER BY esl LIMIT 1)
                       FROM block WHERE esl IS NOT NULL)
                   SELECT store, esl FROM block WHERE esl IS NOT NULL";
        let bulk: Vec<_> =
            read.all(sql, params![BLOCK], |row| Ok(label_task(row.get()?, Lane::Bulk, row.get()?))).await?;
        let wide: Vec<_> =
            read.all("SELECT DISTINCT tenant FROM wide_change", params![], |row| row.get().map(Task::Spread)).await?;
        let sql = "SELECT store FROM store t WHERE simulated
                   AND (SELECT turn FROM esl_status WHERE store = t.store AND turn < $1
                   ORDER BY turn LIMIT 1) IS NOT NULL";
        let unsent: Vec<_> =
            read.all(sql, params![FIRST_WITHHELD_SEND_ORDER], |row| Ok(Task::Transmit(row.get()?, Lane::Bulk))).await?;
        let upkeep = [self.job_tasks().await?, self.prune_tasks().await?, self.erase_tasks().await?].concat();
        self.queue.offer([urgent, bulk, wide, unsent, upkeep].concat());
        Ok(())
    }

    /// Offers a task for each store with an elapsed timer, lease or retry, and sets the alarm for the next.
    pub async fn offer_elapsed(&self) -> Result<()> {
        self.signals.clear_alarm();
        let read = self.database.read();
        let now = self.now();
        let sql = "SELECT (SELECT refresh_at FROM esl_status WHERE refresh_at <= $1 ORDER BY 1 LIMIT 1) IS NOT NULL,
                  (SELECT refresh_at FROM esl_status WHERE refresh_at > $1 ORDER BY 1 LIMIT 1)";
        let (any_elapsed, mut next): (bool, _) =
            read.one(sql, params![now], |row| Ok((row.get()?, row.optional()?))).await?;
        let mut tasks = Vec::from_iter(any_elapsed.then_some(Task::Timers));
        let sql = "SELECT store,
               (SELECT tick_at FROM esl_status WHERE store = t.store AND tick_at <= $1 ORDER BY 1 LIMIT 1),
               (SELECT tick_at FROM esl_status WHERE store = t.store AND tick_at > $1 ORDER BY 1 LIMIT 1)
           FROM store t";
        let stores = read.all::<_, ()>(sql, params![now], |row| {
            let store = row.get()?;
            tasks.extend(row.optional::<Moment>()?.map(|_| Task::Transmit(store, Lane::Urgent)));
            next = earliest(next, row.optional()?);
            Ok(())
        });
        stores.await?;
        self.queue.offer(tasks);
        next.into_iter().for_each(|moment| self.signals.set_alarm(moment));
        Ok(())
    }

    /// Ready when the earliest known timer, lease or retry has run out.
    pub async fn alarm(&self) {
        self.signals.alarm(&self.clock).await;
    }

    pub fn offer(&self, task: Task) {
        self.queue.offer([task]);
    }
}
