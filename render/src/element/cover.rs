//! Notices when a later element paints over a price, which could leave 1.212,99 reading as 2,99.

use shelfgraph_domain::problem::ProblemCode;

use super::Fault;
use crate::canvas::{Area, Canvas};

pub struct PaintedPrice {
    pub area: Area,
    pub glyphs: Vec<Area>,
    pub as_painted: Canvas,
}

impl PaintedPrice {
    /// A line as thin as a strike-through may cross it.
    pub fn check(&self, finished: &Canvas) -> Result<(), Fault> {
        let thin = 1 + self.glyphs.iter().map(|glyph| glyph.height).max().unwrap_or(0) / 8;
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
