//! Publishing packs, their versions, and going back to one.

use async_graphql::{Context, ID, InputObject, Object, SimpleObject};
use serde_json::json;
use shelfgraph_domain::access::Action;
use shelfgraph_domain::id::{DesignId, ScenarioId};
use shelfgraph_domain::refusal::{At, Checked, Refusal, each};
use shelfgraph_domain::scenarios::pack::{Pack, PackVersion, ScenarioSource};
use shelfgraph_domain::time::Period;

use super::payloads::{UserError, attempt};
use super::scalars::{DateTime, Json, StoreTime, optional};
use super::scenarios::CommunicationPack;
use crate::fault::Result;
use crate::session::Session;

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

/// A rule that chooses a design for a link, with the scenarios under it.
#[derive(InputObject)]
pub struct ScenarioInput {
    /// The id of the scenario, which you choose. It must be unique in the whole tree.
    id: ID,
    /// A CEL expression that must be true for the scenario to match, such as `item.price < 10.0`. Without one, the
    /// condition is always true.
    condition: Option<String>,
    /// The designs to choose from. The ESL shows the first one that is published for its type.
    #[graphql(default)]
    design_ids: Vec<ID>,
    /// Among scenarios with the same parent, the highest priority is tried first. Equal priorities are tried in the
    /// order given.
    #[graphql(default)]
    priority: i32,
    /// The first moment at which the scenario can match. Leave it out for no start.
    valid_from: Option<StoreTime>,
    /// The first moment at which the scenario can no longer match. Leave it out for no end.
    valid_until: Option<StoreTime>,
    /// More specific scenarios. If this scenario matches, they are tried before its own designs.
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

/// The result of publishing a version of the pack.
#[derive(SimpleObject)]
struct CommunicationPackPayload {
    /// The pack in its new version. Null if the request was refused.
    communication_pack: Option<CommunicationPack>,
    user_errors: Vec<UserError>,
}

/// It keeps a core busy.
pub fn compile(scenarios: Vec<ScenarioInput>) -> Checked<(Vec<ScenarioSource>, Pack)> {
    let compile = |tree: Vec<_>| Pack::compile(0, &tree).map(|pack| (tree, pack));
    each(scenarios, ScenarioInput::parse).and_then(compile).at("scenarios")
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

#[derive(Default)]
pub struct PackMutations;

#[Object]
impl PackMutations {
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
