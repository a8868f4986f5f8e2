//! Deletes the history that is past its retention.

use std::time::Duration;

use sea_orm::{ColumnTrait, EntityTrait, QueryFilter, Set};
use shelfgraph_domain::id::ItemId;
use shelfgraph_domain::labels::pass::Lane;
use shelfgraph_domain::time::{DAY, Moment};

use super::entities::store;
use super::transaction::StoreWrite;
use crate::database::lists::grouped;
use crate::database::{List, rows, statements};
use crate::{Progress, Result, Storage, StoreKey, Task};

/// One transaction deletes about this many rows of each history.
pub(crate) const ROWS: usize = 2_000;
/// A store is pruned when its history is too long by a thousandth of the retention, and by [`LEAST_SLACK`] more.
const SLACK_DIVISOR: i64 = 1_000;
const LEAST_SLACK: Duration = Duration::from_secs(1);

rows! {
    struct EndedPrice { since: Moment, item_id: ItemId }
}

statements! {
    fn stores_to_prune(now: Moment, micros_per_day: i64) -> StoreKey = format!(
        "SELECT store FROM store s
         WHERE pruned_until < {now} - {micros_per_day} * (SELECT history_days FROM tenant t WHERE t.tenant = s.tenant)"
    );

    fn end_of_display_chunk(store: StoreKey, rows: usize) -> Moment =
        format!("SELECT until FROM showing WHERE store = {store} ORDER BY until LIMIT 1 OFFSET {rows}");

    fn end_of_link_chunk(store: StoreKey, rows: usize) -> Moment =
        format!("SELECT changed_at FROM link_change WHERE store = {store} ORDER BY stamp LIMIT 1 OFFSET {rows}");

    fn end_of_price_chunk(store: StoreKey, rows: usize) -> Moment = format!(
        "SELECT since FROM price_history
         WHERE store = {store} AND since > (SELECT pruned_until FROM store WHERE store = {store})
         ORDER BY since LIMIT 1 OFFSET {rows}"
    );

    fn delete_display_history(store: StoreKey, until: Moment) =
        format!("DELETE FROM showing WHERE store = {store} AND until <= {until}");

    fn delete_expired_commands(store: StoreKey, now: Moment) =
        format!("DELETE FROM command WHERE store = {store} AND expires_at <= {now}");

    fn last_stamp_to_prune(store: StoreKey, until: Moment, rows: usize) -> Option<i64> = format!(
        "SELECT MAX(stamp) AS stamp
         FROM (SELECT stamp, changed_at FROM link_change WHERE store = {store} ORDER BY stamp LIMIT {rows}) AS oldest
         WHERE changed_at <= {until}"
    );

    fn delete_link_changes(store: StoreKey, last_stamp: i64) =
        format!("DELETE FROM link_change WHERE store = {store} AND stamp <= {last_stamp}");

    fn ended_prices(store: StoreKey, until: Moment) -> EndedPrice = format!(
        "SELECT previous AS since, item_id FROM price_history p
         WHERE store = {store} AND p.since <= {until} AND previous IS NOT NULL
         AND p.since > (SELECT pruned_until FROM store WHERE store = {store})"
    );

    fn delete_prices(store: StoreKey, since: Moment, items: List<ItemId>) = |db| {
        let condition = |each: &str| format!("store = {store} AND since = {since} AND item_id {each}");
        format!("DELETE FROM price_history {}", db.where_each("price_history", &items, condition))
    };
}

impl Storage {
    pub(crate) async fn prune_tasks(&self) -> Result<Vec<Task>> {
        let day = DAY.as_micros() as i64;
        let overdue = stores_to_prune(self.now() - LEAST_SLACK, day + day / SLACK_DIVISOR);
        Ok(self.database.read().fetch_all(overdue).await?.into_iter().map(Task::Prune).collect())
    }

    /// Deletes a chunk of what ended before the tenant's retention began.
    pub async fn prune(&self, store: StoreKey) -> Result<Progress> {
        let days = self.library(store.tenant()).await?.settings.history_days;
        let write = self.write(store, Lane::Bulk).await?;
        let cutoff = write.now - DAY * days;
        let mut until = cutoff;
        for end_of_chunk in
            [end_of_display_chunk(store, ROWS), end_of_link_chunk(store, ROWS), end_of_price_chunk(store, ROWS)]
        {
            until = until.min(write.sql.fetch_first(end_of_chunk).await?.unwrap_or(cutoff));
        }
        write.sql.execute(delete_display_history(store, until)).await?;
        write.sql.execute(delete_expired_commands(store, write.now)).await?;
        prune_link_changes(&write, until).await?;
        prune_prices(&write, until).await?;
        let note_progress = store::Entity::update_many()
            .set(store::ActiveModel { pruned_until: Set(until.0), ..Default::default() })
            .filter(store::Column::Store.eq(store.0))
            .filter(store::Column::PrunedUntil.lt(until.0));
        write.sql.change(note_progress).await?;
        write.commit().await?;
        Ok(if until < cutoff { Progress::More } else { Progress::Done })
    }
}

async fn prune_link_changes(write: &StoreWrite, until: Moment) -> Result<()> {
    if let Some(stamp) = write.sql.fetch_one(last_stamp_to_prune(write.store, until, ROWS + 1)).await? {
        write.sql.execute(delete_link_changes(write.store, stamp)).await?;
        let note_progress = store::Entity::update_many()
            .set(store::ActiveModel { pruned_stamp: Set(stamp), ..Default::default() })
            .filter(store::Column::Store.eq(write.store.0));
        write.sql.change(note_progress).await?;
    }
    Ok(())
}

/// A price ends when the next one begins. So for each entry up to `until`, the entry before it is deleted.
async fn prune_prices(write: &StoreWrite, until: Moment) -> Result<()> {
    let ended = write.sql.fetch_all(ended_prices(write.store, until)).await?;
    for (since, items) in grouped(ended.into_iter().map(|price| (price.since, price.item_id)).collect()) {
        write.sql.execute(delete_prices(write.store, since, items.iter().collect())).await?;
    }
    Ok(())
}
