//! What all of a tenant's stores share: types, designs, models, rules and settings, as of one version.

pub mod settings;
pub mod unreadable;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use self::settings::Settings;
use self::unreadable::UnreadableRecords;
use crate::designs::upload::Uploads;
use crate::esls::esl_type::{EslType, Rotation};
use crate::esls::pricer;
use crate::id::{DesignId, EccModelId, EslTypeId, FontId, PictureId};
use crate::legacy::bridge::Bridge;
use crate::legacy::ecc::EccModel;
use crate::links::auto_unlink::Rule;
use crate::refusal::{At, Checked, Code, Refusal, each, quoted};
use crate::scenarios::pack::Pack;
use crate::time::Moment;

#[derive(Clone, Debug, Default)]
pub struct Library {
    pub version: i64,
    pub esl_types: BTreeMap<EslTypeId, EslType>,
    /// The present version of each.
    pub designs: BTreeMap<DesignId, Arc<Design>>,
    pub pack: Option<Arc<Pack>>,
    pub uploads: Arc<Uploads>,
    /// Deleted ones. They are kept for retired ESLs, and for any that was registered during the deletion.
    pub withdrawn_types: BTreeMap<EslTypeId, EslType>,
    pub ecc_models: BTreeMap<EccModelId, Arc<EccModel>>,
    pub settings: Settings,
    pub unlink_rules: Arc<Vec<Rule>>,
    /// Those that are on.
    pub bridges: BTreeSet<Bridge>,
    pub unreadable: UnreadableRecords,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Design {
    pub id: DesignId,
    pub version: i64,
    pub document: DesignDocument,
    pub esl_types: Vec<EslTypeId>,
    pub author: String,
    pub published_at: Moment,
}

/// Work on a design that no ESL shows. It need not be valid.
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
    /// Of `json`: what is prepared from it is cached under this.
    pub digest: crate::labels::Hash,
    pub width: u16,
    pub height: u16,
    /// How far its images are turned clockwise to lie on the panel.
    pub rotation: Rotation,
    /// Those that it names outright, which must exist.
    pub fonts: Vec<FontId>,
    pub pictures: Vec<PictureId>,
    /// It has no repeat and does not read `items`.
    pub shows_one_item: bool,
}

impl Library {
    /// The tenant's own types override the built-in ones.
    pub fn new(version: i64, esl_types: Vec<EslType>, designs: Vec<Design>, pack: Option<Pack>) -> Self {
        Self {
            version,
            esl_types: pricer::built_in_types().chain(esl_types).map(|each| (each.id.clone(), each)).collect(),
            designs: designs.into_iter().map(|design| (design.id.clone(), Arc::new(design))).collect(),
            pack: pack.map(Arc::new),
            ..Self::default()
        }
    }

    /// Of an ESL that has it.
    pub fn esl_type(&self, id: &EslTypeId) -> Checked<&EslType> {
        self.offered_type(id).or_else(|refusal| self.withdrawn_types.get(id).ok_or(refusal))
    }

    /// For a caller who names it.
    pub fn offered_type(&self, id: &EslTypeId) -> Checked<&EslType> {
        self.esl_types.get(id).ok_or_else(|| {
            let name = quoted(id.as_str());
            let message = match self.unreadable.esl_types.contains(id) {
                true => format!("the stored record of the ESL type {name} is damaged; send it again with eslTypeSet"),
                false => format!("there is no ESL type {name}; create it with eslTypeSet"),
            };
            Refusal::new(Code::EslTypeNotFound, message)
        })
    }

    pub fn design(&self, id: &DesignId) -> Checked<&Arc<Design>> {
        self.designs.get(id).ok_or_else(|| {
            let name = quoted(id.as_str());
            let message = match self.unreadable.designs.contains(id) {
                true => format!("the stored record of the design {name} is damaged; publish it with designPublish"),
                false => format!("there is no design {name}; publish it with designPublish"),
            };
            Refusal::new(Code::DesignNotFound, message)
        })
    }

    pub fn check_design_types(&self, document: &DesignDocument, esl_types: &[EslTypeId]) -> Checked<()> {
        if esl_types.is_empty() {
            return Err(Refusal::invalid("a design needs at least one ESL type").at("eslTypeIds"));
        }
        self.check_uploads_exist(document).at("document")?;
        each(esl_types, |id| document.check_size(self.offered_type(id)?)).at("eslTypeIds").map(drop)
    }

    pub fn check_uploads_exist(&self, document: &DesignDocument) -> Checked<()> {
        let font = document.fonts.iter().find(|id| self.uploads.font(id).is_none()).map(|id| ("font", id.as_str()));
        let picture = document.pictures.iter().find(|id| !self.uploads.pictures.contains_key(id));
        font.or(picture.map(|id| ("picture", id.as_str()))).map_or(Ok(()), |(kind, id)| {
            Err(Refusal::new(
                Code::InvalidDesign,
                format!("there is no {kind} {}; upload it with {kind}Set", quoted(id)),
            ))
        })
    }

    /// The first design or ECC model of which `uses` holds, in words.
    pub fn drawing_that(&self, uses: impl Fn(&DesignDocument, &[EslTypeId]) -> bool) -> Option<String> {
        let design = self.designs.values().find(|design| uses(&design.document, &design.esl_types));
        let model = self.ecc_models.values().find(|model| uses(&model.document, &model.esl_types));
        design.map(|it| format!("the design {}", it.id)).or(model.map(|it| format!("the ECC model {}", it.id)))
    }
}

impl Design {
    /// A type can be resized after a design was published for it.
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
