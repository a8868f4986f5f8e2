//! The communication pack: a tenant's tree of scenarios.

use std::cmp::Reverse;
use std::collections::HashSet;

use jiff::tz::TimeZone;
use serde::{Deserialize, Serialize};

use super::expression::Expression;
use crate::id::{DesignId, ScenarioId};
use crate::library::Library;
use crate::limits;
use crate::refusal::{At, Checked, Code, Refusal, at_most, each};
use crate::time::{Moment, Period};

/// A scenario as it was published.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ScenarioSource {
    pub id: ScenarioId,
    pub condition: Option<String>,
    pub designs: Vec<DesignId>,
    pub priority: i32,
    pub period: Period,
    pub children: Vec<ScenarioSource>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PackVersion {
    pub version: i64,
    pub scenarios: Vec<ScenarioSource>,
    pub author: String,
    pub published_at: Moment,
}

#[derive(Debug)]
pub struct Scenario {
    pub id: ScenarioId,
    pub source: Option<String>,
    pub condition: Option<Expression>,
    pub designs: Vec<DesignId>,
    pub priority: i32,
    pub period: Period,
    pub parent: Option<usize>,
    /// Indexes into the pack's scenarios, in the order in which they are tried.
    pub children: Vec<usize>,
}

#[derive(Debug)]
pub struct Pack {
    pub version: i64,
    /// All scenarios in one flat list, in which a parent comes before its children.
    pub scenarios: Vec<Scenario>,
    pub roots: Vec<usize>,
}

impl Pack {
    pub fn compile(version: i64, roots: &[ScenarioSource]) -> Checked<Self> {
        let mut pack = Self { version, scenarios: Vec::new(), roots: Vec::new() };
        pack.roots = pack.add(roots, None, 1, &mut HashSet::new())?;
        Ok(pack)
    }

    pub fn position(&self, id: &ScenarioId) -> Option<usize> {
        self.scenarios.iter().position(|scenario| scenario.id == *id)
    }

    fn add<'a>(
        &mut self,
        siblings: &'a [ScenarioSource],
        parent: Option<usize>,
        depth: usize,
        ids: &mut HashSet<&'a ScenarioId>,
    ) -> Checked<Vec<usize>> {
        let mut added = each(siblings, |source| {
            at_most(depth, limits::SCENARIO_DEPTH.get(), "levels of scenarios")?;
            at_most(self.scenarios.len() + 1, limits::SCENARIOS.get(), "scenarios")?;
            if !ids.insert(&source.id) {
                return Err(Refusal::invalid(format!("two scenarios have the id {}", source.id)).at("id"));
            }
            let index = self.scenarios.len();
            self.scenarios.push(Scenario::compile(source, parent)?);
            self.scenarios[index].children = self.add(&source.children, Some(index), depth + 1, ids).at("children")?;
            Ok(index)
        })?;
        added.sort_by_key(|&index| Reverse(self.scenarios[index].priority));
        Ok(added)
    }
}

impl Scenario {
    fn compile(source: &ScenarioSource, parent: Option<usize>) -> Checked<Self> {
        let refusal =
            |error| Refusal::new(Code::InvalidRule, format!("the condition of {} is refused: {error}", source.id));
        source.period.check(&TimeZone::UTC).at("validUntil")?;
        Ok(Self {
            id: source.id.clone(),
            source: source.condition.clone(),
            condition: source
                .condition
                .as_deref()
                .map(Expression::compile)
                .transpose()
                .map_err(refusal)
                .at("condition")?,
            designs: source.designs.clone(),
            priority: source.priority,
            period: source.period,
            parent,
            children: Vec::new(),
        })
    }
}

pub fn check_designs_exist(scenarios: &[ScenarioSource], library: &Library) -> Checked<()> {
    each(scenarios, |scenario| {
        each(&scenario.designs, |id| library.design(id)).at("designIds")?;
        check_designs_exist(&scenario.children, library).at("children")
    })?;
    Ok(())
}
