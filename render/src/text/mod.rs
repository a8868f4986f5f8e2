//! Text: shaped once, set at a size, and painted from cached one-bit glyphs.

mod face;
mod font;
mod glyph;
mod lettering;
mod pairs;
mod paragraph;
mod shape;
mod stretch;
mod strike;

pub use self::font::{Font, accept_font, built_in_file, forget_unused_fonts};
pub use self::lettering::Lettering;
pub use self::paragraph::{Align, Paragraph, Placement, VerticalAlign};
pub use self::shape::Shaped;
