//! Meters the most common lists of ESLs, links and items without looking at each field.
//!
//! Metering each field makes a result page a third slower. But in a *plain page*, each record appears once, and only
//! three things can grow beyond what the document says: a link's items, their texts, and an ESL's problems. So their
//! resolvers count those, and the rest is counted from the document.

use std::sync::Arc;

use async_graphql::Context;
use async_graphql::parser::types::{ExecutableDocument, Selection, SelectionSet};

use super::Meter;
use super::fields::RUNNING;
use super::weight::VALUE_BYTES;
use crate::fault::Result;

/// Each field that has fields of its own, with the objects that may be asked for inside it.
const SHAPE: [(&str, &[&str]); 8] = [
    (ROOT, &["store"]),
    ("store", &["esls", "items", "links"]),
    ("esls", &["nodes", "pageInfo"]),
    ("links", &["nodes", "pageInfo"]),
    ("items", &["nodes", "pageInfo", "item"]),
    ("nodes", &["esl", "image", "items", "link", "problems", "type"]),
    ("esl", &["image", "problems", "type"]),
    ("link", &["items"]),
];
const ROOT: &str = "";

pub struct PlainPage {
    meter: Arc<Meter>,
    /// The most values that the query asks of one linked item or one problem.
    values_of_an_entry: usize,
}

impl PlainPage {
    /// `None` if the query has another shape. The document's size and fragments must have been checked.
    pub(super) fn of(document: &ExecutableDocument, query: &SelectionSet, meter: &Arc<Meter>) -> Option<Self> {
        let mut page = Self { meter: meter.clone(), values_of_an_entry: 0 };
        page.count_values(document, query, ROOT).map(|_| page)
    }

    fn count_values(&mut self, document: &ExecutableDocument, set: &SelectionSet, parent: &str) -> Option<usize> {
        let mut values = 0;
        for selection in &set.items {
            values += match &selection.node {
                Selection::Field(field) if field.node.selection_set.node.items.is_empty() => 1,
                Selection::Field(field) => {
                    let name = field.node.name.node.as_str();
                    SHAPE.iter().find(|(outer, inner)| *outer == parent && inner.contains(&name))?;
                    let inside = self.count_values(document, &field.node.selection_set.node, name)?;
                    if name == "problems" || (name == "items" && parent != "store") {
                        self.values_of_an_entry = self.values_of_an_entry.max(inside);
                    }
                    1 + inside
                }
                Selection::InlineFragment(inline) => {
                    self.count_values(document, &inline.node.selection_set.node, parent)?
                }
                Selection::FragmentSpread(spread) => {
                    let fragment = document.fragments.get(&spread.node.fragment_name.node)?;
                    self.count_values(document, &fragment.node.selection_set.node, parent)?
                }
            };
        }
        Some(values)
    }

    /// Counts a list's entries. The first entry has been counted from the document.
    pub fn count_entries<T>(ctx: &Context<'_>, list: Vec<T>) -> Result<Vec<T>> {
        if list.len() > 1
            && let Some(page) = ctx.data_opt::<Self>()
        {
            page.meter.add_answer((list.len() - 1) * (RUNNING + page.values_of_an_entry * VALUE_BYTES), 0)?;
        }
        Ok(list)
    }

    /// Counts the texts of a record that is read once, but may be in the answer many times.
    pub fn count_text(ctx: &Context<'_>, bytes: usize) -> Result<()> {
        match (bytes > VALUE_BYTES).then(|| ctx.data_opt::<Self>()).flatten() {
            Some(page) => page.meter.add_answer(bytes, 0),
            None => Ok(()),
        }
    }
}
