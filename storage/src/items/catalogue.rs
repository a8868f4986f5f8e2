//! The one writer of items. It is opened on some ids, changed in memory, and saved once.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use shelfgraph_domain::id::ItemId;
use shelfgraph_domain::items::{Item, Merged, PriceChange, search};
use shelfgraph_domain::labels::pass::Lane;

use crate::database::{Json, List, Param, insertion, params};
use crate::stores::transaction::StoreWrite;
use crate::{EslKey, Result, StoreKey};

insertion! {
    struct NewCode<'a> { store: StoreKey, code: String, item_id: &'a ItemId } =
        |rows| format!("INSERT INTO item_code {rows}");
}

pub(crate) struct Catalogue {
    pub write: StoreWrite,
    found: HashMap<ItemId, Item>,
    edited: BTreeMap<ItemId, Item>,
    /// Those of them in which more than the bookkeeping has moved.
    changed: BTreeSet<ItemId>,
    /// Those whose prices have been given, while the store is held after a restore.
    priced: Vec<ItemId>,
    history: Vec<Vec<Param>>,
}

impl Catalogue {
    pub async fn open(write: StoreWrite, ids: List<ItemId>) -> Result<Self> {
        let found = super::load(&write.sql, write.store, ids).await?;
        Ok(Self {
            write,
            found,
            edited: BTreeMap::new(),
            changed: BTreeSet::new(),
            priced: Vec::new(),
            history: Vec::new(),
        })
    }

    pub fn get(&self, id: &ItemId) -> Option<&Item> {
        self.edited.get(id).or_else(|| self.found.get(id))
    }

    pub fn set(&mut self, id: &ItemId, merged: Merged) {
        for PriceChange { since, price, previous } in merged.price_changes {
            self.history.push(params![self.write.store, since, id, price.map(|price| price.to_string()), previous]);
        }
        self.edited.extend(merged.item.map(|item| (id.clone(), item)));
        self.priced.extend((merged.states_the_price && self.write.held_since.is_some()).then(|| id.clone()));
        self.changed.extend(merged.changed.then(|| id.clone()));
    }

    /// `lane` is asked with the number of ESLs that become due. The transaction is left open.
    pub async fn save(mut self, lane: impl FnOnce(usize) -> Lane) -> Result<StoreWrite> {
        if !self.priced.is_empty() {
            self.changed.extend(self.write.release_items(Param::from_iter(&self.priced)).await?);
        }
        let sql = &self.write.sql;
        let store = self.write.store;
        let upsert = "INSERT INTO item (store, item_id, deleted, last_price_change, tag, search, record) {rows}
                      ON CONFLICT (store, item_id) DO UPDATE
                      SET deleted = excluded.deleted, last_price_change = excluded.last_price_change,
                      tag = excluded.tag, search = excluded.search, record = excluded.record";
        let row = |(id, item): (&ItemId, &Item)| {
            params![
                store,
                id,
                item.is_deleted(),
                item.last_price_change(),
                item.tag.as_deref().unwrap_or_default(),
                search::folded(item.fields.name.as_deref().unwrap_or_default()),
                Json(item)
            ]
        };
        sql.insert(upsert, self.edited.iter().map(row)).await?;
        sql.insert(
            "INSERT INTO price_history (store, since, item_id, price, previous) {rows}",
            std::mem::take(&mut self.history),
        )
        .await?;
        self.save_codes().await?;

        let showing = "SELECT esl FROM link_item WHERE store = $1 AND item_id = EACH($2)";
        let esls: Vec<EslKey> =
            sql.all(showing, params![store, Param::from_iter(&self.changed)], |row| row.get()).await?;
        let lane = lane(esls.len());
        self.write.mark_due(esls, lane, self.write.now).await?;
        Ok(self.write)
    }

    async fn save_codes(&self) -> Result<()> {
        let sql = &self.write.sql;
        let store = self.write.store;
        let mut recoded = Vec::new();
        let mut old_codes = Vec::new();
        let mut new_codes = Vec::new();
        for (id, item) in &self.edited {
            let before = self.found.get(id);
            if before.is_some_and(|before| before.is_unreadable) {
                sql.run("DELETE FROM item_code WHERE store = $1 AND item_id = $2", params![store, id]).await?;
            }
            if before.is_none_or(|before| {
                (&before.fields.gtin, &before.fields.codes) != (&item.fields.gtin, &item.fields.codes)
            }) {
                recoded.push(id);
                old_codes.extend(before.into_iter().flat_map(Item::scannable_codes));
                new_codes.extend(item.scannable_codes().into_iter().map(|code| NewCode { store, code, item_id: id }));
            }
        }
        if !old_codes.is_empty() {
            // The concatenation keeps the second list out of the index look-up, which would try every pair.
            let delete = "DELETE FROM item_code WHERE store = $1 AND code = EACH($2) AND item_id || '' = ANY($3)";
            sql.run(delete, params![store, Param::Texts(old_codes), Param::from_iter(recoded)]).await?;
        }
        sql.insert_rows(new_codes).await
    }
}
