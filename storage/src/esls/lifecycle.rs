//! Replaces and retires ESLs.

use shelfgraph_domain::access::Grant;
use shelfgraph_domain::esls;
use shelfgraph_domain::esls::barcode::Barcode;
use shelfgraph_domain::esls::{Esl, EslDetails};
use shelfgraph_domain::id::EslTypeId;
use shelfgraph_domain::labels::pass::Lane;
use shelfgraph_domain::library::Library;
use shelfgraph_domain::links::history::{Cause, Reason};
use shelfgraph_domain::refusal::{At, Checked, Code, Refusal};

use super::registry::Registry;
use crate::database::lists::CHUNK;
use crate::stores::subjects::StoreEsls;
use crate::stores::transaction::retrying;
use crate::{Applied, LinkKey, Result};

pub struct Replacement {
    pub old: Barcode,
    pub new: Barcode,
    pub esl_type: Option<EslTypeId>,
    pub take_from_other_store: bool,
}

impl StoreEsls<'_> {
    pub async fn replace(&self, rows: Vec<Checked<Replacement>>, by: &Grant) -> Result<Applied<Option<LinkKey>>> {
        let mut applied = Applied::default();
        let mut rows = applied.admit(rows);
        self.resolve_aliases(rows.iter_mut().flat_map(|(_, row)| [&mut row.old, &mut row.new]).collect()).await?;
        let lane = Lane::for_size(rows.len());
        let library = self.storage.library(self.key.tenant()).await?;
        for chunk in rows.chunks(CHUNK / 2) {
            let named = Vec::from_iter(
                chunk.iter().flat_map(|(_, it)| [(&it.old, false), (&it.new, it.take_from_other_store)]),
            );
            let outcomes = retrying(|| async {
                let mut registry =
                    self.links().open_registry(&named, lane, Cause::new(&by.name, Reason::Replacement)).await?;
                let outcomes =
                    Vec::from_iter(chunk.iter().map(|(index, row)| (*index, registry.replace(row, by, &library))));
                registry.save(lane).await?.commit().await.map(|()| outcomes)
            });
            outcomes.await?.into_iter().for_each(|(index, link)| applied.note(index, link.map(|link| (link, true))));
        }
        Ok(applied)
    }

    /// Each ESL loses its link and its place, and is blanked if it can still be reached.
    pub async fn retire(&self, rows: Vec<Checked<Barcode>>, by: &Grant) -> Result<Applied<()>> {
        let mut applied = Applied::default();
        let mut rows = applied.admit(rows);
        self.resolve_aliases(rows.iter_mut().map(|(_, barcode)| barcode).collect()).await?;
        let lane = Lane::for_size(rows.len());
        for chunk in rows.chunks(CHUNK) {
            let write = self.storage.write(self.key, lane).await?;
            let cause = Cause::new(&by.name, Reason::Retirement);
            let mut registry = Registry::open(write, chunk.iter().map(|(_, barcode)| barcode).collect(), cause).await?;
            for (index, barcode) in chunk {
                let retired = registry.here(barcode).map(|here| {
                    let gateway = here.esl.details.gateway.clone();
                    Esl { details: EslDetails { retired: true, gateway, ..EslDetails::default() }, ..here.esl.clone() }
                });
                applied.note(*index, retired.map(|esl| ((), registry.set(esl, None).2)));
            }
            registry.save(lane).await?.commit().await?;
        }
        Ok(applied)
    }
}

impl Registry {
    fn replace(&mut self, row: &Replacement, by: &Grant, library: &Library) -> Checked<Option<LinkKey>> {
        let old = self.here(&row.old).at("barcode")?.clone();
        let link = old.link.ok_or_else(|| esls::unlinked(&row.old)).at("barcode")?;
        let mut old = old.esl;
        let at_new_barcode = |mut refusal: Refusal| {
            refusal.path.iter_mut().filter(|step| *step == "barcode").for_each(|step| *step = "newBarcode".into());
            refusal
        };
        let known = self.arriving(&row.new, row.take_from_other_store, by).map_err(at_new_barcode)?;
        if self.here(&row.new).is_ok_and(|new| new.link.is_some()) {
            return Err(
                Refusal::new(Code::InUse, format!("the ESL {} has a link; unlink it first", row.new)).at("newBarcode")
            );
        }
        let mut new =
            Esl::register(&row.new, row.esl_type.as_ref(), known.as_ref(), library).map_err(at_new_barcode)?;
        new.details.take_place_of(&mut old.details);
        self.put(old, None);
        Ok(self.put(new, Some(link)).1)
    }
}
