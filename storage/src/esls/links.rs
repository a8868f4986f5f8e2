//! Links and unlinks ESLs.

use shelfgraph_domain::access::Grant;
use shelfgraph_domain::barcode::Barcode;
use shelfgraph_domain::id::ItemId;
use shelfgraph_domain::library::Library;
use shelfgraph_domain::link::{ItemMatches, ItemReference, Link, LinkPatch};
use shelfgraph_domain::pass::Lane;
use shelfgraph_domain::refusal::{At, Checked, Code, Refusal};

use super::registry::{Entry, Registry};
use crate::database::{Param, params};
use crate::rows::CHUNK;
use crate::write::{StoreWrite, retrying};
use crate::{Applied, LinkKey, Result, StoreKey, StoreScope, items};

type Outcomes<T> = Vec<(usize, Checked<(T, bool)>)>;

impl StoreScope {
    pub async fn set_links(&self, rows: Vec<Checked<LinkPatch>>, by: &Grant) -> Result<Applied<Option<LinkKey>>> {
        let mut applied = Applied::default();
        let rows = applied.admit(rows);
        let (lane, library) = (Lane::for_size(rows.len()), self.storage.library(self.key.tenant()).await?);
        for chunk in rows.chunks(CHUNK) {
            for (index, outcome) in retrying(|| self.link_chunk(chunk, by, lane, &library)).await? {
                applied.note(index, outcome);
            }
        }
        Ok(applied)
    }

    async fn link_chunk(
        &self,
        rows: &[(usize, LinkPatch)],
        by: &Grant,
        lane: Lane,
        library: &Library,
    ) -> Result<Outcomes<Option<LinkKey>>> {
        let write = self.storage.write_with(self.key, &self.stores_to_take_from(rows).await?, lane).await?;
        let matches = match_items(&write, rows).await?;
        let mut registry = Registry::open(write, rows.iter().map(|(_, patch)| &patch.barcode).collect()).await?;
        let mut link = |patch: &LinkPatch| {
            let known = registry.get(&patch.barcode);
            if let Some(elsewhere) = known.filter(|known| known.store != self.key) {
                check_move(elsewhere, patch.take_from_other_store, by)?;
            }
            let present = registry.here(&patch.barcode).and_then(|here| here.link.clone());
            let link = present.map_or_else(|| Link::new(&by.name, registry.write.now), |(_, link)| link);
            let (esl, link) = patch.apply(known.map(|known| &known.esl), link, &matches, library)?;
            let (entry, changed) = registry.set(esl, Some(link));
            Ok((entry.link.map(|(key, _)| key), changed))
        };
        let outcomes = rows.iter().map(|(index, patch)| (*index, link(patch))).collect();
        registry.save(lane).await?.commit().await?;
        Ok(outcomes)
    }

    /// Read before the locks are taken. If an ESL moves on meanwhile, saving it is a conflict.
    async fn stores_to_take_from(&self, rows: &[(usize, LinkPatch)]) -> Result<Vec<StoreKey>> {
        let moving: Vec<_> =
            rows.iter().filter(|(_, patch)| patch.take_from_other_store).map(|(_, patch)| &patch.barcode).collect();
        if moving.is_empty() {
            return Ok(Vec::new());
        }
        let sql = "SELECT store FROM esl WHERE tenant = $1 AND barcode = EACH($2) AND NOT removed";
        self.storage
            .database
            .read()
            .all(sql, params![self.key.tenant(), Param::from_iter(moving)], |row| row.get())
            .await
    }

    /// The ESLs stay registered, and are blanked.
    pub async fn delete_links(&self, barcodes: Vec<Checked<Barcode>>) -> Result<Applied<()>> {
        let mut applied = Applied::default();
        let rows = applied.admit(barcodes);
        let lane = Lane::for_size(rows.len());
        for chunk in rows.chunks(CHUNK) {
            let write = self.storage.write(self.key, lane).await?;
            let mut registry = Registry::open(write, chunk.iter().map(|(_, barcode)| barcode).collect()).await?;
            for (index, barcode) in chunk {
                let unknown = || Refusal::new(Code::EslNotFound, format!("this store has no ESL {barcode}"));
                let esl = registry.here(barcode).map(|here| here.esl.clone()).ok_or_else(unknown);
                applied.note(*index, esl.map(|esl| ((), registry.set(esl, None).1)));
            }
            registry.save(lane).await?.commit().await?;
        }
        Ok(applied)
    }
}

pub(super) fn check_move(elsewhere: &Entry, asked: bool, by: &Grant) -> Checked<()> {
    let cause = match elsewhere.store_id.as_ref().filter(|id| by.covers(id.as_str())) {
        Some(_) if asked => return Ok(()),
        Some(id) => format!("the store {id}; link it with move: true to bring it here"),
        None => "a store that this key does not cover".to_owned(),
    };
    Err(Refusal::new(Code::EslInOtherStore, format!("the ESL {} is in {cause}", elsewhere.esl.barcode)).at("barcode"))
}

async fn match_items(write: &StoreWrite, rows: &[(usize, LinkPatch)]) -> Result<ItemMatches> {
    let (mut ids, mut codes) = (Vec::new(), Vec::new());
    for (reference, _) in rows.iter().flat_map(|(_, patch)| patch.items.iter().flatten()) {
        match reference {
            ItemReference::Id(id) => ids.push(id),
            ItemReference::Code(code) => codes.push(code.as_str()),
        }
    }
    let sql = "SELECT item_id FROM item WHERE store = $1 AND item_id = EACH($2) AND NOT deleted";
    let by_id = |id: ItemId| (ItemReference::Id(id.clone()), vec![id]);
    let mut matches: ItemMatches =
        write.sql.all(sql, params![write.store, Param::from_iter(ids)], |row| row.get().map(by_id)).await?;
    if !codes.is_empty() {
        let by_code = items::by_codes(&write.sql, write.store, Param::from_iter(codes)).await?;
        matches.extend(by_code.into_iter().map(|(code, ids)| (ItemReference::Code(code), ids)));
    }
    Ok(matches)
}
