//! The notices that a pass creates for outside renderers and for consumers of the older system. A tenant that has
//! neither gets no notices.

use serde::{Deserialize, Serialize};

use super::pass::EslInputs;
use super::{Image, ImageSource, Label};
use crate::legacy::bridge::Bridge;
use crate::library::Library;
use crate::links::RenderSystem;
use crate::time::Moment;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Subject {
    StudioRequest = 0,
    EccRequest = 1,
    DesignerLink = 2,
    RenderedImage = 3,
}

/// Where a change came from.
#[serde_with::skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Provenance {
    /// The name that the program which wrote through a bridge gave for itself.
    pub origin: Option<String>,
    /// The SLA timestamp, if it is not the time of the write.
    pub sla: Option<Moment>,
}

impl Subject {
    pub fn request(track: RenderSystem) -> Self {
        if track == RenderSystem::Studio { Self::StudioRequest } else { Self::EccRequest }
    }
}

/// Returns the notices for a new label. A notice has an origin if a write from that origin was its only cause.
pub fn notices(inputs: &EslInputs, label: &Label, library: &Library) -> Vec<(Subject, Option<String>)> {
    let before = inputs.previous;
    let mut notices = Vec::new();
    for track in [RenderSystem::Studio, RenderSystem::Ecc] {
        let revision = |label: &Label| label.requests.iter().find(|it| it.track == track).map(|it| it.revision);
        notices.extend((revision(before) != revision(label)).then(|| (Subject::request(track), None)));
    }
    let has_other_design =
        before.design != label.design || (label.design.is_some() && before.linked_at != label.linked_at);
    if library.bridges.contains(&Bridge::DesignerLink) && has_other_design {
        let [old, new] = [before, label].map(|label| label.design.as_ref().map(|(id, _)| id));
        let forcing = inputs.link.filter(|link| old != new && new.is_some() && link.forced_design.as_ref() == new);
        notices.push((Subject::DesignerLink, forcing.and_then(|link| link.forced_by.clone())));
    }
    let studio =
        |label: &Label, page| label.image(page).filter(|image| image.source == ImageSource::Studio).map(Image::look);
    if library.bridges.contains(&Bridge::RenderedImage) {
        let pages = (0..label.pages.len()).filter(|&page| studio(before, page) != studio(label, page));
        let origin = |page: usize| {
            let hash = studio(label, page).map(|(hash, _)| hash);
            let mut submissions = inputs.submissions.iter().filter(|it| it.track == RenderSystem::Studio);
            submissions.find(|it| (usize::from(it.page), it.hash) == (page, hash))?.origin.clone()
        };
        let shared = pages.map(origin).reduce(|a, b| a.filter(|a| Some(a) == b.as_ref()));
        notices.extend(shared.map(|origin| (Subject::RenderedImage, origin)));
    }
    notices
}
