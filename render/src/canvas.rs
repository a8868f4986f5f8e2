//! A canvas holds pixels in the packed form of an indexed PNG, so that encoding needs no conversion.

use std::ops::Range;

use shelfgraph_domain::esls::esl_type::{Color, Panel};
use shelfgraph_domain::labels::Hash;

use crate::area::Area;

/// Pixels are written a word at a time, and the last word may reach this far past the last row.
const SLACK: usize = 8;

/// A colour, given as its index in the panel's palette.
pub type Index = u8;
pub const WHITE: Index = 0;
pub const BLACK: Index = 1;

#[derive(Clone, Debug)]
pub struct Canvas {
    panel: Panel,
    /// The number of bits per pixel: 1, 2 or 4.
    depth: usize,
    stride: usize,
    bytes: Vec<u8>,
}

/// The range of bytes that holds some pixels of one row. The masks say which bits of the first and the last byte belong
/// to those pixels.
#[derive(Clone, Copy)]
struct Bytes {
    first: usize,
    last: usize,
    first_mask: u8,
    last_mask: u8,
}

impl Canvas {
    pub fn white(panel: &Panel) -> Self {
        let depth = match panel.colors.len() {
            ..=2 => 1,
            3..=4 => 2,
            5.. => 4,
        };
        let stride = (usize::from(panel.width) * depth).div_ceil(8);
        Self { panel: panel.clone(), depth, stride, bytes: vec![WHITE; stride * usize::from(panel.height) + SLACK] }
    }

    pub fn panel(&self) -> &Panel {
        &self.panel
    }

    pub fn depth(&self) -> usize {
        self.depth
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes[..self.bytes.len() - SLACK]
    }

    pub fn hash(&self) -> Hash {
        let colors = self.panel.colors.iter().fold(0, |set, &color| set | 1 << color as u8);
        let shape = u64::from(self.panel.width) << 32 | u64::from(self.panel.height) << 16 | colors;
        Hash(xxhash_rust::xxh3::xxh3_128_with_seed(self.bytes(), shape))
    }

    pub fn index_of(&self, color: Color) -> Option<Index> {
        self.panel.colors.iter().position(|&had| had == color).map(|index| index as Index)
    }

    pub fn pixel(&self, x: i32, y: i32) -> Index {
        let bit = x as usize * self.depth;
        self.bytes[y as usize * self.stride + bit / 8] << (bit % 8) >> (8 - self.depth)
    }

    pub fn set_pixel(&mut self, x: i32, y: i32, color: Index) {
        self.stamp(x, y, &[u64::MAX << (64 - self.depth)], color);
    }

    /// Fills an area with one colour. The area must lie on the canvas, here and in all the methods below.
    pub fn fill(&mut self, area: Area, color: Index) {
        if area.is_empty() {
            return;
        }
        let ink = self.repeated(color);
        for Bytes { first, last, first_mask, last_mask } in self.rows(area) {
            let start = self.bytes[first];
            let end = self.bytes[last];
            self.bytes[first..=last].fill(ink);
            self.bytes[first] = blend(start, ink, first_mask);
            self.bytes[last] = blend(end, ink, last_mask);
        }
    }

    /// Paints a strip downwards from a point. Each mask holds one row of the strip in its top 56 bits, packed in the
    /// same way as the pixels.
    #[inline]
    pub fn stamp(&mut self, x: i32, y: i32, masks: &[u64], color: Index) {
        let bit = x as usize * self.depth;
        let ink = u64::from_ne_bytes([self.repeated(color); 8]);
        let mut at = y as usize * self.stride + bit / 8;
        for mask in masks {
            if let Some(word) = self.bytes[at..].first_chunk_mut() {
                let mask = (mask >> (bit % 8)).to_be();
                *word = (u64::from_ne_bytes(*word) & !mask | ink & mask).to_ne_bytes();
            }
            at += self.stride;
        }
    }

    /// Copies the first row of the area to all its other rows.
    pub fn repeat_first_row(&mut self, area: Area) {
        let top = self.locate(area.y, area.x..area.right());
        let left = self.bytes[top.first];
        let right = self.bytes[top.last];
        for Bytes { first, last, first_mask, last_mask } in self.rows(area).skip(1) {
            let start = self.bytes[first];
            let end = self.bytes[last];
            self.bytes.copy_within(top.first..=top.last, first);
            self.bytes[first] = blend(start, left, first_mask);
            self.bytes[last] = blend(end, right, last_mask);
        }
    }

    /// Copies `pixels` onto the canvas wherever `mask` is set. Both must be as wide as the bytes that hold the area.
    pub fn overlay(&mut self, area: Area, pixels: &Self, mask: &Self) {
        let rows = pixels.bytes().chunks(pixels.stride).zip(mask.bytes().chunks(mask.stride));
        for (Bytes { first, last, .. }, (pixels, mask)) in self.rows(area).zip(rows) {
            for ((ground, &pixels), &mask) in self.bytes[first..=last].iter_mut().zip(pixels).zip(mask) {
                *ground = blend(*ground, pixels, mask);
            }
        }
    }

    /// Counts the rows of the area that differ between two canvases of the same panel.
    pub fn rows_unlike(&self, other: &Self, area: Area) -> i32 {
        self.rows(area).filter(|&row| self.differs(row, |at| other.bytes[at])).count() as i32
    }

    /// Counts the rows of the area that hold any colour other than `color`.
    pub fn rows_not_all(&self, color: Index, area: Area) -> i32 {
        let ink = self.repeated(color);
        self.rows(area).filter(|&row| self.differs(row, |_| ink)).count() as i32
    }

    #[inline]
    fn differs(&self, Bytes { first, last, first_mask, last_mask }: Bytes, other: impl Fn(usize) -> u8) -> bool {
        let ends = (self.bytes[first] ^ other(first)) & first_mask | (self.bytes[last] ^ other(last)) & last_mask;
        let middle = self.bytes.get(first + 1..last).unwrap_or_default();
        middle.iter().enumerate().fold(ends, |any, (index, byte)| any | byte ^ other(first + 1 + index)) != 0
    }

    fn rows(&self, area: Area) -> impl Iterator<Item = Bytes> + use<> {
        let top = self.locate(area.y, area.x..area.right());
        let stride = self.stride;
        (0..area.height as usize).map(move |row| Bytes {
            first: top.first + row * stride,
            last: top.last + row * stride,
            ..top
        })
    }

    fn locate(&self, y: i32, xs: Range<i32>) -> Bytes {
        let row = y as usize * self.stride;
        let first_bit = xs.start as usize * self.depth;
        let last_bit = xs.end as usize * self.depth - 1;
        let first = row + first_bit / 8;
        let last = row + last_bit / 8;
        let left = u8::MAX >> (first_bit % 8);
        let right = u8::MAX << (7 - last_bit % 8);
        let (first_mask, last_mask) = if first == last { (left & right, left & right) } else { (left, right) };
        Bytes { first, last, first_mask, last_mask }
    }

    /// Returns a byte in which every pixel has this colour.
    fn repeated(&self, color: Index) -> u8 {
        color
            * match self.depth {
                1 => 0xff,
                2 => 0x55,
                _ => 0x11,
            }
    }
}

fn blend(ground: u8, ink: u8, mask: u8) -> u8 {
    ground & !mask | ink & mask
}
