//! The reads made since a wake-up, kept so that one serves every subscriber who is level.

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
type Question = (Topic, StoreKey, Position, Option<Barcode>, usize);

#[derive(Default)]
pub(crate) struct Round {
    pub(super) clocks: OnceCell<Vec<(StoreKey, i64)>>,
    pages: Mutex<HashMap<Question, Arc<OnceCell<Page>>>>,
}

impl Round {
    pub(super) async fn page(&self, question: Question, read: impl Future<Output = Result<Page>>) -> Result<Page> {
        let answer = {
            let mut pages = self.pages.lock();
            if pages.len() >= PAGES_KEPT && !pages.contains_key(&question) {
                pages.clear();
            }
            pages.entry(question).or_default().clone()
        };
        answer.get_or_try_init(|| read).await.cloned()
    }
}
