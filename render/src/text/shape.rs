//! From characters to glyphs, in reading order and in font units, so that it is done once for all sizes.

use std::borrow::Cow;
use std::cell::RefCell;
use std::ops::Range;

use harfrust::{Buffer, Direction, ShapeOptions, ShaperFont};
use unicode_bidi::{Level, ParagraphBidiInfo};
use unicode_linebreak::{BreakOpportunity, linebreaks};
use unicode_normalization::{UnicodeNormalization, is_nfc};
use unicode_script::{Script, UnicodeScript};

use super::face::Font;

thread_local! {
    static BUFFER: RefCell<Buffer> = RefCell::new(Buffer::new());
}

pub struct Shaped {
    pub(super) font: Font,
    pub(super) glyphs: Vec<ShapedGlyph>,
    /// The direction of the whole.
    pub(super) level: Level,
    /// The first character that no face has.
    pub missing: Option<char>,
}

#[derive(Clone, Copy)]
pub(super) struct ShapedGlyph {
    pub face: u8,
    pub id: u16,
    /// What shaping added to the glyph's own advance, which hinting will replace. `None` takes no room.
    pub kerning: Option<f32>,
    pub offset: [f32; 2],
    pub level: Level,
    pub before: Boundary,
    pub is_space: bool,
    cluster: usize,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Boundary {
    InsideCharacter,
    InsideWord,
    Word,
    Line,
}

/// A stretch that one face can shape in one go.
#[derive(Clone, Copy, PartialEq)]
struct Style {
    face: usize,
    level: Level,
    script: Script,
}

impl Shaped {
    pub fn new(text: &str, font: Font) -> Self {
        let text = composed(text);
        let bidi = (!text.is_ascii()).then(|| ParagraphBidiInfo::new(&text, None));
        let level = bidi.as_ref().map_or(Level::ltr(), |bidi| bidi.paragraph_level);
        let mut shaped = Self { font, glyphs: Vec::with_capacity(text.len()), level, missing: None };
        for (range, style) in stretches(&text, font, |at| bidi.as_ref().map_or(level, |bidi| bidi.levels[at])) {
            BUFFER.with_borrow_mut(|buffer| shaped.add(&text, range, style, buffer));
        }
        shaped.mark_breaks(&text);
        shaped
    }

    pub fn is_left_to_right(&self) -> bool {
        self.glyphs.iter().all(|glyph| glyph.level.is_ltr())
    }

    fn add(&mut self, text: &str, range: Range<usize>, style: Style, buffer: &mut Buffer) {
        let face = self.font.0[style.face];
        let direction = if style.level.is_rtl() { Direction::RightToLeft } else { Direction::LeftToRight };
        let script = style.script.short_name().parse().ok();
        buffer.clear();
        buffer.set_direction(direction);
        buffer.set_script(script);
        for (at, character) in text[range.clone()].char_indices() {
            buffer.push(if is_blank(character) { ' ' } else { character }.into(), (range.start + at) as u32);
        }
        let plan = face.plan(script, direction);
        if harfrust::shape(&ShaperFont::new(&face.shaper), buffer, ShapeOptions::new().plan(Some(&plan))).is_err() {
            self.missing = self.missing.or(text[range].chars().next());
            return;
        }
        let first = self.glyphs.len();
        for (info, position) in buffer.glyph_infos().iter().zip(buffer.glyph_positions()) {
            let cluster = info.cluster as usize;
            let character = text[cluster..].chars().next();
            if info.glyph_id == 0 {
                self.missing = self.missing.or(character);
            }
            let own_advance = face.advances.advance_width(info.glyph_id.into()).unwrap_or(0.0);
            self.glyphs.push(ShapedGlyph {
                face: style.face as u8,
                id: info.glyph_id as u16,
                kerning: (position.x_advance != 0).then_some(position.x_advance as f32 - own_advance),
                offset: [position.x_offset as f32, -position.y_offset as f32],
                level: style.level,
                before: Boundary::InsideCharacter,
                is_space: character.is_some_and(is_blank),
                cluster,
            });
        }
        if style.level.is_rtl() {
            self.glyphs[first..].reverse();
        }
    }

    fn mark_breaks(&mut self, text: &str) {
        let mut breaks = linebreaks(text).peekable();
        for cluster in self.glyphs.chunk_by_mut(|a, b| a.cluster == b.cluster) {
            let start = cluster[0].cluster;
            while breaks.next_if(|&(at, _)| at < start).is_some() {}
            cluster[0].before = match breaks.next_if(|&(at, _)| at == start) {
                Some((_, BreakOpportunity::Mandatory)) => Boundary::Line,
                Some((_, BreakOpportunity::Allowed)) => Boundary::Word,
                None => Boundary::InsideWord,
            };
        }
    }
}

fn composed(text: &str) -> Cow<'_, str> {
    if text.is_ascii() || is_nfc(text) { text.into() } else { text.nfc().collect::<String>().into() }
}

fn is_blank(character: char) -> bool {
    character.is_control() || matches!(character, ' ' | '\u{2028}' | '\u{2029}')
}

/// Digits, spaces and marks have no script of their own, and join the stretch that they are in.
fn stretches(text: &str, font: Font, level_at: impl Fn(usize) -> Level) -> Vec<(Range<usize>, Style)> {
    let mut stretches: Vec<(Range<usize>, Style)> = Vec::new();
    for (at, character) in text.char_indices() {
        let (face, script) = match character {
            'A'..='Z' | 'a'..='z' => (0, Script::Latin),
            '\0'..='\x7f' => (0, Script::Common),
            _ => (font.face_for(character).unwrap_or(0), character.script()),
        };
        let (end, style) = (at + character.len_utf8(), Style { face, level: level_at(at), script });
        match stretches.last_mut() {
            Some((range, last)) if (last.face, last.level) == (style.face, style.level) => {
                let is_shared = |script| matches!(script, Script::Common | Script::Inherited);
                if is_shared(last.script) {
                    last.script = script;
                }
                if is_shared(script) || last.script == script {
                    range.end = end;
                } else {
                    stretches.push((at..end, style));
                }
            }
            _ => stretches.push((at..end, style)),
        }
    }
    stretches
}
