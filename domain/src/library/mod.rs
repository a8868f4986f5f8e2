//! What all of a tenant's stores share: types, designs, models, rules and settings, as of one version.

pub mod settings;
pub mod unreadable;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use self::settings::Settings;
use self::unreadable::UnreadableRecords;
use crate::designs::upload::Uploads;
use crate::designs::{Design, DesignDocument};
use crate::esls::esl_type::EslType;
use crate::esls::pricer;
use crate::id::{DesignId, EccModelId, EslTypeId};
use crate::legacy::bridge::Bridge;
use crate::legacy::ecc::EccModel;
use crate::links::auto_unlink::Rule;
use crate::refusal::{At, Checked, Code, Refusal, each, quoted};
use crate::scenarios::pack::Pack;

#[derive(Clone, Debug, Default)]
pub struct Library {
    pub version: i64,
    pub esl_types: BTreeMap<EslTypeId, EslType>,
    /// The present version of each design.
    pub designs: BTreeMap<DesignId, Arc<Design>>,
    pub pack: Option<Arc<Pack>>,
    pub uploads: Arc<Uploads>,
    /// The deleted ESL types. They are kept for retired ESLs, and for any ESL that was registered during the deletion.
    pub withdrawn_types: BTreeMap<EslTypeId, EslType>,
    pub ecc_models: BTreeMap<EccModelId, Arc<EccModel>>,
    pub settings: Settings,
    pub unlink_rules: Arc<Vec<Rule>>,
    /// The bridges that are switched on.
    pub bridges: BTreeSet<Bridge>,
    pub unreadable: UnreadableRecords,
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

    /// Finds the type that an ESL has, even if the type has been deleted since.
    pub fn esl_type(&self, id: &EslTypeId) -> Checked<&EslType> {
        self.offered_type(id).or_else(|refusal| self.withdrawn_types.get(id).ok_or(refusal))
    }

    /// Finds a type that a caller names. A deleted or damaged type is refused.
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

    /// Names the first design or ECC model for which `uses` returns true, for use in a message.
    pub fn drawing_that(&self, uses: impl Fn(&DesignDocument, &[EslTypeId]) -> bool) -> Option<String> {
        let design = self.designs.values().find(|design| uses(&design.document, &design.esl_types));
        let model = self.ecc_models.values().find(|model| uses(&model.document, &model.esl_types));
        design.map(|it| format!("the design {}", it.id)).or(model.map(|it| format!("the ECC model {}", it.id)))
    }
}
