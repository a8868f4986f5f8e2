//! Publishes a pack, or an earlier version of it.

use async_graphql::{Context, Object, SimpleObject};
use shelfgraph_domain::access::Action;
use shelfgraph_domain::refusal::{At, Refusal};
use shelfgraph_domain::scenarios::pack::ScenarioSource;

use super::inputs::{ScenarioInput, compile};
use super::types::CommunicationPack;
use crate::fault::Result;
use crate::schema::payloads::{UserError, attempt};
use crate::session::Session;

#[derive(Default)]
pub struct ScenarioMutations;

#[Object]
impl ScenarioMutations {
    /// Replaces the tenant's whole tree of scenarios, and chooses the design of every link again.
    async fn communication_pack_publish(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "The root scenarios of the new tree.")] scenarios: Vec<ScenarioInput>,
    ) -> Result<CommunicationPackPayload> {
        publish(Session::of(ctx), async { Ok(Session::of(ctx).compute(|| compile(scenarios)).await??.0) }).await
    }

    /// Publishes an earlier version of the pack again, as a new version.
    async fn communication_pack_revert(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "The number of the earlier version.")] version: i32,
    ) -> Result<CommunicationPackPayload> {
        let session = Session::of(ctx);
        let version = i64::from(version);
        publish(session, async {
            let found = session
                .caller
                .tenant
                .pack_versions(version + 1, 1)
                .await?
                .rows
                .pop()
                .filter(|it| it.version == version);
            Ok(found.ok_or_else(|| Refusal::not_found("pack of the version", version)).at("version")?.scenarios)
        })
        .await
    }
}

/// The result of publishing a version of the pack.
#[derive(SimpleObject)]
struct CommunicationPackPayload {
    /// The pack in its new version. Null if the request was refused.
    communication_pack: Option<CommunicationPack>,
    user_errors: Vec<UserError>,
}

async fn publish(
    session: &Session,
    tree: impl Future<Output = Result<Vec<ScenarioSource>>>,
) -> Result<CommunicationPackPayload> {
    let tenant = session.tenant(Action::Administer)?;
    let publish = async {
        tenant.publish_pack(tree.await?, &session.caller.grant.name).await?.at("scenarios")?;
        Ok(CommunicationPack::of(&tenant.library().await?))
    };
    attempt(publish)
        .await
        .map(|(pack, user_errors)| CommunicationPackPayload { communication_pack: pack.flatten(), user_errors })
}
