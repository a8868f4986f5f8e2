//! A job's rows that change items, applied through the catalogue.

use shelfgraph_domain::item::Occasion;
use shelfgraph_domain::job::{ItemRow, JobPlan, JobRow, RowOutcome};
use shelfgraph_domain::pass::Lane;
use shelfgraph_domain::refusal::Checked;
use shelfgraph_domain::store::Store;

use crate::Result;
use crate::items::Catalogue;
use crate::write::StoreWrite;

pub(super) async fn apply(
    write: StoreWrite,
    rows: &[&ItemRow],
    plan: &JobPlan,
    store: &Store,
) -> Result<(StoreWrite, Vec<Checked<RowOutcome>>)> {
    let mut catalogue = Catalogue::open(write, rows.iter().map(|row| row.item_id()).collect()).await?;
    let outcomes = rows.iter().map(|row| apply_row(&mut catalogue, row, store)).collect();
    Ok((if plan.dry_run { catalogue.write } else { catalogue.save(|_| Lane::Bulk).await? }, outcomes))
}

/// A store that does not range the item is not given it.
fn apply_row(catalogue: &mut Catalogue, row: &ItemRow, store: &Store) -> Checked<RowOutcome> {
    let id = row.item_id();
    let Some(present) = catalogue.get(id).filter(|item| !item.is_deleted()) else { return Ok(RowOutcome::Skipped) };
    let (patch, force) = match row {
        ItemRow::Set { patch, force } => (*patch.clone(), *force),
        ItemRow::Restore { before, after, .. } => (present.fields.undoing(id.clone(), before, after), true),
    };
    let merged = patch.apply(Some(present), Occasion { as_of: None, force }, catalogue.write.now, &store.zone)?;
    let back = merged.item.as_ref().map(|item| ItemRow::Restore {
        item_id: id.clone(),
        before: present.fields.clone().into(),
        after: item.fields.clone().into(),
    });
    catalogue.set(id, merged);
    Ok(match (row, back) {
        (ItemRow::Restore { .. }, None) => RowOutcome::Skipped,
        (_, back) => RowOutcome::Succeeded(back.map(JobRow::Item)),
    })
}
