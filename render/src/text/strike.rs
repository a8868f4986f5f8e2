//! A strike is one face at one size. Its glyphs are hinted for one-bit pixels, and each is drawn when it is first
//! needed.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};

use skrifa::instance::{LocationRef, Size};
use skrifa::outline::{DrawSettings, HintingInstance, OutlinePen, Target};
use skrifa::{GlyphId, MetadataProvider};
use tiny_skia::{FillRule, Mask, Path, PathBuilder, Transform};

use super::face::FontFile;
use super::glyph::Glyph;
use crate::area::Area;

const BLOCK: usize = 256;
/// A glyph that reaches further than this many ems from its origin is broken, and is left blank.
const REACH: f32 = 8.0;

type Block = Box<[OnceLock<Glyph>; BLOCK]>;

pub(super) struct Strike {
    file: FontFile,
    size: u16,
    /// The number of pixels per font unit.
    pub scale: f32,
    hinting: Option<HintingInstance>,
    glyphs: [OnceLock<Block>; BLOCK],
    /// The bytes of all the face's strikes.
    weight: Arc<AtomicUsize>,
}

impl Strike {
    pub fn new(file: FontFile, size: u16, scale: f32, weight: Arc<AtomicUsize>) -> Self {
        let hinting = file.tables().and_then(|tables| {
            HintingInstance::new(&tables.outline_glyphs(), Size::new(size.into()), LocationRef::default(), Target::Mono)
                .ok()
        });
        weight.fetch_add(size_of::<Self>(), Ordering::Relaxed);
        Self { file, size, scale, hinting, glyphs: [const { OnceLock::new() }; BLOCK], weight }
    }

    #[inline]
    pub fn glyph(&self, id: u16) -> &Glyph {
        let block = self.glyphs[usize::from(id) / BLOCK].get_or_init(|| {
            self.weight.fetch_add(BLOCK * size_of::<Glyph>(), Ordering::Relaxed);
            Box::new([const { OnceLock::new() }; BLOCK])
        });
        block[usize::from(id) % BLOCK].get_or_init(|| self.draw(id.into()).unwrap_or_default())
    }

    fn draw(&self, id: GlyphId) -> Option<Glyph> {
        let tables = self.file.tables()?;
        let size = Size::new(self.size.into());
        let settings = match &self.hinting {
            Some(hinting) => DrawSettings::hinted(hinting, false),
            None => DrawSettings::unhinted(size, LocationRef::default()),
        };
        let mut outline = Outline(PathBuilder::new());
        let hinted = tables.outline_glyphs().get(id)?.draw(settings, &mut outline).ok()?;
        let unhinted = || tables.glyph_metrics(size, LocationRef::default()).advance_width(id);
        let advance = hinted.advance_width.or_else(unhinted)?;
        let reach = REACH * f32::from(self.size);
        let is_sane = |path: &Path| path.points().iter().all(|point| point.x.abs().max(point.y.abs()) < reach);
        let runs = outline.0.finish().filter(is_sane).as_ref().and_then(rasterise).unwrap_or_default();
        let glyph = Glyph::new(advance.clamp(0.0, reach).round() as i32, runs);
        self.weight.fetch_add(glyph.weight(), Ordering::Relaxed);
        Some(glyph)
    }
}

/// A font's hints expect a rasteriser with two rules: it sets each pixel whose centre is inside the outline, and it
/// never drops a thin stroke. The second rule is approximated by also setting each pixel that is mostly covered.
fn rasterise(path: &Path) -> Option<Vec<Area>> {
    let bounds = path.bounds().round_out()?;
    let [centres, coverage] = [false, true].map(|smooth| {
        let mut mask = Mask::new(bounds.width(), bounds.height())?;
        let to_origin = Transform::from_translate(-bounds.x() as f32, -bounds.y() as f32);
        mask.fill_path(path, FillRule::Winding, smooth, to_origin);
        Some(mask)
    });
    let centres = centres?;
    let coverage = coverage?;
    let lit: Vec<bool> =
        centres.data().iter().zip(coverage.data()).map(|(&centre, &cover)| centre > 0 || cover > 140).collect();
    let mut runs = Vec::new();
    for (y, row) in (bounds.y()..).zip(lit.chunks(bounds.width() as usize)) {
        let mut start = bounds.x();
        for alike in row.chunk_by(|a, b| a == b) {
            let end = start + alike.len() as i32;
            runs.extend(alike[0].then_some(Area::between(start, y, end, y + 1)));
            start = end;
        }
    }
    Some(runs)
}

/// This pen negates y, because y grows upwards in a font and downwards on a canvas.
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
