//! Checks a document before it is parsed, and refuses one that would exhaust the parser's stack or the memory.

use shelfgraph_domain::refusal::{Checked, at_most};

const BRACKETS: usize = 100;
const NAME_BYTES: usize = 256;
/// The bytes that the parser needs for a name, a number, a string or a bracket. This is a measured value plus a margin.
const TOKEN: usize = 320;
/// The bytes that are counted for each extra letter of a long name. For an unknown name, validation compares each of
/// its letters with every name that it knows.
const LETTER: usize = 256;
const USUAL_NAME_BYTES: usize = 32;

/// Returns the memory that parsing will take.
pub fn check(document: &str) -> Checked<usize> {
    let mut rest = document.as_bytes();
    let mut depth = 0_usize;
    let mut size = document.len();
    let mut is_in_arguments = false;
    while let Some((&byte, after)) = rest.split_first() {
        rest = match (byte, after) {
            (b'"', [b'"', b'"', block @ ..]) => {
                let after = past(block, b"\"\"\"", |rest| rest.starts_with(b"\\\"\"\"").then_some(4));
                // The parser makes a list of the lines of a block string.
                size += block[..block.len() - after.len()].iter().filter(|byte| is_line_end(byte)).count() * 32;
                after
            }
            (b'"', _) => past(after, b"\"", |rest| rest.starts_with(b"\\").then_some(2)),
            (b'#', _) => &after[after.iter().position(is_line_end).unwrap_or(after.len())..],
            _ if is_in_word(&byte) => {
                let length = rest.iter().take_while(|byte| is_in_word(byte)).count();
                at_most(length, NAME_BYTES, "bytes in a name")?;
                size += length.saturating_sub(USUAL_NAME_BYTES) * LETTER;
                &rest[length..]
            }
            _ => after,
        };
        match byte {
            b'{' | b'[' | b'(' => depth += 1,
            b'}' | b']' | b')' => depth = depth.saturating_sub(1),
            _ => {}
        }
        if matches!(byte, b'(' | b')') {
            is_in_arguments = byte == b'(';
        } else if matches!(byte, b'"' | b'{' | b'[' | b'$' | b'-') || is_in_word(&byte) {
            // A field takes more memory than a token inside an argument does.
            size += if is_in_arguments { TOKEN } else { 2 * TOKEN };
        }
        at_most(depth, BRACKETS, "levels of brackets")?;
    }
    Ok(size)
}

fn is_line_end(byte: &u8) -> bool {
    matches!(byte, b'\n' | b'\r')
}

fn is_in_word(byte: &u8) -> bool {
    byte.is_ascii_alphanumeric() || *byte == b'_'
}

/// Returns the bytes after the end of a string. `escape` gives the length of the escape sequence at the start of its
/// input, if there is one.
fn past<'a>(mut rest: &'a [u8], end: &[u8], escape: impl Fn(&[u8]) -> Option<usize>) -> &'a [u8] {
    while !rest.is_empty() && !rest.starts_with(end) {
        rest = rest.get(escape(rest).unwrap_or(1)..).unwrap_or_default();
    }
    rest.get(end.len()..).unwrap_or_default()
}
