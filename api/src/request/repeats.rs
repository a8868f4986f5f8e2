//! Makes a mutation that is named twice run once, as the specification asks. The executor would run it twice.

use std::collections::{HashMap, HashSet};

use async_graphql::Name;
use async_graphql::parser::types::{
    DocumentOperations, ExecutableDocument, Field, OperationType, Selection, SelectionSet,
};

use crate::fault::{Fault, Result};

/// `document` must have been accepted by `weight::check`, which proves that its fragments have no cycle.
pub fn merge(document: &mut ExecutableDocument) -> Result<()> {
    let operations = match &mut document.operations {
        DocumentOperations::Single(only) => vec![only],
        DocumentOperations::Multiple(all) => all.values_mut().collect(),
    };
    for operation in operations.into_iter().filter(|operation| operation.node.ty == OperationType::Mutation) {
        merge_siblings(&mut operation.node.selection_set.node);
    }
    let mut mutations =
        document.operations.iter().filter(|(_, operation)| operation.node.ty == OperationType::Mutation);
    mutations.try_for_each(|(_, it)| check_each_runs_once(document, &it.node.selection_set.node, &mut HashSet::new()))
}

fn merge_siblings(set: &mut SelectionSet) {
    let mut firsts = HashMap::<Name, usize>::new();
    for selection in std::mem::take(&mut set.items) {
        if let Selection::Field(field) = &selection.node
            && field.node.directives.is_empty()
            && let place = *firsts.entry(field.node.response_key().node.clone()).or_insert(set.items.len())
            && let Some(Selection::Field(first)) = set.items.get_mut(place).map(|first| &mut first.node)
            && is_same_call(&first.node, &field.node)
        {
            first.node.selection_set.node.items.extend(field.node.selection_set.node.items.iter().cloned());
        } else {
            set.items.push(selection);
        }
    }
}

fn is_same_call(a: &Field, b: &Field) -> bool {
    a.name == b.name
        && a.arguments.len() == b.arguments.len()
        && [(a, b), (b, a)]
            .iter()
            .all(|(one, other)| one.arguments.iter().all(|(name, value)| other.get_argument(&name.node) == Some(value)))
}

/// Refuses the repeats that could not be merged. They have different arguments, or are inside a fragment, or have a
/// directive.
fn check_each_runs_once<'a>(
    document: &'a ExecutableDocument,
    set: &'a SelectionSet,
    seen: &mut HashSet<&'a Name>,
) -> Result<()> {
    set.items.iter().try_for_each(|selection| match &selection.node {
        Selection::Field(field) => match &field.node.response_key().node {
            name if field.node.name.node == "__typename" || seen.insert(name) => Ok(()),
            name => Err(Fault::InvalidRequest(format!(
                "the mutation {name} is named twice; name it once, or give each an alias"
            ))),
        },
        Selection::InlineFragment(inline) => check_each_runs_once(document, &inline.node.selection_set.node, seen),
        Selection::FragmentSpread(spread) => {
            let mut fragment = document.fragments.get(&spread.node.fragment_name.node).into_iter();
            fragment.try_for_each(|fragment| check_each_runs_once(document, &fragment.node.selection_set.node, seen))
        }
    })
}
