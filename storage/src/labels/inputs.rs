//! Reads ESLs' inputs, for passes, previews, dry runs and outside renderers.

use std::sync::Arc;

use shelfgraph_domain::esls::barcode::Barcode;
use shelfgraph_domain::labels::outside_renderer::Submission;
use shelfgraph_domain::labels::pass::EslSnapshot;
use shelfgraph_domain::stores::Store;

use crate::database::lists::{CHUNK, grouped};
use crate::database::unreadable::if_readable;
use crate::database::{Connection, Param, params};
use crate::esls::assets;
use crate::esls::read::linked_esls;
use crate::stores::subjects::StoreLabels;
use crate::{EslKey, EslRecord, Result, StoreKey, items};

/// Adds their items, assets and submitted images.
pub(crate) async fn complete(
    sql: &Connection,
    key: StoreKey,
    store: &Store,
    mut esl_snapshots: Vec<(EslKey, &mut EslSnapshot)>,
) -> Result<()> {
    let ids = esl_snapshots.iter().flat_map(|(_, esl_snapshot)| esl_snapshot.item_ids()).collect();
    let items = items::load(sql, key, ids).await?;
    esl_snapshots.iter_mut().for_each(|(_, esl_snapshot)| esl_snapshot.take_items_from(&items));
    if !store.settings.rendering.outside_renderers.is_empty() {
        let select = "SELECT esl, record, png FROM submission WHERE store = $1 AND esl = EACH($2)";
        let esls: Param = esl_snapshots.iter().map(|&(esl, _)| esl).collect();
        let submitted = sql.all(select, params![key, esls], |row| {
            let esl: EslKey = row.get()?;
            let Some(submission) = if_readable(row.json())? else { return Ok(None) };
            Ok(Some((esl, Submission { png: row.get()?, ..submission })))
        });
        let submitted: Vec<_> = submitted.await?;
        let mut submitted = grouped(submitted.into_iter().flatten().collect());
        esl_snapshots
            .iter_mut()
            .for_each(|(esl, esl_snapshot)| esl_snapshot.submissions = submitted.remove(esl).unwrap_or_default());
    }
    assets::add_to_snapshots(sql, key, esl_snapshots.into_iter().map(|(_, esl_snapshot)| esl_snapshot).collect()).await
}

/// An ESL with all its inputs, as of one moment.
pub type EslWithSnapshot = (Arc<EslRecord>, Arc<EslSnapshot>);

impl StoreLabels<'_> {
    pub async fn snapshots(&self, barcodes: &[Barcode]) -> Result<Vec<EslWithSnapshot>> {
        let snapshot = self.storage.database.snapshot().await?;
        let records = self.esls().by_barcode_in(&snapshot, barcodes).await?;
        self.with_snapshots(snapshot, records).await
    }

    /// The next few that are linked, in key order.
    pub async fn linked_snapshots(&self, after: Option<EslKey>) -> Result<Vec<EslWithSnapshot>> {
        let snapshot = self.storage.database.snapshot().await?;
        let records =
            snapshot.fetch_all(linked_esls(self.key, after.unwrap_or(EslKey(0)), CHUNK, self.storage.now())).await?;
        self.with_snapshots(snapshot, records).await
    }

    async fn with_snapshots(&self, snapshot: Connection, records: Vec<Arc<EslRecord>>) -> Result<Vec<EslWithSnapshot>> {
        let esl_snapshot = |it: &Arc<EslRecord>| {
            EslSnapshot::new(
                it.esl.esl_type.clone(),
                it.esl.details.clone(),
                it.link.as_ref().map(|link| link.link.clone()),
            )
        };
        let mut esl_snapshots = Vec::from_iter(records.iter().map(esl_snapshot));
        complete(&snapshot, self.key, &self.store, records.iter().map(|it| it.key).zip(&mut esl_snapshots).collect())
            .await?;
        snapshot.commit().await?;
        Ok(records.into_iter().zip(esl_snapshots.into_iter().map(Arc::new)).collect())
    }
}
