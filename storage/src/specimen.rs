//! Reads one ESL's inputs for a preview.

use shelfgraph_domain::barcode::Barcode;
use shelfgraph_domain::pass::Specimen;

use crate::{Result, StoreScope, assets, items};

impl StoreScope {
    pub async fn specimen(&self, barcode: &Barcode) -> Result<Option<Specimen>> {
        let snapshot = self.storage.database.snapshot().await?;
        let Some(record) = self.esls_by_barcode_in(&snapshot, std::slice::from_ref(barcode)).await?.pop() else {
            return Ok(None);
        };
        let mut specimen = Specimen {
            esl_type: record.esl.esl_type.clone(),
            details: record.esl.details.clone(),
            asset: None,
            link: record.link.as_ref().map(|record| record.link.clone()),
            items: Vec::new(),
        };
        let ids = specimen.item_ids().collect();
        specimen.take_items_from(&items::load(&snapshot, self.key, ids).await?);
        assets::tell_specimens(&snapshot, self.key, vec![&mut specimen]).await?;
        snapshot.commit().await?;
        Ok(Some(specimen))
    }
}
