//! Sets and deletes items. Each write loads the items, lets `domain` decide, saves them, and marks their ESLs as due.

use std::collections::VecDeque;

use shelfgraph_domain::id::ItemId;
use shelfgraph_domain::items::{Item, ItemPatch, Merged, Occasion};
use shelfgraph_domain::labels::pass::Lane;
use shelfgraph_domain::refusal::Checked;
use shelfgraph_domain::time::Moment;

use super::Catalogue;
use crate::database::allowance::as_many_as_fit;
use crate::database::lists::CHUNK;
use crate::stores::subjects::StoreItems;
use crate::{Applied, Result};

/// The id of each accepted row, and whether it created the item.
type Changes = Applied<(ItemId, bool)>;

impl StoreItems<'_> {
    pub async fn set(&self, rows: Vec<Checked<ItemPatch>>, occasion: Occasion) -> Result<Changes> {
        self.change(rows, |patch| &patch.item_id, |patch, present, now| self.merge(patch, present, occasion, now)).await
    }

    /// Returns what [`Self::set`] would answer now. It writes nothing, and does not lock the store.
    pub async fn try_set(&self, rows: Vec<Checked<ItemPatch>>, occasion: Occasion) -> Result<Changes> {
        let mut applied = Applied::default();
        let mut rows = applied.admit(rows);
        rows.sort_by(|(_, a), (_, b)| a.item_id.cmp(&b.item_id));
        let read = self.storage.database.read();
        let now = self.storage.now();
        let mut rows = VecDeque::from(rows);
        let mut last_outcome = None;
        while !rows.is_empty() {
            let load = |count| super::load(&read, self.key, rows.range(..count).map(|(_, row)| &row.item_id).collect());
            let (mut items, count) = as_many_as_fit(CHUNK.min(rows.len()), load).await?;
            // The rows for one item may have begun in the previous chunk.
            items.extend(last_outcome.take());
            for (index, patch) in rows.drain(..count) {
                let id = patch.item_id.clone();
                let present = items.get(&id);
                let merged = applied.judge(index, &id, present, self.merge(patch, present, occasion, now));
                items.extend(merged.item.map(|item| (id, item)));
            }
            last_outcome = rows.front().and_then(|(_, next)| items.remove_entry(&next.item_id));
        }
        Ok(applied)
    }

    fn merge(&self, patch: ItemPatch, present: Option<&Item>, occasion: Occasion, now: Moment) -> Checked<Merged> {
        patch.check_currency(occasion, &self.store.settings)?.apply(present, occasion, now, &self.store.zone)
    }

    pub async fn delete(&self, ids: Vec<Checked<ItemId>>, as_of: Option<Moment>) -> Result<Changes> {
        self.change(ids, |id| id, |id, present, now| Item::delete(&id, present, as_of, now, &self.store.zone)).await
    }

    async fn change<Row>(
        &self,
        rows: Vec<Checked<Row>>,
        id_of: impl Fn(&Row) -> &ItemId,
        decide: impl Fn(Row, Option<&Item>, Moment) -> Checked<Merged>,
    ) -> Result<Changes> {
        let mut applied = Applied::default();
        let mut rows = applied.admit(rows);
        // The rows are sorted into key order. The sort is stable, so the rows for one item keep their order.
        rows.sort_by(|(_, a), (_, b)| id_of(a).cmp(id_of(b)));
        let lane = Lane::for_size(rows.len());
        let mut rows = VecDeque::from(rows);
        let mut touched = 0;
        while !rows.is_empty() {
            let write = self.storage.write(self.key, lane).await?;
            let ids = Vec::from_iter(rows.iter().take(CHUNK).map(|(_, row)| id_of(row)));
            let (mut catalogue, count) = Catalogue::open(write, &ids).await?;
            for (index, row) in rows.drain(..count) {
                let id = id_of(&row).clone();
                let present = catalogue.get(&id);
                let merged = applied.judge(index, &id, present, decide(row, present, catalogue.write.now));
                catalogue.set(&id, merged);
            }
            let lane_so_far = |esls| {
                touched += esls;
                Lane::for_size(touched)
            };
            catalogue.save(lane_so_far).await?.commit().await?;
        }
        Ok(applied)
    }
}

impl Changes {
    /// Records the outcome of a row, and returns what must be written.
    fn judge(&mut self, index: usize, id: &ItemId, present: Option<&Item>, outcome: Checked<Merged>) -> Merged {
        match outcome {
            Ok(mut merged) => {
                merged.stale.drain(..).for_each(|refusal| self.refuse(index, refusal));
                let created = merged.changed && present.is_none_or(Item::is_deleted);
                self.note(index, Ok(((id.clone(), created), merged.changed)));
                merged
            }
            Err(refusal) => {
                self.refuse(index, refusal);
                Merged::default()
            }
        }
    }
}
