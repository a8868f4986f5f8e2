//! A job's rows that change items, applied through the catalogue.

use shelfgraph_domain::items::Occasion;
use shelfgraph_domain::jobs::{ItemRow, JobPlan, JobRow, RowOutcome, SkipReason};
use shelfgraph_domain::labels::pass::Lane;
use shelfgraph_domain::refusal::{Checked, Code};
use shelfgraph_domain::stores::Store;
use shelfgraph_domain::time::Moment;

use crate::Result;
use crate::items::Catalogue;
use crate::stores::transaction::StoreWrite;

pub(super) async fn apply(
    mut write: StoreWrite,
    rows: &[&ItemRow],
    plan: &JobPlan,
    store: &Store,
) -> Result<(StoreWrite, Vec<Checked<RowOutcome>>)> {
    let mut outcomes = Vec::new();
    while outcomes.len() < rows.len() {
        let rest = &rows[outcomes.len()..];
        let (mut catalogue, count) =
            Catalogue::open(write, &Vec::from_iter(rest.iter().map(|row| row.item_id()))).await?;
        outcomes.extend(rest[..count].iter().map(|row| apply_row(&mut catalogue, row, plan.as_of, store)));
        write = if plan.dry_run { catalogue.write } else { catalogue.save(|_| Lane::Bulk).await? };
    }
    Ok((write, outcomes))
}

/// A job does not create an item in a store that does not have it.
fn apply_row(catalogue: &mut Catalogue, row: &ItemRow, as_of: Moment, store: &Store) -> Checked<RowOutcome> {
    let id = row.item_id();
    let skipped = |reason: SkipReason| Ok(RowOutcome::skipped(reason.for_item(id)));
    let Some(present) = catalogue.get(id).filter(|item| !item.is_deleted() && !item.is_unreadable) else {
        return skipped(SkipReason::ItemNotFound);
    };
    if store.settings.currency_since.is_some_and(|since| as_of < since) {
        return skipped(SkipReason::CurrencyChanged);
    }
    let (patch, force) = match row {
        ItemRow::Set { patch, force } => (*patch.clone(), *force),
        ItemRow::Restore { before, after, .. } => (present.fields.undoing(id.clone(), before, after), true),
    };
    let mut merged =
        match patch.apply(Some(present), Occasion { as_of: Some(as_of), force }, catalogue.write.now, &store.zone) {
            Err(refusal) if refusal.code == Code::Stale => return skipped(SkipReason::ChangedSince),
            merged => merged?,
        };
    if let Some(item) = &mut merged.item {
        if !merged.price_changes.is_empty() {
            // A unit price or prior price that was set after the job began was set without knowing the job's price, so
            // it is dropped. A message that only arrives late is treated differently.
            item.drop_figures(|set_at| set_at > Some(as_of));
        }
        if let ItemRow::Restore { set_before, .. } = row {
            item.redate(as_of, set_before);
        }
    }
    // A job that was restored from a backup is as old as the backup, so it cannot confirm a held price.
    merged.states_the_price &= matches!(row, ItemRow::Set { .. }) && catalogue.write.held_since < Some(as_of);
    let keeps_a_part = match row {
        ItemRow::Set { .. } => !merged.stale.is_empty(),
        ItemRow::Restore { before, after, .. } => {
            merged.item.as_ref().is_some_and(|item| item.fields.keeps_part_of(before, after))
        }
    };
    let is_overtaken = !merged.changed && (!merged.stale.is_empty() || matches!(row, ItemRow::Restore { .. }));
    let back = merged.item.as_ref().filter(|_| merged.changed).map(|item| {
        let [before, after] = present.fields.for_undo(&item.fields).map(Box::new);
        JobRow::Item(ItemRow::Restore { item_id: id.clone(), before, after, set_before: present.set_at().clone() })
    });
    catalogue.set(id, merged);
    if is_overtaken {
        return skipped(SkipReason::ChangedSince);
    }
    let skips = Vec::from_iter(keeps_a_part.then(|| SkipReason::PartlyChangedSince.for_item(id)));
    Ok(RowOutcome { skips, ..RowOutcome::succeeded(back) })
}
