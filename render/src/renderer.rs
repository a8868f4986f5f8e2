//! Keeps prepared designs, so that each is validated and compiled once for each panel.

use std::sync::Arc;

use foldhash::HashMap;
use parking_lot::RwLock;
use serde_json::Value;
use shelfgraph_domain::esl_type::Panel;
use shelfgraph_domain::expression::Scope;
use shelfgraph_domain::label::{Hash, ImageSource};
use shelfgraph_domain::library::DesignDocument;
use shelfgraph_domain::money::MoneyFormat;
use shelfgraph_domain::refusal::Checked;

use crate::built_in;
use crate::document::Document;
use crate::prepared::PreparedDesign;

const KEPT_BYTES: usize = 32 << 20;

#[derive(Default)]
pub struct Renderer {
    kept: RwLock<Kept>,
}

#[derive(Default)]
struct Kept {
    designs: HashMap<Hash, HashMap<Panel, Arc<PreparedDesign>>>,
    bytes: usize,
}

impl Renderer {
    pub(crate) fn studio(
        &self,
        document: &DesignDocument,
        scope: &Scope,
        money: &MoneyFormat,
    ) -> Checked<Arc<PreparedDesign>> {
        let json = || serde_json::from_str(&document.json).unwrap_or_default();
        self.prepared(document.digest, ImageSource::Studio, json, scope, money)
    }

    pub(crate) fn built_in(&self, scope: &Scope, money: &MoneyFormat) -> Checked<Arc<PreparedDesign>> {
        let (panel, items) = (&scope.facts().device.panel, scope.facts().items.len());
        self.prepared(Hash(items as u128), ImageSource::Fallback, || built_in::layout(panel, items), scope, money)
    }

    fn prepared(
        &self,
        digest: Hash,
        source: ImageSource,
        json: impl FnOnce() -> Value,
        scope: &Scope,
        money: &MoneyFormat,
    ) -> Checked<Arc<PreparedDesign>> {
        let panel = &scope.facts().device.panel;
        if let Some(design) = self.kept.read().designs.get(&digest).and_then(|panels| panels.get(panel)) {
            return Ok(design.clone());
        }
        let design = Arc::new(PreparedDesign::new(Document::read(json())?, digest, source, panel, scope, money));
        let mut kept = self.kept.write();
        if kept.bytes > KEPT_BYTES {
            *kept = Kept::default();
        }
        kept.bytes += design.weight();
        kept.designs.entry(digest).or_default().insert(panel.clone(), design.clone());
        Ok(design)
    }
}
