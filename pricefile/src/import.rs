//! The rules of an import: check all of the file against the store, and write only if little enough is wrong.

use std::collections::HashSet;
use std::io;

use futures_util::future::try_join;
use futures_util::stream::{FuturesOrdered, StreamExt};
use shelfgraph_domain::item::ItemPatch;

use crate::items::Outcome;
use crate::spool::{Spool, parsed};
use crate::table::report;
use crate::{Entry, PriceFile, Progress, Remark, Summary, cell};

/// One batch is made ready while the store is busy with another.
const IN_FLIGHT: usize = 2;

#[derive(Clone, Copy, Debug)]
pub struct Rules {
    /// Removes the items that the file lacks.
    pub full: bool,
    /// The percentage of the rows that may be refused, and of the store's items that may be removed.
    pub tolerance: u8,
    /// The rows are sent with an `asOf`, which the store has to hear of also where nothing changes.
    pub is_dated: bool,
    pub force: bool,
    pub dry_run: bool,
}

/// A store, reached over HTTP or from inside the server.
pub trait Destination: Sync {
    type Error: From<io::Error> + Send;

    /// A page of ids with their tags, in the order of the ids. The one after the last is empty.
    fn tags(&self, after: &str) -> impl Future<Output = Result<Vec<(String, String)>, Self::Error>> + Send;
    fn set(&self, items: Vec<ItemPatch>, dry_run: bool) -> impl Future<Output = Result<Verdict, Self::Error>> + Send;
    /// Returns how many were removed.
    fn delete(&self, ids: Vec<String>) -> impl Future<Output = Result<usize, Self::Error>> + Send;
}

/// What a store said to a batch.
#[derive(Debug, Default)]
pub struct Verdict {
    pub created: usize,
    /// With those that were created.
    pub changed: usize,
    pub objections: Vec<Objection>,
}

#[derive(Debug)]
pub struct Objection {
    pub index: usize,
    /// The store has something newer. That is no fault of the file's.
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

        let mut accepted = Spool::default();
        send(store, comparison.differing, Some(&mut accepted), &mut summary, progress).await?;
        if let Some(row) = comparison.unidentified.filter(|_| comparison.lacking.count > 0) {
            let kept = std::mem::take(&mut comparison.lacking).count;
            let message =
                format!("it may be meant for any of the {kept} items that the file lacks, so none is removed");
            summary.refusals.add(Remark { row, message });
        }
        summary.removed = comparison.lacking.count;
        summary.cap(rules.tolerance, comparison.held);
        if rules.dry_run || summary.stopped.is_some() {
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

    /// Walks the file beside the store. An item whose tag is that of its rows is unchanged, and is not even parsed.
    async fn compare<D: Destination>(
        &mut self,
        store: &D,
        rules: Rules,
        summary: &mut Summary,
        progress: Progress<'_>,
    ) -> Result<Comparison, D::Error> {
        let (mut comparison, mut page, mut next) = (Comparison::default(), store.tags("").await?, self.next_group()?);
        let mut done = 0;
        loop {
            let last = page.last().map(|(id, _)| id.clone());
            let walk = async {
                let mut held = page.into_iter().peekable();
                while let Some(group) = next.take_if(|group| last.as_ref().is_none_or(|last| group.id <= *last)) {
                    while let Some((id, _)) = held.next_if(|(id, _)| *id < group.id) {
                        comparison.lack(&id, rules)?;
                    }
                    let tag = held.next_if(|(id, _)| *id == group.id).map(|(_, tag)| tag);
                    comparison.held += usize::from(tag.is_some());
                    if !rules.is_dated && tag.as_ref().is_some_and(|tag| *tag == self.tag(&group)) {
                        summary.unchanged += 1;
                    } else {
                        let outcome = self.entry(&group, summary);
                        comparison.take(outcome, group.rows[0].number, tag.is_none() && !rules.force, summary)?;
                    }
                    done += group.count;
                    report(progress, "comparing", done, Some(summary.rows));
                    next = self.next_group()?;
                }
                held.try_for_each(|(id, _)| comparison.lack(&id, rules)).map_err(D::Error::from)
            };
            let Some(last) = &last else {
                walk.await?;
                return Ok(comparison);
            };
            page = try_join(store.tags(last), walk).await?.0;
        }
    }
}

#[derive(Default)]
struct Comparison {
    differing: Spool,
    /// The ids that are to be removed.
    lacking: Spool,
    /// How many items the store has.
    held: usize,
    /// The numbers of the ids with leading zeros that the file lacks. Those sort before all without.
    lacking_with_zeros: HashSet<u64>,
    /// A refused row of which it is not known which item it is for.
    unidentified: Option<u64>,
}

impl Comparison {
    fn lack(&mut self, id: &str, rules: Rules) -> io::Result<()> {
        self.held += 1;
        self.lacking_with_zeros.extend(id.strip_prefix('0').and_then(number));
        if rules.full { self.lacking.push(&id) } else { Ok(()) }
    }

    fn take(&mut self, outcome: Outcome, row: u64, is_new: bool, summary: &mut Summary) -> io::Result<()> {
        let has_lost_zeros = |id| is_new && number(id).is_some_and(|number| self.lacking_with_zeros.contains(&number));
        match outcome {
            Outcome::Read(entry) if has_lost_zeros(entry.patch.item_id.as_str()) => {
                let (id, cure) = (&entry.patch.item_id, "save that column as text, or pass --force for a new item");
                let message =
                    format!("the store has the id {id} with leading zeros, which a spreadsheet drops; {cure}");
                summary.refuse(entry.rows, Remark { row, message });
            }
            Outcome::Read(entry) => return self.differing.push(&entry),
            Outcome::Refused => return Ok(()),
            Outcome::Unidentified => {}
        }
        self.unidentified = Some(self.unidentified.map_or(row, |first| first.min(row)));
        Ok(())
    }
}

fn number(id: &str) -> Option<u64> {
    id.parse().ok().filter(|_| cell::is_digits(id))
}

/// With `accepted`, it is a dry run that keeps there the entries to which the store has no objection.
async fn send<D: Destination>(
    store: &D,
    entries: Spool,
    mut accepted: Option<&mut Spool>,
    summary: &mut Summary,
    progress: Progress<'_>,
) -> Result<(), D::Error> {
    let (total, mut done, dry_run) = (entries.count, 0, accepted.is_some());
    let (mut entries, mut in_flight) = (entries.read()?, FuturesOrdered::new());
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
