//! Reads items, and their price history.

use std::collections::HashMap;
use std::sync::Arc;

use shelfgraph_domain::id::ItemId;
use shelfgraph_domain::items::{Item, PriceChange};
use shelfgraph_domain::money::parse_decimal;
use shelfgraph_domain::time::Moment;

use crate::database::{Param, params};
use crate::stores::subjects::StoreItems;
use crate::{Error, Result, Slice};

impl StoreItems<'_> {
    pub async fn get(&self, ids: &[ItemId]) -> Result<HashMap<ItemId, Arc<Item>>> {
        let mut items: HashMap<_, Arc<Item>> =
            super::load(&self.storage.database.read(), self.key, ids.iter().collect()).await?;
        items.retain(|_, item| !item.is_deleted());
        Ok(items)
    }

    /// Each item's id and tag, which is empty if it has none, in the order of the ids.
    pub async fn tags(&self, after: &str, first: usize) -> Result<Vec<(String, String)>> {
        // As one text, since the driver's cost for a row is several times that of finding it.
        let sql = "SELECT string_agg(item_id || $4 || tag, $5) FROM (SELECT item_id, tag FROM item
                   WHERE store = $1 AND item_id > $2 AND NOT deleted ORDER BY item_id LIMIT $3) AS page";
        let params = params![self.key, after, first, "\t", "\n"];
        let page: Option<String> = self.storage.database.read().one(sql, params, |row| row.optional()).await?;
        let pairs = page.iter().flat_map(|page| page.split('\n')).filter_map(|line| line.split_once('\t'));
        let mut tags = Vec::from_iter(pairs.map(|(id, tag)| (id.to_owned(), tag.to_owned())));
        tags.sort();
        // A job would replace a price that an import has passed over, although the import is the newer.
        if self.jobs().has_unfinished().await? {
            tags.iter_mut().for_each(|(_, tag)| tag.clear());
        }
        Ok(tags)
    }

    /// `codes` are in the form in which codes are compared.
    pub async fn with_codes(&self, codes: &[String]) -> Result<HashMap<String, Vec<ItemId>>> {
        super::by_codes(&self.storage.database.read(), self.key, codes.iter().map(String::as_str).collect()).await
    }

    /// Newest first, from the entry that began at `from`.
    pub async fn price_histories(
        &self,
        ids: &[ItemId],
        from: Moment,
        first: usize,
    ) -> Result<HashMap<ItemId, Slice<PriceChange>>> {
        let snapshot = self.storage.database.snapshot().await?;
        let items: HashMap<_, Item> = super::load(&snapshot, self.key, ids.iter().collect()).await?;
        let sql = "WITH RECURSIVE entry (item_id, since, price, previous, depth) AS (
                       SELECT i.item_id, h.since, h.price, h.previous, 0 FROM item i
                       LEFT JOIN price_history h ON (h.store = $1 AND h.item_id = i.item_id
                           AND h.since = CASE WHEN $3 < i.last_price_change THEN $3 ELSE i.last_price_change END)
                       WHERE i.store = $1 AND i.item_id = EACH($2)
                       UNION ALL
                       SELECT e.item_id, h.since, h.price, h.previous, e.depth + 1 FROM entry e
                       LEFT JOIN price_history h ON (h.store = $1 AND h.item_id = e.item_id AND h.since = e.previous)
                       WHERE e.previous IS NOT NULL AND e.depth < $4)
                   SELECT item_id, since, price, previous FROM entry WHERE since IS NOT NULL ORDER BY depth";
        let stored: Vec<(ItemId, PriceChange)> = snapshot
            .all(sql, params![self.key, Param::from_iter(ids), from, first], |row| {
                let id = row.get()?;
                let since = row.get()?;
                let price = row.optional::<String>()?;
                let price = price.as_deref().map(parse_decimal).transpose().map_err(Error::unreadable)?;
                Ok((id, PriceChange { since, price, previous: row.optional()? }))
            })
            .await?;
        snapshot.commit().await?;

        // What offers have done since an item's last write follows from the item, and is stored with its next one.
        let by_offers = |mut item: Item| {
            item.catch_up(self.storage.now(), &self.store.zone).into_iter().rev().filter(|change| change.since <= from)
        };
        let mut histories: HashMap<_, Vec<_>> =
            items.into_iter().map(|(id, item)| (id, by_offers(item).collect())).collect();
        for (id, change) in stored {
            histories.entry(id).or_default().push(change);
        }
        Ok(histories.into_iter().map(|(id, changes)| (id, Slice::cut(changes, first))).collect())
    }
}
