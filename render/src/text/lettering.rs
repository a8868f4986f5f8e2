//! Glyphs of one size, each in its place, ready to be measured and painted.

use std::sync::Arc;

use unicode_bidi::BidiInfo;

use super::glyph::Glyph;
use super::shape::{Shaped, ShapedGlyph};
use super::strike::Strike;
use crate::area::Area;
use crate::canvas::{Canvas, Index};

pub struct Lettering {
    strikes: Vec<Arc<Strike>>,
    placed: Vec<Placed>,
}

struct Placed {
    face: u8,
    id: u16,
    x: i32,
    y: i32,
}

impl Lettering {
    pub(super) fn empty(shaped: &Shaped, size: u16) -> Self {
        Self { strikes: shaped.faces.iter().map(|face| face.strike(size)).collect(), placed: Vec::new() }
    }

    /// Sets one line that starts at the origin, and returns it with its width.
    pub fn line(shaped: &Shaped, size: u16) -> (Self, i32) {
        let mut lettering = Self::empty(shaped, size);
        let width = lettering.set(&shaped.glyphs, 0, 0);
        (lettering, width)
    }

    #[inline]
    fn glyph(&self, face: u8, id: u16) -> &Glyph {
        self.strikes[usize::from(face)].glyph(id)
    }

    /// Kerning is rounded toward zero, because at small sizes one pixel too much makes letters touch.
    #[inline]
    pub(super) fn advance(&self, ShapedGlyph { face, cut, .. }: &ShapedGlyph) -> i32 {
        let strike = &self.strikes[usize::from(*face)];
        cut.kerning
            .map_or(0, |kerning| (strike.glyph(cut.id).advance + (f32::from(kerning) * strike.scale) as i32).max(0))
    }

    #[inline]
    fn offset(&self, ShapedGlyph { face, cut, .. }: &ShapedGlyph) -> [i32; 2] {
        let pixels = |units| (f32::from(units) * self.strikes[usize::from(*face)].scale).round() as i32;
        if cut.offset == [0; 2] { [0; 2] } else { cut.offset.map(pixels) }
    }

    /// The glyph's box, if it starts at the origin.
    pub(super) fn ink_of(&self, glyph: &ShapedGlyph) -> Option<Area> {
        let [right, down] = self.offset(glyph);
        Some(self.glyph(glyph.face, glyph.cut.id).ink?.moved(right, down))
    }

    /// Sets a line that is given in reading order, and returns where it ends.
    pub(super) fn set(&mut self, line: &[ShapedGlyph], start: i32, baseline: i32) -> i32 {
        let reordered = line
            .iter()
            .any(|glyph| glyph.level.is_rtl())
            .then(|| BidiInfo::reorder_visual(&line.iter().map(|glyph| glyph.level).collect::<Vec<_>>()));
        let mut x = start;
        self.placed.reserve(line.len());
        for position in 0..line.len() {
            let glyph = &line[reordered.as_ref().map_or(position, |order| order[position])];
            let [right, down] = self.offset(glyph);
            self.placed.push(Placed { face: glyph.face, id: glyph.cut.id, x: x + right, y: baseline + down });
            x += self.advance(glyph);
        }
        x
    }

    /// Returns how far a glyph such as J reaches to the left of its starting point.
    pub(super) fn overhang(&self, glyph: &ShapedGlyph) -> i32 {
        self.glyph(glyph.face, glyph.cut.id).ink.map_or(0, |ink| (-ink.x).max(0))
    }

    pub fn shift(&mut self, right: i32, down: i32) {
        for placed in &mut self.placed {
            placed.x += right;
            placed.y += down;
        }
    }

    /// The box of each glyph that has any ink.
    pub fn inks(&self) -> impl Iterator<Item = Area> {
        self.placed.iter().filter_map(|placed| Some(self.glyph(placed.face, placed.id).ink?.moved(placed.x, placed.y)))
    }

    pub fn ink(&self) -> Option<Area> {
        self.inks().reduce(Area::union)
    }

    pub fn paint(&self, color: Index, clip: Area, canvas: &mut Canvas) {
        for &Placed { face, id, x, y } in &self.placed {
            self.glyph(face, id).paint(x, y, color, clip, canvas);
        }
    }
}
