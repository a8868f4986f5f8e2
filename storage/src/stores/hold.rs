//! After a restore, an ESL's frames are held back until the prices of its items have been sent again.
//! The store's hold ends with its last held item, or when an admin releases it.

use std::collections::HashSet;

use shelfgraph_domain::id::ItemId;
use shelfgraph_domain::labels::pass::Lane;
use shelfgraph_domain::time::Moment;

use super::transaction::StoreWrite;
use crate::database::{Connection, Json, Param, params};
use crate::{Result, StoreKey, StoreScope};

const EXAMPLES: usize = 100;

pub struct Hold {
    pub since: Moment,
    /// How many items still have the backup's price.
    pub items: usize,
    /// The first of them, in the order of their ids.
    pub examples: Vec<ItemId>,
}

/// Those of `ids` that still have the backup's price.
pub(crate) async fn held_items(sql: &Connection, store: StoreKey, ids: Param) -> Result<HashSet<ItemId>> {
    let select = "SELECT item_id FROM held_item WHERE store = $1 AND item_id = EACH($2)";
    sql.all(select, params![store, ids], |row| row.get()).await
}

impl StoreWrite {
    pub(crate) async fn begin_hold(&self) -> Result<()> {
        let restored = "(SELECT restored FROM deployment)";
        let items = format!(
            "INSERT INTO held_item (store, item_id) SELECT store, item_id FROM item
             WHERE store = $1 AND NOT deleted AND last_price_change IS NOT NULL AND {restored} ON CONFLICT DO NOTHING"
        );
        self.sql.run(&items, params![self.store]).await?;
        // An import passes over an item whose tag it knows.
        self.sql.run("UPDATE item SET tag = '' WHERE store = $1 AND tag <> ''", params![self.store]).await?;
        self.set_hold(Some(self.now)).await
    }

    /// Returns those of `ids` that were held. Their ESLs must be marked due.
    pub async fn release_items(&mut self, ids: Param) -> Result<HashSet<ItemId>> {
        let released = held_items(&self.sql, self.store, ids).await?;
        let delete = "DELETE FROM held_item WHERE store = $1 AND item_id = EACH($2)";
        self.sql.run(delete, params![self.store, Param::from_iter(&released)]).await?;
        let next = "SELECT item_id FROM held_item WHERE store = $1 ORDER BY item_id LIMIT 1";
        if self.sql.first(next, params![self.store], |_| Ok(())).await?.is_none() {
            self.end_hold().await?;
        }
        Ok(released)
    }

    async fn end_hold(&mut self) -> Result<()> {
        self.sql.run("DELETE FROM held_item WHERE store = $1", params![self.store]).await?;
        self.set_hold(None).await?;
        self.mark_all_due().await?;
        self.mark_retired_due().await
    }

    async fn set_hold(&self, since: Option<Moment>) -> Result<()> {
        let mut settings = self.settings().await?;
        settings.delivery_epoch = settings.delivery_epoch.wrapping_add(1);
        let sql = "UPDATE store SET held_since = $2, record = $3 WHERE store = $1";
        self.sql.run(sql, params![self.store, since, Json(settings)]).await.map(drop)
    }
}

impl StoreScope {
    pub async fn hold(&self) -> Result<Option<Hold>> {
        let read = self.storage.database.read();
        let sql = "SELECT held_since, (SELECT COUNT(*) FROM held_item WHERE store = $1) FROM store
                   WHERE store = $1 AND held_since IS NOT NULL";
        let found = read.first(sql, params![self.key], |row| Ok((row.get()?, row.get()?))).await?;
        let Some((since, items)) = found else { return Ok(None) };
        let sql = "SELECT item_id FROM held_item WHERE store = $1 ORDER BY item_id LIMIT $2";
        let examples = read.all(sql, params![self.key, EXAMPLES], |row| row.get()).await?;
        Ok(Some(Hold { since, items, examples }))
    }

    /// False if it was not held.
    pub async fn release(&self) -> Result<bool> {
        let mut write = self.storage.write(self.key, Lane::Urgent).await?;
        if write.held_since.is_none() {
            return Ok(false);
        }
        write.end_hold().await?;
        write.commit().await.map(|()| true)
    }
}
