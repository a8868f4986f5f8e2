//! Reads one ESL's inputs for a preview.

use shelfgraph_domain::barcode::Barcode;
use shelfgraph_domain::pass::Specimen;

use crate::{Result, StoreScope, items};

impl StoreScope {
    pub async fn specimen(&self, barcode: &Barcode) -> Result<Option<Specimen>> {
        let snapshot = self.storage.database.snapshot().await?;
        let Some(record) = self.esls_by_barcode_in(&snapshot, std::slice::from_ref(barcode)).await?.pop() else {
            return Ok(None);
        };
        let mut specimen = Specimen {
            esl_type: record.esl.esl_type.clone(),
            department: record.esl.details.department.clone(),
            link: record.link.as_ref().map(|record| record.link.clone()),
            items: Vec::new(),
        };
        let ids = specimen.item_ids().collect();
        specimen.take_items_from(&items::load(&snapshot, self.key, ids).await?);
        snapshot.commit().await?;
        Ok(Some(specimen))
    }
}
