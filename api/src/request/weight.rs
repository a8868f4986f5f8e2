//! Weighs a document before it is validated, visiting each fragment once: validation expands them first.

use std::collections::HashMap;

use async_graphql::parser::types::{ExecutableDocument, Field, Selection, SelectionSet};
use async_graphql::{Name, Value, Variables};
use shelfgraph_domain::limits;
use shelfgraph_domain::refusal::at_most;

use crate::fault::{Fault, Result};
use crate::graph::DEFAULT_PAGE;

#[derive(Clone, Copy, Default)]
struct Weight {
    /// With fragments expanded.
    selections: usize,
    aliases: usize,
    depth: usize,
    /// Roughly the values in the answer, besides those under `nodes`.
    cost: usize,
    cost_of_a_node: usize,
}

struct Scales<'a> {
    document: &'a ExecutableDocument,
    variables: &'a Variables,
    fragments: HashMap<&'a Name, Weight>,
}

pub fn check(document: &ExecutableDocument, variables: &Variables) -> Result<()> {
    let mut scales = Scales { document, variables, fragments: HashMap::new() };
    let mut selections = 0;
    for (_, operation) in document.operations.iter() {
        let weight = scales.weigh(&operation.node.selection_set.node, 0)?;
        selections += weight.selections;
        at_most(selections, limits::QUERY_SELECTIONS.get(), "selections, with fragments expanded,")?;
        at_most(weight.cost, limits::QUERY_COST.get(), "values that the answer could hold")?;
        at_most(weight.aliases, limits::QUERY_ALIASES.get(), "aliases, with fragments expanded,")?;
    }
    match document.fragments.keys().find(|name| !scales.fragments.contains_key(name)) {
        Some(unused) => Err(Fault::InvalidRequest(format!("the fragment {unused} is never used"))),
        None => Ok(()),
    }
}

impl<'a> Scales<'a> {
    fn weigh(&mut self, set: &'a SelectionSet, above: usize) -> Result<Weight> {
        let mut total = Weight::default();
        for selection in &set.items {
            at_most(above + 1, limits::QUERY_DEPTH.get(), "levels of fields and fragments")?;
            let part = match &selection.node {
                Selection::Field(field) => self.weigh_field(&field.node, above)?,
                Selection::InlineFragment(inline) => self.weigh(&inline.node.selection_set.node, above + 1)?,
                Selection::FragmentSpread(spread) => self.weigh_fragment(&spread.node.fragment_name.node, above)?,
            };
            total = Weight {
                selections: total.selections + part.selections + 1,
                aliases: total.aliases + part.aliases,
                depth: total.depth.max(part.depth + 1),
                cost: total.cost.saturating_add(part.cost),
                cost_of_a_node: total.cost_of_a_node.saturating_add(part.cost_of_a_node),
            };
            at_most(above + total.depth, limits::QUERY_DEPTH.get(), "levels of fields and fragments")?;
            at_most(total.selections, limits::QUERY_SELECTIONS.get(), "selections, with fragments expanded,")?;
        }
        Ok(total)
    }

    fn weigh_field(&mut self, field: &'a Field, above: usize) -> Result<Weight> {
        let mut inner = self.weigh(&field.selection_set.node, above + 1)?;
        inner.aliases += usize::from(field.alias.is_some());
        let cost =
            inner.cost_of_a_node.saturating_mul(self.page_size(field)).saturating_add(inner.cost).saturating_add(1);
        Ok(match field.name.node.as_str() {
            "nodes" => Weight { cost: 0, cost_of_a_node: cost, ..inner },
            // Each of these goes through many links or a whole store.
            "impact" | "unlinkPreview" | "designImport" => {
                Weight { cost: cost.saturating_add(200_000), cost_of_a_node: 0, ..inner }
            }
            "preview" | "stalePrices" | "displayHistory" => {
                Weight { cost: cost.saturating_add(500), cost_of_a_node: 0, ..inner }
            }
            // Plain lists that lead back to themselves.
            "designs" | "eslTypes" | "scenarios" | "children" | "types" | "fields" | "inputFields" | "args" => {
                Weight { cost: cost.saturating_mul(10), cost_of_a_node: 0, ..inner }
            }
            _ => Weight { cost, cost_of_a_node: 0, ..inner },
        })
    }

    fn weigh_fragment(&mut self, name: &'a Name, above: usize) -> Result<Weight> {
        if let Some(&known) = self.fragments.get(name) {
            return Ok(known);
        }
        let weight = self.weigh(self.fragment(name)?, above + 1)?;
        self.fragments.insert(name, weight);
        Ok(weight)
    }

    fn fragment(&self, name: &Name) -> Result<&'a SelectionSet> {
        let fragment = self
            .document
            .fragments
            .get(name)
            .ok_or_else(|| Fault::InvalidRequest(format!("there is no fragment {name}")))?;
        Ok(&fragment.node.selection_set.node)
    }

    fn page_size(&self, field: &Field) -> usize {
        let variable = |name: Name| self.variables.get(&name).cloned().ok_or(());
        match field.get_argument("first").map(|first| first.node.clone().into_const_with(variable)) {
            Some(Ok(Value::Number(first))) => first.as_u64().unwrap_or(0).min(limits::PAGE_ROWS.get() as u64) as usize,
            _ => DEFAULT_PAGE,
        }
    }
}
