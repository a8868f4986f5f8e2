//! Pictures and vector art: drawn in full colour once, then reduced to a panel's colours.

mod dither;
mod picture;
mod sprite;
pub mod svg;
mod svg_size;
mod svg_work;

use schemars::JsonSchema;
use serde::Deserialize;

pub use self::dither::{Tones, dithered};
pub use self::picture::{accept_picture, fitted_picture};
pub use self::sprite::Sprite;

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Fit {
    /// All of it, centred in the box.
    #[default]
    Contain,
    /// Fills the box, and is cropped to it.
    Cover,
    /// Fills the box, and loses its proportions.
    Stretch,
}

impl Fit {
    /// Returns the horizontal and the vertical scale factor.
    pub fn scale(self, [width, height]: [f32; 2], [box_width, box_height]: [f32; 2]) -> [f32; 2] {
        let across = box_width / width;
        let down = box_height / height;
        match self {
            Self::Contain => [across.min(down); 2],
            Self::Cover => [across.max(down); 2],
            Self::Stretch => [across, down],
        }
    }
}
