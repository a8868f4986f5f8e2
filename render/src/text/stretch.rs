//! Splits text into stretches that one face can shape in one go.

use std::ops::Range;
use std::sync::Arc;

use unicode_bidi::Level;
use unicode_script::{Script, UnicodeScript};

use super::face::Face;
use super::font::Font;

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Style {
    pub face: u8,
    pub level: Level,
    pub script: Script,
}

pub(super) fn is_blank(character: char) -> bool {
    character.is_control() || matches!(character, ' ' | '\u{2028}' | '\u{2029}')
}

/// Returns whether the character is a joiner, a direction mark or a variation selector. The shaper uses these, and then
/// hides them.
fn is_invisible(character: char) -> bool {
    matches!(character, '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{2069}')
        || matches!(character, '\u{fe00}'..='\u{fe0f}')
}

/// Digits, spaces and marks have no script of their own, and join the stretch that they are in.
/// `faces` starts with the named and the built-in one, and gains each fallback that is needed.
pub(super) fn stretches(
    text: &str,
    font: &Font,
    faces: &mut Vec<Arc<Face>>,
    level_at: impl Fn(usize) -> Level,
) -> Vec<(Range<usize>, Style)> {
    let leading = faces.len();
    let is_shared = |script| matches!(script, Script::Common | Script::Inherited);
    let mut stretches: Vec<(Range<usize>, Style)> = Vec::new();
    for (at, character) in text.char_indices() {
        let script = character.script();
        let last = stretches.last().map(|(_, style)| *style);
        // A combining mark uses the face of its letter, and a word stays in the fallback face in which it began.
        let stays = |last: &Style| {
            let goes_on = script == Script::Inherited || (script == last.script && usize::from(last.face) >= leading);
            is_invisible(character) || (goes_on && faces[usize::from(last.face)].has(character))
        };
        let face = match last.filter(stays) {
            Some(last) => last.face,
            None => face_for(if is_blank(character) { ' ' } else { character }, font, faces, leading).unwrap_or(0),
        };
        let end = at + character.len_utf8();
        let style = Style { face, level: level_at(at), script };
        match stretches.last_mut() {
            Some((range, last))
                if (last.face, last.level) == (style.face, style.level)
                    && (is_shared(last.script) || is_shared(script) || last.script == script) =>
            {
                range.end = end;
                if is_shared(last.script) {
                    last.script = script;
                }
            }
            _ => stretches.push((at..end, style)),
        }
    }
    stretches
}

fn face_for(character: char, font: &Font, faces: &mut Vec<Arc<Face>>, leading: usize) -> Option<u8> {
    let index = faces[..leading].iter().position(|face| face.has(character)).or_else(|| {
        let fallback = font.fallback(character)?;
        faces.iter().position(|face| Arc::ptr_eq(face, &fallback)).or_else(|| {
            faces.push(fallback);
            Some(faces.len() - 1)
        })
    });
    index?.try_into().ok()
}
