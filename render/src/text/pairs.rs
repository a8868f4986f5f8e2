//! Shapes plain Latin text from a table of character pairs. That works because, in the built-in font, the position of
//! such a glyph depends only on its pair with the next character.

use std::sync::atomic::{AtomicI16, Ordering};

use harfrust::Direction;
use unicode_script::{Script, UnicodeScript};

use super::face::{Cut, Face};

/// The table has a slot for each character up to the end of Latin Extended-A.
const SLOTS: usize = 0x180;
/// Prices and names also use these signs. They take the slots of control characters.
const SIGNS: [char; 6] = ['€', '\u{202f}', '−', '–', '’', '…'];

const UNKNOWN: i16 = 0;
/// This entry marks a pair that the table cannot shape, such as a ligature. Any other known entry is twice the kerning,
/// plus one.
const NOT_PLAIN: i16 = 2;

pub(super) struct Pairs {
    ids: [u16; SLOTS],
    /// Each entry is filled from the shaper when its pair is first met. The first half is for text without letters, and
    /// the second half is for Latin text.
    kerning: Box<[AtomicI16]>,
}

fn slot(character: char) -> Option<usize> {
    match character {
        ' '..='~' | '\u{a0}'..='\u{ac}' | '\u{ae}'..='\u{17f}' => Some(character as usize),
        _ => SIGNS.iter().position(|&sign| sign == character),
    }
}

impl Pairs {
    fn new(face: &Face) -> Self {
        let character = |slot: usize| SIGNS.get(slot).copied().or(char::from_u32(slot as u32));
        Self {
            ids: std::array::from_fn(|slot| character(slot).and_then(|c| face.glyph_id(c)).unwrap_or(0)),
            kerning: (0..2 * SLOTS * SLOTS).map(|_| AtomicI16::new(UNKNOWN)).collect(),
        }
    }

    /// Gives the same glyphs as the shaper would. It stops and returns `None` at any character or pair that is not
    /// plain.
    pub fn shape(face: &Face, text: &str, mut add: impl FnMut(Cut, char)) -> Option<()> {
        let pairs = face.pairs.get_or_init(|| Self::new(face));
        let is_latin =
            text.chars().any(|c| c.is_ascii_alphabetic() || (c.is_alphabetic() && c.script() == Script::Latin));
        let mut characters = text.char_indices().peekable();
        while let Some((at, character)) = characters.next() {
            let id = Some(pairs.ids[slot(character)?]).filter(|&id| id > 0)?;
            let kerning =
                characters.peek().map_or(Some(0), |&(_, next)| pairs.kerning(face, [character, next], is_latin))?;
            add(Cut { id, kerning: Some(kerning), offset: [0; 2], cluster: at as u32 }, character);
        }
        Some(())
    }

    #[inline]
    fn kerning(&self, face: &Face, pair: [char; 2], is_latin: bool) -> Option<i16> {
        let slots = [slot(pair[0])?, slot(pair[1])?];
        let entry = &self.kerning[(usize::from(is_latin) * SLOTS + slots[0]) * SLOTS + slots[1]];
        if entry.load(Ordering::Relaxed) == UNKNOWN {
            let kerning = ask_the_shaper(face, pair, slots.map(|slot| self.ids[slot]), is_latin);
            entry.store(kerning.map_or(NOT_PLAIN, |kerning| kerning * 2 + 1), Ordering::Relaxed);
        }
        Some(entry.load(Ordering::Relaxed)).filter(|&entry| entry != NOT_PLAIN).map(|entry| entry >> 1)
    }
}

#[cold]
fn ask_the_shaper(face: &Face, pair: [char; 2], ids: [u16; 2], is_latin: bool) -> Option<i16> {
    let script = if is_latin { Script::Latin } else { Script::Common };
    match face.shape(pair.into_iter().enumerate(), script, Direction::LeftToRight)?[..] {
        [first @ Cut { offset: [0, 0], .. }, second @ Cut { offset: [0, 0], kerning: Some(0), .. }] => {
            first.kerning.filter(|_| [first.id, second.id] == ids)
        }
        _ => None,
    }
}
