//! Keeps lettering readable on whatever was painted before it.

use shelfgraph_domain::esls::esl_type::Color;

use crate::area::Area;
use crate::canvas::{BLACK, Canvas, Index, WHITE};

/// Returns the greatest thickness of a line that can cross lettering of this height and leave it readable.
pub fn thin_line(height: i32) -> i32 {
    1 + height / 8
}

impl Canvas {
    /// Returns a colour in which glyphs with these boxes are readable. If no single colour is readable on their
    /// background, the background is cleared first.
    pub fn make_way(&mut self, glyphs: &[Area], wanted: Index, clip: Area) -> Index {
        let Some(hull) = glyphs.iter().copied().reduce(Area::union) else { return wanted };
        let corner = self.pixel(hull.x, hull.y);
        if self.rows_not_all(corner, hull) == 0 {
            return self.standing_out(wanted, corner);
        }

        let mut counts = [0_usize; 16];
        let mut changes = 0;
        let mut last = corner;
        for (x, y) in glyphs.iter().flat_map(|glyph| glyph.points()) {
            let color = self.pixel(x, y);
            counts[usize::from(color)] += 1;
            changes += usize::from(std::mem::replace(&mut last, color) != color);
        }
        let present = || (0..).zip(counts).filter(|&(_, count)| count > 0);
        let ground = present().max_by_key(|&(_, count)| count).map_or(corner, |(color, _)| color);
        let ink = self.standing_out(wanted, ground);
        let is_busy = changes > counts.iter().sum::<usize>() / 8;
        let is_only_struck = glyphs.iter().all(|&glyph| self.rows_not_all(ground, glyph) <= thin_line(hull.height));
        if !is_only_struck && (is_busy || present().any(|(color, _)| self.hides(color, ink))) {
            self.fill(hull.inset(-2, -2).within(clip), ground);
        }
        ink
    }

    fn standing_out(&self, wanted: Index, ground: Index) -> Index {
        [wanted, BLACK].into_iter().find(|&ink| !self.hides(ground, ink)).unwrap_or(WHITE)
    }

    fn hides(&self, ground: Index, ink: Index) -> bool {
        let is_light = |color: Index| matches!(self.panel().colors[usize::from(color)], Color::White | Color::Yellow);
        ground == ink || (is_light(ground) && is_light(ink))
    }
}
