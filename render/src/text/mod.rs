//! Text: shaped once, set at a size, and painted from cached one-bit glyphs.

mod face;
mod lettering;
mod paragraph;
mod shape;
mod strike;

pub use self::face::Font;
pub use self::lettering::Lettering;
pub use self::paragraph::{Align, Paragraph, Placement, VerticalAlign};
pub use self::shape::Shaped;
