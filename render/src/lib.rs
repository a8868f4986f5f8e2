//! From an ESL's inputs to its images: `Document` -> `PreparedDesign` -> `Canvas` -> PNG. No I/O.

mod built_in;
mod canvas;
mod document;
mod element;
mod frame;
mod merge;
mod prepared;
mod refresh;
mod renderer;
#[cfg(test)]
mod tests;
mod text;

pub use self::document::accept;
pub use self::frame::{BrokenImage, blank_png, turned_png};
pub use self::refresh::DesignChoice;
pub use self::renderer::Renderer;
