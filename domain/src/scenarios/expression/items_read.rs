//! Which of an ESL's linked items some expressions read.

use std::collections::BTreeSet;

use super::path::{Path, Step};

#[derive(Clone, Debug, Default)]
pub struct ItemsRead {
    indexes: BTreeSet<usize>,
    /// Whether an expression reads the whole list of items.
    pub all: bool,
}

impl ItemsRead {
    pub(super) fn note(&mut self, path: &Path) {
        match (path.variable(), path.0.get(1)) {
            ("item", _) => _ = self.indexes.insert(0),
            ("items", Some(Step::Index(index))) => _ = self.indexes.insert(*index),
            ("items", _) => self.all = true,
            _ => {}
        }
    }

    pub fn is_empty(&self) -> bool {
        !self.all && self.indexes.is_empty()
    }

    pub fn has(&self, index: usize) -> bool {
        self.all || self.indexes.contains(&index)
    }
}
