//! The history of links, undoing an entry of it, and the unlinking that rules do.

use std::collections::HashMap;
use std::sync::Arc;

use shelfgraph_domain::access::Grant;
use shelfgraph_domain::labels::pass::Lane;
use shelfgraph_domain::library::Library;
use shelfgraph_domain::links::auto_unlink::PendingUnlink;
use shelfgraph_domain::links::history::{Cause, LinkChange, Reason};
use shelfgraph_domain::refusal::{Checked, Code, Refusal};

use crate::database::lists::{CHUNK, grouped};
use crate::database::{Bindings, Columns, Param, params};
use crate::esls::registry::Registry;
use crate::stores::subjects::StoreLinks;
use crate::stores::transaction::StoreWrite;
use crate::{Applied, EslKey, LinkKey, Position, Result, Slice};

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
const END: Position = Position { stamp: i64::MAX, place: 0 };

fn read_change(row: &mut Columns) -> Result<ChangeRecord> {
    let position = Position { stamp: row.get()?, place: row.get()? };
    Ok(ChangeRecord { position, esl: row.get()?, link: row.get()?, change: Arc::new(row.json()?) })
}

impl StoreLinks<'_> {
    /// Newest first.
    pub async fn changes(
        &self,
        filter: &ChangeFilter,
        before: Option<Position>,
        first: usize,
    ) -> Result<Slice<ChangeRecord>> {
        let Position { stamp, place } = before.unwrap_or(END);
        let mut bindings = Bindings(params![self.key, stamp, place, first + 1]);
        let esl = filter.esl.map(|esl| format!("AND esl = {}", bindings.bind(esl))).unwrap_or_default();
        let rule = filter.by_rule.map(|is| format!("AND by_rule = {}", bindings.bind(is))).unwrap_or_default();
        let sql = format!(
            "SELECT {COLUMNS} FROM link_change WHERE store = $1 AND (stamp, place) < ($2, $3) {esl} {rule}
             ORDER BY stamp DESC, place DESC LIMIT $4"
        );
        Ok(Slice::cut(self.storage.database.read().all(&sql, bindings.0, read_change).await?, first))
    }

    /// One page for each link, newest first.
    pub async fn histories(
        &self,
        links: &[LinkKey],
        before: Option<Position>,
        first: usize,
    ) -> Result<HashMap<LinkKey, Slice<ChangeRecord>>> {
        let Position { stamp, place } = before.unwrap_or(END);
        let sql = format!(
            "SELECT {COLUMNS} FROM (
                 SELECT {COLUMNS}, ROW_NUMBER() OVER (PARTITION BY link ORDER BY stamp DESC, place DESC) AS age FROM link_change
                 WHERE store = $1 AND link = EACH($2) AND link > 0 AND (stamp + 0, place) < ($3, $4)
             ) AS changes WHERE age <= $5 ORDER BY age"
        );
        let params = params![self.key, Param::from_iter(links.iter().copied()), stamp, place, first + 1];
        let rows =
            self.storage.database.read().all(&sql, params, |row| read_change(row).map(|it| (it.link, it))).await?;
        Ok(grouped(rows).into_iter().map(|(link, changes)| (link, Slice::cut(changes, first))).collect())
    }

    pub async fn undo_changes(&self, rows: Vec<Checked<Position>>, by: &Grant) -> Result<Applied<()>> {
        let mut applied = Applied::default();
        let rows = applied.admit(rows);
        let lane = Lane::for_size(rows.len());
        for chunk in rows.chunks(CHUNK) {
            let write = self.storage.write(self.key, lane).await?;
            let mut changes = Vec::new();
            for &(index, Position { stamp, place }) in chunk {
                let sql = format!("SELECT {COLUMNS} FROM link_change WHERE store = $1 AND stamp = $2 AND place = $3");
                match write.sql.first(&sql, params![self.key, stamp, place], read_change).await? {
                    Some(found) => changes.push((index, found)),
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

/// In the transaction of the pass that found them ripe, so that nothing has changed since.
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
