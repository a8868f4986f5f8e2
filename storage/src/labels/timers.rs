//! The passing of time: spreads elapsed timers into due marks a chunk at a time.

use shelfgraph_domain::labels::pass::Lane;
use shelfgraph_domain::time::Moment;

use super::fan_out::CHUNK;
use crate::database::lists::grouped;
use crate::database::{Param, params};
use crate::{EslKey, Progress, Result, Storage, StoreKey};

impl Storage {
    /// Turns the timers that ran out first into due marks.
    pub async fn spread_timers(&self) -> Result<Progress> {
        let sql = "SELECT store, esl FROM esl_status WHERE refresh_at <= $1 ORDER BY refresh_at, store LIMIT $2";
        let elapsed: Vec<(StoreKey, EslKey)> =
            self.database.read().all(sql, params![self.now(), CHUNK], |row| Ok((row.get()?, row.get()?))).await?;
        let progress = if elapsed.len() == CHUNK as usize { Progress::More } else { Progress::Done };
        let spread = |(store, esls)| self.spread_timers_of(store, esls);
        // Together, so that a store which is held up keeps no other waiting.
        futures_util::future::join_all(grouped(elapsed).into_iter().map(spread))
            .await
            .into_iter()
            .collect::<Result<()>>()?;
        Ok(progress)
    }

    async fn spread_timers_of(&self, store: StoreKey, esls: Vec<EslKey>) -> Result<()> {
        let mut write = self.write(store, Lane::Bulk).await?;
        let sql = "SELECT refresh_at, esl FROM esl_status WHERE store = $1 AND esl = EACH($2) AND refresh_at + 0 <= $3";
        let elapsed: Vec<(Moment, EslKey)> = write
            .sql
            .all(sql, params![store, Param::from_iter(esls), write.now], |row| Ok((row.get()?, row.get()?)))
            .await?;
        let Some(&(since, _)) = elapsed.iter().min() else { return Ok(()) };
        let esls: Vec<_> = elapsed.into_iter().map(|(_, esl)| esl).collect();
        let sql = "UPDATE esl_status SET refresh_at = NULL WHERE store = $1 AND esl = EACH($2)";
        write.sql.run(sql, params![store, Param::from_iter(esls.iter().copied())]).await?;
        write.mark_due(esls, Lane::Bulk, since).await?;
        write.commit().await
    }
}
