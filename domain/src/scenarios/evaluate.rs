//! The evaluator: chooses the design that an ESL shows.

use std::sync::Arc;

use jiff::tz::TimeZone;

use super::expression::Scope;
use super::pack::{Pack, Scenario};
use crate::designs::Design;
use crate::id::DesignId;
use crate::labels::problem::{Problem, ProblemCode};
use crate::library::Library;
use crate::links::{Link, RenderSystem};
use crate::time::{Moment, earliest};

#[derive(Debug, Default)]
pub struct Evaluation<'a> {
    pub design: Option<&'a Arc<Design>>,
    /// The scenario that chose the design. This is `None` for a forced design.
    pub scenario: Option<&'a Scenario>,
    pub problems: Vec<Problem>,
    /// Whether the search stopped at a damaged design. If it continued, another design would wrongly be chosen instead.
    pub is_blocked: bool,
    /// The next moment at which one of the visited scenarios opens or closes.
    pub next_change: Option<Moment>,
    /// The index and result of each visited scenario. They are recorded only if the caller asked for an explanation.
    pub steps: Option<Vec<(usize, Step)>>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Step {
    NotValid,
    False,
    Failed(String),
    /// The scenario matched, and one of its children was chosen.
    Entered,
    NoDesign,
    Chosen,
}

pub fn evaluate<'a>(link: &Link, scope: &Scope, library: &'a Library, now: Moment, zone: &TimeZone) -> Evaluation<'a> {
    Evaluation::default().of(link, scope, library, now, zone)
}

pub fn explain<'a>(link: &Link, scope: &Scope, library: &'a Library, now: Moment, zone: &TimeZone) -> Evaluation<'a> {
    Evaluation { steps: Some(Vec::new()), ..Evaluation::default() }.of(link, scope, library, now, zone)
}

impl<'a> Evaluation<'a> {
    fn of(self, link: &Link, scope: &Scope, library: &'a Library, now: Moment, zone: &TimeZone) -> Self {
        let esl_type = scope.facts().device;
        let mut evaluation = self;
        let cause = match (link.system, &link.forced_design, &library.pack) {
            (RenderSystem::Ecc, ..) => {
                format!(
                    "it has no ECC image; mend its other problems, set an ECC model that fits {}, or link with STUDIO",
                    esl_type.id
                )
            }
            (_, Some(forced), _) if is_unreadable(forced, library) => {
                evaluation.block(forced);
                return evaluation;
            }
            (_, Some(forced), _) => {
                evaluation.design = library.designs.get(forced).filter(|design| design.suits(esl_type));
                format!(
                    "the forced design {forced} does not suit the ESL type {}; publish it for that type, or clear it",
                    esl_type.id
                )
            }
            (_, None, Some(pack)) => {
                Walk { pack, scope, library, now, zone }.first_match(&pack.roots, &mut evaluation);
                if evaluation.design.is_some() || evaluation.is_blocked {
                    return evaluation;
                }
                format!("no matching scenario has a design for the ESL type {}; add one to the pack", esl_type.id)
            }
            (_, None, None) => {
                if library.unreadable.pack {
                    evaluation.problems.push(Problem::unreadable("the communication pack", "publish it again"));
                }
                return evaluation;
            }
        };
        if evaluation.design.is_none() {
            evaluation.problems.push(Problem::new(ProblemCode::NoDesign, cause));
        }
        evaluation
    }

    fn block(&mut self, design: &DesignId) -> Step {
        let problem = Problem::unreadable(&format!("the design {design}"), "publish it again");
        let step = Step::Failed(problem.message.clone());
        self.problems.push(problem);
        self.is_blocked = true;
        step
    }
}

/// Whether the design is damaged and has no replacement. A dry run can put another design in its place.
fn is_unreadable(design: &DesignId, library: &Library) -> bool {
    library.unreadable.designs.contains(design) && !library.designs.contains_key(design)
}

struct Walk<'a, 'b, 'facts> {
    pack: &'a Pack,
    library: &'a Library,
    scope: &'b Scope<'facts>,
    now: Moment,
    zone: &'b TimeZone,
}

impl<'a> Walk<'a, '_, '_> {
    /// Searches depth first, and tries children before their parent. If a scenario matches but has no design for the
    /// ESL type, the search continues.
    fn first_match(&self, siblings: &[usize], found: &mut Evaluation<'a>) -> bool {
        siblings.iter().any(|&index| {
            let scenario = &self.pack.scenarios[index];
            let step = match self.mismatch(scenario, found) {
                Some(step) => step,
                None if self.first_match(&scenario.children, found) => Step::Entered,
                None => self.choose(scenario, found),
            };
            let is_over = matches!(step, Step::Entered | Step::Chosen) || found.is_blocked;
            if let Some(steps) = &mut found.steps {
                steps.push((index, step));
            }
            is_over
        })
    }

    fn mismatch(&self, scenario: &Scenario, found: &mut Evaluation) -> Option<Step> {
        found.next_change = earliest(found.next_change, scenario.period.next_change(self.now, self.zone));
        if !scenario.period.is_open(self.now, self.zone) {
            return Some(Step::NotValid);
        }
        match scenario.condition.as_ref()?.holds(self.scope) {
            Ok(holds) => (!holds).then_some(Step::False),
            Err(error) => {
                let message =
                    format!("the condition of the scenario {} failed: {error}; mend the rule or the item", scenario.id);
                found.problems.push(Problem::new(ProblemCode::RuleFailed, message));
                Some(Step::Failed(error.to_string()))
            }
        }
    }

    fn choose(&self, scenario: &'a Scenario, found: &mut Evaluation<'a>) -> Step {
        for id in &scenario.designs {
            match self.library.designs.get(id) {
                Some(design) if design.suits(self.scope.facts().device) => {
                    found.design = Some(design);
                    found.scenario = Some(scenario);
                    return Step::Chosen;
                }
                None if is_unreadable(id, self.library) => return found.block(id),
                _ => {}
            }
        }
        Step::NoDesign
    }
}
