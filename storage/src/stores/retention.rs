//! Deletes the history that is past its retention.

use std::time::Duration;

use shelfgraph_domain::id::ItemId;
use shelfgraph_domain::labels::pass::Lane;
use shelfgraph_domain::time::{DAY, Moment};

use super::transaction::StoreWrite;
use crate::database::lists::grouped;
use crate::database::{Param, params};
use crate::{Progress, Result, Storage, StoreKey, Task};

pub(crate) const ROWS: usize = 2_000;
/// A store is pruned when it has kept this share of its retention too much, and no sooner than this.
const SLACK: (i64, Duration) = (1_000, Duration::from_secs(1));

impl Storage {
    pub(crate) async fn prune_tasks(&self) -> Result<Vec<Task>> {
        let sql = "SELECT store FROM store s
                   WHERE pruned_until < $1 - $2 * (SELECT history_days FROM tenant t WHERE t.tenant = s.tenant)";
        let day = DAY.as_micros() as i64;
        self.database
            .read()
            .all(sql, params![self.now() - SLACK.1, day + day / SLACK.0], |row| row.get().map(Task::Prune))
            .await
    }

    /// Deletes a chunk of what ended before the tenant's retention began.
    pub async fn prune(&self, store: StoreKey) -> Result<Progress> {
        let days = self.library(store.tenant()).await?.settings.history_days;
        let write = self.write(store, Lane::Bulk).await?;
        let cutoff = write.now - DAY * days;
        let mut until = cutoff;
        for sql in [
            "SELECT until FROM showing WHERE store = $1 ORDER BY until LIMIT 1 OFFSET $2",
            "SELECT changed_at FROM link_change WHERE store = $1 ORDER BY stamp LIMIT 1 OFFSET $2",
            "SELECT since FROM price_history WHERE store = $1 AND since > (SELECT pruned_until FROM store WHERE store = $1)
             ORDER BY since LIMIT 1 OFFSET $2",
        ] {
            until = until.min(write.sql.first(sql, params![store, ROWS], |row| row.get()).await?.unwrap_or(cutoff));
        }
        write.sql.run("DELETE FROM showing WHERE store = $1 AND until <= $2", params![store, until]).await?;
        write.sql.run("DELETE FROM command WHERE store = $1 AND expires_at <= $2", params![store, write.now]).await?;
        prune_link_changes(&write, until).await?;
        prune_prices(&write, until).await?;
        let sql = "UPDATE store SET pruned_until = $2 WHERE store = $1 AND pruned_until < $2";
        write.sql.run(sql, params![store, until]).await?;
        write.commit().await?;
        Ok(if until < cutoff { Progress::More } else { Progress::Done })
    }
}

async fn prune_link_changes(write: &StoreWrite, until: Moment) -> Result<()> {
    let sql = "SELECT MAX(stamp) FROM (SELECT stamp, changed_at FROM link_change WHERE store = $1 ORDER BY stamp LIMIT $3) AS oldest
               WHERE changed_at <= $2";
    if let Some(stamp) = write.sql.one(sql, params![write.store, until, ROWS + 1], |row| row.optional::<i64>()).await? {
        write.sql.run("DELETE FROM link_change WHERE store = $1 AND stamp <= $2", params![write.store, stamp]).await?;
        write.sql.run("UPDATE store SET pruned_stamp = $2 WHERE store = $1", params![write.store, stamp]).await?;
    }
    Ok(())
}

/// A price ends where the next begins, so each entry up to `until` takes the one before it away.
async fn prune_prices(write: &StoreWrite, until: Moment) -> Result<()> {
    let sql = "SELECT previous, item_id FROM price_history WHERE store = $1 AND since <= $2 AND previous IS NOT NULL
               AND since > (SELECT pruned_until FROM store WHERE store = $1)";
    let ended: Vec<(Moment, ItemId)> =
        write.sql.all(sql, params![write.store, until], |row| Ok((row.get()?, row.get()?))).await?;
    for (since, items) in grouped(ended) {
        let sql = "DELETE FROM price_history WHERE store = $1 AND since = $2 AND item_id = EACH($3)";
        write.sql.run(sql, params![write.store, since, Param::from_iter(&items)]).await?;
    }
    Ok(())
}
