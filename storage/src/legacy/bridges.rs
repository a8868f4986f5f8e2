//! Which migration bridges are on, and when each was last used.

use std::time::Duration;

use shelfgraph_domain::labels::pass::Lane;
use shelfgraph_domain::legacy::bridge::Bridge;
use shelfgraph_domain::time::Moment;

use crate::database::params;
use crate::library::parts::Kind;
use crate::{Result, TenantScope};

/// So that a read seldom costs a write.
const RESOLUTION: Duration = Duration::from_mins(1);

pub struct BridgeUse {
    pub is_write: bool,
    pub at: Moment,
    pub by: String,
}

impl TenantScope {
    /// False if it was so already.
    pub async fn set_bridge(&self, bridge: Bridge, enabled: bool) -> Result<bool> {
        let write = self.write_library().await?;
        let id = bridge.to_string();
        if write.before.bridges.contains(&bridge) == enabled {
            return Ok(false);
        } else if !write.delete(Kind::Bridge, &id).await? {
            write.put(Kind::Bridge, &id, bridge).await?;
        }
        write.commit().await.map(|()| true)
    }

    pub async fn bridge_uses(&self, bridge: Bridge) -> Result<Vec<BridgeUse>> {
        let sql = "SELECT is_write, used_at, used_by FROM bridge_use WHERE tenant = $1 AND bridge = $2";
        let read = self.storage.database.read();
        read.all(sql, params![self.key, bridge.to_string()], |row| {
            Ok(BridgeUse { is_write: row.get()?, at: row.get()?, by: row.get()? })
        })
        .await
    }

    pub async fn note_bridge_use(&self, bridge: Bridge, is_write: bool, by: &str) -> Result<()> {
        let now = self.storage.now();
        if self
            .bridge_uses(bridge)
            .await?
            .iter()
            .any(|last| last.is_write == is_write && now.since(last.at) < RESOLUTION)
        {
            return Ok(());
        }
        let write = self.storage.database.write(self.key, Lane::Urgent).await?;
        let sql = "INSERT INTO bridge_use (tenant, bridge, is_write, used_at, used_by) VALUES ($1, $2, $3, $4, $5)
                   ON CONFLICT (tenant, bridge, is_write) DO UPDATE SET used_at = $4, used_by = $5";
        write.run(sql, params![self.key, bridge.to_string(), is_write, now, by]).await?;
        write.commit().await
    }
}
