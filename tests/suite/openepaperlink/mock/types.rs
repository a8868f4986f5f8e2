//! The mock's tag types, and what a JPEG becomes on their glass.

use image::{Rgb, RgbImage, imageops};
use serde_json::{Value, json};

/// Its panel lies on its side, so the access point turns its buffer.
pub const RED: u8 = 0x01;
pub const RED_AND_YELLOW: u8 = 0x07;
/// It lists red, and has one bit a pixel.
pub const ONE_BIT: u8 = 0x58;
pub const SEGMENTS: u8 = 0xF0;
/// The access point lists its own display as a tag.
pub const OWN_SCREEN: u8 = 0xE0;
/// These are made up, and small so that tests are quick.
pub const SMALL: u8 = 0x7A;
pub const SEVEN_COLORS: u8 = 0x7B;
/// Its file is missing at first.
pub const NEW: u8 = 0x7C;

const COLORS: [(&str, [u8; 3]); 7] = [
    ("white", [255, 255, 255]),
    ("black", [0, 0, 0]),
    ("red", [255, 0, 0]),
    ("yellow", [255, 255, 0]),
    ("orange", [255, 128, 0]),
    ("green", [0, 255, 0]),
    ("blue", [0, 0, 255]),
];

pub struct Panel {
    width: u32,
    height: u32,
    bpp: u8,
    colors: usize,
}

impl Panel {
    pub fn of(code: u8) -> Self {
        let (width, height, bpp, colors) = match code {
            RED => (296, 128, 2, 3),
            RED_AND_YELLOW => (296, 128, 2, 4),
            ONE_BIT => (256, 128, 1, 3),
            SEVEN_COLORS => (64, 64, 4, 7),
            OWN_SCREEN => (320, 172, 16, 3),
            SEGMENTS => (0, 0, 1, 0),
            _ => (48, 24, 2, 3),
        };
        Self { width, height, bpp, colors }
    }

    pub fn file(&self) -> Value {
        let colors = Value::from_iter(COLORS[..self.colors].iter().map(|(name, rgb)| (*name, json!(rgb))));
        json!({ "width": self.width, "height": self.height, "rotatebuffer": 1, "bpp": self.bpp,
            "colortable": colors, "options": ["led"] })
    }

    /// As someone sees it who holds the tag upright. `None` unless the JPEG is a baseline one.
    pub fn draw(&self, jpeg: &[u8], turns: u8, is_inverted: bool) -> Option<RgbImage> {
        jpeg.windows(2).find(|marker| *marker == [0xFF, 0xC0])?;
        let upright = image::load_from_memory(jpeg).ok()?.into_rgb8();
        let turned = (0..turns).fold(upright, |image, _| imageops::rotate90(&image));
        let palette = &COLORS[..if self.bpp == 1 { 2 } else { self.colors }];
        Some(RgbImage::from_fn(self.width, self.height, |x, y| {
            let index = turned.get_pixel_checked(x, y).map_or(0, |pixel| nearest(pixel.0, palette));
            Rgb(palette[if is_inverted && index < 2 { 1 - index } else { index }].1)
        }))
    }
}

/// By the coarsest boards, which keep 3, 3 and 2 bits of a pixel. Green counts most, and a grey is never a colour.
fn nearest([red, green, blue]: [u8; 3], palette: &[(&str, [u8; 3])]) -> usize {
    let coarse = |value: u8, bits: u32| i32::from(value >> (8 - bits)) * 255 / ((1 << bits) - 1);
    let red = coarse(red, 3);
    let green = coarse(green, 3);
    let blue = coarse(blue, 2);
    let is_grey = (red - green).abs() < 20 && (blue - green).abs() < 20;
    let distance = |&index: &usize| {
        let [r, g, b] = palette[index].1.map(i32::from);
        300 * (red - r).pow(2) + 547 * (green - g).pow(2) + 153 * (blue - b).pow(2)
    };
    (0..if is_grey { 2 } else { palette.len() }).min_by_key(distance).unwrap()
}
