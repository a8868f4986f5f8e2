//! ECC models, and the projector that computes the ECC form of a link.

use serde::{Deserialize, Serialize};

use crate::designs::DesignDocument;
use crate::esls::esl_type::{EslType, Rotation};
use crate::id::{EccModelId, EslTypeId};
use crate::items::Properties;
use crate::library::Library;
use crate::links::Link;
use crate::refusal::{At, Checked, Code, Refusal, each};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct EccModel {
    pub id: EccModelId,
    pub version: i64,
    pub document: DesignDocument,
    pub esl_types: Vec<EslTypeId>,
    pub parameters: Properties,
    pub rotation: Rotation,
}

/// The ECC form of a link, as the projector computes it. It is never stored, so it cannot become outdated when the link
/// or the model changes.
#[derive(Debug)]
pub struct Projection<'a> {
    pub model: &'a EccModel,
    /// The model's parameters and the link's parameters. If both have the same key, the link's value is used.
    pub parameters: Properties,
    /// The rotation from the link's hint, or otherwise from the model. A rotation is skipped if the image would not
    /// fill the panel with it.
    pub rotation: Rotation,
}

pub fn project<'a>(link: &Link, esl_type: &EslType, library: &'a Library) -> Option<Projection<'a>> {
    let model = library.ecc_models.values().find(|model| model.esl_types.contains(&esl_type.id))?;
    let hinted = rotation_hint(&link.hints).ok().flatten();
    let rotation = hinted.into_iter().chain(model.rotations()).find(|&rotation| model.fits(esl_type, rotation))?;
    let parameters = model.parameters.clone().into_iter().chain(link.parameters.clone()).collect();
    Some(Projection { model, parameters, rotation })
}

pub fn rotation_hint(hints: &Properties) -> Checked<Option<Rotation>> {
    let degrees = |hint: &serde_json::Value| hint.as_i64().and_then(|degrees| degrees.try_into().ok());
    let not_a_number = || Refusal::invalid("the hint rotation must be 0, 90, 180 or 270");
    let hint = hints.get("rotation").map(|hint| Rotation::from_degrees(degrees(hint).ok_or_else(not_a_number)?));
    hint.transpose().at("rotation")
}

impl EccModel {
    fn rotations(&self) -> impl Iterator<Item = Rotation> {
        [self.rotation].into_iter().filter(|rotation| !rotation.is_none()).chain([self.document.rotation])
    }

    fn fits(&self, esl_type: &EslType, rotation: Rotation) -> bool {
        esl_type.panel.takes(self.document.width, self.document.height, rotation)
    }

    pub fn check(&self, library: &Library) -> Checked<()> {
        library.check_uploads_exist(&self.document).at("document")?;
        let check = |id: &EslTypeId| {
            let esl_type = library.offered_type(id)?;
            let is_rival = |other: &&std::sync::Arc<Self>| other.id != self.id && other.esl_types.contains(id);
            if let Some(other) = library.ecc_models.values().find(is_rival) {
                let message = format!("the type {id} has the ECC model {}; take it off that one first", other.id);
                return Err(Refusal::new(Code::InUse, message));
            }
            if self.rotations().any(|rotation| self.fits(esl_type, rotation)) {
                Ok(())
            } else {
                self.document.check_size(esl_type)
            }
        };
        each(&self.esl_types, check).at("eslTypeIds").map(drop)
    }
}
