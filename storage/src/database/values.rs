//! The values that go into a statement, and the two forms in which records are stored.

use serde::Serialize;
use serde::de::DeserializeOwned;

const USUAL_BYTES: usize = 512;

/// A parameter as the database takes it.
#[derive(Clone)]
pub(crate) enum Param {
    Integer(Option<i64>),
    Boolean(Option<bool>),
    Text(Option<String>),
    Bytes(Option<Vec<u8>>),
    Integers(Vec<i64>),
    Texts(Vec<String>),
}

/// A value that is stored as a JSON document.
pub(crate) struct Json<T>(pub T);

/// A value that is stored as MessagePack, without the names of its fields. It is for the records that each change
/// rewrites. A new field goes last, with `#[serde(default)]`, and no field is ever skipped.
pub(crate) struct Packed<T>(pub T);

impl<T: Serialize> Packed<T> {
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = Vec::with_capacity(USUAL_BYTES);
        rmp_serde::encode::write(&mut bytes, &self.0).expect("a record can be written to memory");
        bytes
    }
}

pub(crate) fn to_json(value: &impl Serialize) -> String {
    let mut text = Vec::with_capacity(USUAL_BYTES);
    serde_json::to_writer(&mut text, value).expect("records have only text for keys");
    String::from_utf8(text).expect("JSON is text")
}

/// Parses JSON without a limit on depth, because format 1 has records that nest deeper than the parser's usual limit.
/// The limits on requests have already bounded their depth.
pub(super) fn from_json<T: DeserializeOwned>(text: &str) -> serde_json::Result<T> {
    let mut parser = serde_json::Deserializer::from_str(text);
    parser.disable_recursion_limit();
    let record = T::deserialize(&mut parser)?;
    parser.end().map(|()| record)
}

/// A list goes to the database in key order, with each value once.
pub(super) fn sorted<T: Ord>(mut list: Vec<T>) -> Vec<T> {
    list.sort_unstable();
    list.dedup();
    list
}
