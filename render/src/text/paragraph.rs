//! Fits text in a box: it wraps, then shrinks, then ends in an ellipsis.

use std::ops::Range;

use serde::Deserialize;

use super::lettering::Lettering;
use super::shape::{Boundary, Shaped, ShapedGlyph};
use crate::canvas::Area;

/// Below this, one-bit letters are hard to read.
const SMALLEST_CLEAN: u16 = 9;
const SMALLEST: u16 = 7;

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Align {
    Left,
    Center,
    Right,
}

#[derive(Clone, Copy, Debug, Deserialize)]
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
    /// `None` is the side where the text's script starts.
    pub align: Option<Align>,
    pub valign: VerticalAlign,
}

pub struct Paragraph {
    pub lettering: Lettering,
    pub is_whole: bool,
}

impl Paragraph {
    pub fn fit(shaped: &Shaped, placement: Placement) -> Self {
        let Placement { area, largest, .. } = placement;
        let line_height = |size| shaped.font.line(size).1.max(1);
        let mut size =
            (SMALLEST..=largest).rev().find(|&size| line_height(size) <= area.height).unwrap_or(largest.min(SMALLEST));
        let smallest = size.min(SMALLEST_CLEAN.max(largest * 2 / 3));
        loop {
            let lettering = Lettering::empty(shaped.font, size);
            let room = (area.height / line_height(size)).max(1) as usize;
            let wrap = Wrap { glyphs: &shaped.glyphs, lettering: &lettering, width: area.width };
            let (lines, rest) = wrap.lines(room);
            let splits_a_word = lines.iter().skip(1).any(|line| shaped.glyphs[line.start].before < Boundary::Word);
            if size == smallest || (rest.is_empty() && !splits_a_word) {
                let mut lines: Vec<_> = lines.into_iter().map(|line| shaped.glyphs[line].to_vec()).collect();
                if let Some(last) = lines.last_mut().filter(|_| !rest.is_empty()) {
                    wrap.end_in_ellipsis(last, &shaped.glyphs[rest.clone()], shaped);
                }
                let is_whole = rest.is_empty() && !splits_a_word && line_height(size) <= area.height;
                return Self { lettering: set(lettering, &lines, shaped, size, placement), is_whole };
            }
            size = smallest.max(size - 1 - size / 24);
        }
    }
}

fn set(
    mut lettering: Lettering,
    lines: &[Vec<ShapedGlyph>],
    shaped: &Shaped,
    size: u16,
    placement: Placement,
) -> Lettering {
    let Placement { area, align, valign, .. } = placement;
    let align = align.unwrap_or(if shaped.level.is_rtl() { Align::Right } else { Align::Left });
    let (ascent, line_height) = shaped.font.line(size);
    let top = area.y + valign.lead(area.height - line_height * lines.len() as i32);
    for (number, line) in (0..).zip(lines) {
        let line = trimmed(line);
        let spare = area.width - line.iter().map(|glyph| lettering.advance(glyph)).sum::<i32>();
        let overhang = line.first().map_or(0, |first| lettering.overhang(first));
        lettering.set(line, area.x + align.lead(spare).max(overhang), top + number * line_height + ascent);
    }
    lettering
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
    /// Up to `room` lines, and what is left over.
    fn lines(&self, room: usize) -> (Vec<Range<usize>>, Range<usize>) {
        let (mut lines, mut start) = (Vec::new(), 0);
        while start < self.glyphs.len() && lines.len() < room {
            let rest = &self.glyphs[start..];
            let fitting = self.fitting(rest, self.width);
            let last_boundary =
                |kind| (1..=fitting).rev().find(|&end| rest.get(end).is_none_or(|next| next.before >= kind));
            let length = last_boundary(Boundary::Word).or_else(|| last_boundary(Boundary::InsideWord)).unwrap_or(1);
            lines.push(start..start + length);
            start += length;
        }
        (lines, start..self.glyphs.len())
    }

    /// How many of `glyphs` go on one line. Spaces may hang over its end.
    fn fitting(&self, glyphs: &[ShapedGlyph], width: i32) -> usize {
        let mut x = glyphs.first().map_or(0, |first| self.lettering.overhang(first));
        let fits = |(index, glyph): &(usize, &ShapedGlyph)| {
            x += self.lettering.advance(glyph);
            (x <= width || glyph.is_space) && (*index == 0 || glyph.before != Boundary::Line)
        };
        glyphs.iter().enumerate().take_while(fits).count()
    }

    /// The line is cut between words, unless it has just one: half a number would read as a whole one.
    fn end_in_ellipsis(&self, line: &mut Vec<ShapedGlyph>, rest: &[ShapedGlyph], shaped: &Shaped) {
        let mut ellipsis = Shaped::new("…", shaped.font).glyphs;
        ellipsis.iter_mut().for_each(|glyph| glyph.level = shaped.level);
        let fitting =
            self.fitting(line, self.width - ellipsis.iter().map(|glyph| self.lettering.advance(glyph)).sum::<i32>());
        let next = |end: usize| line.get(end).or(rest.first());
        let last_boundary = |kind| (1..=fitting).rev().find(|&end| next(end).is_none_or(|next| next.before >= kind));
        let end = last_boundary(Boundary::Word).or_else(|| last_boundary(Boundary::InsideWord)).unwrap_or(0);
        line.truncate(trimmed(&line[..end]).len());
        line.extend(ellipsis);
    }
}
