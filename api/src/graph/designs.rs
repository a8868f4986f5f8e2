//! Designs and their versions.

use std::sync::Arc;

use async_graphql::{Context, ID, InputObject, Object, SimpleObject};
use shelfgraph_domain::access::Action;
use shelfgraph_domain::id::{DesignId, EslTypeId};
use shelfgraph_domain::library::{self, Library};
use shelfgraph_domain::refusal::{At, each};

use super::esl_types::EslType;
use super::paging::{Connection, page};
use super::payloads::{UserError, attempt};
use super::scalars::{DateTime, Json};
use super::scenarios::Scenario;
use crate::fault::{Fault, Result, nullable};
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
}

fn document_of(design: &library::Design) -> Json {
    serde_json::from_str::<serde_json::Value>(&design.document.json).unwrap_or_default().into()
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
        document_of(&self.design)
    }

    async fn esl_types(&self) -> Vec<EslType> {
        self.design.esl_types.iter().filter_map(|id| EslType::find(&self.library, id)).collect()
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
            document: document_of(&design),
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
    async fn design(&self, ctx: &Context<'_>, id: ID) -> Option<Result<Design>> {
        nullable(async { Ok(Design::find(&Session::of(ctx).library().await?, &DesignId::known(id))) }).await
    }

    async fn designs(&self, ctx: &Context<'_>) -> Result<Vec<Design>> {
        let library = Session::of(ctx).library().await?;
        Ok(library.designs.keys().filter_map(|id| Design::find(&library, id)).collect())
    }
}

#[derive(InputObject)]
struct DesignInput {
    id: ID,
    /// In the design format, with the width and height of each of the types.
    document: Json,
    esl_type_ids: Vec<ID>,
}

#[derive(SimpleObject)]
struct DesignPayload {
    design: Option<Design>,
    user_errors: Vec<UserError>,
}

#[derive(Default)]
pub struct DesignMutations;

#[Object]
impl DesignMutations {
    /// Adds a version, which becomes the present one on every ESL that shows the design.
    async fn design_publish(&self, ctx: &Context<'_>, input: DesignInput) -> Result<DesignPayload> {
        let session = Session::of(ctx);
        let tenant = session.tenant(Action::Administer)?;
        let publish = async {
            let id = DesignId::parse(input.id).at("id").at("input")?;
            let esl_types = each(input.esl_type_ids, EslTypeId::parse).at("eslTypeIds").at("input")?;
            let accept = tokio::task::spawn_blocking(|| shelfgraph_render::accept(input.document.0));
            let document = accept.await.map_err(Fault::internal)?.at("document").at("input")?;
            let design =
                tenant.publish_design(id, document, esl_types, &session.caller.grant.name).await?.at("input")?;
            Ok(Design { library: tenant.library().await?, design: Arc::new(design) })
        };
        attempt(publish).await.map(|(design, user_errors)| DesignPayload { design, user_errors })
    }
}
