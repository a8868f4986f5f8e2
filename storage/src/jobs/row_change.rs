//! Changes the registry for one of a job's rows, and records how to undo each change.

use shelfgraph_domain::esls::barcode::Barcode;
use shelfgraph_domain::id::ItemId;
use shelfgraph_domain::jobs::rollback::{Change, Restoration};
use shelfgraph_domain::jobs::{Operation, Skip, SkipReason};
use shelfgraph_domain::labels::Label;
use shelfgraph_domain::labels::pass::EslSnapshot;
use shelfgraph_domain::library::Library;
use shelfgraph_domain::links::RenderSystem;
use shelfgraph_domain::refusal::{Checked, Code, Refusal};
use shelfgraph_domain::scenarios::evaluate::evaluate;
use shelfgraph_domain::scenarios::expression::Scope;
use shelfgraph_domain::stores::Store;

use crate::EslKey;
use crate::esls::{Entry, Registry};

pub(super) struct RowChange<'a> {
    registry: &'a mut Registry,
    pub restorations: Vec<Restoration>,
    pub skips: Vec<Skip>,
}

impl<'a> RowChange<'a> {
    pub fn new(registry: &'a mut Registry, skips: Vec<Skip>) -> Self {
        Self { registry, restorations: Vec::new(), skips }
    }

    pub fn noting<T>(&mut self, barcode: &Barcode, change: impl FnOnce(&mut Registry) -> T) -> T {
        let before = self.registry.here(barcode).ok().map(Entry::setting);
        let outcome = change(self.registry);
        if let Some(after) =
            self.registry.here(barcode).ok().map(Entry::setting).filter(|after| Some(after) != before.as_ref())
        {
            // An ESL that the job registered stays registered after a rollback, but loses its link.
            let before = before.unwrap_or_else(|| after.unplaced());
            let change = Change::Whole { before: before.into(), after: after.into() };
            self.restorations.push(Restoration { barcode: barcode.clone(), change });
        }
        outcome
    }

    /// Applies the operation to all of the item's ESLs or to none. Returns false if no ESL shows the item.
    pub fn operate(
        &mut self,
        item: &ItemId,
        operation: &Operation,
        barcodes: &[Barcode],
        library: &Library,
    ) -> Checked<bool> {
        let mut changes = Vec::new();
        for Entry { esl, link, .. } in barcodes.iter().filter_map(|barcode| self.registry.here(barcode).ok()) {
            if let Some((key, before)) = link {
                let after = operation.apply(item, esl, before.clone(), library)?;
                let forced = after.as_ref().and_then(|after| Change::forced(key.0, before, after));
                changes.push((esl.clone(), after, forced));
            }
        }
        let has_any = !changes.is_empty();
        self.skips.extend((!has_any).then(|| SkipReason::NotLinked.for_item(item)));
        for (esl, link, forced) in changes {
            let barcode = esl.barcode.clone();
            if matches!(operation, Operation::Unlink) {
                self.noting(&barcode, |registry| registry.set(esl, link));
            } else if let Some(change) = forced {
                self.registry.set(esl, link);
                self.restorations.push(Restoration { barcode, change });
            }
        }
        Ok(has_any)
    }

    /// Returns false if the ESL's link is no longer an ECC link.
    pub fn move_to_studio(
        &mut self,
        barcode: &Barcode,
        moved: Option<&(EslKey, EslSnapshot)>,
        store: &Store,
        library: &Library,
    ) -> Checked<bool> {
        let Some((esl_snapshot, link)) =
            moved.and_then(|(_, esl_snapshot)| Some((esl_snapshot, esl_snapshot.link.as_ref()?)))
        else {
            self.skips.push(Skip { item: None, barcode: Some(barcode.clone()), reason: SkipReason::ChangedSince });
            return Ok(false);
        };
        let never_drawn = Label::default();
        let now = self.registry.write.now;
        let facts = esl_snapshot.inputs(store, library, &never_drawn, now)?.facts(link);
        let is_drawn_outside = store.settings.rendering.outside_renderers.contains(&RenderSystem::Studio);
        let fault = match evaluate(link, &Scope::new(&facts), library, now, &store.zone).design {
            _ if is_drawn_outside => None,
            None => Some(format!(
                "no design would be chosen for {barcode}, of the type {}; add one to the pack",
                esl_snapshot.esl_type
            )),
            Some(design) if design.document.shows_one_item && link.items.len() > 1 => Some(format!(
                "the design {} would show only the first item of {barcode}; add one with a repeat to the pack",
                design.id
            )),
            Some(_) => None,
        };
        if let Some(message) = fault {
            return Err(Refusal::new(Code::DesignUnsuitable, message));
        }
        let esl = self.registry.here(barcode)?.esl.clone();
        self.noting(barcode, |registry| registry.set(esl, Some(link.clone())));
        Ok(true)
    }

    /// Returns false if nothing can be undone, because the ESL is gone or all the job's changes were changed again.
    pub fn restore(&mut self, restoration: &Restoration, library: &Library) -> bool {
        let Ok(entry) = self.registry.here(&restoration.barcode) else {
            self.skips.push(restoration.skip(SkipReason::EslNotFound));
            return false;
        };
        let Some(setting) = restoration.undoing(&entry.setting(), library) else {
            self.skips.push(restoration.skip(SkipReason::ChangedSince));
            return false;
        };
        let esl = entry.esl.clone();
        self.noting(&restoration.barcode, |registry| registry.restore(esl, setting));
        true
    }
}
