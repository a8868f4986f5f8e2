//! Designs, their versions and their drafts.

use std::sync::Arc;

use async_graphql::{Context, ID, Object, SimpleObject};
use shelfgraph_domain::designs;
use shelfgraph_domain::id::DesignId;
use shelfgraph_domain::library::Library;
use shelfgraph_storage::TenantScope;

use crate::esls::types::EslType;
use crate::fault::{Result, nullable};
use crate::scenarios::types::Scenario;
use crate::schema::paging::{Connection, page};
use crate::schema::scalars::{DateTime, Json};
use crate::session::Session;

pub struct Design {
    library: Arc<Library>,
    design: Arc<designs::Design>,
}

/// One published version of a design. A version never changes.
#[derive(SimpleObject)]
pub struct DesignVersion {
    /// The number of this version. The first is 1.
    version: i64,
    document: Json,
    /// The ESL types that this version was published for.
    esl_type_ids: Vec<ID>,
    /// The name of the key that published this version.
    author: String,
    /// When this version was published.
    published_at: DateTime,
}

impl Design {
    pub fn find(library: &Arc<Library>, id: &DesignId) -> Option<Self> {
        Some(Self { library: library.clone(), design: library.designs.get(id)?.clone() })
    }

    pub fn new(library: Arc<Library>, design: designs::Design) -> Self {
        Self { library, design: Arc::new(design) }
    }
}

/// A layout that says what a label looks like, in its current version.
#[Object]
impl Design {
    /// The id that the design was published with. It is unique within the tenant.
    fn id(&self) -> ID {
        self.design.id.as_str().into()
    }

    /// The number of the current version. The first is 1, and each publication adds one.
    fn version(&self) -> i64 {
        self.design.version
    }

    fn document(&self) -> Json {
        self.design.document.value().into()
    }

    /// The ESL types that can show this design.
    async fn esl_types(&self) -> Vec<EslType> {
        self.design.esl_types.iter().filter_map(|id| EslType::find(&self.library, id)).collect()
    }

    /// Saved changes to this design that are not published yet. Null if there are none.
    async fn draft(&self, ctx: &Context<'_>) -> Option<Result<Draft>> {
        nullable(Draft::find(&Session::of(ctx).caller.tenant, &self.design.id)).await
    }

    /// The scenarios of the current pack that list this design.
    async fn scenarios(&self) -> Vec<Scenario> {
        Scenario::all(&self.library).filter(|scenario| scenario.names(&self.design.id)).collect()
    }

    /// The published versions of this design, newest first.
    async fn versions(
        &self,
        ctx: &Context<'_>,
        first: Option<i32>,
        after: Option<String>,
    ) -> Result<Connection<DesignVersion>> {
        let (first, before) = page(first, after)?;
        let versions =
            Session::of(ctx).edges.design_versions(&self.design.id, before.unwrap_or(i64::MAX), first).await?;
        let node = |design: designs::Design| DesignVersion {
            version: design.version,
            document: design.document.value().into(),
            esl_type_ids: design.esl_types.iter().map(ID::from).collect(),
            published_at: design.published_at.into(),
            author: design.author,
        };
        Ok(Connection::of(versions, |design| design.version, node))
    }
}

/// Saved work on a design that is not published. No ESL shows a draft, and it does not have to be valid yet.
#[derive(SimpleObject)]
pub struct Draft {
    /// The id of the draft's design. That design does not have to be published yet.
    pub id: ID,
    pub document: Json,
    /// The ESL types that the design is meant for.
    pub esl_type_ids: Vec<ID>,
    /// The name of the key that last saved the draft.
    pub author: String,
    /// When the draft was last saved.
    pub saved_at: DateTime,
}

impl From<designs::Draft> for Draft {
    fn from(designs::Draft { id, document, esl_types, author, saved_at }: designs::Draft) -> Self {
        let esl_type_ids = esl_types.iter().map(Into::into).collect();
        Self { id: id.into(), document: document.into(), esl_type_ids, author, saved_at: saved_at.into() }
    }
}

impl Draft {
    pub async fn find(tenant: &TenantScope, id: &DesignId) -> Result<Option<Self>> {
        Ok(tenant.drafts(id.as_str(), 1).await?.rows.pop().filter(|draft| draft.id == *id).map(Into::into))
    }
}
