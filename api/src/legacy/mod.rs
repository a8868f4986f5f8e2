//! The three migration bridges. Without this folder and its three lines in `graph/mod.rs`, the rest still stands.

mod events;
mod records;
mod writes;

use async_graphql::{Context, Enum, MergedObject, Object, SimpleObject};
use futures_util::future::try_join_all;
use shelfgraph_domain::access::Action;
use shelfgraph_domain::legacy::bridge;

pub use self::events::Subscriptions;
use self::records::LegacyQuery;
use crate::fault::Result;
use crate::graph::{BatchPayload, DateTime, single};
use crate::session::Session;

/// A translation between one of the old system's records and the present ones.
#[derive(Clone, Copy, PartialEq, Eq, Enum)]
#[graphql(remote = "bridge::Bridge")]
enum Bridge {
    /// The flat link, with one item.
    #[graphql(name = "LINK_V1")]
    LinkV1,
    /// The design that an ESL shows.
    DesignerLink,
    /// The Studio image.
    RenderedImage,
}

/// Whether a bridge is still needed.
#[derive(SimpleObject)]
struct BridgeStatus {
    /// Which one it is.
    bridge: Bridge,
    /// False at first.
    enabled: bool,
    /// Null if nobody has read it or subscribed to it. An open subscription keeps it fresh.
    last_read: Option<BridgeUse>,
    /// Null if nobody has written to it.
    last_write: Option<BridgeUse>,
}

/// One use of a bridge.
#[derive(SimpleObject)]
struct BridgeUse {
    /// To within a minute.
    at: DateTime,
    /// The writer's origin, or else the name of the key.
    by: String,
}

/// Refuses a bridge that is off, and notes the use of one that is on.
async fn cross(session: &Session, bridge: bridge::Bridge, is_write: bool, origin: Option<&str>) -> Result<()> {
    bridge.check_on(&*session.edges.library().await?)?;
    let by = origin.unwrap_or(&session.caller.grant.name).replace('\0', "");
    Ok(session.caller.tenant.note_bridge_use(bridge, is_write, &by).await?)
}

#[derive(Default)]
pub struct Queries;

#[Object(name = "BridgeQueries")]
impl Queries {
    /// Reads through the bridges.
    async fn legacy(&self, ctx: &Context<'_>) -> Result<LegacyQuery> {
        Session::of(ctx).tenant(Action::Read).map(|_| LegacyQuery)
    }

    /// All three, with their last uses.
    async fn bridges(&self, ctx: &Context<'_>) -> Result<Vec<BridgeStatus>> {
        let session = Session::of(ctx);
        let library = session.library().await?;
        let status = async |bridge| {
            let uses = session.caller.tenant.bridge_uses(bridge).await?;
            let last = |is_write| {
                uses.iter()
                    .find(|it| it.is_write == is_write)
                    .map(|it| BridgeUse { at: it.at.into(), by: it.by.clone() })
            };
            Ok(BridgeStatus {
                bridge: bridge.into(),
                enabled: library.bridges.contains(&bridge),
                last_read: last(false),
                last_write: last(true),
            })
        };
        try_join_all(bridge::Bridge::ALL.map(status)).await
    }
}

#[derive(Default, MergedObject)]
#[graphql(name = "BridgeMutations")]
pub struct Mutations(Switches, writes::Writes);

#[derive(Default)]
struct Switches;

#[Object]
impl Switches {
    /// Switches one bridge for the tenant. One that is off answers BRIDGE_OFF, and ends its subscriptions.
    async fn bridge_set(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "Which one.")] bridge: Bridge,
        #[graphql(desc = "On or off.")] enabled: bool,
    ) -> Result<BatchPayload> {
        let tenant = Session::of(ctx).tenant(Action::Administer)?;
        single(async { Ok(tenant.set_bridge(bridge.into(), enabled).await?) }).await
    }
}
