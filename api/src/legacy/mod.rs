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

/// A part of the API that reads and writes one kind of record in the older system's format. It keeps old programs
/// working during a migration.
#[derive(Clone, Copy, PartialEq, Eq, Enum)]
#[graphql(remote = "bridge::Bridge")]
enum Bridge {
    /// The flat link, which joins an ESL to only one item.
    #[graphql(name = "LINK_V1")]
    LinkV1,
    /// The designer link, which says which design an ESL shows.
    DesignerLink,
    /// The rendered image, which is the Studio image of one page.
    RenderedImage,
}

/// Says whether a bridge is on and when it was last used, so that you can tell whether it is still needed.
#[derive(SimpleObject)]
struct BridgeStatus {
    /// The bridge that this status is about.
    bridge: Bridge,
    /// True if the bridge is switched on. All bridges of a new tenant are off.
    enabled: bool,
    /// The last read through this bridge. An open subscription counts as reading. Null if it was never read.
    last_read: Option<BridgeUse>,
    /// The last write through this bridge. Null if it was never written to.
    last_write: Option<BridgeUse>,
}

/// Says when a bridge was used, and by whom.
#[derive(SimpleObject)]
struct BridgeUse {
    /// When the bridge was used. It is accurate to one minute.
    at: DateTime,
    /// The `origin` that the writer gave, or else the name of the caller's key.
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
    /// Reads records in the older system's format, through the migration bridges.
    async fn legacy(&self, ctx: &Context<'_>) -> Result<LegacyQuery> {
        Session::of(ctx).tenant(Action::Read).map(|_| LegacyQuery)
    }

    /// The status of all three migration bridges, with their last uses.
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
    /// Switches a migration bridge on or off for the tenant. A bridge that is off ends its subscriptions, and refuses
    /// requests with BRIDGE_OFF.
    async fn bridge_set(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "The bridge to switch.")] bridge: Bridge,
        #[graphql(desc = "True switches the bridge on, and false switches it off.")] enabled: bool,
    ) -> Result<BatchPayload> {
        let tenant = Session::of(ctx).tenant(Action::Administer)?;
        single(async { Ok(tenant.set_bridge(bridge.into(), enabled).await?) }).await
    }
}
