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

/// Saved work on a design that is not published. No ESL shows a draft, and it does not have to be valid yet.
#[derive(SimpleObject)]
pub struct Draft {
    /// The id of the draft's design. That design does not have to be published yet.
    id: ID,
    document: Json,
    /// The ESL types that the design is meant for.
    esl_type_ids: Vec<ID>,
    /// The name of the key that last saved the draft.
    author: String,
    /// When the draft was last saved.
    saved_at: DateTime,
}

/// The result of saving a draft.
#[derive(SimpleObject)]
struct DraftPayload {
    /// The saved draft. Null if the request was refused.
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
    /// Finds the draft of a design. Null if the design has no draft.
    async fn draft(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "The id of the design.")] id: ID,
    ) -> Option<Result<Draft>> {
        nullable(async { Draft::find(Session::of(ctx).tenant(Action::Read)?, &DesignId::parse(id)?).await }).await
    }

    /// All drafts of designs, in the order of their ids.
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
    /// Saves the draft of a design, and replaces any earlier draft. Publishing the same document deletes the draft.
    async fn draft_set(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "The unfinished design to save.")] input: DesignInput,
    ) -> Result<DraftPayload> {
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

    /// Deletes the draft of a design. The published design does not change.
    async fn draft_delete(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "The id of the design whose draft is deleted.")] id: ID,
    ) -> Result<BatchPayload> {
        let tenant = Session::of(ctx).tenant(Action::Administer)?;
        deletion(id, DesignId::parse, async |id| tenant.delete_draft(&id).await).await
    }
}
