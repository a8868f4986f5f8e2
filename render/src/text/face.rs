//! The built-in fonts. The machine's own are never read, so that every machine draws the same pixels.

use std::sync::{Arc, LazyLock};

use foldhash::HashMap;
use harfrust::{Direction, Script, ShapePlan};
use parking_lot::RwLock;
use skrifa::charmap::Charmap;
use skrifa::instance::{LocationRef, Size};
use skrifa::metrics::{GlyphMetrics, Metrics};
use skrifa::{FontRef, MetadataProvider, OutlineGlyphCollection};

use super::strike::Strike;

/// A tenant's designs use a few dozen sizes. This bounds what odd ones can cost.
const STRIKES_KEPT: usize = 256;

static REGULAR: LazyLock<Face> = LazyLock::new(|| Face::new(dejavu::sans::regular()));
static BOLD: LazyLock<Face> = LazyLock::new(|| Face::new(dejavu::sans::bold()));

/// Faces in the order in which they are asked for a character.
#[derive(Clone, Copy)]
pub struct Font(pub(super) [&'static Face; 2]);

impl Font {
    pub fn new(bold: bool) -> Self {
        Self(if bold { [&BOLD, &REGULAR] } else { [&REGULAR, &BOLD] })
    }

    pub(super) fn face_for(self, character: char) -> Option<usize> {
        self.0.iter().position(|face| face.charmap.map(character).is_some())
    }

    /// The pixels that a line needs above its baseline, and in all.
    pub(super) fn line(self, size: u16) -> (i32, i32) {
        let face = self.0[0];
        let pixels = |units: f32| (units * face.scale(size)).round() as i32;
        let above = pixels(face.metrics.ascent);
        (above, above + pixels(-face.metrics.descent))
    }
}

type Plans = HashMap<(Option<Script>, Direction), Arc<ShapePlan>>;

pub(super) struct Face {
    pub shaper: harfrust::Font,
    pub outlines: OutlineGlyphCollection<'static>,
    pub metrics: Metrics,
    pub advances: GlyphMetrics<'static>,
    charmap: Charmap<'static>,
    plans: RwLock<Plans>,
    strikes: RwLock<HashMap<u16, Arc<Strike>>>,
}

impl Face {
    fn new(data: &'static [u8]) -> Self {
        let (font, shaper) =
            FontRef::new(data).ok().zip(harfrust::Font::new(data, 0)).expect("a built-in font is sound");
        Self {
            shaper,
            outlines: font.outline_glyphs(),
            metrics: font.metrics(Size::unscaled(), LocationRef::default()),
            advances: font.glyph_metrics(Size::unscaled(), LocationRef::default()),
            charmap: font.charmap(),
            plans: RwLock::default(),
            strikes: RwLock::default(),
        }
    }

    /// Pixels a font unit.
    pub fn scale(&self, size: u16) -> f32 {
        f32::from(size) / f32::from(self.metrics.units_per_em)
    }

    pub fn plan(&self, script: Option<Script>, direction: Direction) -> Arc<ShapePlan> {
        if let Some(plan) = self.plans.read().get(&(script, direction)) {
            return plan.clone();
        }
        let plan = Arc::new(ShapePlan::new(&self.shaper, direction, script, None, &[]));
        self.plans.write().insert((script, direction), plan.clone());
        plan
    }

    pub fn strike(&'static self, size: u16) -> Arc<Strike> {
        if let Some(strike) = self.strikes.read().get(&size) {
            return strike.clone();
        }
        let mut strikes = self.strikes.write();
        if strikes.len() >= STRIKES_KEPT {
            strikes.clear();
        }
        strikes.entry(size).or_insert_with(|| Arc::new(Strike::new(self, size))).clone()
    }
}
