//! The one writer of items: load, let the domain decide, write, mark due.

use std::collections::{BTreeMap, HashMap};

use shelfgraph_domain::id::ItemId;
use shelfgraph_domain::item::{Item, ItemPatch, Merged, Occasion, PriceChange};
use shelfgraph_domain::pass::Lane;
use shelfgraph_domain::refusal::{Checked, Code, Refusal, quoted};
use shelfgraph_domain::time::Moment;

use crate::database::{Json, Param, params};
use crate::rows::CHUNK;
use crate::write::StoreWrite;
use crate::{Applied, EslKey, Result, StoreScope};

/// An item that one transaction has changed.
struct Edit {
    item: Item,
    /// False if only its bookkeeping moved.
    shows: bool,
}

impl StoreScope {
    pub async fn set_items(&self, rows: Vec<Checked<ItemPatch>>, occasion: Occasion) -> Result<Applied<ItemId>> {
        let zone = &self.store.zone;
        self.change_items(rows, |patch| &patch.item_id, |patch, present, now| patch.apply(present, occasion, now, zone))
            .await
    }

    pub async fn delete_items(&self, ids: Vec<Checked<ItemId>>) -> Result<Applied<ItemId>> {
        let delete = |id: ItemId, present: Option<&Item>, now| {
            let unknown =
                || Refusal::new(Code::ItemNotFound, format!("this store has no item {}", quoted(id.as_str())));
            Ok(present.ok_or_else(unknown)?.deleted(now, &self.store.zone))
        };
        self.change_items(ids, |id| id, delete).await
    }

    async fn change_items<Row>(
        &self,
        rows: Vec<Checked<Row>>,
        id_of: impl Fn(&Row) -> &ItemId,
        decide: impl Fn(Row, Option<&Item>, Moment) -> Checked<Merged>,
    ) -> Result<Applied<ItemId>> {
        let mut applied = Applied::default();
        let mut rows = applied.admit(rows);
        // In key order, which keeps the order of the rows for one item.
        rows.sort_by(|(_, a), (_, b)| id_of(a).cmp(id_of(b)));
        let (lane, mut rows, mut touched) = (Lane::for_size(rows.len()), rows.into_iter(), 0);
        while rows.len() > 0 {
            let chunk: Vec<_> = rows.by_ref().take(CHUNK).collect();
            let mut write = self.storage.write(self.key, lane).await?;
            let stored: HashMap<_, Item> =
                super::load(&write.sql, self.key, chunk.iter().map(|(_, row)| id_of(row)).collect()).await?;
            let (mut edits, mut history) = (BTreeMap::<ItemId, Edit>::new(), Vec::new());
            for (index, row) in chunk {
                let id = id_of(&row).clone();
                let present = edits.get(&id).map(|edit| &edit.item).or(stored.get(&id));
                let Merged { item, changed, price_changes, stale } = match decide(row, present, write.now) {
                    Ok(merged) => merged,
                    Err(refusal) => {
                        applied.refuse(index, refusal);
                        continue;
                    }
                };
                stale.into_iter().for_each(|refusal| applied.refuse(index, refusal));
                for PriceChange { since, price, previous } in price_changes {
                    history.push(params![self.key, since, &id, price.map(|price| price.to_string()), previous]);
                }
                if let Some(item) = item {
                    let shows = changed || edits.get(&id).is_some_and(|earlier| earlier.shows);
                    edits.insert(id.clone(), Edit { item, shows });
                }
                applied.note(index, Ok((id, changed)));
            }
            write
                .sql
                .insert("INSERT INTO price_history (store, since, item_id, price, previous) {rows}", history)
                .await?;
            save(&write, &edits, &stored).await?;
            let esls = showing(&write, &edits).await?;
            touched += esls.len();
            write.mark_due(esls, Lane::for_size(touched), write.now).await?;
            write.commit().await?;
        }
        Ok(applied)
    }
}

async fn save(write: &StoreWrite, edits: &BTreeMap<ItemId, Edit>, stored: &HashMap<ItemId, Item>) -> Result<()> {
    let (sql, store) = (&write.sql, write.store);
    let upsert = "INSERT INTO item (store, item_id, deleted, last_price_change, record) {rows}
                  ON CONFLICT (store, item_id) DO UPDATE
                  SET deleted = excluded.deleted, last_price_change = excluded.last_price_change, record = excluded.record";
    let row = |(id, Edit { item, .. }): (&ItemId, &Edit)| {
        params![store, id, item.is_deleted(), item.last_price_change(), Json(item)]
    };
    sql.insert(upsert, edits.iter().map(row)).await?;

    let (mut recoded, mut old_codes, mut new_codes) = (Vec::new(), Vec::new(), Vec::new());
    for (id, Edit { item, .. }) in edits {
        let before = stored.get(id);
        if before
            .is_none_or(|before| (&before.fields.gtin, &before.fields.codes) != (&item.fields.gtin, &item.fields.codes))
        {
            recoded.push(id);
            old_codes.extend(before.into_iter().flat_map(Item::scannable_codes));
            new_codes.extend(item.scannable_codes().into_iter().map(|code| params![store, code, id]));
        }
    }
    if !old_codes.is_empty() {
        // The concatenation keeps the second list out of the index look-up, which would try every pair.
        let delete = "DELETE FROM item_code WHERE store = $1 AND code = EACH($2) AND item_id || '' = ANY($3)";
        sql.run(delete, params![store, Param::Texts(old_codes), Param::from_iter(recoded)]).await?;
    }
    sql.insert("INSERT INTO item_code (store, code, item_id) {rows}", new_codes).await
}

async fn showing(write: &StoreWrite, edits: &BTreeMap<ItemId, Edit>) -> Result<Vec<EslKey>> {
    let ids: Param = edits.iter().filter(|(_, edit)| edit.shows).map(|(id, _)| id).collect();
    let sql = "SELECT esl FROM link_item WHERE store = $1 AND item_id = EACH($2)";
    write.sql.all(sql, params![write.store, ids], |row| row.get()).await
}
