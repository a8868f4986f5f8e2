//! A face is one font file. It knows which characters it has, shapes text, and keeps a strike for each size in use.

use std::cell::RefCell;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};

use foldhash::HashMap;
use harfrust::{Buffer, Direction, ShapeOptions, ShapePlan, ShaperFont};
use parking_lot::RwLock;
use skrifa::charmap::MappingIndex;
use skrifa::instance::{LocationRef, Size};
use skrifa::{FontRef, MetadataProvider};
use unicode_script::Script;

use super::pairs::Pairs;
use super::strike::Strike;

/// A tenant's designs normally use a few dozen sizes and a few megabytes of glyphs. This limit bounds the memory that
/// unusual designs can take.
const STRIKE_BYTES: usize = 32 << 20;

thread_local! {
    static BUFFER: RefCell<Buffer> = RefCell::new(Buffer::new());
}

#[derive(Clone)]
pub(super) enum FontFile {
    BuiltIn(&'static [u8]),
    /// Only the face clones the outer `Arc`. So the face adds exactly one to the count of the inner `Arc`, which it
    /// shares with the libraries.
    #[expect(clippy::redundant_allocation)]
    Uploaded(Arc<Arc<Vec<u8>>>),
}

impl AsRef<[u8]> for FontFile {
    fn as_ref(&self) -> &[u8] {
        match self {
            Self::BuiltIn(bytes) => bytes,
            Self::Uploaded(bytes) => bytes,
        }
    }
}

impl FontFile {
    pub fn tables(&self) -> Option<FontRef<'_>> {
        FontRef::from_index(self.as_ref(), 0).ok()
    }

    pub fn is_held_elsewhere(&self) -> bool {
        matches!(self, Self::Uploaded(bytes) if Arc::strong_count(&**bytes) > 1)
    }
}

type Plans = HashMap<(Script, Direction), Arc<ShapePlan>>;

pub(super) struct Face {
    pub file: FontFile,
    pub pairs: OnceLock<Pairs>,
    shaper: harfrust::Font,
    charmap: MappingIndex,
    units_per_em: f32,
    /// The height of a line above and below the baseline, in ems.
    line: [f32; 2],
    draws_every_figure: OnceLock<bool>,
    plans: RwLock<Plans>,
    strikes: RwLock<HashMap<u16, Arc<Strike>>>,
    strike_bytes: Arc<AtomicUsize>,
}

/// A glyph as shaping leaves it, in font units.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Cut {
    pub id: u16,
    /// The amount that shaping added to the glyph's own advance. It is kept separately, because hinting will replace
    /// that advance. A glyph with `None` takes no room.
    pub kerning: Option<i16>,
    pub offset: [i16; 2],
    /// The byte offset in the text at which the glyph's character starts.
    pub cluster: u32,
}

impl Face {
    pub fn new(file: FontFile) -> Option<Self> {
        let tables = file.tables()?;
        let metrics = tables.metrics(Size::unscaled(), LocationRef::default());
        let units_per_em = f32::from(Some(metrics.units_per_em).filter(|&units| units >= 16)?);
        Some(Self {
            shaper: harfrust::Font::new(Arc::new(file.clone()) as Arc<dyn AsRef<[u8]> + Send + Sync>, 0)?,
            charmap: MappingIndex::new(&tables),
            units_per_em,
            line: [metrics.ascent, -metrics.descent].map(|units| (units / units_per_em).clamp(0.0, 2.0)),
            file,
            pairs: OnceLock::new(),
            draws_every_figure: OnceLock::new(),
            plans: RwLock::default(),
            strikes: RwLock::default(),
            strike_bytes: Arc::default(),
        })
    }

    pub fn glyph_id(&self, character: char) -> Option<u16> {
        u16::try_from(self.charmap.charmap(&self.file.tables()?).map(character)?.to_u32()).ok().filter(|&id| id > 0)
    }

    pub fn has(&self, character: char) -> bool {
        self.glyph_id(character).is_some()
    }

    pub fn draws_every_figure(&self) -> bool {
        let draws = |figure| self.glyph_id(figure).is_none_or(|id| self.draws(id));
        *self.draws_every_figure.get_or_init(|| "0123456789.,-".chars().all(draws))
    }

    pub fn draws_anything(&self) -> bool {
        let Some(tables) = self.file.tables() else { return false };
        tables.charmap().mappings().take(200).any(|(_, id)| self.draws(id.to_u32() as u16))
    }

    fn draws(&self, id: u16) -> bool {
        self.strike(32).glyph(id).ink.is_some()
    }

    /// Returns how many pixels a line needs above and below its baseline.
    pub fn line(&self, size: u16) -> [i32; 2] {
        self.line.map(|ems| (ems * f32::from(size)).round() as i32)
    }

    pub fn strike(&self, size: u16) -> Arc<Strike> {
        let is_full = self.strike_bytes.load(Ordering::Relaxed) > STRIKE_BYTES;
        if let Some(strike) = self.strikes.read().get(&size).filter(|_| !is_full) {
            return strike.clone();
        }
        let mut strikes = self.strikes.write();
        if is_full {
            strikes.clear();
            self.strike_bytes.store(0, Ordering::Relaxed);
        }
        let scale = f32::from(size) / self.units_per_em;
        let strike = || Arc::new(Strike::new(self.file.clone(), size, scale, self.strike_bytes.clone()));
        strikes.entry(size).or_insert_with(strike).clone()
    }

    /// Shapes characters, each of which comes with its offset in the text. The glyphs are returned from left to right.
    pub fn shape(
        &self,
        characters: impl Iterator<Item = (usize, char)>,
        script: Script,
        direction: Direction,
    ) -> Option<Vec<Cut>> {
        let plan = self.plan(script, direction);
        let advances = self.file.tables()?.glyph_metrics(Size::unscaled(), LocationRef::default());
        BUFFER.with_borrow_mut(|buffer| {
            buffer.clear();
            buffer.set_direction(direction);
            buffer.set_script(script.short_name().parse().ok());
            characters.for_each(|(at, character)| buffer.push(character.into(), at as u32));
            harfrust::shape(&ShaperFont::new(&self.shaper), buffer, ShapeOptions::new().plan(Some(&plan))).ok()?;
            let glyphs = buffer.glyph_infos().iter().zip(buffer.glyph_positions()).map(|(info, position)| {
                let own_advance = advances.advance_width(info.glyph_id.into()).unwrap_or(0.0);
                Cut {
                    id: info.glyph_id as u16,
                    kerning: (position.x_advance != 0).then_some((position.x_advance as f32 - own_advance) as i16),
                    offset: [position.x_offset as f32, -(position.y_offset as f32)].map(|units| units as i16),
                    cluster: info.cluster,
                }
            });
            Some(glyphs.collect())
        })
    }

    fn plan(&self, script: Script, direction: Direction) -> Arc<ShapePlan> {
        if let Some(plan) = self.plans.read().get(&(script, direction)) {
            return plan.clone();
        }
        let plan = Arc::new(ShapePlan::new(&self.shaper, direction, script.short_name().parse().ok(), None, &[]));
        self.plans.write().insert((script, direction), plan.clone());
        plan
    }
}
