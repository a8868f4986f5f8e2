//! What a pass made of one ESL: the chosen design, the merged image of each page, and the problems.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::delivery::Frame;
use crate::esl_type::{EslType, Rotation};
use crate::id::{DesignId, ScenarioId};
use crate::problem::Problem;
use crate::time::Moment;

#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Hash, serde_with::SerializeDisplay, serde_with::DeserializeFromStr,
)]
pub struct Hash(pub u128);

impl Hash {
    pub fn of(bytes: &[u8]) -> Self {
        Self(xxhash_rust::xxh3::xxh3_128(bytes))
    }

    pub fn of_value(value: &impl Serialize) -> Self {
        Self::of(&serde_json::to_vec(value).unwrap_or_default())
    }
}

impl fmt::Display for Hash {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:032x}", self.0)
    }
}

impl std::str::FromStr for Hash {
    type Err = std::num::ParseIntError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        u128::from_str_radix(text, 16).map(Self)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ImageSource {
    Studio,
    Ecc,
    Fallback,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Image {
    pub source: ImageSource,
    pub width: u16,
    pub height: u16,
    #[serde(default, skip_serializing_if = "Rotation::is_none")]
    pub rotation: Rotation,
    /// Of the pixels.
    pub hash: Hash,
    /// Of the design and the values that it was drawn from.
    pub fingerprint: Hash,
    /// What drawing it brought to light, kept because it is not drawn again.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub problems: Vec<Problem>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Page {
    /// Outlives a blank spell, so that it never repeats.
    pub revision: u32,
    pub image: Option<Image>,
}

impl Page {
    #[must_use]
    pub fn followed_by(&self, image: Option<Image>) -> Self {
        let look = |image: &Image| (image.hash, image.rotation);
        let is_new = image.is_some() && image.as_ref().map(look) != self.image.as_ref().map(look);
        Self { revision: self.revision + u32::from(is_new), image }
    }
}

#[serde_with::skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Label {
    pub design: Option<DesignId>,
    pub scenario: Option<ScenarioId>,
    /// Empty for an ESL that never had an image, which is left alone.
    pub pages: Vec<Page>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub problems: Vec<Problem>,
    /// A digest of the linked items' prices, to tell a changed price from a changed look.
    pub prices: u64,
    /// When time alone can next change all this.
    pub next_change: Option<Moment>,
}

impl Label {
    pub fn image(&self, page: usize) -> Option<&Image> {
        self.pages.get(page)?.image.as_ref()
    }

    /// What the glass is to show on each page. One that the type no longer has is blank.
    pub fn frames(&self, esl_type: &EslType) -> Vec<Frame> {
        let frame = |image: &Image| Frame::of(image.hash, esl_type.display_rotation.then(image.rotation));
        self.pages.iter().map(|page| page.image.as_ref().map_or(Frame::BLANK, frame)).collect()
    }
}

/// A label, and how the stored images must change for it.
#[derive(Debug, Default)]
pub struct Refreshed {
    pub label: Label,
    /// By page: a PNG to store, or `None` to delete the one that is there.
    pub images: Vec<(u8, Option<Vec<u8>>)>,
}
