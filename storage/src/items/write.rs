//! Sets and deletes items: load, let the domain decide, write, mark due.

use shelfgraph_domain::id::ItemId;
use shelfgraph_domain::item::{Item, ItemPatch, Merged, Occasion};
use shelfgraph_domain::pass::Lane;
use shelfgraph_domain::refusal::{Checked, Code, Refusal, quoted};
use shelfgraph_domain::time::Moment;

use super::Catalogue;
use crate::rows::CHUNK;
use crate::{Applied, Result, StoreScope};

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
            let write = self.storage.write(self.key, lane).await?;
            let mut catalogue = Catalogue::open(write, chunk.iter().map(|(_, row)| id_of(row)).collect()).await?;
            for (index, row) in chunk {
                let id = id_of(&row).clone();
                match decide(row, catalogue.get(&id), catalogue.write.now) {
                    Ok(mut merged) => {
                        merged.stale.drain(..).for_each(|refusal| applied.refuse(index, refusal));
                        applied.note(index, Ok((id.clone(), merged.changed)));
                        catalogue.set(&id, merged);
                    }
                    Err(refusal) => applied.refuse(index, refusal),
                }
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
