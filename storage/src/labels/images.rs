//! Reads stored images, each with the description that belongs to those very pixels.

use std::sync::Arc;

use shelfgraph_domain::labels::{Layer, Page};

use crate::database::{Param, params};
use crate::stores::subjects::StoreLabels;
use crate::{EslKey, Result, Storage, StoreKey};

#[derive(Clone, Debug)]
pub struct StoredImage {
    pub esl: EslKey,
    pub page: Page,
    pub png: Arc<[u8]>,
}

impl StoreLabels<'_> {
    pub async fn images(&self, esls: &[EslKey], slot: usize) -> Result<Vec<StoredImage>> {
        self.storage.images(self.key, esls, slot).await
    }
}

impl Storage {
    /// For a signed URL, whose signature stands in for a key.
    pub async fn signed_image(&self, store: StoreKey, esl: EslKey, slot: usize) -> Result<Option<StoredImage>> {
        Ok(self.images(store, &[esl], slot).await?.pop())
    }

    async fn images(&self, store: StoreKey, esls: &[EslKey], slot: usize) -> Result<Vec<StoredImage>> {
        let sql = "SELECT i.esl, (SELECT s.label FROM esl_status s WHERE s.store = i.store AND s.esl = i.esl), i.png
                   FROM image i WHERE i.store = $1 AND i.esl = EACH($2) AND i.slot = $3";
        let read = self.database.read();
        read.all(sql, params![store, Param::from_iter(esls.iter().copied()), slot], |row| {
            let esl = row.get()?;
            let label = row.label()?;
            Ok(StoredImage {
                esl,
                page: label.pages.get(Layer::at(slot).0).cloned().unwrap_or_default(),
                png: row.get::<Vec<u8>>()?.into(),
            })
        })
        .await
    }
}
