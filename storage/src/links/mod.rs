//! Links between ESLs and items, and their history.

pub(crate) mod history;
pub(crate) mod write;

use std::sync::Arc;

use crate::database::{Param, params};
use crate::esls::read_link_record;
use crate::stores::subjects::StoreLinks;
use crate::{LinkKey, LinkRecord, Result};

impl StoreLinks<'_> {
    /// Deleted links are included.
    pub async fn get(&self, keys: &[LinkKey]) -> Result<Vec<Arc<LinkRecord>>> {
        let sql = "SELECT link, esl, record FROM link WHERE store = $1 AND link = EACH($2)";
        let params = params![self.key, Param::from_iter(keys.iter().copied())];
        self.storage.database.read().all(sql, params, read_link_record).await
    }
}
