//! Reads stored images, each with the description that belongs to exactly those pixels.

use std::sync::Arc;

use shelfgraph_domain::labels::{Label, Layer, Page};

use crate::database::{List, rows, statements};
use crate::stores::subjects::StoreLabels;
use crate::{EslKey, Result, Storage, StoreKey};

rows! {
    struct ImageRow { esl: EslKey, label: Option<Label>, png: Vec<u8> }
}

statements! {
    fn images_in_slot(store: StoreKey, esls: List<EslKey>, slot: usize) -> ImageRow = |db| db.for_each(&esls, |each| {
        format!(
            "SELECT i.esl, (SELECT s.label FROM esl_status s WHERE s.store = i.store AND s.esl = i.esl) AS label, i.png
             FROM image i WHERE i.store = {store} AND i.esl {each} AND i.slot = {slot}"
        )
    });
}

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
    /// This needs no scope, because the signature of the image's URL takes the place of a key.
    pub async fn signed_image(&self, store: StoreKey, esl: EslKey, slot: usize) -> Result<Option<StoredImage>> {
        Ok(self.images(store, &[esl], slot).await?.pop())
    }

    async fn images(&self, store: StoreKey, esls: &[EslKey], slot: usize) -> Result<Vec<StoredImage>> {
        let rows = self.database.read().fetch_all(images_in_slot(store, esls.iter().collect(), slot)).await?;
        let image = |ImageRow { esl, label, png }| {
            let label = label.unwrap_or_else(Label::unknown);
            let page = label.pages.get(Layer::at(slot).0).cloned().unwrap_or_default();
            StoredImage { esl, page, png: png.into() }
        };
        Ok(rows.into_iter().map(image).collect())
    }
}
