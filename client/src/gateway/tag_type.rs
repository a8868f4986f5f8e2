//! A kind of tag as the access point describes it, and the JPEG that it takes.

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use image::ImageFormat;
use image::codecs::jpeg::JpegEncoder;
use serde::Deserialize;
use serde_json::{Value, json};

const COLORS: [&str; 7] = ["white", "black", "red", "yellow", "orange", "green", "blue"];
/// The JPEG encoder keeps colour at full resolution. At this quality, the palette colour that is nearest to each pixel
/// is still its original colour.
const QUALITY: u8 = 95;

/// A type of tag. Its size is as the shopper sees it, because the access point itself rotates the image for a panel
/// that is mounted sideways.
#[derive(Clone, Deserialize)]
pub struct TagType {
    width: u32,
    height: u32,
    bpp: u8,
    #[serde(default)]
    colortable: BTreeMap<String, [u8; 3]>,
    #[serde(default)]
    options: Vec<String>,
}

impl TagType {
    /// Returns the colours that the type can show. A type with one bit per pixel may list a third colour, which is
    /// never sent.
    fn colors(&self) -> impl Iterator<Item = (&str, &[u8; 3])> {
        let usable = COLORS.into_iter().take(if self.bpp == 1 { 2 } else { COLORS.len() });
        usable.filter_map(|name| Some((name, self.colortable.get(name)?)))
    }

    /// Segment displays and sensors have no pixels.
    pub fn has_pixels(&self) -> bool {
        self.colors().count() >= 2
    }

    pub fn has_led(&self) -> bool {
        self.options.iter().any(|option| option == "led")
    }

    pub fn input(&self, code: u8) -> Value {
        let colors = Vec::from_iter(self.colors().map(|(name, _)| name.to_uppercase()));
        json!({ "id": id(code), "width": self.width, "height": self.height, "colors": colors })
    }

    /// Returns the rotation for an upload. A tag that hangs upside down keeps its rotation. A rotation by 90 or 270
    /// degrees is dropped unless the panel is square, because it would crop the image.
    pub fn rotation(&self, chosen: u8) -> u8 {
        if chosen.is_multiple_of(2) || self.width == self.height { chosen } else { 0 }
    }

    /// Converts a frame to a JPEG, and refuses a frame that does not suit the tag. The access point would crop an image
    /// of another size, and might replace a colour that the tag lacks with white.
    pub fn jpeg(&self, code: u8, png: &str) -> Result<Vec<u8>> {
        let frame = image::load_from_memory_with_format(&STANDARD.decode(png)?, ImageFormat::Png)?.into_rgb8();
        let (width, height) = frame.dimensions();
        let cure = format!("give the ESL the type {}", id(code));
        ensure!(
            (width, height) == (self.width, self.height),
            "the frame has {width} × {height} pixels and the tag {} × {}; {cure}",
            self.width,
            self.height
        );
        let palette = Vec::from_iter(self.colors().map(|(_, rgb)| *rgb));
        ensure!(
            frame.pixels().all(|pixel| palette.contains(&pixel.0)),
            "the frame has a colour that the tag lacks; {cure}"
        );
        let mut jpeg = Vec::new();
        JpegEncoder::new_with_quality(&mut jpeg, QUALITY).encode_image(&frame).context("cannot make a JPEG")?;
        Ok(jpeg)
    }
}

fn id(code: u8) -> String {
    format!("oepl-{code:02X}")
}

pub fn unknown(code: u8) -> String {
    format!("the access point describes no pixels for the tag type {code:02X}; open its web page, which fetches types")
}
