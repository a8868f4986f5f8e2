//! Keeps the reads made since the last signal, so that subscribers at the same cursor share one database query.

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::Mutex;
use shelfgraph_domain::esls::barcode::Barcode;
use tokio::sync::OnceCell;

use super::cursor::Position;
use super::topic::{Row, Topic};
use crate::{Result, StoreKey, StoreScope};

const PAGES_KEPT: usize = 4;

type Page = (Option<StoreScope>, Vec<Row>);
/// The last field is the greatest number of rows.
type PageRequest = (Topic, StoreKey, Position, Option<Barcode>, usize);

#[derive(Default)]
pub(crate) struct SharedReads {
    pub(super) clocks: OnceCell<Vec<(StoreKey, i64)>>,
    pages: Mutex<HashMap<PageRequest, Arc<OnceCell<Page>>>>,
}

impl SharedReads {
    pub(super) async fn page(&self, request: PageRequest, read: impl Future<Output = Result<Page>>) -> Result<Page> {
        let answer = {
            let mut pages = self.pages.lock();
            if pages.len() >= PAGES_KEPT && !pages.contains_key(&request) {
                pages.clear();
            }
            pages.entry(request).or_default().clone()
        };
        answer.get_or_try_init(|| read).await.cloned()
    }
}
