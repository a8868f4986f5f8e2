//! What a label looks like: designs, and the fonts and pictures that they use.

pub mod upload;

use serde::{Deserialize, Serialize};

use crate::esls::esl_type::{EslType, Rotation};
use crate::id::{DesignId, EslTypeId, FontId, PictureId};
use crate::labels::Hash;
use crate::refusal::{Checked, Code, Refusal};
use crate::time::Moment;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Design {
    pub id: DesignId,
    pub version: i64,
    pub document: DesignDocument,
    pub esl_types: Vec<EslTypeId>,
    pub author: String,
    pub published_at: Moment,
}

/// Unpublished work on a design. No ESL shows a draft, so it does not have to be valid.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Draft {
    pub id: DesignId,
    pub document: serde_json::Value,
    pub esl_types: Vec<EslTypeId>,
    pub author: String,
    pub saved_at: Moment,
}

/// A document that the renderer has accepted.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct DesignDocument {
    pub json: String,
    /// The hash of `json`. The renderer caches the prepared design under it.
    pub digest: Hash,
    pub width: u16,
    pub height: u16,
    /// How far the design's images are rotated clockwise to fit the panel.
    pub rotation: Rotation,
    /// The fonts and pictures that the document names directly. They must exist.
    pub fonts: Vec<FontId>,
    pub pictures: Vec<PictureId>,
    /// Whether the design shows only one item, which means that it has no repeat and does not read `items`.
    pub shows_one_item: bool,
}

impl Design {
    /// Whether the design lists this ESL type and fits its panel. The size is checked because a type can be resized
    /// after a design was published for it.
    pub fn suits(&self, esl_type: &EslType) -> bool {
        self.esl_types.contains(&esl_type.id) && self.document.fits(esl_type)
    }
}

impl DesignDocument {
    pub fn value(&self) -> serde_json::Value {
        serde_json::from_str(&self.json).unwrap_or_default()
    }

    fn fits(&self, esl_type: &EslType) -> bool {
        esl_type.panel.takes(self.width, self.height, self.rotation)
    }

    pub fn check_size(&self, esl_type: &EslType) -> Checked<()> {
        if self.fits(esl_type) {
            return Ok(());
        }
        let Self { width, height, .. } = self;
        let EslType { id, panel, .. } = esl_type;
        let message =
            format!("the design is {width} × {height}, but the type {id} is {} × {}", panel.width, panel.height);
        Err(Refusal::new(Code::InvalidDesign, message))
    }
}
