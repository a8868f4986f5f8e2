//! The input for a tree of scenarios.

use async_graphql::{ID, InputObject};
use shelfgraph_domain::id::{DesignId, ScenarioId};
use shelfgraph_domain::refusal::{At, Checked, each};
use shelfgraph_domain::scenarios::pack::{Pack, ScenarioSource};
use shelfgraph_domain::time::Period;

use crate::schema::scalars::{StoreTime, optional};

/// A rule that chooses a design for a link, with the scenarios under it.
#[derive(InputObject)]
pub struct ScenarioInput {
    /// The id of the scenario, which you choose. It must be unique in the whole tree.
    id: ID,
    /// A CEL expression that must be true for the scenario to match, such as `item.price < 10.0`. Without one, the
    /// condition is always true.
    condition: Option<String>,
    /// The designs to choose from. The ESL shows the first one that is published for its type.
    #[graphql(default)]
    design_ids: Vec<ID>,
    /// Among scenarios with the same parent, the highest priority is tried first. Equal priorities are tried in the
    /// order given.
    #[graphql(default)]
    priority: i32,
    /// The first moment at which the scenario can match. Leave it out for no start.
    valid_from: Option<StoreTime>,
    /// The first moment at which the scenario can no longer match. Leave it out for no end.
    valid_until: Option<StoreTime>,
    /// More specific scenarios. If this scenario matches, they are tried before its own designs.
    #[graphql(default)]
    children: Vec<ScenarioInput>,
}

impl ScenarioInput {
    fn parse(self) -> Checked<ScenarioSource> {
        Ok(ScenarioSource {
            id: ScenarioId::parse(self.id).at("id")?,
            condition: self.condition,
            designs: each(self.design_ids, DesignId::parse).at("designIds")?,
            priority: self.priority,
            period: Period {
                from: optional(self.valid_from).at("validFrom")?,
                until: optional(self.valid_until).at("validUntil")?,
            },
            children: each(self.children, Self::parse).at("children")?,
        })
    }
}

/// This keeps a core busy, so call it through `Session::compute`.
pub fn compile(scenarios: Vec<ScenarioInput>) -> Checked<(Vec<ScenarioSource>, Pack)> {
    let compile = |tree: Vec<_>| Pack::compile(0, &tree).map(|pack| (tree, pack));
    each(scenarios, ScenarioInput::parse).and_then(compile).at("scenarios")
}
