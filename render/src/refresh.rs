//! The pure pass from an ESL's inputs to its label, which the label worker and `preview` both call.

use std::hash::{Hash as _, Hasher};
use std::panic::{AssertUnwindSafe, catch_unwind};

use shelfgraph_domain::evaluate::{Evaluation, evaluate};
use shelfgraph_domain::expression::Scope;
use shelfgraph_domain::facts::Facts;
use shelfgraph_domain::label::{ImageSource, Label, Page, Refreshed};
use shelfgraph_domain::library::{DesignDocument, Library};
use shelfgraph_domain::pass::EslInputs;
use shelfgraph_domain::problem::{Problem, ProblemCode};
use shelfgraph_domain::refusal::{Checked, quoted};
use shelfgraph_domain::time::earliest;
use xxhash_rust::xxh3::Xxh3Default;

use crate::Renderer;
use crate::merge::merge;
use crate::prepared::Drawn;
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
        let attempt = |choice| catch_unwind(AssertUnwindSafe(|| self.draw(inputs, library, choice))).ok()?.ok();
        attempt(choice).or_else(|| attempt(DesignChoice::BuiltInOnly)).unwrap_or_else(|| {
            with_pages(Label { problems: vec![render_failed()], ..Label::default() }, Vec::new(), inputs)
        })
    }

    fn draw(&self, inputs: &EslInputs, library: &Library, choice: DesignChoice) -> Checked<Refreshed> {
        let Some(link) = inputs.active_link() else {
            return Ok(with_pages(Label::default(), Vec::new(), inputs));
        };
        let (store, facts) = (inputs.store, inputs.facts(link));
        let scope = Scope::new(&facts);

        let evaluation = match choice {
            DesignChoice::ByRules => evaluate(link, &scope, library, inputs.now, &store.zone),
            DesignChoice::Given(_) => Evaluation::default(),
            DesignChoice::BuiltInOnly => Evaluation { problems: vec![render_failed()], ..Evaluation::default() },
        };
        let document = match choice {
            DesignChoice::Given(document) => Some(document),
            _ => evaluation.design.map(|design| &design.document),
        };
        let subject = Subject { scope: &scope, store, uploads: &library.uploads };
        let design = document.map(|document| self.designed(document, ImageSource::Studio, subject)).transpose()?;
        let mut label = label_of(evaluation, &facts);

        let mut pages = Vec::new();
        for number in 0..inputs.esl_type.pages.into() {
            let previous = inputs.previous.image(number);
            let mut studio = design.as_ref().and_then(|design| design.draw(number, subject, previous));
            studio.iter_mut().zip(document).for_each(|(drawn, document)| drawn.image.rotation = document.rotation);
            if studio.is_none() && number > 0 {
                break;
            }
            let built_in = || self.built_in(subject).ok()?.draw(0, subject, previous);
            pages.push(merge(studio, built_in, &mut label.problems));
        }
        Ok(with_pages(tidied(label, &facts), pages, inputs))
    }
}

fn render_failed() -> Problem {
    let message =
        "drawing this ESL's design crashed; simplify the design or the item, and report it with the server's log";
    Problem::new(ProblemCode::RenderFailed, message)
}

fn label_of(evaluation: Evaluation, facts: &Facts) -> Label {
    let mut prices = Xxh3Default::new();
    facts.items.iter().for_each(|item| item.price().hash(&mut prices));
    let offers = facts.items.iter().filter_map(|item| item.view.as_ref()?.next_change).min();
    Label {
        design: evaluation.design.map(|design| design.id.clone()),
        scenario: evaluation.scenario.map(|scenario| scenario.id.clone()),
        pages: Vec::new(),
        problems: evaluation.problems,
        prices: prices.finish(),
        next_change: earliest(evaluation.next_change, offers),
    }
}

/// Names each deleted item, which explains its missing price too, and names no problem twice.
fn tidied(mut label: Label, facts: &Facts) -> Label {
    if facts.items.iter().all(|item| item.view.is_none() || item.price().is_some()) {
        label.problems.retain(|problem| problem.code != ProblemCode::PriceMissing);
    }
    for item in facts.items.iter().filter(|item| item.view.is_none()) {
        let message = format!("the item {} is deleted; create it again, or link another", quoted(item.id.as_str()));
        label.problems.push(Problem::new(ProblemCode::ItemMissing, message));
    }
    label.problems.sort_by(|a, b| (a.code, &a.message).cmp(&(b.code, &b.message)));
    label.problems.dedup();
    label
}

/// Pages that had an image and get none are blanked. Those that never had one are left alone.
fn with_pages(mut label: Label, drawn: Vec<Option<Drawn>>, inputs: &EslInputs) -> Refreshed {
    let before = &inputs.previous.pages;
    let count = drawn.len().max(before.len());
    let (mut drawn, mut images, never_drawn) = (drawn.into_iter(), Vec::new(), Page::default());
    for number in 0..count {
        let before = before.get(number).unwrap_or(&never_drawn);
        let (image, png) = drawn.next().flatten().map_or((None, None), |drawn| (Some(drawn.image), drawn.png));
        if png.is_some() || (image.is_none() && before.image.is_some()) {
            images.push((number as u8, png));
        }
        label.pages.push(before.followed_by(image));
    }
    Refreshed { label, images }
}
