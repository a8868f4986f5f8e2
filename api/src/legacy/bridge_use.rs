//! The check that every read and write through a bridge makes.

use shelfgraph_domain::legacy::bridge;

use crate::fault::Result;
use crate::session::Session;

/// Refuses a bridge that is off, and notes the use of one that is on.
pub async fn cross(session: &Session, bridge: bridge::Bridge, is_write: bool, origin: Option<&str>) -> Result<()> {
    bridge.check_on(&*session.edges.library().await?)?;
    let by = origin.unwrap_or(&session.caller.grant.name).replace('\0', "");
    Ok(session.caller.tenant.note_bridge_use(bridge, is_write, &by).await?)
}
