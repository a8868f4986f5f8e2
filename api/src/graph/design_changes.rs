//! Publishing designs, going back to an earlier version, and deleting them.

use async_graphql::{Context, ID, InputObject, Object, SimpleObject};
use shelfgraph_domain::access::Action;
use shelfgraph_domain::id::{DesignId, EslTypeId};
use shelfgraph_domain::library::DesignDocument;
use shelfgraph_domain::refusal::{At, Checked, Refusal, each};

use super::designs::Design;
use super::payloads::{BatchPayload, UserError, attempt, counted, deletion};
use super::scalars::Json;
use crate::fault::{Result, in_input};
use crate::session::Session;

/// The content of a design, to publish, to save as a draft or to try out.
#[derive(InputObject)]
pub struct DesignInput {
    /// The id of the design, which you choose. Use an existing id for a new version of that design.
    pub id: ID,
    /// The layout, in the design format. Its width and height must match each of the ESL types.
    pub document: Json,
    /// The ESL types that can show this design.
    pub esl_type_ids: Vec<ID>,
}

/// The result of publishing a version of a design.
#[derive(SimpleObject)]
struct DesignPayload {
    /// The design in its new version. Null if the request was refused.
    design: Option<Design>,
    user_errors: Vec<UserError>,
}

pub type Accepted = (DesignId, DesignDocument, Vec<EslTypeId>);

impl DesignInput {
    /// It keeps a core busy.
    pub fn accept(self) -> Checked<Accepted> {
        let id = DesignId::parse(self.id).at("id")?;
        let esl_types = each(self.esl_type_ids, EslTypeId::parse).at("eslTypeIds")?;
        Ok((id, shelfgraph_render::accept(self.document.0).at("document")?, esl_types))
    }
}

async fn publish(session: &Session, (id, document, esl_types): Accepted) -> Result<Design> {
    let tenant = session.tenant(Action::Administer)?;
    let design = tenant.publish_design(id, document, esl_types, &session.caller.grant.name).await??;
    Ok(Design::new(tenant.library().await?, design))
}

async fn payload(design: impl Future<Output = Result<Design>>) -> Result<DesignPayload> {
    attempt(design).await.map(|(design, user_errors)| DesignPayload { design, user_errors })
}

#[derive(Default)]
pub struct DesignMutations;

#[Object]
impl DesignMutations {
    /// Publishes a new design, or a new version of one. Every ESL that shows the design gets the new version.
    async fn design_publish(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "The design to publish.")] input: DesignInput,
    ) -> Result<DesignPayload> {
        let session = Session::of(ctx);
        session.tenant(Action::Administer)?;
        payload(in_input(async { publish(session, session.compute(|| input.accept()).await??).await })).await
    }

    /// Publishes an earlier version of a design again, as a new version.
    async fn design_revert(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "The id of the design.")] id: ID,
        #[graphql(desc = "The number of the earlier version.")] version: i32,
    ) -> Result<DesignPayload> {
        let session = Session::of(ctx);
        let tenant = session.tenant(Action::Administer)?;
        payload(async {
            let id = DesignId::parse(id).at("id")?;
            let version = i64::from(version);
            let found =
                tenant.design_versions(&id, version + 1, 1).await?.rows.pop().filter(|found| found.version == version);
            let earlier = found
                .ok_or_else(|| Refusal::not_found(&format!("version {version} of the design"), &id))
                .at("version")?;
            publish(session, (id, earlier.document, earlier.esl_types)).await
        })
        .await
    }

    /// Deletes a design. A design that a scenario lists, or that is forced on a link, is refused with IN_USE.
    async fn design_delete(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "The id of the design to delete.")] id: ID,
    ) -> Result<BatchPayload> {
        let tenant = Session::of(ctx).tenant(Action::Administer)?;
        deletion(id, DesignId::parse, async |id| tenant.delete_design(&id).await).await
    }

    /// Publishes the ready-made starter designs for every ESL type of their sizes. If the tenant has no pack, it also
    /// publishes the starter scenarios. An existing starter design keeps its document. `changed` counts the designs.
    async fn starter_set_install(&self, ctx: &Context<'_>) -> Result<BatchPayload> {
        let session = Session::of(ctx);
        let tenant = session.tenant(Action::Administer)?;
        let author = &session.caller.grant.name;
        let accept = |(id, json)| Ok((DesignId::known(id), shelfgraph_render::accept(json)?));
        let designs = move || shelfgraph_render::starter_designs().into_iter().map(accept).collect::<Checked<Vec<_>>>();
        counted(async {
            let library = tenant.library().await?;
            let mut published = 0;
            for (id, document) in session.compute(designs).await?? {
                let present = library.designs.get(&id);
                let document = present.map_or(document, |present| present.document.clone());
                let suited = library.esl_types.values().filter(|esl_type| document.check_size(esl_type).is_ok());
                let esl_types = Vec::from_iter(suited.map(|esl_type| esl_type.id.clone()));
                if present.is_none_or(|present| present.esl_types != esl_types) {
                    tenant.publish_design(id, document, esl_types, author).await??;
                    published += 1;
                }
            }
            if library.pack.is_none() {
                tenant.publish_pack(shelfgraph_render::starter_scenarios(), author).await??;
            }
            Ok(published)
        })
        .await
    }
}
