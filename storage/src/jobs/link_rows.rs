//! A job's rows that change links, applied through the registry.

use std::collections::HashMap;

use shelfgraph_domain::asset::Asset;
use shelfgraph_domain::barcode::Barcode;
use shelfgraph_domain::id::{AssetId, ItemId};
use shelfgraph_domain::job::{JobPlan, JobRow, LinkRow, Operation, Restoration, RowOutcome};
use shelfgraph_domain::library::Library;
use shelfgraph_domain::pass::Lane;
use shelfgraph_domain::refusal::Checked;

use crate::database::{Param, params};
use crate::esls::{Entry, Registry, look_up};
use crate::rows::grouped;
use crate::write::StoreWrite;
use crate::{Result, assets};

pub(super) async fn apply(
    write: StoreWrite,
    rows: &[&LinkRow],
    plan: &JobPlan,
    library: &Library,
) -> Result<(StoreWrite, Vec<Checked<RowOutcome>>)> {
    let (mut items, mut patches, mut restorations) = (Vec::new(), Vec::new(), Vec::new());
    for row in rows {
        match row {
            LinkRow::Showing(item, _) => items.push(item),
            LinkRow::Set(patch) => patches.push(&**patch),
            LinkRow::Restore(_, esls) => restorations.extend(esls),
        }
    }
    let sql = "SELECT i.item_id, e.barcode FROM link_item i LEFT JOIN esl e ON (e.store = i.store AND e.esl = i.esl)
               WHERE i.store = $1 AND i.item_id = EACH($2)";
    let showing: HashMap<ItemId, Vec<Barcode>> = grouped(
        write.sql.all(sql, params![write.store, Param::from_iter(items)], |row| Ok((row.get()?, row.get()?))).await?,
    );
    let known = look_up(&write, &patches).await?;
    let assets = assets::load(
        &write.sql,
        write.store,
        restorations.iter().filter_map(|each| each.before.asset.as_ref()).collect(),
    )
    .await?;
    let named = patches.iter().map(|patch| &patch.barcode).chain(restorations.iter().map(|each| &each.barcode));
    let mut registry = Registry::open(write, showing.values().flatten().chain(named).collect()).await?;

    let mut outcomes = Vec::with_capacity(rows.len());
    for row in rows {
        let mut undo = Undo { registry: &mut registry, restorations: Vec::new() };
        let (item, outcome) = match row {
            LinkRow::Showing(item, operation) => {
                (Some(item), undo.operate(item, operation, showing.get(item).map_or(&[], Vec::as_slice), library))
            }
            LinkRow::Set(patch) => (
                None,
                undo.noting(&patch.barcode, |registry| registry.patch(patch, &plan.by, &known, library)).map(|_| true),
            ),
            LinkRow::Restore(item, esls) => {
                (item.as_ref(), Ok(esls.iter().filter(|each| undo.restore(each, &assets)).count() > 0))
            }
        };
        let back = Some(undo.restorations)
            .filter(|all| !all.is_empty())
            .map(|all| JobRow::Links(LinkRow::Restore(item.cloned(), all)));
        outcomes.push(outcome.map(|applied| if applied { RowOutcome::Succeeded(back) } else { RowOutcome::Skipped }));
    }
    Ok((if plan.dry_run { registry.write } else { registry.save(Lane::Bulk).await? }, outcomes))
}

/// Changes the registry for one row, and notes how to take each change back.
struct Undo<'a> {
    registry: &'a mut Registry,
    restorations: Vec<Restoration>,
}

impl Undo<'_> {
    fn noting<T>(&mut self, barcode: &Barcode, change: impl FnOnce(&mut Registry) -> T) -> T {
        let before = self.registry.here(barcode).map(Entry::setting);
        let outcome = change(self.registry);
        if let Some(after) =
            self.registry.here(barcode).map(Entry::setting).filter(|after| Some(after) != before.as_ref())
        {
            // An ESL that the job registered stays so, without its link.
            let before = before.unwrap_or_else(|| after.unplaced());
            self.restorations.push(Restoration { barcode: barcode.clone(), before, after: after.digest() });
        }
        outcome
    }

    /// To all of the item's ESLs or to none. False if it has none.
    fn operate(
        &mut self,
        item: &ItemId,
        operation: &Operation,
        barcodes: &[Barcode],
        library: &Library,
    ) -> Checked<bool> {
        let mut changes = Vec::new();
        for Entry { esl, link, .. } in barcodes.iter().filter_map(|barcode| self.registry.here(barcode)) {
            if let Some((_, link)) = link {
                changes.push((esl.clone(), operation.apply(item, esl, link.clone(), library)?));
            }
        }
        let has_any = !changes.is_empty();
        for (esl, link) in changes {
            self.noting(&esl.barcode.clone(), |registry| registry.set(esl, link));
        }
        Ok(has_any)
    }

    /// False if the ESL has been changed since. An asset that has been deleted since is done without.
    fn restore(
        &mut self,
        Restoration { barcode, before, after }: &Restoration,
        assets: &HashMap<AssetId, Asset>,
    ) -> bool {
        let Some(entry) = self.registry.here(barcode).filter(|entry| entry.setting().digest() == *after) else {
            return false;
        };
        let (esl, mut before) = (entry.esl.clone(), before.clone());
        before.asset.take_if(|asset| !assets.contains_key(asset));
        self.noting(barcode, |registry| registry.restore(esl, before));
        true
    }
}
