//! The pack, its versions and its scenarios.

use std::sync::Arc;

use async_graphql::{ComplexObject, Context, ID, Object, SimpleObject};
use serde_json::json;
use shelfgraph_domain::id::{DesignId, ScenarioId};
use shelfgraph_domain::library::Library;
use shelfgraph_domain::scenarios::pack;
use shelfgraph_domain::scenarios::pack::{Pack, PackVersion, ScenarioSource};

use crate::designs::types::Design;
use crate::fault::Result;
use crate::schema::paging::{Connection, page};
use crate::schema::scalars::{DateTime, Json, StoreTime};
use crate::session::Session;

/// The pack: the tree of all the tenant's scenarios, which chooses the design of each link.
#[derive(SimpleObject)]
#[graphql(complex)]
pub struct CommunicationPack {
    /// The number of the current version. The first is 1, and each publication adds one.
    version: i64,
    /// All scenarios of the tree as a flat list. Each scenario comes before its children.
    scenarios: Vec<Scenario>,
}

#[ComplexObject]
impl CommunicationPack {
    /// The published versions of the pack, newest first.
    async fn versions(
        &self,
        ctx: &Context<'_>,
        first: Option<i32>,
        after: Option<String>,
    ) -> Result<Connection<CommunicationPackVersion>> {
        let (first, before) = page(first, after)?;
        let versions = Session::of(ctx).caller.tenant.pack_versions(before.unwrap_or(i64::MAX), first).await?;
        Ok(Connection::of(versions, |pack| pack.version, Into::into))
    }
}

pub struct Scenario {
    library: Arc<Library>,
    pack: Arc<Pack>,
    index: usize,
}

impl CommunicationPack {
    pub fn of(library: &Arc<Library>) -> Option<Self> {
        Some(Self { version: library.pack.as_ref()?.version, scenarios: Scenario::all(library).collect() })
    }
}

impl Scenario {
    pub fn all(library: &Arc<Library>) -> impl Iterator<Item = Self> {
        library.pack.iter().flat_map(|pack| {
            (0..pack.scenarios.len()).map(|index| Self { library: library.clone(), pack: pack.clone(), index })
        })
    }

    pub fn find(library: &Arc<Library>, id: &ScenarioId) -> Option<Self> {
        Self::at(library, library.pack.as_ref()?.position(id)?)
    }

    pub fn at(library: &Arc<Library>, index: usize) -> Option<Self> {
        Some(Self { index, library: library.clone(), pack: library.pack.clone()? })
    }

    pub fn names(&self, design: &DesignId) -> bool {
        self.own().designs.contains(design)
    }

    fn own(&self) -> &pack::Scenario {
        &self.pack.scenarios[self.index]
    }

    fn relative(&self, index: usize) -> Self {
        Self { library: self.library.clone(), pack: self.pack.clone(), index }
    }
}

/// A rule that chooses a design for a link. The scenarios of a tenant form a tree, which is the pack.
#[Object]
impl Scenario {
    /// The id that the scenario was published with. It is unique within the pack.
    fn id(&self) -> ID {
        self.own().id.as_str().into()
    }

    /// The scenario directly above this one. Null for a root of the tree.
    async fn parent(&self) -> Option<Self> {
        self.own().parent.map(|index| self.relative(index))
    }

    /// The scenarios directly under this one, in the order in which they are tried.
    async fn children(&self) -> Vec<Self> {
        self.own().children.iter().map(|&index| self.relative(index)).collect()
    }

    /// A CEL expression that must be true for the scenario to match. Null if the scenario has no condition.
    fn condition(&self) -> Option<&str> {
        self.own().source.as_deref()
    }

    /// The designs to choose from. The ESL shows the first one that is published for its type.
    async fn designs(&self) -> Vec<Design> {
        self.own().designs.iter().filter_map(|id| Design::find(&self.library, id)).collect()
    }

    /// Among scenarios with the same parent, the highest priority is tried first.
    fn priority(&self) -> i32 {
        self.own().priority
    }

    /// The first moment at which the scenario can match. Null if it has no start.
    fn valid_from(&self) -> Option<StoreTime> {
        self.own().period.from.map(Into::into)
    }

    /// The first moment at which the scenario can no longer match. Null if it has no end.
    fn valid_until(&self) -> Option<StoreTime> {
        self.own().period.until.map(Into::into)
    }
}

/// One published version of the pack. A version never changes.
#[derive(SimpleObject)]
pub struct CommunicationPackVersion {
    /// The number of this version. The first is 1.
    version: i64,
    /// The tree of scenarios, as a list of `ScenarioInput` that you can publish again.
    scenarios: Json,
    /// The name of the key that published this version.
    author: String,
    /// When this version was published.
    published_at: DateTime,
}

fn as_input(scenarios: &[ScenarioSource]) -> serde_json::Value {
    let node = |it: &ScenarioSource| {
        let [from, until] = [it.period.from, it.period.until].map(|time| time.map(|time| time.to_string()));
        json!({ "id": it.id, "condition": it.condition, "designIds": it.designs, "priority": it.priority,
            "validFrom": from, "validUntil": until, "children": as_input(&it.children) })
    };
    scenarios.iter().map(node).collect()
}

impl From<PackVersion> for CommunicationPackVersion {
    fn from(PackVersion { version, scenarios, author, published_at }: PackVersion) -> Self {
        Self { version, scenarios: as_input(&scenarios).into(), author, published_at: published_at.into() }
    }
}
