//! Reads the `propertyMappings` inside a fabric.js file.

use serde_json::Value;
use shelfgraph_domain::scenarios::facts::VARIABLES;

use super::Mapping;

/// Reads a list of mappings, or a map from objects to mappings. If `owner` is given, every mapping belongs to that
/// object. An entry of the result is `None` if that mapping cannot be read.
pub fn read(mappings: &Value, owner: Option<&str>) -> Vec<Option<Mapping>> {
    match mappings {
        Value::Null => Vec::new(),
        Value::Array(list) => list.iter().map(|entry| mapping(entry, owner)).collect(),
        Value::Object(map) => map.iter().map(|(object, entry)| mapping(entry, owner.or(Some(object)))).collect(),
        other => vec![mapping(other, owner)],
    }
}

fn mapping(entry: &Value, owner: Option<&str>) -> Option<Mapping> {
    let first = |keys: &[&str]| keys.iter().find_map(|&key| entry[key].as_str());
    let object = owner.or_else(|| first(&["object", "objectId", "id", "name"]))?.to_owned();
    let value = entry.as_str().or_else(|| first(&["value", "expression", "property"]))?;
    let is_a_bare_field = value.chars().all(|c| c.is_alphanumeric() || matches!(c, '_' | '.'))
        && !VARIABLES.contains(&value.split('.').next()?);
    let value = if is_a_bare_field { format!("item.{value}") } else { value.to_owned() };
    Some(Mapping { object, value, element: first(&["element"]).map(Into::into) })
}
