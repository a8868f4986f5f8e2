//! The records of a library that are damaged. Each one is a problem only for the ESLs that use it.

use std::collections::BTreeSet;

use super::Library;
use crate::esls::esl_type::{Color, EslType, Panel, Rotation};
use crate::id::{DesignId, EccModelId, EslTypeId, FontId, PictureId};
use crate::labels::pass::EslInputs;
use crate::labels::problem::{Problem, ProblemCode};
use crate::labels::{ImageSource, Label};
use crate::refusal::quoted;

/// The size of the blank image for a panel whose real size is lost. Many ESLs have this size.
const STAND_IN_WIDTH: u16 = 296;
const STAND_IN_HEIGHT: u16 = 128;

/// The ids of the damaged records, which the rest of the library leaves out. Damaged settings are replaced by the
/// defaults.
#[derive(Clone, Debug, Default)]
pub struct UnreadableRecords {
    pub designs: BTreeSet<DesignId>,
    pub pack: bool,
    pub esl_types: BTreeSet<EslTypeId>,
    pub ecc_models: BTreeSet<EccModelId>,
    pub fonts: BTreeSet<FontId>,
    pub pictures: BTreeSet<PictureId>,
    pub settings: bool,
    pub unlink_rules: bool,
}

impl Library {
    /// Gives each damaged type a stand-in, with which its ESLs can be blanked. No new ESL can get that type.
    #[must_use]
    pub fn with_unreadable(mut self, unreadable: UnreadableRecords) -> Self {
        for id in &unreadable.esl_types {
            let built_in = self.esl_types.remove(id);
            let stand_in = built_in.unwrap_or_else(|| EslType {
                id: id.clone(),
                panel: Panel {
                    width: STAND_IN_WIDTH,
                    height: STAND_IN_HEIGHT,
                    colors: vec![Color::White, Color::Black],
                },
                display_rotation: Rotation::NONE,
                pages: 1,
            });
            self.withdrawn_types.insert(id.clone(), stand_in);
        }
        Self { unreadable, ..self }
    }

    /// Nothing can be drawn for an ESL that has this problem, because its panel is not known.
    pub fn unreadable_type(&self, id: &EslTypeId) -> Option<Problem> {
        let problem = || Problem::unreadable(&format!("the ESL type {id}"), "send all of it again with eslTypeSet");
        self.unreadable.esl_types.contains(id).then(problem)
    }

    /// One problem for each damaged part that `label` depends on. The evaluator reports designs and the pack.
    pub fn unreadable_parts(&self, inputs: &EslInputs, label: &Label) -> Vec<Problem> {
        let unreadable = &self.unreadable;
        let mut problems = Vec::new();
        if inputs.link.is_none() {
            return problems;
        }
        if unreadable.settings {
            problems.push(Problem::unreadable("the tenant's settings", "send all of them again with settingsSet"));
        }
        if unreadable.unlink_rules {
            problems.push(Problem::unreadable("the auto-unlink rules", "set them again"));
        }

        // The types of a damaged model are not known. It may be the model of any type that has no other.
        let source = label.image(0).map(|image| image.source);
        let has_model = || self.ecc_models.values().any(|model| model.esl_types.contains(&inputs.esl_type.id));
        let needs_model = inputs.active_link().is_some() && source != Some(ImageSource::Studio);
        for id in unreadable.ecc_models.iter().filter(|_| needs_model && !has_model()) {
            problems.push(Problem::unreadable(&format!("the ECC model {id}"), "send all of it again with eccModelSet"));
        }

        let reports = |code| label.problems.iter().filter(move |problem| problem.code == code);
        let document = || match source? {
            ImageSource::Ecc => Some(&self.ecc_models.get(&label.model.as_ref()?.0)?.document),
            _ => Some(&self.designs.get(&label.design.as_ref()?.0)?.document),
        };
        for id in &unreadable.fonts {
            // Any uploaded font may have been the one that had a missing character.
            if document().is_some_and(|it| it.fonts.contains(id)) || reports(ProblemCode::GlyphMissing).next().is_some()
            {
                problems.push(Problem::unreadable(&format!("the font {id}"), "upload it again"));
            }
        }
        for id in &unreadable.pictures {
            // A rule can choose a picture, so only the renderer's message says which one was wanted.
            let name = quoted(id.as_str());
            if reports(ProblemCode::PictureMissing).any(|problem| problem.message.contains(&name)) {
                problems.push(Problem::unreadable(&format!("the picture {id}"), "upload it again"));
            }
        }
        problems
    }
}
