//! Reads ESLs' inputs, for passes, previews, dry runs and outside renderers.

use std::sync::Arc;

use shelfgraph_domain::barcode::Barcode;
use shelfgraph_domain::outside::Submission;
use shelfgraph_domain::pass::Specimen;
use shelfgraph_domain::store::Store;

use crate::EslKey;
use crate::EslRecord;
use crate::Result;
use crate::StoreKey;
use crate::StoreScope;
use crate::assets;
use crate::database::Connection;
use crate::database::Param;
use crate::database::params;
use crate::esls::ESLS;
use crate::esls::select_esls;
use crate::items;
use crate::rows::CHUNK;
use crate::rows::grouped;
use crate::unreadable::if_readable;

/// Adds their items, assets and submitted images.
pub(crate) async fn complete(
    sql: &Connection,
    key: StoreKey,
    store: &Store,
    mut specimens: Vec<(EslKey, &mut Specimen)>,
) -> Result<()> {
    let ids = specimens.iter().flat_map(|(_, specimen)| specimen.item_ids()).collect();
    let items = items::load(sql, key, ids).await?;
    specimens.iter_mut().for_each(|(_, specimen)| specimen.take_items_from(&items));
    if !store.settings.rendering.outside_renderers.is_empty() {
        let select = "SELECT esl, record, png FROM submission WHERE store = $1 AND esl = EACH($2)";
        let esls: Param = specimens.iter().map(|&(esl, _)| esl).collect();
        let submitted = sql.all(select, params![key, esls], |row| {
            let esl: EslKey = row.get()?;
            let Some(submission) = if_readable(row.json())? else { return Ok(None) };
            Ok(Some((esl, Submission { png: row.get()?, ..submission })))
        });
        let submitted: Vec<_> = submitted.await?;
        let mut submitted = grouped(submitted.into_iter().flatten().collect());
        specimens
            .iter_mut()
            .for_each(|(esl, specimen)| specimen.submissions = submitted.remove(esl).unwrap_or_default());
    }
    assets::tell_specimens(sql, key, specimens.into_iter().map(|(_, specimen)| specimen).collect()).await
}

/// An ESL with all its inputs, as of one moment.
pub type Studied = (Arc<EslRecord>, Arc<Specimen>);

impl StoreScope {
    pub async fn specimens(&self, barcodes: &[Barcode]) -> Result<Vec<Studied>> {
        let snapshot = self.storage.database.snapshot().await?;
        let records = self.esls_by_barcode_in(&snapshot, barcodes).await?;
        self.study(snapshot, records).await
    }

    /// The next few that are linked, in key order.
    pub async fn linked_specimens(&self, after: Option<EslKey>) -> Result<Vec<Studied>> {
        let snapshot = self.storage.database.snapshot().await?;
        let condition = "e.store = $2 AND e.esl > $3 AND e.link IS NOT NULL ORDER BY e.esl LIMIT $4";
        let records = select_esls(
            &snapshot,
            ESLS,
            condition,
            self.storage.now(),
            params![self.key, after.unwrap_or(EslKey(0)), CHUNK],
        )
        .await?;
        self.study(snapshot, records).await
    }

    async fn study(&self, snapshot: Connection, records: Vec<Arc<EslRecord>>) -> Result<Vec<Studied>> {
        let specimen = |it: &Arc<EslRecord>| {
            Specimen::new(
                it.esl.esl_type.clone(),
                it.esl.details.clone(),
                it.link.as_ref().map(|link| link.link.clone()),
            )
        };
        let mut specimens = Vec::from_iter(records.iter().map(specimen));
        complete(&snapshot, self.key, &self.store, records.iter().map(|it| it.key).zip(&mut specimens).collect())
            .await?;
        snapshot.commit().await?;
        Ok(records.into_iter().zip(specimens.into_iter().map(Arc::new)).collect())
    }
}
