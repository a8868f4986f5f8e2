//! Designs and their versions.

use std::sync::Arc;

use async_graphql::{Context, ID, Object, SimpleObject};
use shelfgraph_domain::access::Action;
use shelfgraph_domain::id::DesignId;
use shelfgraph_domain::library;
use shelfgraph_domain::library::Library;

use super::drafts::Draft;
use super::esl_types::EslType;
use super::paging::{Connection, page};
use super::scalars::{DateTime, Json};
use super::scenarios::Scenario;
use crate::fault::{Result, nullable};
use crate::session::Session;

pub struct Design {
    library: Arc<Library>,
    design: Arc<library::Design>,
}

/// One version of a design, which never changes.
#[derive(SimpleObject)]
pub struct DesignVersion {
    version: i64,
    document: Json,
    esl_type_ids: Vec<ID>,
    /// The name of the key that published it.
    author: String,
    published_at: DateTime,
}

impl Design {
    pub fn find(library: &Arc<Library>, id: &DesignId) -> Option<Self> {
        Some(Self { library: library.clone(), design: library.designs.get(id)?.clone() })
    }

    pub fn new(library: Arc<Library>, design: library::Design) -> Self {
        Self { library, design: Arc::new(design) }
    }
}

/// A design in its present version.
#[Object]
impl Design {
    async fn id(&self) -> ID {
        self.design.id.as_str().into()
    }

    /// The first is 1.
    async fn version(&self) -> i64 {
        self.design.version
    }

    async fn document(&self) -> Json {
        self.design.document.value().into()
    }

    async fn esl_types(&self) -> Vec<EslType> {
        self.design.esl_types.iter().filter_map(|id| EslType::find(&self.library, id)).collect()
    }

    /// Work on it that is not published yet.
    async fn draft(&self, ctx: &Context<'_>) -> Option<Result<Draft>> {
        nullable(Draft::find(&Session::of(ctx).caller.tenant, &self.design.id)).await
    }

    /// Those of the present pack that name it.
    async fn scenarios(&self) -> Vec<Scenario> {
        Scenario::all(&self.library).filter(|scenario| scenario.names(&self.design.id)).collect()
    }

    /// Newest first.
    async fn versions(
        &self,
        ctx: &Context<'_>,
        first: Option<i32>,
        after: Option<String>,
    ) -> Result<Connection<DesignVersion>> {
        let (first, before) = page(first, after)?;
        let versions =
            Session::of(ctx).edges.design_versions(&self.design.id, before.unwrap_or(i64::MAX), first).await?;
        let node = |design: library::Design| DesignVersion {
            version: design.version,
            document: design.document.value().into(),
            esl_type_ids: design.esl_types.iter().map(ID::from).collect(),
            published_at: design.published_at.into(),
            author: design.author,
        };
        Ok(Connection::of(versions, |design| design.version, node))
    }
}

#[derive(Default)]
pub struct DesignQueries;

#[Object]
impl DesignQueries {
    /// Null if none with this id is published.
    async fn design(&self, ctx: &Context<'_>, id: ID) -> Option<Result<Design>> {
        nullable(async { Ok(Design::find(&Session::of(ctx).library().await?, &DesignId::known(id))) }).await
    }

    /// The JSON Schema of the design format.
    async fn design_schema(&self, ctx: &Context<'_>) -> Result<Json> {
        Session::of(ctx).tenant(Action::Read).map(|_| shelfgraph_render::design_schema().into())
    }

    /// All that are published, in the order of their ids.
    async fn designs(&self, ctx: &Context<'_>) -> Result<Vec<Design>> {
        let library = Session::of(ctx).library().await?;
        Ok(library.designs.keys().filter_map(|id| Design::find(&library, id)).collect())
    }
}
