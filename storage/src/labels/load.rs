//! The start of a pass: reads due ESLs and their inputs in one snapshot.

use std::sync::Arc;

use shelfgraph_domain::labels::Label;
use shelfgraph_domain::labels::pass::{EslInputs, EslSnapshot, Fence, Lane};
use shelfgraph_domain::library::Library;
use shelfgraph_domain::stores::Store;
use shelfgraph_domain::time::Moment;

use super::due::BLOCK;
use super::inputs;
use crate::database::{Param, params};
use crate::stores::hold::held_items;
use crate::stores::read_store;
use crate::{Error, EslKey, Result, Storage, StoreKey};

/// What the ESLs of one pass share.
pub struct Batch {
    pub key: StoreKey,
    pub lane: Lane,
    pub store: Store,
    pub library: Arc<Library>,
    pub now: Moment,
    /// The store's, in the snapshot.
    pub(super) clock: i64,
}

pub struct DueEsl {
    pub key: EslKey,
    pub(super) fence: Fence,
    /// The oldest change that it is due for.
    pub since: Moment,
    /// Passes that were begun over it and never ended.
    pub attempts: i64,
    pub(super) esl_snapshot: EslSnapshot,
    pub(super) previous: Label,
    /// As it is set. One that has run out is cleared.
    pub(super) timer: Option<Moment>,
    /// Its store is held after a restore, and its prices have not been sent again.
    pub(super) withheld: bool,
}

impl DueEsl {
    pub fn inputs<'a>(&'a self, batch: &'a Batch) -> Result<EslInputs<'a>> {
        self.esl_snapshot.inputs(&batch.store, &batch.library, &self.previous, batch.now).map_err(Error::unreadable)
    }
}

impl Storage {
    /// `None` if nothing in the block is due in this lane.
    pub async fn due_esls(&self, store: StoreKey, lane: Lane, block: i64) -> Result<Option<(Batch, Vec<DueEsl>)>> {
        let snapshot = self.database.snapshot().await?;
        let sql = "SELECT d.esl, d.generation, s.pass, d.since, d.attempts, e.esl_type, e.record, l.record, s.label,
                       s.refresh_at
                   FROM due d
                   LEFT JOIN esl e ON (e.store = d.store AND e.esl = d.esl)
                   LEFT JOIN esl_status s ON (s.store = d.store AND s.esl = d.esl)
                   LEFT JOIN link l ON (l.store = d.store AND l.link = e.link)
                   WHERE d.store = $1 AND d.esl >= $2 AND d.esl < $3 AND d.lane = $4 ORDER BY d.esl";
        let due = snapshot.all(sql, params![store, block * BLOCK, (block + 1) * BLOCK, lane], |row| {
            let key = row.get()?;
            let fence = Fence { generation: row.get()?, pass: row.get()? };
            let since = row.get()?;
            let attempts = row.get()?;
            let esl_snapshot = EslSnapshot::new(row.get()?, row.esl_details()?, row.optional_link()?);
            Ok(DueEsl {
                key,
                fence,
                since,
                attempts,
                esl_snapshot,
                previous: row.label()?,
                timer: row.optional()?,
                withheld: false,
            })
        });
        let mut due: Vec<DueEsl> = due.await?;
        if due.is_empty() {
            return snapshot.commit().await.map(|()| None);
        }
        let sql = "SELECT s.record, s.clock, (SELECT library_version FROM tenant t WHERE t.tenant = s.tenant),
                          s.held_since IS NOT NULL
                   FROM store s WHERE store = $1";
        let (settings, clock, version, is_held) =
            snapshot.one(sql, params![store], |row| Ok((read_store(row)?, row.get()?, row.get()?, row.get()?))).await?;
        if is_held {
            let held =
                held_items(&snapshot, store, due.iter().flat_map(|esl| esl.esl_snapshot.item_ids()).collect()).await?;
            for DueEsl { esl_snapshot, withheld, .. } in &mut due {
                // Nothing can vouch for a blank or a sign, so those wait for the whole store.
                *withheld =
                    esl_snapshot.item_ids().next().is_none() || esl_snapshot.item_ids().any(|id| held.contains(id));
            }
        }
        inputs::complete(
            &snapshot,
            store,
            &settings,
            due.iter_mut().map(|esl| (esl.key, &mut esl.esl_snapshot)).collect(),
        )
        .await?;
        snapshot.commit().await?;
        // A later library does no harm: if these ESLs' own inputs change meanwhile, the fence notices.
        let library = self.library_since(store.tenant(), version).await?;
        Ok(Some((Batch { key: store, lane, store: settings, library, now: self.now(), clock }, due)))
    }

    /// Committed before a pass, so that it is still counted if the pass kills the process.
    pub async fn count_attempt(&self, batch: &Batch, esls: &[DueEsl]) -> Result<()> {
        let write = self.write(batch.key, batch.lane).await?;
        let sql = "UPDATE due SET attempts = attempts + 1 WHERE store = $1 AND esl = EACH($2)";
        write.sql.run(sql, params![batch.key, Param::from_iter(esls.iter().map(|esl| esl.key))]).await?;
        write.commit().await
    }
}
