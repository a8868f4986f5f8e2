//! Refuses a document whose brackets nest deeply enough to exhaust the parser's stack.

use shelfgraph_domain::refusal::{Checked, at_most};

const BRACKETS: usize = 100;

pub fn check(document: &str) -> Checked<()> {
    let (mut rest, mut depth) = (document.as_bytes(), 0_usize);
    while let Some((&byte, after)) = rest.split_first() {
        rest = match (byte, after) {
            (b'"', [b'"', b'"', block @ ..]) => {
                past(block, b"\"\"\"", |rest| rest.starts_with(b"\\\"\"\"").then_some(4))
            }
            (b'"', _) => past(after, b"\"", |rest| rest.starts_with(b"\\").then_some(2)),
            (b'#', _) => &after[after.iter().position(|byte| matches!(byte, b'\n' | b'\r')).unwrap_or(after.len())..],
            _ => after,
        };
        match byte {
            b'{' | b'[' | b'(' => depth += 1,
            b'}' | b']' | b')' => depth = depth.saturating_sub(1),
            _ => {}
        }
        at_most(depth, BRACKETS, "levels of brackets")?;
    }
    Ok(())
}

/// What follows the end of a string. `escape` gives the length of an escape sequence that starts here.
fn past<'a>(mut rest: &'a [u8], end: &[u8], escape: impl Fn(&[u8]) -> Option<usize>) -> &'a [u8] {
    while !rest.is_empty() && !rest.starts_with(end) {
        rest = rest.get(escape(rest).unwrap_or(1)..).unwrap_or_default();
    }
    rest.get(end.len()..).unwrap_or_default()
}
