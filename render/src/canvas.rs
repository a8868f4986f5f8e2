//! Pixels, packed as an indexed PNG packs them, so that encoding converts nothing.

use std::ops::Range;

use shelfgraph_domain::esl_type::{Color, Panel};
use shelfgraph_domain::label::Hash;

const WHITE: u8 = 0;
const BLACK: u8 = 1;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Area {
    pub x: i32,
    pub y: i32,
    pub width: i32,
    pub height: i32,
}

impl Area {
    pub fn right(self) -> i32 {
        self.x + self.width
    }

    pub fn bottom(self) -> i32 {
        self.y + self.height
    }

    pub fn overlaps(self, other: Self) -> bool {
        self.x < other.right() && other.x < self.right() && self.y < other.bottom() && other.y < self.bottom()
    }

    #[must_use]
    pub fn union(self, other: Self) -> Self {
        let (x, y) = (self.x.min(other.x), self.y.min(other.y));
        Self { x, y, width: self.right().max(other.right()) - x, height: self.bottom().max(other.bottom()) - y }
    }
}

#[derive(Clone, Debug)]
pub struct Canvas {
    panel: Panel,
    /// Bits a pixel: 1, 2 or 4.
    depth: usize,
    stride: usize,
    bytes: Vec<u8>,
}

impl Canvas {
    pub fn white(panel: &Panel) -> Self {
        let depth = match panel.colors.len() {
            ..=2 => 1,
            3..=4 => 2,
            5.. => 4,
        };
        let stride = (usize::from(panel.width) * depth).div_ceil(8);
        Self { panel: panel.clone(), depth, stride, bytes: vec![WHITE; stride * usize::from(panel.height)] }
    }

    pub fn panel(&self) -> &Panel {
        &self.panel
    }

    pub fn depth(&self) -> u8 {
        self.depth as u8
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    pub fn hash(&self) -> Hash {
        let colors = self.panel.colors.iter().fold(0, |set, &color| set | 1 << color as u8);
        let shape = u64::from(self.panel.width) << 32 | u64::from(self.panel.height) << 16 | colors;
        Hash(xxhash_rust::xxh3::xxh3_128_with_seed(&self.bytes, shape))
    }

    /// A colour that the panel lacks becomes black. `clip` must lie on the canvas.
    pub fn pen(&mut self, color: Color, clip: Area) -> Pen<'_> {
        let index = self.panel.colors.iter().position(|&had| had == color).map_or(BLACK, |index| index as u8);
        Pen { ink: self.repeated(index), clip, inks: None, canvas: self }
    }

    /// A byte whose pixels all have one colour.
    fn repeated(&self, index: u8) -> u8 {
        index * (u8::MAX / ((1 << self.depth) - 1))
    }
}

/// Paints in one colour, and never outside its clip.
pub struct Pen<'a> {
    canvas: &'a mut Canvas,
    clip: Area,
    ink: u8,
    /// What to paint in each byte of the clip's rows, if that is not `ink` everywhere.
    inks: Option<Vec<u8>>,
}

/// The bytes that some pixels of one row are in, and which bits of the first and of the last are theirs.
struct Bytes {
    first: usize,
    last: usize,
    first_mask: u8,
    last_mask: u8,
}

impl Canvas {
    #[inline]
    fn locate(&self, y: i32, xs: Range<i32>) -> Bytes {
        let (row, first_bit, last_bit) =
            (y as usize * self.stride, xs.start as usize * self.depth, xs.end as usize * self.depth - 1);
        Bytes {
            first: row + first_bit / 8,
            last: row + last_bit / 8,
            first_mask: u8::MAX >> (first_bit % 8),
            last_mask: u8::MAX << (7 - last_bit % 8),
        }
    }

    /// Sets those pixels to the ones that `source` gives for their bytes.
    #[inline]
    fn write(&mut self, Bytes { first, last, first_mask, last_mask }: Bytes, source: impl Fn(usize) -> u8) {
        let blend = |byte: &mut u8, at, mask: u8| *byte = *byte & !mask | source(at) & mask;
        match &mut self.bytes[first..=last] {
            [only] => blend(only, first, first_mask & last_mask),
            [start, middle @ .., end] => {
                blend(start, first, first_mask);
                middle.iter_mut().zip(first + 1..).for_each(|(byte, at)| *byte = source(at));
                blend(end, last, last_mask);
            }
            [] => {}
        }
    }

    /// How many of the area's rows differ between two canvases of one panel.
    pub fn rows_unlike(&self, other: &Self, area: Area) -> i32 {
        let differs = |Bytes { first, last, first_mask, last_mask }| {
            let mask =
                |at| (if at == first { first_mask } else { u8::MAX }) & (if at == last { last_mask } else { u8::MAX });
            (first..=last).any(|at| (self.bytes[at] ^ other.bytes[at]) & mask(at) != 0)
        };
        (area.y..area.bottom()).filter(|&y| differs(self.locate(y, area.x..area.right()))).count() as i32
    }

    /// Makes every row of the area like its first.
    pub fn repeat_first_row(&mut self, area: Area) {
        let top = self.locate(area.y, area.x..area.right());
        let row = self.bytes[top.first..=top.last].to_vec();
        for y in area.y + 1..area.bottom() {
            let bytes = self.locate(y, area.x..area.right());
            let first = bytes.first;
            self.write(bytes, |at| row[at - first]);
        }
    }
}

impl Pen<'_> {
    /// Where the ground has the pen's own colour, it paints in one that stands out.
    #[must_use]
    pub fn always_visible(mut self) -> Self {
        let (canvas, clip) = (&*self.canvas, self.clip);
        let row = |y| canvas.locate(y, clip.x..clip.right());
        let clashes = |row: Bytes| {
            canvas.bytes[row.first..=row.last].iter().fold(0, |any, &ground| any | self.ink_over(ground) ^ self.ink)
        };
        if (clip.y..clip.bottom()).any(|y| clashes(row(y)) != 0) {
            let rows = &canvas.bytes[clip.y as usize * canvas.stride..clip.bottom() as usize * canvas.stride];
            self.inks = Some(rows.iter().map(|&ground| self.ink_over(ground)).collect());
        }
        self
    }

    pub fn fill(&mut self, area: Area) {
        for y in area.y..area.bottom() {
            self.span(y, area.x..area.right());
        }
    }

    #[inline]
    pub fn span(&mut self, y: i32, xs: Range<i32>) {
        let xs = xs.start.max(self.clip.x)..xs.end.min(self.clip.right());
        if xs.is_empty() || y < self.clip.y || y >= self.clip.bottom() {
            return;
        }
        let (bytes, top) = (self.canvas.locate(y, xs), self.clip.y as usize * self.canvas.stride);
        match &self.inks {
            None => self.canvas.write(bytes, |_| self.ink),
            Some(inks) => self.canvas.write(bytes, |at| inks[at - top]),
        }
    }

    #[inline]
    fn ink_over(&self, ground: u8) -> u8 {
        let bits = ground ^ self.ink;
        let (differs, black) = match self.canvas.depth {
            1 => (bits, 0xff),
            2 => (((bits | bits >> 1) & 0x55) * 3, 0x55),
            _ => (((bits | bits >> 1 | bits >> 2) & 0x11) * 15, 0x11),
        };
        let contrast = if self.ink == WHITE { black } else { WHITE };
        self.ink & differs | contrast & !differs
    }
}
