//! Notices when a later element paints over a price, which could leave 1.212,99 reading as 2,99.

use shelfgraph_domain::labels::problem::ProblemCode;

use super::{Element, Fault, Painting};
use crate::area::Area;
use crate::canvas::Canvas;
use crate::ground::thin_line;

pub struct PaintedPrice {
    area: Area,
    glyphs: Vec<Area>,
    as_painted: Canvas,
}

impl PaintedPrice {
    /// Records how the price looks now. `element` must be the element that was painted last.
    pub fn new(element: &Element, painting: &Painting) -> Self {
        Self { area: element.area, glyphs: painting.glyphs.clone(), as_painted: painting.canvas.clone() }
    }

    /// Fails if the price has been painted over. A line as thin as a strike-through may cross the price.
    pub fn check(&self, finished: &Canvas) -> Result<(), Fault> {
        let thin = thin_line(self.glyphs.iter().map(|glyph| glyph.height).max().unwrap_or(0));
        if self.glyphs.iter().all(|&glyph| finished.rows_unlike(&self.as_painted, glyph) <= thin.min(glyph.height - 1))
        {
            return Ok(());
        }
        let message = format!(
            "the price at x {}, y {}: a later element paints over it; move one of them",
            self.area.x, self.area.y
        );
        Err(Fault::losing_price(ProblemCode::DoesNotFit, message))
    }
}
