//! Glyphs of one size, each in its place, ready to be measured and painted.

use std::sync::Arc;

use unicode_bidi::BidiInfo;

use super::face::Font;
use super::shape::{Shaped, ShapedGlyph};
use super::strike::{Glyph, Strike};
use crate::canvas::{Area, Pen};

pub struct Lettering {
    strikes: [Arc<Strike>; 2],
    placed: Vec<Placed>,
}

struct Placed {
    face: u8,
    id: u16,
    x: i32,
    y: i32,
}

impl Lettering {
    pub(super) fn empty(font: Font, size: u16) -> Self {
        Self { strikes: font.0.map(|face| face.strike(size)), placed: Vec::new() }
    }

    /// One line that starts at the origin, and its width.
    pub fn line(shaped: &Shaped, size: u16) -> (Self, i32) {
        let mut lettering = Self::empty(shaped.font, size);
        let width = lettering.set(&shaped.glyphs, 0, 0);
        (lettering, width)
    }

    fn glyph(&self, face: u8, id: u16) -> &Glyph {
        self.strikes[usize::from(face)].glyph(id)
    }

    /// Kerning is cut toward zero: at small sizes a pixel too much makes letters touch.
    pub(super) fn advance(&self, glyph: &ShapedGlyph) -> i32 {
        let strike = &self.strikes[usize::from(glyph.face)];
        glyph.kerning.map_or(0, |kerning| strike.glyph(glyph.id).advance + (kerning * strike.scale()) as i32)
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
            let scale = self.strikes[usize::from(glyph.face)].scale();
            let [right, down] = glyph.offset.map(|units| if units == 0.0 { 0 } else { (units * scale).round() as i32 });
            self.placed.push(Placed { face: glyph.face, id: glyph.id, x: x + right, y: baseline + down });
            x += self.advance(glyph);
        }
        x
    }

    /// How far a glyph such as J reaches left of where it starts.
    pub(super) fn overhang(&self, glyph: &ShapedGlyph) -> i32 {
        self.glyph(glyph.face, glyph.id).ink.map_or(0, |ink| (-ink.x).max(0))
    }

    pub fn shift(&mut self, right: i32, down: i32) {
        for placed in &mut self.placed {
            (placed.x, placed.y) = (placed.x + right, placed.y + down);
        }
    }

    /// The box of each glyph that has any ink.
    pub fn inks(&self) -> impl Iterator<Item = Area> {
        self.placed.iter().filter_map(|placed| {
            let ink = self.glyph(placed.face, placed.id).ink?;
            Some(Area { x: ink.x + placed.x, y: ink.y + placed.y, ..ink })
        })
    }

    pub fn ink(&self) -> Option<Area> {
        self.inks().reduce(Area::union)
    }

    pub fn paint(&self, pen: &mut Pen) {
        for &Placed { face, id, x, y } in &self.placed {
            for run in &self.glyph(face, id).runs {
                pen.span(y + i32::from(run.y), x + i32::from(run.start)..x + i32::from(run.end));
            }
        }
    }
}
