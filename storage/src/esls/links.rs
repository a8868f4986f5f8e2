//! Links and unlinks ESLs.

use shelfgraph_domain::access::Grant;
use shelfgraph_domain::barcode::Barcode;
use shelfgraph_domain::id::ItemId;
use shelfgraph_domain::library::Library;
use shelfgraph_domain::link::{ItemMatches, ItemReference, Known, Link, LinkPatch};
use shelfgraph_domain::pass::Lane;
use shelfgraph_domain::refusal::{At, Checked, Code, Refusal};

use super::registry::{Entry, Registry};
use crate::database::{Param, params};
use crate::rows::CHUNK;
use crate::write::{StoreWrite, retrying};
use crate::{Applied, LinkKey, Result, StoreKey, StoreScope, assets, items};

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
        let known = look_up(&write, &Vec::from_iter(rows.iter().map(|(_, patch)| patch))).await?;
        let mut registry = Registry::open(write, rows.iter().map(|(_, patch)| &patch.barcode).collect()).await?;
        let outcomes = rows.iter().map(|(index, patch)| (*index, registry.patch(patch, by, &known, library))).collect();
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

impl Registry {
    /// Returns the link's key, and whether anything changed.
    pub fn patch(
        &mut self,
        patch: &LinkPatch,
        by: &Grant,
        known: &Known,
        library: &Library,
    ) -> Checked<(Option<LinkKey>, bool)> {
        let (mut esl, mut link) = (None, None);
        if let Some(entry) = self.get(&patch.barcode) {
            let esl = esl.insert(entry.esl.clone());
            if entry.store == self.write.store {
                link = entry.link.clone().map(|(_, link)| link);
            } else {
                check_move(entry, patch.take_from_other_store, by)?;
                (esl.details.asset, esl.details.position) = (None, None);
            }
        }
        let (esl, link) = patch.apply(esl.as_ref(), link, Link::new(&by.name, self.write.now), known, library)?;
        let (entry, changed) = self.set(esl, link);
        Ok((entry.link.map(|(key, _)| key), changed))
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

pub(crate) async fn look_up(write: &StoreWrite, patches: &[&LinkPatch]) -> Result<Known> {
    let (mut ids, mut codes) = (Vec::new(), Vec::new());
    for (reference, _) in patches.iter().flat_map(|patch| patch.items.iter().flatten()) {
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
    let assets = patches.iter().flat_map(|patch| patch.asset.iter().flatten()).collect();
    Ok(Known { items: matches, assets: assets::load(&write.sql, write.store, assets).await?.into_keys().collect() })
}
