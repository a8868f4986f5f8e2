//! Free-form values that callers add to assets, links and ECC models.

use serde_json::Value;

use crate::items::Properties;
use crate::refusal::{Checked, Code, Refusal, at_most};
use crate::{Patch, limits};

/// Merges a patch key by key. A null value removes its key, and a null patch removes all keys.
pub fn merge(properties: &mut Properties, patch: &Patch<Properties>) -> Checked<()> {
    match patch {
        None => return Ok(()),
        Some(None) => properties.clear(),
        Some(Some(given)) => properties.extend(given.clone()),
    }
    properties.retain(|_, value| !value.is_null());
    check_size(properties)
}

/// Refuses a value that is nested too deeply. Common JSON parsers stop at 128 levels, and our records and answers add
/// their own levels around a value.
pub fn check_depth(value: &Value) -> Checked<()> {
    if is_deeper(value, limits::JSON_DEPTH) {
        let message = format!("its lists and objects are nested deeper than the limit of {}", limits::JSON_DEPTH);
        return Err(Refusal::new(Code::TooLarge, message));
    }
    Ok(())
}

fn is_deeper(value: &Value, levels: usize) -> bool {
    let is_too_deep = |inner| is_deeper(inner, levels - 1);
    match value {
        Value::Array(list) => levels == 0 || list.iter().any(is_too_deep),
        Value::Object(record) => levels == 0 || record.values().any(is_too_deep),
        _ => false,
    }
}

pub fn check_size(properties: &Properties) -> Checked<()> {
    at_most(size(properties), limits::PROPERTIES_BYTES.get(), "bytes of properties")
}

pub fn size(properties: &Properties) -> usize {
    serde_json::to_vec(properties).map_or(0, |json| json.len())
}
