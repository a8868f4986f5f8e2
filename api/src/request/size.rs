//! Estimates of the memory that values take once they are parsed, which can be fifty times that of their text.

use async_graphql::Value;

/// The bytes that a value takes in its list or object, including the spare capacity that these have after growing.
pub const PLACE: usize = 96;
/// The extra bytes that a member of an object takes for its name and its hash.
pub const KEY: usize = 64;
/// The bytes of an empty list or object, which starts with room for several values.
pub const CONTAINER: usize = 192;

pub fn of_json(text: &[u8]) -> usize {
    let mut size = text.len();
    let mut bytes = text.iter();
    while let Some(byte) = bytes.next() {
        match byte {
            b',' => size += PLACE,
            b':' => size += KEY,
            b'{' | b'[' => size += CONTAINER + PLACE,
            b'"' => {
                while bytes.find(|byte| matches!(byte, b'"' | b'\\')) == Some(&b'\\') {
                    bytes.next();
                }
            }
            _ => {}
        }
    }
    size
}

pub fn of_value(value: &Value) -> usize {
    match value {
        Value::String(text) => text.len(),
        Value::List(list) => CONTAINER + list.iter().map(|value| PLACE + of_value(value)).sum::<usize>(),
        Value::Object(members) => {
            CONTAINER + members.iter().map(|(key, value)| PLACE + KEY + key.len() + of_value(value)).sum::<usize>()
        }
        _ => 0,
    }
}
