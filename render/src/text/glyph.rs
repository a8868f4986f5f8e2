//! A glyph's one-bit pixels, and how they get onto a canvas.

use std::sync::OnceLock;

use crate::area::Area;
use crate::canvas::{Canvas, Index};

/// A 64-bit word can hold this many bits of a row, wherever in its first byte the row starts.
const STRIP_BITS: usize = 56;

/// A glyph's coordinates are measured from the point on the baseline where it starts, with y growing downwards.
#[derive(Default)]
pub(super) struct Glyph {
    pub advance: i32,
    pub ink: Option<Area>,
    /// The glyph's pixels as horizontal runs. Each run is one pixel high.
    runs: Vec<Area>,
    /// For each depth of canvas, the glyph is cut into vertical strips. Each strip has a mask for every row of `ink`.
    strips: [OnceLock<Box<[u64]>>; 3],
}

impl Glyph {
    pub fn new(advance: i32, runs: Vec<Area>) -> Self {
        Self { advance, ink: runs.iter().copied().reduce(Area::union), runs, strips: Default::default() }
    }

    /// Returns the most bytes that the glyph can hold, which is after it has been painted at every depth.
    pub fn weight(&self) -> usize {
        size_of_val(&*self.runs) + self.ink.map_or(0, |ink| ink.size() + 24 * ink.height as usize)
    }

    #[inline]
    pub fn paint(&self, x: i32, y: i32, color: Index, clip: Area, canvas: &mut Canvas) {
        let Some(ink) = self.ink else { return };
        if !clip.contains(ink.moved(x, y)) {
            return self.runs.iter().for_each(|run| canvas.fill(run.moved(x, y).within(clip), color));
        }
        let depth = canvas.depth();
        let mut strips = &**self.strips[depth / 2].get_or_init(|| self.cut_strips(ink, depth));
        let mut left = x + ink.x;
        while let Some((strip, rest)) = strips.split_at_checked(ink.height as usize) {
            canvas.stamp(left, y + ink.y, strip, color);
            strips = rest;
            left += (STRIP_BITS >> (depth / 2)) as i32;
        }
    }

    fn cut_strips(&self, ink: Area, depth: usize) -> Box<[u64]> {
        let height = ink.height as usize;
        let mut masks = vec![0; (ink.width as usize * depth).div_ceil(STRIP_BITS) * height];
        for (x, y) in self.runs.iter().flat_map(|run| run.moved(-ink.x, -ink.y).points()) {
            let bit = x as usize * depth;
            masks[bit / STRIP_BITS * height + y as usize] |= u64::MAX << (64 - depth) >> (bit % STRIP_BITS);
        }
        masks.into()
    }
}
