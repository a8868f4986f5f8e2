//! Which migration bridges are on, and when each was last used.

use std::time::Duration;

use sea_orm::sea_query::OnConflict;
use sea_orm::{ColumnTrait, EntityTrait, QueryFilter, Set};
use shelfgraph_domain::labels::pass::Lane;
use shelfgraph_domain::legacy::bridge::Bridge;
use shelfgraph_domain::time::Moment;

use super::entities::bridge_use;
use crate::library::parts::Kind;
use crate::{Result, TenantScope};

/// A use is recorded at most this often, so that a read seldom costs a write.
const RESOLUTION: Duration = Duration::from_mins(1);

pub struct BridgeUse {
    pub is_write: bool,
    pub at: Moment,
    pub by: String,
}

impl TenantScope {
    /// Returns false if the bridge was in that state already.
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
        let select = bridge_use::Entity::find()
            .filter(bridge_use::Column::Tenant.eq(self.key.0))
            .filter(bridge_use::Column::Bridge.eq(bridge.to_string()));
        let rows = self.storage.database.read().models(select).await?;
        Ok(rows
            .into_iter()
            .map(|row| BridgeUse { is_write: row.is_write, at: Moment(row.used_at), by: row.used_by })
            .collect())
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
        let write = self.storage.database.write_tenant(self.key, Lane::Urgent).await?;
        let row = bridge_use::ActiveModel {
            tenant: Set(self.key.0),
            bridge: Set(bridge.to_string()),
            is_write: Set(is_write),
            used_at: Set(now.0),
            used_by: Set(by.to_owned()),
        };
        let replace =
            OnConflict::columns([bridge_use::Column::Tenant, bridge_use::Column::Bridge, bridge_use::Column::IsWrite])
                .update_columns([bridge_use::Column::UsedAt, bridge_use::Column::UsedBy])
                .to_owned();
        write.change(bridge_use::Entity::insert(row).on_conflict(replace)).await?;
        write.commit().await
    }
}
