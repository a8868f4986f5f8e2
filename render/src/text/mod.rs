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

pub use self::font::Font;
pub use self::font::accept_font;
pub use self::font::built_in_file;
pub use self::font::forget_unused_fonts;
pub use self::lettering::Lettering;
pub use self::paragraph::Align;
pub use self::paragraph::Paragraph;
pub use self::paragraph::Placement;
pub use self::paragraph::VerticalAlign;
pub use self::shape::Shaped;
