//! A backup does not know which keys have been revoked since. So after a restore all are held for the operator's review.

use shelfgraph_domain::id::TenantId;
use shelfgraph_domain::labels::pass::Lane;

use super::keys::{KEY_COLUMNS, read_key};
use crate::database::params;
use crate::{ApiKey, Result, Storage, TenantKey};

pub struct HeldKey {
    tenant: TenantKey,
    pub tenant_id: TenantId,
    pub key: ApiKey,
}

impl Storage {
    /// It does so once for each restore, so that a review before the first start counts.
    pub(crate) async fn hold_restored_keys(&self) -> Result<()> {
        let write = self.database.write(TenantKey(0), Lane::Urgent).await?;
        if write.run("UPDATE deployment SET keys_held = TRUE WHERE restored AND NOT keys_held", params![]).await? == 1 {
            write.run("UPDATE api_key SET held = TRUE WHERE revoked_at IS NULL", params![]).await?;
        }
        write.commit().await
    }

    /// Of all tenants. Those that have expired are left out.
    pub async fn held_keys(&self) -> Result<Vec<HeldKey>> {
        let sql = format!(
            "SELECT tenant, (SELECT id FROM tenant t WHERE t.tenant = k.tenant), {KEY_COLUMNS} FROM api_key k
             WHERE held ORDER BY tenant, id"
        );
        let read = self.database.read();
        let held = read
            .all(&sql, params![], |row| Ok(HeldKey { tenant: row.get()?, tenant_id: row.get()?, key: read_key(row)? }));
        let mut held: Vec<_> = held.await?;
        held.retain(|held| held.key.is_valid(self.now()));
        Ok(held)
    }

    /// Each key comes with whether it is kept. The others are revoked.
    pub async fn review_keys(&self, verdicts: &[(&HeldKey, bool)]) -> Result<()> {
        let write = self.database.write(TenantKey(0), Lane::Urgent).await?;
        for &(held, is_kept) in verdicts {
            let sql = "UPDATE api_key SET held = FALSE, revoked_at = $3 WHERE tenant = $1 AND id = $2 AND held";
            write.run(sql, params![held.tenant, held.key.id.as_str(), (!is_kept).then(|| self.now())]).await?;
        }
        write.commit().await
    }
}
