//! The bridges, and when they were last used.

use async_graphql::{Enum, SimpleObject};
use shelfgraph_domain::legacy::bridge;

use crate::schema::scalars::DateTime;

/// A part of the API that reads and writes one kind of record in the older system's format. It keeps old programs
/// working during a migration.
#[derive(Clone, Copy, PartialEq, Eq, Enum)]
#[graphql(remote = "bridge::Bridge")]
pub enum Bridge {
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
pub struct BridgeStatus {
    /// The bridge that this status is about.
    pub bridge: Bridge,
    /// True if the bridge is switched on. All bridges of a new tenant are off.
    pub enabled: bool,
    /// The last read through this bridge. An open subscription counts as reading. Null if it was never read.
    pub last_read: Option<BridgeUse>,
    /// The last write through this bridge. Null if it was never written to.
    pub last_write: Option<BridgeUse>,
}

/// Says when a bridge was used, and by whom.
#[derive(SimpleObject)]
pub struct BridgeUse {
    /// When the bridge was used. It is accurate to one minute.
    pub at: DateTime,
    /// The `origin` that the writer gave, or else the name of the caller's key.
    pub by: String,
}
