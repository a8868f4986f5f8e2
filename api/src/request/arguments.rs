//! Estimates the memory of arguments. The executor copies a variable wherever it is used, and copies arguments each
//! time their field runs.

use std::collections::HashMap;

use async_graphql::{Name, Positioned, Variables};
use async_graphql_value::Value;

use super::size;
use super::size::{CONTAINER, KEY, PLACE};

/// Each use of a variable costs this many bytes, because validation keeps a record or an error for it.
const USE: usize = 256;

/// The size of each variable.
pub struct Sizes(HashMap<Name, usize>);

impl Sizes {
    pub fn of(variables: &Variables) -> Self {
        let sizes = variables.iter().map(|(name, value)| (name, size::of_value(value)));
        // Small variables are left out, so that an ordinary request builds no table.
        Self(sizes.filter(|(_, size)| *size > USE).map(|(name, size)| (name.clone(), size)).collect())
    }

    pub fn of_arguments(&self, arguments: &[(Positioned<Name>, Positioned<Value>)]) -> usize {
        arguments.iter().map(|(_, value)| self.of_value(&value.node)).fold(0, usize::saturating_add)
    }

    fn of_value(&self, value: &Value) -> usize {
        match value {
            Value::Variable(name) => self.0.get(name).copied().unwrap_or(USE),
            Value::String(text) => text.len(),
            Value::List(list) => list
                .iter()
                .map(|value| PLACE.saturating_add(self.of_value(value)))
                .fold(CONTAINER, usize::saturating_add),
            Value::Object(members) => members
                .values()
                .map(|value| (PLACE + KEY).saturating_add(self.of_value(value)))
                .fold(CONTAINER, usize::saturating_add),
            _ => 0,
        }
    }
}
