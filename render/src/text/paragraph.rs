//! Fits text in a box: it wraps, then shrinks, then ends in an ellipsis.

use std::ops::Range;

use schemars::JsonSchema;
use serde::Deserialize;

use super::lettering::Lettering;
use super::shape::{Boundary, Shaped, ShapedGlyph};
use crate::area::Area;

/// Below this size in pixels, one-bit letters are hard to read.
const SMALLEST_CLEAN: u16 = 9;
const SMALLEST_CLEAN_INTRICATE: u16 = 12;
const SMALLEST: u16 = 7;

#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Align {
    Left,
    Center,
    Right,
}

#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum VerticalAlign {
    Top,
    Middle,
    Bottom,
}

impl Align {
    /// How much of the spare room goes before the content.
    pub fn lead(self, spare: i32) -> i32 {
        match self {
            Self::Left => 0,
            Self::Center => spare / 2,
            Self::Right => spare,
        }
    }
}

impl VerticalAlign {
    pub fn lead(self, spare: i32) -> i32 {
        match self {
            Self::Top => 0,
            Self::Middle => spare / 2,
            Self::Bottom => spare,
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Placement {
    pub area: Area,
    pub largest: u16,
    pub smallest: Option<u16>,
    pub most_lines: usize,
    /// With `None`, the text is aligned to the side where its script starts.
    pub align: Option<Align>,
    pub valign: VerticalAlign,
}

pub struct Paragraph {
    pub lettering: Lettering,
    /// For each line, this is the box in which a strike-through would be drawn.
    pub middles: Vec<Area>,
    pub is_whole: bool,
}

impl Paragraph {
    pub fn fit(shaped: &Shaped, placement: Placement) -> Self {
        let Placement { area, largest, most_lines, .. } = placement;
        let fits_a_line = |&size: &u16| shaped.faces[0].line(size).iter().sum::<i32>() <= area.height;
        let mut size = (SMALLEST..=largest).rev().find(fits_a_line).unwrap_or(largest.min(SMALLEST));
        let clean = if shaped.is_intricate { SMALLEST_CLEAN_INTRICATE } else { SMALLEST_CLEAN };
        let smallest = placement.smallest.unwrap_or(clean.max(largest * 2 / 3));
        loop {
            let lettering = Lettering::empty(shaped, size);
            let [above, below] = line_extent(shaped, &lettering, size, area);
            let line_height = (above + below).max(1);
            let wrap = Wrap { glyphs: &shaped.glyphs, lettering: &lettering, width: area.width };
            let (lines, rest) = wrap.lines(((area.height / line_height).max(1) as usize).min(most_lines));
            let splits_a_word = lines.iter().skip(1).any(|line| shaped.glyphs[line.start].before < Boundary::Word);
            let is_whole = rest.is_empty() && !splits_a_word && line_height <= area.height;
            if is_whole || size <= if line_height <= area.height { smallest } else { SMALLEST } {
                let last = lines.last().filter(|_| !rest.is_empty()).map(|last| wrap.with_ellipsis(last, shaped));
                let uncut = lines[..lines.len() - usize::from(last.is_some())].iter();
                let lines: Vec<_> = uncut.map(|line| &shaped.glyphs[line.clone()]).chain(last.as_deref()).collect();
                let mut paragraph = Self { lettering, middles: Vec::with_capacity(lines.len()), is_whole };
                let top = area.y + placement.valign.lead(area.height - line_height * lines.len() as i32);
                let align = placement.align.unwrap_or(if shaped.level.is_rtl() { Align::Right } else { Align::Left });
                for (number, line) in (0..).zip(lines) {
                    paragraph.set(trimmed(line), top + number * line_height + above, size.into(), align, area);
                }
                return paragraph;
            }
            size = (size - 1 - size / 24).max(smallest.min(size - 1));
        }
    }

    fn set(&mut self, line: &[ShapedGlyph], baseline: i32, size: i32, align: Align, area: Area) {
        let lettering = &mut self.lettering;
        let spare = area.width - line.iter().map(|glyph| lettering.advance(glyph)).sum::<i32>();
        let start = area.x + align.lead(spare).max(line.first().map_or(0, |first| lettering.overhang(first)));
        let end = lettering.set(line, start, baseline);
        let thickness = 1 + size / 20;
        self.middles.push(Area::new(start, baseline - size * 3 / 10 - (thickness + 1) / 2, end - start, thickness));
    }
}

/// Returns how many pixels a line needs above and below the baseline. These are the font's own values, or more if
/// accents or other faces reach further.
fn line_extent(shaped: &Shaped, lettering: &Lettering, size: u16, area: Area) -> [i32; 2] {
    let [above, below] = shaped.faces[0].line(size);
    if shaped.is_plain {
        return [above, below];
    }
    // Measuring a glyph draws it, so the glyphs that the box cannot possibly hold are skipped.
    let shown = shaped.glyphs.iter().take(32 + 16 * area.size() / usize::from(size).pow(2));
    let room = area.height;
    let ink = shown.filter_map(|glyph| lettering.ink_of(glyph)).reduce(Area::union).unwrap_or_default();
    let roomy = [above.max(-ink.y), below.max(ink.bottom())];
    if roomy[0] + roomy[1] <= room { roomy } else { [-ink.y, ink.bottom().max(room + ink.y)] }
}

fn trimmed(line: &[ShapedGlyph]) -> &[ShapedGlyph] {
    &line[..line.iter().rposition(|glyph| !glyph.is_space).map_or(0, |last| last + 1)]
}

struct Wrap<'a> {
    glyphs: &'a [ShapedGlyph],
    lettering: &'a Lettering,
    width: i32,
}

impl Wrap<'_> {
    /// Returns the glyph ranges of up to `room` lines, and the range that is left over.
    fn lines(&self, room: usize) -> (Vec<Range<usize>>, Range<usize>) {
        let mut lines = Vec::new();
        let mut start = 0;
        while start < self.glyphs.len() && lines.len() < room {
            let rest = &self.glyphs[start..];
            let length = last_break(rest, self.fitting(rest, self.width)).unwrap_or(1);
            lines.push(start..start + length);
            start += length;
        }
        (lines, start..self.glyphs.len())
    }

    /// Returns how many of `glyphs` fit on one line. Spaces may extend past the end of the line.
    fn fitting(&self, glyphs: &[ShapedGlyph], width: i32) -> usize {
        let mut x = glyphs.first().map_or(0, |first| self.lettering.overhang(first));
        let fits = |(index, glyph): &(usize, &ShapedGlyph)| {
            x += self.lettering.advance(glyph);
            (x <= width || glyph.is_space) && (*index == 0 || glyph.before != Boundary::Line)
        };
        glyphs.iter().enumerate().take_while(fits).count()
    }

    /// Ends a line with an ellipsis. The line is cut between words unless it has only one word, because a part of a
    /// number would look like a complete number.
    fn with_ellipsis(&self, line: &Range<usize>, shaped: &Shaped) -> Vec<ShapedGlyph> {
        let ellipsis = shaped.ellipsis();
        let onward = &self.glyphs[line.start..];
        let fitting = self.fitting(&onward[..line.len()], self.width - self.lettering.advance(&ellipsis));
        let end = last_break(onward, fitting).unwrap_or(0);
        [trimmed(&onward[..end]), &[ellipsis]].concat()
    }
}

/// Returns how many glyphs, up to `most`, come before the last place where a line can end. A place between words is
/// preferred.
fn last_break(glyphs: &[ShapedGlyph], most: usize) -> Option<usize> {
    let last = |kind| (1..=most).rev().find(|&end| glyphs.get(end).is_none_or(|next| next.before >= kind));
    last(Boundary::Word).or_else(|| last(Boundary::InsideWord))
}
