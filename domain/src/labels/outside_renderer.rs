//! Outside renderers: what they are asked to draw, what they submit, and how long the merger waits for them.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::Hash;
use super::pass::EslInputs;
use super::problem::{Problem, ProblemCode};
use crate::designs::Design;
use crate::esls::esl_type::{Panel, Rotation};
use crate::legacy::ecc::{Projection, project};
use crate::library::Library;
use crate::links::{Link, RenderSystem};
use crate::scenarios::evaluate::evaluate;
use crate::scenarios::expression::Scope;
use crate::scenarios::facts::{Fact, Facts, Record};
use crate::time::Moment;

/// All that one track's images may depend on.
#[derive(Clone, Debug)]
pub struct Brief {
    pub track: RenderSystem,
    /// The hash of `inputs`. An image that was drawn for a revision stays correct while that revision is current.
    pub revision: Hash,
    pub inputs: Value,
    /// The panel as the image is drawn, before the image is rotated.
    pub panel: Panel,
    pub rotation: Rotation,
}

/// The part of a brief that is stored in the label.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Request {
    pub track: RenderSystem,
    pub revision: Hash,
    pub since: Moment,
}

/// The latest submission of an outside renderer for one page.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Submission {
    pub track: RenderSystem,
    pub page: u8,
    pub revision: Hash,
    /// `None` says that the page has no image on this track.
    pub hash: Option<Hash>,
    pub origin: Option<String>,
    /// The PNG is stored beside the record, not inside it.
    #[serde(skip)]
    pub png: Vec<u8>,
}

#[derive(Debug, Default)]
pub struct Rendezvous {
    pub requests: Vec<Request>,
    /// When the merger stops waiting. This is set only while it waits.
    pub deadline: Option<Moment>,
    pub problems: Vec<Problem>,
}

/// Returns an ESL's briefs for the store's outside renderers. They come from the current inputs, even if no pass has
/// handled those inputs yet.
pub fn present_briefs(inputs: &EslInputs, library: &Library) -> Vec<Brief> {
    let Some(link) = inputs.active_link() else { return Vec::new() };
    let facts = inputs.facts(link);
    let design = evaluate(link, &Scope::new(&facts), library, inputs.now, &inputs.store.zone).design;
    briefs(link, &facts, design.map(|design| &**design), project(link, inputs.esl_type, library).as_ref())
}

pub fn briefs(link: &Link, facts: &Facts, design: Option<&Design>, ecc: Option<&Projection>) -> Vec<Brief> {
    let brief = |&track: &RenderSystem| {
        let (parameters, drawing) = match (track, ecc) {
            (RenderSystem::Studio, _) if link.system == RenderSystem::Studio => {
                (facts.params, design.map(|it| (it.id.as_str(), it.version, &it.document, it.document.rotation)))
            }
            (RenderSystem::Ecc, Some(Projection { model, parameters, rotation })) => {
                (parameters, Some((model.id.as_str(), model.version, &model.document, *rotation)))
            }
            _ => return None,
        };
        let mut panel = facts.device.panel.clone();
        let mut rotation = Rotation::NONE;
        let mut inputs =
            json_of(Fact::Record(Record::Variables(&Facts { params: parameters, unseen_days: None, ..facts.clone() })));
        if let Some((id, version, document, as_designed)) = drawing {
            panel.width = document.width;
            panel.height = document.height;
            rotation = as_designed;
            inputs["design"] = json!({ "id": id, "version": version, "rotation": rotation.degrees() });
        }
        inputs.sort_all_objects();
        Some(Brief { track, revision: Hash::of_value(&(track, &inputs)), inputs, panel, rotation })
    };
    facts.store.rendering.outside_renderers.iter().filter_map(brief).collect()
}

/// Converts a fact to JSON. Amounts become text, so that they stay exact.
fn json_of(fact: Fact) -> Value {
    match fact {
        Fact::Bool(truth) => truth.into(),
        Fact::Int(whole) => whole.into(),
        Fact::Number(number) => number.clone().into(),
        Fact::Decimal(amount) => amount.to_string().into(),
        Fact::Text(text) => text.into(),
        Fact::List(list) => list.entries().map(|entry| entry.map_or(Value::Null, json_of)).collect(),
        Fact::Record(record) => record.entries().map(|(key, fact)| (key, json_of(fact))).collect(),
    }
}

impl Brief {
    pub fn answer<'a>(&self, page: usize, submissions: &'a [Submission]) -> Option<&'a Submission> {
        submissions.iter().find(|it| (it.track, usize::from(it.page), it.revision) == (self.track, page, self.revision))
    }
}

/// Decides whether the merger waits for the first page of each track. Inputs that keep changing do not postpone the
/// deadline.
pub fn rendezvous(briefs: &[Brief], inputs: &EslInputs, library: &Library) -> Rendezvous {
    let rendering = &inputs.store.settings.rendering;
    let waits = rendering.merger_waits.unwrap_or(library.settings.merger_waits);
    let mut rendezvous = Rendezvous::default();
    for brief @ &Brief { track, revision, .. } in briefs {
        let is_answered = |request: &&Request| {
            inputs.submissions.iter().any(|it| (it.track, it.page, it.revision) == (track, 0, request.revision))
        };
        let earlier = inputs.previous.requests.iter().find(|request| request.track == track);
        let open = earlier.filter(|request| request.revision == revision || !is_answered(request));
        let since = open.map_or(inputs.now, |request| request.since);
        rendezvous.requests.push(Request { track, revision, since });
        let deadline = since + Duration::from_secs(rendering.merger_timeout_seconds.into());
        match brief.answer(0, inputs.submissions) {
            Some(_) => {}
            None if waits && inputs.now < deadline => {
                rendezvous.deadline = crate::time::earliest(rendezvous.deadline, Some(deadline));
            }
            None => {
                let message =
                    format!("the outside {track} renderer has not drawn its present inputs; see that it runs");
                rendezvous.problems.push(Problem::new(ProblemCode::RendererLate, message));
            }
        }
    }
    rendezvous
}
