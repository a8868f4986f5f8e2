//! The history of links, the undoing of its entries, and auto-unlink.

use std::collections::HashMap;
use std::sync::Arc;

use shelfgraph_domain::access::Grant;
use shelfgraph_domain::labels::pass::Lane;
use shelfgraph_domain::library::Library;
use shelfgraph_domain::links::auto_unlink::PendingUnlink;
use shelfgraph_domain::links::history::{Cause, LinkChange, Reason};
use shelfgraph_domain::refusal::{Checked, Code, Refusal};

use crate::database::lists::{CHUNK, grouped};
use crate::database::{Json, List, StatementBuilder, rows, statements};
use crate::esls::registry::Registry;
use crate::stores::subjects::StoreLinks;
use crate::stores::transaction::StoreWrite;
use crate::{Applied, EslKey, LinkKey, Position, Result, Slice, StoreKey};

#[derive(Clone, Debug)]
pub struct ChangeRecord {
    pub position: Position,
    pub esl: EslKey,
    pub link: LinkKey,
    pub change: Arc<LinkChange>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct ChangeFilter {
    pub esl: Option<EslKey>,
    pub by_rule: Option<bool>,
}

const COLUMNS: &str = "stamp, place, esl, link, record";
const AFTER_ALL_CHANGES: Position = Position { stamp: i64::MAX, place: 0 };

rows! {
    struct ChangeRow { stamp: i64, place: i64, esl: EslKey, link: LinkKey, record: Json<LinkChange> }
}

statements! {
    /// `link > 0` is the condition of the partial index of links, and `+ 0` keeps the primary key from being preferred.
    fn changes_of_links(store: StoreKey, links: List<LinkKey>, stamp: i64, place: i64, limit: usize) -> ChangeRow =
        |db| db.for_each(&links, |each| format!(
            "SELECT {COLUMNS} FROM (
                 SELECT {COLUMNS}, ROW_NUMBER() OVER (PARTITION BY link ORDER BY stamp DESC, place DESC) AS age
                 FROM link_change
                 WHERE store = {store} AND link {each} AND link > 0 AND (stamp + 0, place) < ({stamp}, {place})
             ) AS changes WHERE age <= {limit} ORDER BY age"
        ));

    fn change_at(store: StoreKey, stamp: i64, place: i64) -> ChangeRow =
        format!("SELECT {COLUMNS} FROM link_change WHERE store = {store} AND stamp = {stamp} AND place = {place}");
}

impl From<ChangeRow> for ChangeRecord {
    fn from(ChangeRow { stamp, place, esl, link, record: Json(change) }: ChangeRow) -> Self {
        Self { position: Position { stamp, place }, esl, link, change: Arc::new(change) }
    }
}

impl StoreLinks<'_> {
    /// The newest change comes first.
    pub async fn changes(
        &self,
        filter: &ChangeFilter,
        before: Option<Position>,
        first: usize,
    ) -> Result<Slice<ChangeRecord>> {
        let Position { stamp, place } = before.unwrap_or(AFTER_ALL_CHANGES);
        let mut builder = StatementBuilder::default();
        let store = builder.bind(self.key);
        let stamp = builder.bind(stamp);
        let place = builder.bind(place);
        let limit = builder.bind(first + 1);
        let esl = filter.esl.map(|esl| format!("AND esl = {}", builder.bind(esl))).unwrap_or_default();
        let rule = filter.by_rule.map(|is| format!("AND by_rule = {}", builder.bind(is))).unwrap_or_default();
        let select = builder.finish::<ChangeRow>(format!(
            "SELECT {COLUMNS} FROM link_change
             WHERE store = {store} AND (stamp, place) < ({stamp}, {place}) {esl} {rule}
             ORDER BY stamp DESC, place DESC LIMIT {limit}"
        ));
        let rows = self.storage.database.read().fetch_all(select).await?;
        Ok(Slice::cut(rows.into_iter().map(ChangeRecord::from).collect(), first))
    }

    /// Returns one page of changes for each link. The newest change comes first.
    pub async fn histories(
        &self,
        links: &[LinkKey],
        before: Option<Position>,
        first: usize,
    ) -> Result<HashMap<LinkKey, Slice<ChangeRecord>>> {
        let Position { stamp, place } = before.unwrap_or(AFTER_ALL_CHANGES);
        let select = changes_of_links(self.key, links.iter().collect(), stamp, place, first + 1);
        let rows = self.storage.database.read().fetch_all(select).await?;
        let by_link = grouped(rows.into_iter().map(|row| (row.link, ChangeRecord::from(row))).collect());
        Ok(by_link.into_iter().map(|(link, changes)| (link, Slice::cut(changes, first))).collect())
    }

    pub async fn undo_changes(&self, rows: Vec<Checked<Position>>, by: &Grant) -> Result<Applied<()>> {
        let mut applied = Applied::default();
        let rows = applied.admit(rows);
        let lane = Lane::for_size(rows.len());
        for chunk in rows.chunks(CHUNK) {
            let write = self.storage.write(self.key, lane).await?;
            let mut changes = Vec::new();
            for &(index, Position { stamp, place }) in chunk {
                match write.sql.fetch_first(change_at(self.key, stamp, place)).await? {
                    Some(found) => changes.push((index, ChangeRecord::from(found))),
                    None => applied.refuse(index, Refusal::new(Code::NotFound, "this store keeps no such link change")),
                }
            }
            let keys = changes.iter().map(|(_, found)| found.esl).collect();
            let mut registry = Registry::open_keys(write, keys, Cause::new(&by.name, Reason::Undo)).await?;
            let barcodes = registry.barcodes();
            for (index, ChangeRecord { esl, change, .. }) in changes {
                let gone = || Refusal::new(Code::ChangedSince, "its ESL has left the store");
                let here = barcodes.get(&esl).and_then(|barcode| registry.here(barcode).ok()).ok_or_else(gone);
                match here.and_then(|here| Ok((here.esl.clone(), change.undoing(&here.setting())?))) {
                    Ok((esl, mut setting)) => {
                        registry.make_restorable(vec![(&esl.barcode, &mut setting)]).await?;
                        registry.restore(esl, setting);
                        applied.note(index, Ok(((), true)));
                    }
                    Err(refusal) => applied.refuse(index, refusal),
                }
            }
            registry.save(lane).await?.commit().await?;
        }
        Ok(applied)
    }
}

/// Applies the unlinks whose grace period has ended. It runs in the transaction of the pass that found them, so nothing
/// has changed since.
pub(crate) async fn auto_unlink(
    write: StoreWrite,
    unlinks: &[(EslKey, PendingUnlink)],
    library: &Library,
) -> Result<StoreWrite> {
    let cause = |reason| Cause::new("auto-unlink", reason);
    let mut registry =
        Registry::open_keys(write, unlinks.iter().map(|&(esl, _)| esl).collect(), cause(Reason::Request)).await?;
    let barcodes = registry.barcodes();
    for (key, unlink) in unlinks {
        let here = barcodes.get(key).and_then(|barcode| registry.here(barcode).ok());
        if let Some((esl, link)) = here.and_then(|here| Some((here.esl.clone(), here.link()?))) {
            registry.cause = cause(Reason::Rule(unlink.rule.clone())).into();
            registry.set(esl, link.without(unlink.item.as_ref(), library));
        }
    }
    registry.save(Lane::Bulk).await
}
