//! A kind of panel: its size, colours, pages and how it is mounted.

use serde::{Deserialize, Serialize};

use crate::id::EslTypeId;
use crate::limits;
use crate::refusal::{At, Checked, Refusal, within};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, strum::IntoStaticStr)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "UPPERCASE")]
pub enum Color {
    White,
    Black,
    Red,
    Yellow,
    Orange,
    Green,
    Blue,
}

/// A clockwise rotation, counted in steps of 90 degrees.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Rotation(u8);

impl Rotation {
    pub const NONE: Self = Self(0);

    pub fn from_degrees(degrees: i32) -> Checked<Self> {
        match degrees {
            0 | 90 | 180 | 270 => Ok(Self((degrees / 90) as u8)),
            _ => Err(Refusal::invalid(format!("{degrees} is not 0, 90, 180 or 270"))),
        }
    }

    pub fn degrees(self) -> i32 {
        i32::from(self.0) * 90
    }

    #[must_use]
    pub fn then(self, other: Self) -> Self {
        Self((self.0 + other.0) % 4)
    }

    /// Returns the width and height after this rotation.
    pub fn size<T>(self, (width, height): (T, T)) -> (T, T) {
        if self.0.is_multiple_of(2) { (width, height) } else { (height, width) }
    }

    pub fn is_none(&self) -> bool {
        self.0 == 0
    }
}

/// The part of an ESL type that drawing needs.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Panel {
    pub width: u16,
    pub height: u16,
    /// The colours are in the order of [`Color`], so white is first and black is second.
    pub colors: Vec<Color>,
}

impl Panel {
    /// Whether an image of this size fills the panel exactly after it is rotated.
    pub fn takes(&self, width: u16, height: u16, rotation: Rotation) -> bool {
        rotation.size((width, height)) == (self.width, self.height)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct EslType {
    pub id: EslTypeId,
    pub panel: Panel,
    pub display_rotation: Rotation,
    pub pages: u8,
}

#[derive(Clone, Debug)]
pub struct EslTypePatch {
    pub id: EslTypeId,
    pub width: Option<i32>,
    pub height: Option<i32>,
    pub colors: Option<Vec<Color>>,
    pub display_rotation: Option<i32>,
    pub pages: Option<i32>,
}

impl EslTypePatch {
    pub fn apply(self, present: Option<&EslType>) -> Checked<EslType> {
        let panel = present.map(|present| &present.panel);
        let missing = || Refusal::invalid("a new ESL type needs its width, height and colors");
        let side = |given: Option<i32>, kept: Option<u16>| {
            within(given.or(kept.map(i32::from)).ok_or_else(missing)?, 1..=limits::esl_side())
        };
        let colors = self.colors.or_else(|| panel.map(|panel| panel.colors.clone()));
        let degrees = self.display_rotation.or(present.map(|present| present.display_rotation.degrees()));
        let pages = self.pages.or(present.map(|present| present.pages.into()));
        Ok(EslType {
            id: self.id,
            panel: Panel {
                width: side(self.width, panel.map(|panel| panel.width)).at("width")?,
                height: side(self.height, panel.map(|panel| panel.height)).at("height")?,
                colors: colors.ok_or_else(missing).and_then(palette).at("colors")?,
            },
            display_rotation: Rotation::from_degrees(degrees.unwrap_or(0)).at("displayRotation")?,
            pages: within(pages.unwrap_or(1), 1..=limits::ESL_PAGES).at("pages")?,
        })
    }
}

fn palette(mut colors: Vec<Color>) -> Checked<Vec<Color>> {
    colors.sort();
    colors.dedup();
    if !colors.starts_with(&[Color::White, Color::Black]) {
        return Err(Refusal::invalid("a panel's colors must include WHITE and BLACK"));
    }
    Ok(colors)
}
