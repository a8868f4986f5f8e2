//! Estimates of the memory that values take once they are parsed, which can be fifty times that of their text.

use async_graphql::Value;

/// A value's place in its list or object, with the room that these leave when they grow.
pub const PLACE: usize = 96;
/// What a member of an object takes besides: its name and its hash.
pub const KEY: usize = 64;
/// A list or an object starts with room for several values.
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
