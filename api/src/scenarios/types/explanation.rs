//! Explains why an ESL gets its design.

use std::collections::HashMap;

use async_graphql::{Context, Enum, SimpleObject};
use shelfgraph_domain::esls::barcode::Barcode;
use shelfgraph_domain::links::RenderSystem;
use shelfgraph_domain::scenarios::evaluate::{Step, explain};
use shelfgraph_domain::scenarios::expression::Scope;
use shelfgraph_domain::scenarios::pack::Pack;
use shelfgraph_storage::StoreScope;

use super::pack::Scenario;
use crate::designs::types::Design;
use crate::fault::Result;
use crate::loaders::SnapshotOfEsl;
use crate::session::Session;

/// Explains how the design of a link is chosen.
#[derive(SimpleObject)]
pub struct Explanation {
    /// The result, in one sentence for a person.
    summary: String,
    /// The chosen design. Null if there is none: the ESL then shows its ECC image or the built-in layout.
    design: Option<Design>,
    /// The result for every scenario of the pack, in the order of evaluation. Each scenario comes before its children.
    steps: Vec<ScenarioStep>,
}

/// The result of evaluating one scenario for a link.
#[derive(SimpleObject)]
struct ScenarioStep {
    /// The scenario that this step is about.
    scenario: Scenario,
    /// How many scenarios are above this one in the tree. A root has 0.
    depth: usize,
    /// Whether the scenario was chosen, or why it was not.
    outcome: ScenarioOutcome,
    /// Why the condition could not be evaluated. Null unless the outcome is FAILED.
    message: Option<String>,
}

/// Whether a scenario was chosen for a link, or why it was not.
#[derive(Clone, Copy, PartialEq, Eq, Enum)]
enum ScenarioOutcome {
    /// This scenario chose the design.
    Chosen,
    /// This scenario matched, and a scenario under it chose the design.
    Entered,
    /// This scenario matched, but has no design for the ESL's type.
    NoDesign,
    /// The condition is false, or it reads a value that is missing.
    ConditionFalse,
    /// The condition could not be evaluated, so it counts as false.
    Failed,
    /// The store's local time is outside the scenario's period of validity.
    NotValid,
    /// This scenario was not evaluated, because an earlier one was chosen or its parent did not match.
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

/// Returns the index and the depth of each scenario, with each parent before its children.
fn walk(pack: &Pack, siblings: &[usize], depth: usize) -> Vec<(usize, usize)> {
    let with_descendants =
        |&index: &usize| [vec![(index, depth)], walk(pack, &pack.scenarios[index].children, depth + 1)].concat();
    siblings.iter().flat_map(with_descendants).collect()
}
