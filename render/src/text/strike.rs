//! One face at one size: its glyphs, hinted for one-bit pixels and drawn when first asked for.

use std::sync::OnceLock;

use skrifa::GlyphId;
use skrifa::instance::{LocationRef, Size};
use skrifa::outline::{DrawSettings, HintingInstance, OutlinePen, Target};
use tiny_skia::{FillRule, Mask, Path, PathBuilder, Transform};

use super::face::Face;
use crate::canvas::Area;

const BLOCK: usize = 256;

type Block = Box<[OnceLock<Glyph>]>;

pub(super) struct Strike {
    face: &'static Face,
    size: u16,
    hinting: Option<HintingInstance>,
    glyphs: [OnceLock<Block>; BLOCK],
}

/// Measured from the point on the baseline where the glyph starts, with y downwards.
#[derive(Default)]
pub(super) struct Glyph {
    pub advance: i32,
    pub ink: Option<Area>,
    pub runs: Vec<Run>,
}

pub(super) struct Run {
    pub y: i16,
    pub start: i16,
    pub end: i16,
}

impl Strike {
    pub fn new(face: &'static Face, size: u16) -> Self {
        let hinting =
            HintingInstance::new(&face.outlines, Size::new(size.into()), LocationRef::default(), Target::Mono);
        Self { face, size, hinting: hinting.ok(), glyphs: [const { OnceLock::new() }; BLOCK] }
    }

    pub fn scale(&self) -> f32 {
        self.face.scale(self.size)
    }

    pub fn glyph(&self, id: u16) -> &Glyph {
        let block = self.glyphs[usize::from(id) / BLOCK].get_or_init(|| (0..BLOCK).map(|_| OnceLock::new()).collect());
        block[usize::from(id) % BLOCK].get_or_init(|| self.draw(id.into()).unwrap_or_default())
    }

    fn draw(&self, id: GlyphId) -> Option<Glyph> {
        let settings = match &self.hinting {
            Some(hinting) => DrawSettings::hinted(hinting, false),
            None => DrawSettings::unhinted(Size::new(self.size.into()), LocationRef::default()),
        };
        let mut outline = Outline(PathBuilder::new());
        let hinted = self.face.outlines.get(id)?.draw(settings, &mut outline).ok()?;
        let advance = hinted.advance_width.or_else(|| Some(self.face.advances.advance_width(id)? * self.scale()))?;
        let runs = outline.0.finish().as_ref().and_then(rasterise).unwrap_or_default();
        let area =
            |run: &Run| Area { x: run.start.into(), y: run.y.into(), width: (run.end - run.start).into(), height: 1 };
        Some(Glyph { advance: advance.round() as i32, ink: runs.iter().map(area).reduce(Area::union), runs })
    }
}

/// Hints are written for a rasteriser that lights the pixels whose centres are inside, and that lets
/// no thin stroke drop out. A pixel that is mostly covered stands in for the second rule.
fn rasterise(path: &Path) -> Option<Vec<Run>> {
    let bounds = path.bounds().round_out()?;
    let [centres, coverage] = [false, true].map(|smooth| {
        let mut mask = Mask::new(bounds.width(), bounds.height())?;
        let to_origin = Transform::from_translate(-bounds.x() as f32, -bounds.y() as f32);
        mask.fill_path(path, FillRule::Winding, smooth, to_origin);
        Some(mask)
    });
    let (centres, coverage) = (centres?, coverage?);
    let lit: Vec<bool> =
        centres.data().iter().zip(coverage.data()).map(|(&centre, &cover)| centre > 0 || cover > 140).collect();
    let mut runs = Vec::new();
    for (y, row) in (bounds.y() as i16..).zip(lit.chunks(bounds.width() as usize)) {
        let mut start = bounds.x() as i16;
        for alike in row.chunk_by(|a, b| a == b) {
            let end = start + alike.len() as i16;
            runs.extend(alike[0].then_some(Run { y, start, end }));
            start = end;
        }
    }
    Some(runs)
}

/// Fonts have y upwards.
struct Outline(PathBuilder);

impl OutlinePen for Outline {
    fn move_to(&mut self, x: f32, y: f32) {
        self.0.move_to(x, -y);
    }

    fn line_to(&mut self, x: f32, y: f32) {
        self.0.line_to(x, -y);
    }

    fn quad_to(&mut self, x1: f32, y1: f32, x: f32, y: f32) {
        self.0.quad_to(x1, -y1, x, -y);
    }

    fn curve_to(&mut self, x1: f32, y1: f32, x2: f32, y2: f32, x: f32, y: f32) {
        self.0.cubic_to(x1, -y1, x2, -y2, x, -y);
    }

    fn close(&mut self) {
        self.0.close();
    }
}
