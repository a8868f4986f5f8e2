//! The `art` element: a piece of SVG.

use resvg::usvg::Tree;
use schemars::JsonSchema;
use serde::Deserialize;
use shelfgraph_domain::refusal::Checked;

use crate::area::Area;
use crate::canvas::Canvas;
use crate::raster::{Fit, Sprite, Tones, dithered, svg};

/// Parsing one byte of SVG costs as much as filling this many pixels.
const WORK_A_BYTE: usize = 20;

/// Vector art, reduced to the panel's colours with its outlines kept crisp.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ArtKeys {
    /// A whole SVG document, without filters, masks, patterns, markers or links to other files.
    svg: String,
    /// How it is scaled into its box.
    #[serde(default)]
    fit: Fit,
    /// Whether colours that the panel lacks are mixed from those that it has, as they are by default.
    dither: Option<bool>,
}

pub struct Art {
    tree: Tree,
    fit: Fit,
    tones: Tones,
    /// The cost of parsing and drawing the SVG, counted in pixels touched.
    pub cost: usize,
    /// The approximate size of the parsed tree in bytes.
    pub weight: usize,
}

impl Art {
    pub fn new(ArtKeys { svg, fit, dither }: ArtKeys, area: Area) -> Checked<Self> {
        let (tree, size) = svg::read(&svg)?;
        let cost = svg::cost(&tree, area, fit)?;
        let tones = if dither == Some(false) { Tones::Flat } else { Tones::Drawing };
        Ok(Self { tree, fit, tones, cost: cost + WORK_A_BYTE * size, weight: size })
    }

    pub fn sprite(&self, area: Area, canvas: &Canvas) -> Sprite {
        let reduce = |pixmap: tiny_skia::Pixmap| {
            dithered(pixmap.data(), area.width as usize, &canvas.panel().colors, self.tones)
        };
        Sprite::new(area, canvas, svg::draw(&self.tree, area, self.fit).map(reduce).unwrap_or_default())
    }
}
