//! Keeps prepared designs, so that each is validated and compiled once for each panel.

use std::sync::Arc;

use foldhash::HashMap;
use parking_lot::RwLock;
use serde_json::Value;
use shelfgraph_domain::esl_type::Panel;
use shelfgraph_domain::expression::Scope;
use shelfgraph_domain::label::{Hash, ImageSource};
use shelfgraph_domain::library::DesignDocument;
use shelfgraph_domain::limits;
use shelfgraph_domain::store::Store;
use shelfgraph_domain::upload::Uploads;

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

/// One ESL, as a design is drawn for it.
#[derive(Clone, Copy)]
pub(crate) struct Subject<'a, 'facts> {
    pub scope: &'a Scope<'facts>,
    pub store: &'a Store,
    pub uploads: &'a Uploads,
}

impl Renderer {
    /// At the document's own size, in the colours of the subject's panel.
    pub(crate) fn designed(
        &self,
        document: &DesignDocument,
        source: ImageSource,
        subject: Subject,
    ) -> Checked<Arc<PreparedDesign>> {
        let colors = subject.scope.facts().device.panel.colors.clone();
        let panel = Panel { width: document.width, height: document.height, colors };
        self.prepared(
            document.digest,
            source,
            || serde_json::from_str(&document.json).unwrap_or_default(),
            &panel,
            subject,
        )
    }

    pub(crate) fn built_in(&self, subject: Subject) -> Checked<Arc<PreparedDesign>> {
        let (panel, items) = (&subject.scope.facts().device.panel, subject.scope.facts().items.len());
        self.prepared(Hash(items as u128), ImageSource::Fallback, || built_in::layout(panel, items), panel, subject)
    }

    fn prepared(
        &self,
        digest: Hash,
        source: ImageSource,
        json: impl FnOnce() -> Value,
        panel: &Panel,
        subject: Subject,
    ) -> Checked<Arc<PreparedDesign>> {
        let digest = Hash(digest.0 ^ subject.uploads.fonts_digest.0 ^ (source as u128) << 64);
        if let Some(design) = self.kept.read().designs.get(&digest).and_then(|panels| panels.get(panel)) {
            return Ok(design.clone());
        }
        let design = Arc::new(PreparedDesign::new(
            limits::lifted(|| Document::read(json()))?,
            digest,
            source,
            panel,
            subject.scope,
            &subject.store.money,
        ));
        let mut kept = self.kept.write();
        if kept.bytes > KEPT_BYTES {
            *kept = Kept::default();
        }
        kept.bytes += design.weight();
        kept.designs.entry(digest).or_default().insert(panel.clone(), design.clone());
        Ok(design)
    }
}
