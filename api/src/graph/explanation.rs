//! Why an ESL gets its design.

use std::collections::HashMap;

use async_graphql::{Context, Enum, SimpleObject};
use shelfgraph_domain::esls::barcode::Barcode;
use shelfgraph_domain::links::RenderSystem;
use shelfgraph_domain::scenarios::evaluate::{Step, explain};
use shelfgraph_domain::scenarios::expression::Scope;
use shelfgraph_domain::scenarios::pack::Pack;
use shelfgraph_storage::StoreScope;

use super::designs::Design;
use super::scenarios::Scenario;
use crate::edges::SnapshotOfEsl;
use crate::fault::Result;
use crate::session::Session;

/// How the evaluator comes to a link's design.
#[derive(SimpleObject)]
pub struct Explanation {
    /// In one sentence.
    summary: String,
    /// Null if there is none, so that the ESL shows its ECC image or the built-in layout.
    design: Option<Design>,
    /// Every scenario, in the order of the walk, each before its children.
    steps: Vec<ScenarioStep>,
}

/// What came of one scenario.
#[derive(SimpleObject)]
struct ScenarioStep {
    /// The node of the tree.
    scenario: Scenario,
    /// How many scenarios are above it.
    depth: usize,
    /// What came of it.
    outcome: ScenarioOutcome,
    /// For FAILED: why.
    message: Option<String>,
}

/// What can come of a scenario.
#[derive(Clone, Copy, PartialEq, Eq, Enum)]
enum ScenarioOutcome {
    /// Its design is the one.
    Chosen,
    /// It matched, and a scenario under it was chosen.
    Entered,
    /// It matched, but has no design for the ESL's type.
    NoDesign,
    /// Its condition is false, or names something that is missing.
    ConditionFalse,
    /// Its condition failed, and so counts as false.
    Failed,
    /// The store's clock is outside its validity.
    NotValid,
    /// The walk had ended before it, or never went under its parent.
    NotReached,
}

impl Explanation {
    pub async fn of(ctx: &Context<'_>, store: &StoreScope, barcode: &Barcode) -> Result<Option<Self>> {
        let edges = &Session::of(ctx).edges;
        let settings = store.store.clone();
        let Some((record, esl_snapshot)) = edges.follow(store, SnapshotOfEsl {}, barcode.clone()).await? else {
            return Ok(None);
        };
        let library = edges.library().await?;
        let now = store.now();
        Session::of(ctx)
            .compute(move || {
                let inputs = esl_snapshot.inputs(&settings, &library, &record.label, now).ok()?;
                let link = inputs.active_link()?;
                let zone = &settings.zone;
                let evaluation = explain(link, &Scope::new(&inputs.facts(link)), &library, inputs.now, zone);
                let summary = match (evaluation.design, evaluation.scenario, evaluation.problems.last()) {
                    _ if link.system == RenderSystem::Ecc => {
                        "It is an ECC link, which no scenario is asked about.".to_owned()
                    }
                    (Some(design), Some(scenario), _) => {
                        format!("The scenario {} chose the design {}.", scenario.id, design.id)
                    }
                    (Some(design), None, _) => format!("The design {} is forced on its link.", design.id),
                    (None, _, Some(problem)) => format!("It gets no design: {}.", problem.message),
                    (None, _, None) => "It gets no design, since no pack is published.".to_owned(),
                };
                let mut taken: HashMap<_, _> = evaluation.steps.into_iter().flatten().collect();
                let step = |(index, depth)| {
                    let (outcome, message) = match taken.remove(&index) {
                        Some(Step::Chosen) => (ScenarioOutcome::Chosen, None),
                        Some(Step::Entered) => (ScenarioOutcome::Entered, None),
                        Some(Step::NoDesign) => (ScenarioOutcome::NoDesign, None),
                        Some(Step::False) => (ScenarioOutcome::ConditionFalse, None),
                        Some(Step::Failed(cause)) => (ScenarioOutcome::Failed, Some(cause)),
                        Some(Step::NotValid) => (ScenarioOutcome::NotValid, None),
                        None => (ScenarioOutcome::NotReached, None),
                    };
                    Some(ScenarioStep { scenario: Scenario::at(&library, index)?, depth, outcome, message })
                };
                let steps = library.pack.iter().flat_map(|pack| walk(pack, &pack.roots, 0)).filter_map(step).collect();
                Some(Self {
                    summary,
                    design: evaluation.design.and_then(|design| Design::find(&library, &design.id)),
                    steps,
                })
            })
            .await
    }
}

/// Each index with its depth.
fn walk(pack: &Pack, siblings: &[usize], depth: usize) -> Vec<(usize, usize)> {
    let with_descendants =
        |&index: &usize| [vec![(index, depth)], walk(pack, &pack.scenarios[index].children, depth + 1)].concat();
    siblings.iter().flat_map(with_descendants).collect()
}
