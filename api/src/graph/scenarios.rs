//! The communication pack and its scenarios.

use std::sync::Arc;

use async_graphql::{Context, ID, InputObject, Object, SimpleObject};
use shelfgraph_domain::access::Action;
use shelfgraph_domain::id::{DesignId, ScenarioId};
use shelfgraph_domain::library::Library;
use shelfgraph_domain::pack::{self, Pack, ScenarioSource};
use shelfgraph_domain::refusal::{At, Checked, each};
use shelfgraph_domain::time::Period;

use super::designs::Design;
use super::payloads::{UserError, attempt};
use super::scalars::{StoreTime, optional};
use crate::fault::{Fault, Result, nullable};
use crate::session::Session;

#[derive(SimpleObject)]
struct CommunicationPack {
    version: i64,
    /// The whole tree as a list, each scenario before its children.
    scenarios: Vec<Scenario>,
}

pub struct Scenario {
    library: Arc<Library>,
    pack: Arc<Pack>,
    index: usize,
}

impl CommunicationPack {
    fn of(library: &Arc<Library>) -> Option<Self> {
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
        let pack = library.pack.clone()?;
        Some(Self { index: pack.position(id)?, library: library.clone(), pack })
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

#[Object]
impl Scenario {
    async fn id(&self) -> ID {
        self.own().id.as_str().into()
    }

    async fn parent(&self) -> Option<Self> {
        self.own().parent.map(|index| self.relative(index))
    }

    /// In the order in which they are tried.
    async fn children(&self) -> Vec<Self> {
        self.own().children.iter().map(|&index| self.relative(index)).collect()
    }

    async fn condition(&self) -> Option<&str> {
        self.own().source.as_deref()
    }

    async fn designs(&self) -> Vec<Design> {
        self.own().designs.iter().filter_map(|id| Design::find(&self.library, id)).collect()
    }

    async fn priority(&self) -> i32 {
        self.own().priority
    }

    async fn valid_from(&self) -> Option<StoreTime> {
        self.own().period.from.map(Into::into)
    }

    async fn valid_until(&self) -> Option<StoreTime> {
        self.own().period.until.map(Into::into)
    }
}

#[derive(Default)]
pub struct PackQueries;

#[Object]
impl PackQueries {
    /// Null until one is published. Until then, ESLs show the built-in layout.
    async fn communication_pack(&self, ctx: &Context<'_>) -> Option<Result<CommunicationPack>> {
        nullable(async { Ok(CommunicationPack::of(&Session::of(ctx).library().await?)) }).await
    }
}

#[derive(InputObject)]
struct ScenarioInput {
    /// No two in the tree may have the same.
    id: ID,
    /// In CEL. Without one, it always holds.
    condition: Option<String>,
    /// The first that suits the ESL's type is shown.
    #[graphql(default)]
    design_ids: Vec<ID>,
    /// Among siblings the highest is tried first, and equal ones in the order given.
    #[graphql(default)]
    priority: i32,
    valid_from: Option<StoreTime>,
    valid_until: Option<StoreTime>,
    /// Tried before the scenario itself, if its condition holds.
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

#[derive(SimpleObject)]
struct CommunicationPackPayload {
    communication_pack: Option<CommunicationPack>,
    user_errors: Vec<UserError>,
}

#[derive(Default)]
pub struct PackMutations;

#[Object]
impl PackMutations {
    /// Puts this tree in the place of the tenant's present one, and evaluates every link again.
    async fn communication_pack_publish(
        &self,
        ctx: &Context<'_>,
        scenarios: Vec<ScenarioInput>,
    ) -> Result<CommunicationPackPayload> {
        let tenant = Session::of(ctx).tenant(Action::Administer)?;
        let publish = async {
            let compile =
                || each(scenarios, ScenarioInput::parse).and_then(|tree| Pack::compile(0, &tree).map(|_| tree));
            let tree = tokio::task::spawn_blocking(compile).await.map_err(Fault::internal)?.at("scenarios")?;
            tenant.publish_pack(&tree).await?.at("scenarios")?;
            Ok(CommunicationPack::of(&tenant.library().await?))
        };
        attempt(publish)
            .await
            .map(|(pack, user_errors)| CommunicationPackPayload { communication_pack: pack.flatten(), user_errors })
    }
}
