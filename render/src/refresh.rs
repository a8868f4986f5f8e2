//! The pure pass from an ESL's inputs to its label, which the label worker and `preview` both call.

mod track;

use std::cell::Cell;
use std::hash::{Hash as _, Hasher};
use std::panic::{AssertUnwindSafe, catch_unwind};

use shelfgraph_domain::esls::esl_type::Rotation;
use shelfgraph_domain::id::ItemId;
use shelfgraph_domain::labels::outside_renderer::{Rendezvous, briefs, rendezvous};
use shelfgraph_domain::labels::pass::EslInputs;
use shelfgraph_domain::labels::problem::{Problem, ProblemCode};
use shelfgraph_domain::labels::{Image, ImageSource, Label, Layer, Page, Refreshed};
use shelfgraph_domain::legacy::bridge::Bridge;
use shelfgraph_domain::legacy::ecc::{Projection, project};
use shelfgraph_domain::library::{DesignDocument, Library};
use shelfgraph_domain::links::{RenderSystem, auto_unlink};
use shelfgraph_domain::refusal::{Checked, quoted};
use shelfgraph_domain::scenarios::evaluate::{Evaluation, evaluate};
use shelfgraph_domain::scenarios::expression::Scope;
use shelfgraph_domain::scenarios::facts::Facts;
use shelfgraph_domain::time::earliest;
use xxhash_rust::xxh3::Xxh3Default;

use crate::Renderer;
use crate::merge::{Merged, merge};
use crate::renderer::Subject;

#[derive(Clone, Copy, Debug)]
pub enum DesignChoice<'a> {
    ByRules,
    Given(&'a DesignDocument),
    /// Drawing this ESL has crashed, so nothing that a tenant wrote is run for it.
    BuiltInOnly,
}

impl Renderer {
    /// Brings one ESL's images up to date. A failure ends as a problem and the built-in layout, or else a blank.
    pub fn refresh(&self, inputs: &EslInputs, library: &Library, choice: DesignChoice) -> Refreshed {
        if let Some(problem) = library.unreadable_type(&inputs.esl_type.id) {
            return with_pages(Label { problems: vec![problem], ..Label::default() }, Vec::new(), inputs);
        }
        let attempt = |choice| {
            let draw = || {
                let mut refreshed = self.draw(inputs, library, choice).ok()?;
                if matches!(choice, DesignChoice::ByRules) {
                    auto_unlink::watch(&mut refreshed.label, inputs, &library.unlink_rules);
                }
                Some(refreshed)
            };
            catch_unwind(AssertUnwindSafe(draw)).ok()?
        };
        let mut refreshed = attempt(choice).or_else(|| attempt(DesignChoice::BuiltInOnly)).unwrap_or_else(|| {
            with_pages(Label { problems: vec![render_failed()], ..Label::default() }, Vec::new(), inputs)
        });
        let unreadable = library.unreadable_parts(inputs, &refreshed.label);
        refreshed.label.problems.extend(unreadable);
        let (problems, next_change) = inputs.details.health(&library.settings, inputs.now);
        refreshed.label.problems.extend(problems);
        refreshed.label.next_change = earliest(refreshed.label.next_change, next_change);
        refreshed
    }

    fn draw(&self, inputs: &EslInputs, library: &Library, choice: DesignChoice) -> Checked<Refreshed> {
        let Some(link) = inputs.active_link() else {
            return Ok(with_pages(Label::default(), Vec::new(), inputs));
        };
        let store = inputs.store;
        let facts = inputs.facts(link);
        let scope = Scope::new(&facts);
        let (evaluation, projection, briefs) = match choice {
            DesignChoice::ByRules => {
                let evaluation = evaluate(link, &scope, library, inputs.now, &store.zone);
                let projection = project(link, inputs.esl_type, library);
                let briefs = briefs(link, &facts, evaluation.design.map(|design| &**design), projection.as_ref());
                (evaluation, projection, briefs)
            }
            DesignChoice::Given(_) => Default::default(),
            DesignChoice::BuiltInOnly => {
                (Evaluation { problems: vec![render_failed()], ..Evaluation::default() }, None, Vec::new())
            }
        };
        let document = match choice {
            DesignChoice::Given(document) => Some(document),
            _ => evaluation.design.map(|design| &design.document),
        };
        let rendezvous = rendezvous(&briefs, inputs, library);
        let waits = rendezvous.deadline.is_some();
        let mut label = label_of(evaluation, projection.as_ref(), rendezvous, &facts);
        label.linked_at = library.bridges.contains(&Bridge::DesignerLink).then_some(link.created_at);
        if waits {
            label.pages.clone_from(&inputs.previous.pages);
            label.problems.retain(|problem| problem.code != ProblemCode::NoDesign);
            return Ok(Refreshed { label, waits, ..Refreshed::default() });
        }

        let subject = Subject { scope: &scope, store, uploads: &library.uploads };
        let outside = (&briefs[..], inputs.submissions);
        let studio = self.track(RenderSystem::Studio, document.map(|it| (it, it.rotation)), subject, outside)?;
        let ecc_facts = projection.as_ref().map(|it| Facts { params: &it.parameters, ..facts.clone() });
        let ecc_scope = Scope::new(ecc_facts.as_ref().unwrap_or(&facts));
        let model = projection.as_ref().map(|it| (&it.model.document, it.rotation));
        let ecc = self.track(
            RenderSystem::Ecc,
            model,
            Subject { scope: &ecc_scope, store, uploads: &library.uploads },
            outside,
        )?;
        let page = |number: usize| {
            let previous = |layer| inputs.previous.pages.get(number)?.layer(layer);
            let studio = studio.draw(number, previous(Layer::Merged));
            // A further page is blank unless a design has it.
            let has_page = Cell::new(number == 0 || studio.is_some());
            let ecc = |layer| ecc.draw(number, previous(layer)).inspect(|_| has_page.set(true));
            let built_in =
                || has_page.get().then(|| self.built_in(subject))?.ok()?.draw(0, subject, previous(Layer::Merged));
            let mut merged = merge(studio, ecc, built_in, &mut label.problems);
            merged.top.iter_mut().for_each(|top| rotate_as_it_hangs(&mut top.image, projection.as_ref()));
            merged
        };
        let pages = (0..inputs.esl_type.pages.into()).map(page).collect();
        let mut refreshed = with_pages(label, pages, inputs);
        let source = refreshed.label.image(0).map(|image| image.source);
        for (index, item) in facts.items.iter().enumerate() {
            let is_left_out = match source {
                Some(ImageSource::Studio) => studio.leaves_out(index, inputs.esl_type.pages.into()),
                Some(ImageSource::Ecc) => ecc.leaves_out(index, inputs.esl_type.pages.into()),
                _ => false,
            };
            if is_left_out {
                refreshed.label.problems.push(not_shown(item.id));
            } else {
                refreshed.prices.push((item.id.clone(), item.price()));
            }
        }
        tidy(&mut refreshed.label, &facts);
        Ok(refreshed)
    }
}

/// ECC's turn says how the ESL hangs, so it holds also while ECC has no image.
fn rotate_as_it_hangs(image: &mut Image, ecc: Option<&Projection>) {
    let has_its_size =
        |ecc: &&Projection| (ecc.model.document.width, ecc.model.document.height) == (image.width, image.height);
    match ecc.filter(has_its_size).filter(|ecc| !ecc.rotation.is_none()) {
        Some(ecc) => image.rotation = ecc.rotation,
        None if image.source == ImageSource::Fallback => image.rotation = Rotation::NONE,
        None => {}
    }
}

fn render_failed() -> Problem {
    let message =
        "drawing this ESL's design crashed; simplify the design or the item, and report it with the server's log";
    Problem::new(ProblemCode::RenderFailed, message)
}

fn not_shown(item: &ItemId) -> Problem {
    let message = format!(
        "its design has no place for the item {}; use a design with a repeat, or take the item off the link",
        quoted(item.as_str())
    );
    Problem::new(ProblemCode::ItemNotShown, message)
}

fn label_of(evaluation: Evaluation, ecc: Option<&Projection>, rendezvous: Rendezvous, facts: &Facts) -> Label {
    let mut prices = Xxh3Default::new();
    facts.items.iter().for_each(|item| (&item.id, item.price()).hash(&mut prices));
    let offers = facts.items.iter().filter_map(|item| item.view.as_ref()?.next_change).min();
    Label {
        design: evaluation.design.map(|design| (design.id.clone(), design.version)),
        scenario: evaluation.scenario.map(|scenario| scenario.id.clone()),
        model: ecc.map(|ecc| (ecc.model.id.clone(), ecc.model.version)),
        problems: [evaluation.problems, rendezvous.problems].concat(),
        prices: prices.finish(),
        next_change: earliest(earliest(evaluation.next_change, offers), rendezvous.deadline),
        requests: rendezvous.requests,
        ..Label::default()
    }
}

/// Names each deleted item, which explains its missing price too, and names no problem twice.
fn tidy(label: &mut Label, facts: &Facts) {
    if label.image(0).is_some_and(|image| image.source != ImageSource::Fallback) {
        label.problems.retain(|problem| problem.code != ProblemCode::NoDesign);
    }
    let deleted = || facts.items.iter().filter(|item| item.view.is_none());
    if deleted().next().is_some() && facts.items.iter().all(|item| item.view.is_none() || item.price().is_some()) {
        label.problems.retain(|problem| problem.code != ProblemCode::PriceMissing);
    }
    for item in deleted() {
        let message = format!("the item {} is deleted; create it again, or link another", quoted(item.id.as_str()));
        label.problems.push(Problem::new(ProblemCode::ItemMissing, message));
    }
    label.problems.sort_by(|a, b| (a.code, &a.message).cmp(&(b.code, &b.message)));
    label.problems.dedup();
}

/// Pages that had an image and get none are blanked. Those that never had one are left alone.
fn with_pages(mut label: Label, mut merged: Vec<Merged>, inputs: &EslInputs) -> Refreshed {
    let before = &inputs.previous.pages;
    let mut images = Vec::new();
    let never_drawn = Page::default();
    let drawn = merged.iter().rposition(|page| page.top.is_some()).map_or(0, |last| last + 1);
    merged.resize_with(drawn.max(before.len()), Merged::default);
    for (number, Merged { top, beneath }) in merged.into_iter().enumerate() {
        let before = before.get(number).unwrap_or(&never_drawn);
        let [top, beneath] = [(Layer::Merged, top), (Layer::Beneath, beneath)].map(|(layer, drawn)| {
            let (image, png) = drawn.map_or((None, None), |drawn| (Some(drawn.image), drawn.png));
            if png.is_some() || (image.is_none() && before.layer(layer).is_some()) {
                images.push((layer.slot(number), png));
            }
            image
        });
        label.pages.push(before.followed_by(top, beneath));
    }
    Refreshed { label, images, ..Refreshed::default() }
}
