//! Free-form values that callers hang on assets, links and ECC models.

use crate::item::Properties;
use crate::refusal::{Checked, at_most};
use crate::{Patch, limits};

/// Key by key: null removes a key, and a null patch all of them.
pub fn merge(properties: &mut Properties, patch: &Patch<Properties>) -> Checked<()> {
    match patch {
        None => return Ok(()),
        Some(None) => properties.clear(),
        Some(Some(given)) => properties.extend(given.clone()),
    }
    properties.retain(|_, value| !value.is_null());
    check_size(properties)
}

pub fn check_size(properties: &Properties) -> Checked<()> {
    at_most(size(properties), limits::PROPERTIES_BYTES.get(), "bytes of properties")
}

pub fn size(properties: &Properties) -> usize {
    serde_json::to_vec(properties).map_or(0, |json| json.len())
}
