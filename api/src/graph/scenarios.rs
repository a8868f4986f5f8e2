//! The communication pack and its scenarios.

use std::sync::Arc;

use async_graphql::{ComplexObject, Context, ID, Object, SimpleObject};
use shelfgraph_domain::id::{DesignId, ScenarioId};
use shelfgraph_domain::library::Library;
use shelfgraph_domain::scenarios::pack;
use shelfgraph_domain::scenarios::pack::Pack;

use super::designs::Design;
use super::paging::{Connection, page};
use super::scalars::StoreTime;
use super::scenario_changes::CommunicationPackVersion;
use crate::fault::{Result, nullable};
use crate::session::Session;

/// The tenant's tree of scenarios, which chooses each link's design.
#[derive(SimpleObject)]
#[graphql(complex)]
pub struct CommunicationPack {
    version: i64,
    /// The whole tree as a list, each scenario before its children.
    scenarios: Vec<Scenario>,
}

#[ComplexObject]
impl CommunicationPack {
    /// Newest first.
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

/// A node of the tree.
#[Object]
impl Scenario {
    async fn id(&self) -> ID {
        self.own().id.as_str().into()
    }

    /// Null for a root.
    async fn parent(&self) -> Option<Self> {
        self.own().parent.map(|index| self.relative(index))
    }

    /// In the order in which they are tried.
    async fn children(&self) -> Vec<Self> {
        self.own().children.iter().map(|&index| self.relative(index)).collect()
    }

    /// In CEL. Null if it always holds.
    async fn condition(&self) -> Option<&str> {
        self.own().source.as_deref()
    }

    /// The first that suits the ESL's type is shown.
    async fn designs(&self) -> Vec<Design> {
        self.own().designs.iter().filter_map(|id| Design::find(&self.library, id)).collect()
    }

    /// Among siblings the highest is tried first.
    async fn priority(&self) -> i32 {
        self.own().priority
    }

    /// From when it can match.
    async fn valid_from(&self) -> Option<StoreTime> {
        self.own().period.from.map(Into::into)
    }

    /// The first moment at which it no longer can.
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
