//! The rules of an import: check all of the file against the store, and write only if little enough is wrong.

use std::io;

use futures_util::stream::{FuturesOrdered, StreamExt};
use shelfgraph_domain::items::ItemPatch;

use crate::spool::{Spool, parsed};
use crate::{Entry, PriceFile, Progress, Remark, Summary};

/// Two batches are in progress at once, so that one is prepared while the store is busy with the other.
const IN_FLIGHT: usize = 2;

#[derive(Clone, Copy, Debug)]
pub struct Rules {
    /// Removes the items that the file lacks.
    pub full: bool,
    /// The percentage of the rows that may be refused, and of the store's items that may be removed.
    pub tolerance: u8,
    /// The rows are sent with an `asOf`. The store must receive that date even for the items that do not change.
    pub is_dated: bool,
    pub force: bool,
    /// Compares the file with the store, and writes nothing.
    pub check_only: bool,
}

/// A store, reached over HTTP or from inside the server.
pub trait Destination: Sync {
    type Error: From<io::Error> + Send;

    /// Returns a page of ids with their tags, in the order of the ids. The page after the last one is empty.
    fn tags(&self, after: &str) -> impl Future<Output = Result<Vec<(String, String)>, Self::Error>> + Send;
    fn set(&self, items: Vec<ItemPatch>, dry_run: bool) -> impl Future<Output = Result<Verdict, Self::Error>> + Send;
    /// Deletes items, and returns how many were removed.
    fn delete(&self, ids: Vec<String>) -> impl Future<Output = Result<usize, Self::Error>> + Send;
}

/// A store's answer to one batch.
#[derive(Debug, Default)]
pub struct Verdict {
    pub created: usize,
    /// This count includes the items that were created.
    pub changed: usize,
    pub objections: Vec<Objection>,
}

#[derive(Debug)]
pub struct Objection {
    pub index: usize,
    /// The store has newer data for the item. That is not a mistake in the file.
    pub is_stale: bool,
    pub message: String,
}

impl PriceFile {
    pub async fn import<D: Destination>(
        mut self,
        store: &D,
        rules: Rules,
        progress: Progress<'_>,
    ) -> Result<Summary, D::Error> {
        let mut summary = Summary { rows: self.rows(), ..Summary::default() };
        let mut comparison = self.compare(store, rules, &mut summary, progress).await?;
        let skipped = summary.unchanged;

        let mut accepted = comparison.confirmed;
        summary.unchanged += accepted.count;
        send(store, comparison.differing, Some(&mut accepted), &mut summary, progress).await?;
        if let Some(row) = comparison.unidentified.filter(|_| comparison.lacking.count > 0) {
            let kept = std::mem::take(&mut comparison.lacking).count;
            let message =
                format!("it may be meant for any of the {kept} items that the file lacks, so none is removed");
            summary.refusals.add(Remark { row, message });
        }
        summary.removed = comparison.lacking.count;
        summary.cap(rules.tolerance, comparison.held);
        if let Some(id) = comparison.held_without_points {
            let cure = "save that column as text, or pass --force for new items";
            summary.stopped = Some(format!("the file has the store's id {id} with thousands points; {cure}"));
        }
        if let Some(id) =
            comparison.held_with_fraction.filter(|_| self.shape.id_fractions.are_dropped(&self.shape) && !rules.force)
        {
            summary.stopped = Some(fraction_doubt(&id));
        }
        if rules.check_only || summary.stopped.is_some() {
            return Ok(summary);
        }

        let mut summary = Summary { applied: true, new: 0, changed: 0, unchanged: skipped, removed: 0, ..summary };
        send(store, accepted, None, &mut summary, progress).await?;
        let mut lacking = comparison.lacking.read()?;
        while let Some(ids) = lacking.batch()? {
            summary.removed += store.delete(ids).await?;
        }
        Ok(summary)
    }
}

pub(crate) fn fraction_doubt(held: &str) -> String {
    let cure = "add a row whose id has another fraction, or pass --force to read them without";
    format!("the store has the id {held}, so the file's .0 may be part of its ids; {cure}")
}

/// Sends the entries to the store. If `accepted` is given, this is a dry run, and the entries that the store does not
/// refuse are added to `accepted`.
async fn send<D: Destination>(
    store: &D,
    entries: Spool,
    mut accepted: Option<&mut Spool>,
    summary: &mut Summary,
    progress: Progress<'_>,
) -> Result<(), D::Error> {
    let total = entries.count;
    let mut done = 0;
    let dry_run = accepted.is_some();
    let mut entries = entries.read()?;
    let mut in_flight = FuturesOrdered::new();
    loop {
        while in_flight.len() < IN_FLIGHT
            && let Some(lines) = entries.lines()?
        {
            let batch: Vec<Entry> = parsed(&lines)?;
            let (places, patches): (Vec<_>, _) =
                batch.into_iter().map(|each| ((each.row, each.rows), each.patch)).unzip();
            in_flight.push_back(async move { (store.set(patches, dry_run).await, places, lines) });
        }
        let Some((verdict, places, mut lines)) = in_flight.next().await else { return Ok(()) };
        let Verdict { created, changed, objections } = verdict?;
        for Objection { index, is_stale, message } in objections {
            let Some(&(row, rows)) = places.get(index) else { continue };
            if is_stale {
                summary.warnings.add(Remark { row, message });
            } else {
                summary.refuse(rows, Remark { row, message });
                lines[index].clear();
            }
        }
        lines.retain(|line| !line.is_empty());
        summary.new += created;
        summary.changed += changed.saturating_sub(created);
        summary.unchanged += lines.len().saturating_sub(changed);
        if let Some(accepted) = &mut accepted {
            lines.iter().try_for_each(|line| accepted.push_line(line))?;
        }
        done += places.len();
        progress(if dry_run { "checking" } else { "writing" }, done, Some(total));
    }
}
