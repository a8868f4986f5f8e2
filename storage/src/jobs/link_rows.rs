//! A job's rows that change links, applied through the registry.

use std::collections::HashMap;

use shelfgraph_domain::barcode::Barcode;
use shelfgraph_domain::evaluate::evaluate;
use shelfgraph_domain::expression::Scope;
use shelfgraph_domain::id::ItemId;
use shelfgraph_domain::job::{JobRow, LinkRow, Operation, RowOutcome};
use shelfgraph_domain::label::Label;
use shelfgraph_domain::library::Library;
use shelfgraph_domain::link::{Link, RenderSystem};
use shelfgraph_domain::link_change::{Cause, Reason, Setting};
use shelfgraph_domain::pass::{Lane, Specimen};
use shelfgraph_domain::refusal::{Checked, Code, Refusal};
use shelfgraph_domain::restoration::{After, Restoration};
use shelfgraph_domain::store::Store;

use super::JobRecord;
use crate::database::{Json, Param, params};
use crate::esls::{Entry, Registry, look_up};
use crate::rows::grouped;
use crate::write::StoreWrite;
use crate::{EslKey, Result, specimen};

pub(super) async fn apply(
    write: StoreWrite,
    mut rows: Vec<LinkRow>,
    JobRecord { key, plan, .. }: &JobRecord,
    store: &Store,
    library: &Library,
) -> Result<(StoreWrite, Vec<Checked<RowOutcome>>)> {
    let (mut items, mut patches, mut moving, mut named) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    for row in &rows {
        match row {
            LinkRow::Showing(item, _) => items.push(item),
            LinkRow::Set(patch) => patches.push(&**patch),
            LinkRow::Restore(_, esls) => named.extend(esls.iter().map(|each| &each.barcode)),
            LinkRow::ToStudio(barcode) => moving.push(barcode),
            LinkRow::System { .. } => {}
        }
    }
    let sql = "SELECT i.item_id, e.barcode FROM link_item i LEFT JOIN esl e ON (e.store = i.store AND e.esl = i.esl)
               WHERE i.store = $1 AND i.item_id = EACH($2)";
    let showing: HashMap<ItemId, Vec<Barcode>> = grouped(
        write.sql.all(sql, params![write.store, Param::from_iter(items)], |row| Ok((row.get()?, row.get()?))).await?,
    );
    let known = look_up(&write, &patches, library).await?;
    named.extend(
        patches.iter().map(|patch| &patch.barcode).chain(moving.iter().copied()).chain(showing.values().flatten()),
    );
    let mut registry =
        Registry::open(write, named.into_iter().collect(), Cause::new(&plan.by.name, Reason::Job(key.0))).await?;
    let in_studio = as_studio_links(&registry, &moving, store).await?;
    let restorations =
        rows.iter_mut().filter_map(|row| if let LinkRow::Restore(_, esls) = row { Some(esls) } else { None });
    registry.make_restorable(restorations.flatten().map(|each| (&each.barcode, &mut each.before)).collect()).await?;
    let mut outcomes = Vec::with_capacity(rows.len());
    for row in &rows {
        let mut undo = Undo { registry: &mut registry, restorations: Vec::new() };
        let (item, outcome) = match row {
            LinkRow::Showing(item, operation) => {
                (Some(item), undo.operate(item, operation, showing.get(item).map_or(&[], Vec::as_slice), library))
            }
            LinkRow::Set(patch) => {
                let set = |registry: &mut Registry| {
                    registry
                        .check_not_elsewhere(&patch.barcode)
                        .and_then(|()| registry.patch(patch, &plan.by, &known, library))
                };
                (None, undo.noting(&patch.barcode, After::whole, set).map(|_| true))
            }
            LinkRow::Restore(item, esls) => {
                (item.as_ref(), Ok(esls.iter().filter(|each| undo.restore(each, item.as_ref())).count() > 0))
            }
            LinkRow::ToStudio(barcode) => (None, undo.move_to_studio(barcode, in_studio.get(barcode), store, library)),
            &LinkRow::System { from, to } => {
                outcomes.push(Ok(set_system(&registry.write, from, to, plan.dry_run).await?));
                continue;
            }
        };
        let back = Some(undo.restorations)
            .filter(|all| !all.is_empty())
            .map(|all| JobRow::Links(LinkRow::Restore(item.cloned(), all)));
        outcomes.push(outcome.map(|applied| if applied { RowOutcome::Succeeded(back) } else { RowOutcome::Skipped }));
    }
    Ok((if plan.dry_run { registry.write } else { registry.save(Lane::Bulk).await? }, outcomes))
}

/// The inputs that those ESLs would have whose links are ECC ones.
async fn as_studio_links(
    registry: &Registry,
    barcodes: &[&Barcode],
    store: &Store,
) -> Result<HashMap<Barcode, (EslKey, Specimen)>> {
    let specimen = |&barcode: &&Barcode| {
        let entry = registry.here(barcode).ok()?;
        let link =
            Link { system: RenderSystem::Studio, ..entry.link().filter(|link| link.system == RenderSystem::Ecc)? };
        Some((
            barcode.clone(),
            (entry.key, Specimen::new(entry.esl.esl_type.clone(), entry.esl.details.clone(), Some(link))),
        ))
    };
    let mut specimens: HashMap<_, _> = barcodes.iter().filter_map(specimen).collect();
    if !specimens.is_empty() {
        let each = specimens.values_mut().map(|(key, specimen)| (*key, specimen)).collect();
        specimen::complete(&registry.write.sql, registry.write.store, store, each).await?;
    }
    Ok(specimens)
}

/// Only new links read it, so no ESL is due for it.
async fn set_system(
    write: &StoreWrite,
    from: Option<RenderSystem>,
    to: Option<RenderSystem>,
    dry_run: bool,
) -> Result<RowOutcome> {
    let mut settings = write.settings().await?;
    if std::mem::replace(&mut settings.rendering.system, to) != from {
        return Ok(RowOutcome::Skipped);
    } else if !dry_run {
        write.sql.run("UPDATE store SET record = $2 WHERE store = $1", params![write.store, Json(settings)]).await?;
    }
    Ok(RowOutcome::Succeeded((from != to).then_some(JobRow::Links(LinkRow::System { from: to, to: from }))))
}

/// Changes the registry for one row, and notes how to take each change back.
struct Undo<'a> {
    registry: &'a mut Registry,
    restorations: Vec<Restoration>,
}

impl Undo<'_> {
    fn noting<T>(
        &mut self,
        barcode: &Barcode,
        note: fn(Setting) -> After,
        change: impl FnOnce(&mut Registry) -> T,
    ) -> T {
        let before = self.registry.here(barcode).ok().map(Entry::setting);
        let outcome = change(self.registry);
        if let Some(after) =
            self.registry.here(barcode).ok().map(Entry::setting).filter(|after| Some(after) != before.as_ref())
        {
            // An ESL that the job registered stays so, without its link.
            let before = before.unwrap_or_else(|| after.unplaced());
            self.restorations.push(Restoration { barcode: barcode.clone(), before, after: note(after) });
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
        for Entry { esl, link, .. } in barcodes.iter().filter_map(|barcode| self.registry.here(barcode).ok()) {
            if let Some((_, link)) = link {
                changes.push((esl.clone(), operation.apply(item, esl, link.clone(), library)?));
            }
        }
        let has_any = !changes.is_empty();
        let note = if matches!(operation, Operation::Unlink) { After::whole } else { After::forced };
        for (esl, link) in changes {
            self.noting(&esl.barcode.clone(), note, |registry| registry.set(esl, link));
        }
        Ok(has_any)
    }

    /// False if its link is no longer an ECC one.
    fn move_to_studio(
        &mut self,
        barcode: &Barcode,
        moved: Option<&(EslKey, Specimen)>,
        store: &Store,
        library: &Library,
    ) -> Checked<bool> {
        let Some((specimen, link)) = moved.and_then(|(_, specimen)| Some((specimen, specimen.link.as_ref()?))) else {
            return Ok(false);
        };
        let (never_drawn, now) = (Label::default(), self.registry.write.now);
        let facts = specimen.inputs(store, library, &never_drawn, now)?.facts(link);
        let is_drawn_outside = store.settings.rendering.outside_renderers.contains(&RenderSystem::Studio);
        let fault = match evaluate(link, &Scope::new(&facts), library, now, &store.zone).design {
            _ if is_drawn_outside => None,
            None => Some(format!(
                "no design would be chosen for {barcode}, of the type {}; add one to the pack",
                specimen.esl_type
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
        self.noting(barcode, After::whole, |registry| registry.set(esl, Some(link.clone())));
        Ok(true)
    }

    /// False if all that the job changed of the ESL has been changed since.
    fn restore(&mut self, restoration: &Restoration, item: Option<&ItemId>) -> bool {
        let Ok(entry) = self.registry.here(&restoration.barcode) else { return false };
        let Some(setting) = restoration.undoing(&entry.setting(), item) else { return false };
        let esl = entry.esl.clone();
        self.noting(&restoration.barcode, After::whole, |registry| registry.restore(esl, setting));
        true
    }
}
