//! Drafts of designs.

use async_graphql::{Context, ID, Object, SimpleObject};
use shelfgraph_domain::access::Action;
use shelfgraph_domain::id::{DesignId, EslTypeId};
use shelfgraph_domain::properties::check_depth;
use shelfgraph_domain::refusal::{At, at_most, each};
use shelfgraph_domain::{library, limits};
use shelfgraph_storage::TenantScope;

use super::design_changes::DesignInput;
use super::paging::{Connection, page};
use super::payloads::{BatchPayload, UserError, attempt, deletion};
use super::scalars::{DateTime, Json};
use crate::fault::{Result, in_input, nullable};
use crate::session::Session;

/// Work on a design that no ESL shows. It need not be valid yet.
#[derive(SimpleObject)]
pub struct Draft {
    /// That of its design, which need not be published yet.
    id: ID,
    document: Json,
    esl_type_ids: Vec<ID>,
    author: String,
    /// When it was last saved.
    saved_at: DateTime,
}

#[derive(SimpleObject)]
struct DraftPayload {
    /// Null if it was refused.
    draft: Option<Draft>,
    user_errors: Vec<UserError>,
}

impl From<library::Draft> for Draft {
    fn from(library::Draft { id, document, esl_types, author, saved_at }: library::Draft) -> Self {
        let esl_type_ids = esl_types.iter().map(Into::into).collect();
        Self { id: id.into(), document: document.into(), esl_type_ids, author, saved_at: saved_at.into() }
    }
}

impl Draft {
    pub async fn find(tenant: &TenantScope, id: &DesignId) -> Result<Option<Self>> {
        Ok(tenant.drafts(id.as_str(), 1).await?.rows.pop().filter(|draft| draft.id == *id).map(Into::into))
    }
}

#[derive(Default)]
pub struct DraftQueries;

#[Object]
impl DraftQueries {
    /// Null if the design has none.
    async fn draft(&self, ctx: &Context<'_>, id: ID) -> Option<Result<Draft>> {
        nullable(async { Draft::find(Session::of(ctx).tenant(Action::Read)?, &DesignId::parse(id)?).await }).await
    }

    /// In the order of their ids.
    async fn drafts(&self, ctx: &Context<'_>, first: Option<i32>, after: Option<String>) -> Result<Connection<Draft>> {
        let tenant = Session::of(ctx).tenant(Action::Read)?;
        let (first, after) = page::<String>(first, after)?;
        // No id has a control character, so nothing comes between one and this.
        let from = after.map(|last| last + "\u{1}").unwrap_or_default();
        Ok(Connection::of(tenant.drafts(&from, first).await?, |draft| draft.id.clone(), Into::into))
    }
}

#[derive(Default)]
pub struct DraftMutations;

#[Object]
impl DraftMutations {
    /// Saves a design's one draft. Publishing the same document deletes it.
    async fn draft_set(&self, ctx: &Context<'_>, input: DesignInput) -> Result<DraftPayload> {
        let session = Session::of(ctx);
        let tenant = session.tenant(Action::Administer)?;
        let save = in_input(async {
            let bytes =
                input.document.0.to_string().len() + input.esl_type_ids.iter().map(|id| id.len()).sum::<usize>();
            at_most(bytes, limits::DESIGN_BYTES.get(), "bytes of design").at("document")?;
            check_depth(&input.document.0).at("document")?;
            let draft = library::Draft {
                id: DesignId::parse(input.id).at("id")?,
                document: input.document.0,
                esl_types: each(input.esl_type_ids, EslTypeId::parse).at("eslTypeIds")?,
                author: session.caller.grant.name.clone(),
                saved_at: session.now(),
            };
            tenant.save_draft(&draft).await?;
            Ok(draft.into())
        });
        attempt(save).await.map(|(draft, user_errors)| DraftPayload { draft, user_errors })
    }

    /// Throws a draft away.
    async fn draft_delete(&self, ctx: &Context<'_>, id: ID) -> Result<BatchPayload> {
        let tenant = Session::of(ctx).tenant(Action::Administer)?;
        deletion(id, DesignId::parse, async |id| tenant.delete_draft(&id).await).await
    }
}
