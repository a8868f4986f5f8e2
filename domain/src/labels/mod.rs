//! What a pass made of one ESL: the chosen design, the merged image of each page, and the problems.

pub mod notice;
pub mod outside_renderer;
pub mod pass;
pub mod problem;

use std::fmt;

use serde::{Deserialize, Serialize};

use self::outside_renderer::Request;
use self::problem::Problem;
use crate::delivery::Frame;
use crate::delivery::history::Content;
use crate::esls::esl_type::{EslType, Rotation};
use crate::id::{DesignId, EccModelId, ItemId, ScenarioId};
use crate::links::auto_unlink::PendingUnlink;
use crate::money::Decimal;
use crate::time::Moment;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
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
    pub rotation: Rotation,
    /// Of the pixels.
    pub hash: Hash,
    /// Of the design and the values that it was drawn from.
    pub fingerprint: Hash,
    /// What drawing it brought to light, kept because it is not drawn again.
    pub problems: Vec<Problem>,
}

impl Image {
    /// Two images that agree in this are the same on the glass.
    pub fn look(&self) -> (Hash, Rotation) {
        (self.hash, self.rotation)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Page {
    /// Outlives a blank spell, so that it never repeats.
    pub revision: u32,
    pub image: Option<Image>,
    /// The ECC image, where a Studio image has won over it.
    pub beneath: Option<Image>,
}

/// The two places for a page's pixels.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Layer {
    Merged = 0,
    Beneath = 1,
}

impl Layer {
    pub const ALL: [Self; 2] = [Self::Merged, Self::Beneath];

    /// Numbers all of an ESL's images.
    pub fn slot(self, page: usize) -> usize {
        page * 2 + self as usize
    }

    pub fn at(slot: usize) -> (usize, Self) {
        (slot / 2, Self::ALL[slot % 2])
    }
}

impl Page {
    #[must_use]
    pub fn followed_by(&self, image: Option<Image>, beneath: Option<Image>) -> Self {
        let is_new = image.is_some() && image.as_ref().map(Image::look) != self.image.as_ref().map(Image::look);
        Self { revision: self.revision + u32::from(is_new), image, beneath }
    }

    pub fn layer(&self, layer: Layer) -> Option<&Image> {
        match layer {
            Layer::Merged => self.image.as_ref(),
            Layer::Beneath => self.beneath.as_ref(),
        }
    }

    /// Where the image of one track is, if the page has one.
    pub fn layer_of(&self, source: ImageSource) -> Option<Layer> {
        Layer::ALL.into_iter().find(|&layer| self.layer(layer).is_some_and(|image| image.source == source))
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Label {
    /// With its version.
    pub design: Option<(DesignId, i64)>,
    pub scenario: Option<ScenarioId>,
    pub model: Option<(EccModelId, i64)>,
    /// Empty for an ESL that never had an image, which is left alone.
    pub pages: Vec<Page>,
    pub problems: Vec<Problem>,
    /// A digest of the linked items and their prices, to tell a changed price from a changed look.
    pub prices: u64,
    /// When time alone can next change all this.
    pub next_change: Option<Moment>,
    pub requests: Vec<Request>,
    pub unlinks: Vec<PendingUnlink>,
    /// When its link was created, kept only for the designer-link bridge.
    pub linked_at: Option<Moment>,
    /// A digest of whatever else its delivery follows, so that a pass which changes neither has nothing to write.
    pub delivery_digest: u32,
}

impl Label {
    /// Stands in for a stored label that cannot be read. It has a page, so that an ESL without a link is blanked.
    pub fn unknown() -> Self {
        Self { pages: vec![Page::default()], ..Self::default() }
    }

    pub fn image(&self, page: usize) -> Option<&Image> {
        self.pages.get(page)?.image.as_ref()
    }
}

/// A label, and how the stored images must change for it.
#[derive(Debug, Default)]
pub struct Refreshed {
    pub label: Label,
    /// By slot: a PNG to store, or `None` to delete the one that is there.
    pub images: Vec<(usize, Option<Vec<u8>>)>,
    /// Of the linked items.
    pub prices: Vec<(ItemId, Option<Decimal>)>,
    /// The merger waits for an outside renderer, so the label's pages are still the old ones.
    pub waits: bool,
}

impl Refreshed {
    /// What the glass is to show on each page. One that the type no longer has is blank.
    pub fn frames(&self, esl_type: &EslType) -> Vec<(Frame, Content)> {
        let Label { design, model, pages, .. } = &self.label;
        let frame = |image: &Image| {
            let design = match image.source {
                ImageSource::Studio => design.as_ref().map(|(id, version)| (id.as_str().into(), *version)),
                ImageSource::Ecc => model.as_ref().map(|(id, version)| (id.as_str().into(), *version)),
                ImageSource::Fallback => None,
            };
            let content = Content {
                image: Some((image.source, image.hash)),
                design,
                prices: self.prices.clone(),
                ..Content::default()
            };
            (Frame::of(image.hash, esl_type.display_rotation.then(image.rotation)), content)
        };
        pages.iter().map(|page| page.image.as_ref().map_or((Frame::BLANK, Content::default()), frame)).collect()
    }
}
