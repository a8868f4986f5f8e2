//! A sprite is an image with transparent pixels. It is packed for one position on a canvas, so painting it is a masked
//! copy.

use shelfgraph_domain::esls::esl_type::Panel;

use crate::area::Area;
use crate::canvas::{Canvas, Index};

pub struct Sprite {
    area: Area,
    pixels: Canvas,
    mask: Canvas,
}

impl Sprite {
    /// `colors` has the area's pixels row by row, with `None` for a transparent pixel.
    pub fn new(area: Area, canvas: &Canvas, colors: impl IntoIterator<Item = Option<Index>>) -> Self {
        let lead = area.x % (8 / canvas.depth() as i32);
        let panel = Panel { width: (lead + area.width) as u16, height: area.height as u16, ..canvas.panel().clone() };
        let mut pixels = Canvas::white(&panel);
        let mut mask = Canvas::white(&panel);
        for ((x, y), color) in Area::new(lead, 0, area.width, area.height).points().zip(colors) {
            if let Some(color) = color {
                pixels.set_pixel(x, y, color);
                mask.set_pixel(x, y, (1 << canvas.depth()) - 1);
            }
        }
        Self { area, pixels, mask }
    }

    pub fn weight(&self) -> usize {
        2 * self.pixels.bytes().len()
    }

    pub fn paint(&self, canvas: &mut Canvas) {
        canvas.overlay(self.area, &self.pixels, &self.mask);
    }
}
