//! Converts characters to glyphs, in reading order. The result is in font units, so a text is shaped once for all
//! sizes.

use std::borrow::Cow;
use std::sync::{Arc, LazyLock};

use harfrust::Direction;
use icu_segmenter::{LineSegmenter, LineSegmenterBorrowed};
use unicode_bidi::{Level, ParagraphBidiInfo};
use unicode_linebreak::{BreakClass, BreakOpportunity, break_property, linebreaks};
use unicode_normalization::{UnicodeNormalization, is_nfc};
use unicode_script::Script;

use super::face::{Cut, Face};
use super::font::Font;
use super::pairs::Pairs;
use super::stretch::{is_blank, stretches};

/// Finds the words of Thai, Lao, Khmer and Burmese, which are written without spaces.
static DICTIONARY: LazyLock<LineSegmenterBorrowed> =
    LazyLock::new(|| LineSegmenter::new_dictionary(Default::default()));

pub struct Shaped {
    /// The named face if there is one, the built-in one, and the fallbacks that were needed.
    pub(super) faces: Vec<Arc<Face>>,
    built_in: u8,
    pub(super) glyphs: Vec<ShapedGlyph>,
    /// The direction of the text as a whole.
    pub(super) level: Level,
    /// The text is Latin and uses the built-in font, so it stays within that font's line height.
    pub(super) is_plain: bool,
    /// The text has characters with so many strokes that they need more pixels than letters do.
    pub(super) is_intricate: bool,
    /// The first character that no face has.
    pub missing: Option<char>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct ShapedGlyph {
    pub face: u8,
    pub cut: Cut,
    pub level: Level,
    pub before: Boundary,
    pub is_space: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Boundary {
    InsideCharacter,
    InsideWord,
    Word,
    Line,
}

impl ShapedGlyph {
    fn new(face: u8, cut: Cut, level: Level, is_space: bool) -> Self {
        Self { face, cut, level, before: Boundary::InsideCharacter, is_space }
    }
}

impl Shaped {
    /// Shapes the text as one line, with no places at which it can break.
    pub fn line(text: &str, font: &Font) -> Self {
        Self::plain(text, font).unwrap_or_else(|| Self::by_the_shaper(&composed(text), font))
    }

    pub fn paragraph(text: &str, font: &Font) -> Self {
        let (mut shaped, text) = Self::plain(text, font).map(|plain| (plain, text.into())).unwrap_or_else(|| {
            let text = composed(text);
            (Self::by_the_shaper(&text, font), text)
        });
        shaped.mark_breaks(&text);
        shaped
    }

    pub fn is_left_to_right(&self) -> bool {
        self.glyphs.iter().all(|glyph| glyph.level.is_ltr())
    }

    pub(super) fn ellipsis(&self) -> ShapedGlyph {
        let id = self.faces[usize::from(self.built_in)].glyph_id('…').unwrap_or(0);
        ShapedGlyph::new(self.built_in, Cut { id, kerning: Some(0), offset: [0; 2], cluster: 0 }, self.level, false)
    }

    fn empty(text: &str, font: &Font, level: Level, is_plain: bool) -> Self {
        Self {
            faces: font.named.iter().chain([font.built_in()]).cloned().collect(),
            built_in: font.named.is_some().into(),
            glyphs: Vec::with_capacity(text.len()),
            level,
            is_plain,
            is_intricate: false,
            missing: None,
        }
    }

    fn plain(text: &str, font: &Font) -> Option<Self> {
        let mut shaped = font.named.is_none().then(|| Self::empty(text, font, Level::ltr(), true))?;
        let add = |cut, character| shaped.glyphs.push(ShapedGlyph::new(0, cut, Level::ltr(), character == ' '));
        Pairs::shape(font.built_in(), text, add).map(|()| shaped)
    }

    fn by_the_shaper(text: &str, font: &Font) -> Self {
        let bidi = (!text.is_ascii()).then(|| ParagraphBidiInfo::new(text, None));
        let level = bidi.as_ref().map_or(Level::ltr(), |bidi| bidi.paragraph_level);
        let mut shaped = Self::empty(text, font, level, false);
        let level_at = |at: usize| bidi.as_ref().map_or(level, |bidi| bidi.levels[at]);
        for (range, style) in stretches(text, font, &mut shaped.faces, level_at) {
            let direction = if style.level.is_rtl() { Direction::RightToLeft } else { Direction::LeftToRight };
            let characters =
                text[range.clone()].char_indices().map(|(at, c)| (range.start + at, if is_blank(c) { ' ' } else { c }));
            let Some(mut cuts) = shaped.faces[usize::from(style.face)].shape(characters, style.script, direction)
            else {
                shaped.missing = shaped.missing.or(text[range].chars().next());
                continue;
            };
            if style.level.is_rtl() {
                cuts.reverse();
            }
            let is_alphabet = matches!(style.script, Script::Common | Script::Latin | Script::Greek | Script::Cyrillic);
            shaped.is_intricate |= !is_alphabet && style.face != shaped.built_in;
            for cut in cuts {
                let character = text[cut.cluster as usize..].chars().next();
                shaped.missing = shaped.missing.or(character.filter(|_| cut.id == 0));
                shaped.glyphs.push(ShapedGlyph::new(style.face, cut, style.level, character.is_some_and(is_blank)));
            }
        }
        shaped
    }

    fn mark_breaks(&mut self, text: &str) {
        let needs_dictionary = |c: char| break_property(c.into()) == BreakClass::ComplexContext;
        let mut words = Vec::new();
        if !self.is_plain && text.contains(needs_dictionary) {
            words.extend(DICTIONARY.segment_str(text));
        }
        let mut breaks = linebreaks(text).peekable();
        for cluster in self.glyphs.chunk_by_mut(|a, b| a.cut.cluster == b.cut.cluster) {
            let start = cluster[0].cut.cluster as usize;
            while breaks.next_if(|&(at, _)| at < start).is_some() {}
            cluster[0].before = match breaks.next_if(|&(at, _)| at == start) {
                Some((_, BreakOpportunity::Mandatory)) => Boundary::Line,
                None if words.binary_search(&start).is_err() => Boundary::InsideWord,
                _ => Boundary::Word,
            };
        }
    }
}

fn composed(text: &str) -> Cow<'_, str> {
    if text.is_ascii() || is_nfc(text) { text.into() } else { text.nfc().collect::<String>().into() }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use shelfgraph_domain::designs::upload::Uploads;

    use super::*;

    #[test]
    fn thai_breaks_between_its_words() {
        let shaped = Shaped::paragraph("ข้าวหอมมะลิ", &Font::new(None, false, &Uploads::default()));
        let starts = shaped.glyphs.iter().skip(1).filter(|glyph| glyph.before == Boundary::Word);
        assert_eq!(Vec::from_iter(starts.map(|glyph| glyph.cut.cluster)), [12, 21]);
    }

    proptest! {
        #![proptest_config(proptest::test_runner::Config { cases: 2000, ..crate::tests::seeded() })]

        #[test]
        fn the_table_of_pairs_agrees_with_the_shaper(
            text in "[ -~]{1,20}|[AVTWYfilrvy.,: -]{1,9}|[0-9 .,€−\u{a0}\u{202f}/-]{1,9}|\
                [ -~\u{a0}-\u{17f}€–’…]{1,20}",
            bold in any::<bool>(),
        ) {
            let uploads = Uploads::default();
            let font = Font::new(None, bold, &uploads);
            if let Some(plain) = Shaped::plain(&text, &font) {
                prop_assert_eq!(plain.glyphs, Shaped::by_the_shaper(&text, &font).glyphs);
            }
        }
    }
}
