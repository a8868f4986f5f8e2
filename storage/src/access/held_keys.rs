//! A backup does not know which keys have been revoked since. So after a restore all are held for the operator's
//! review.

use sea_orm::{ColumnTrait, EntityTrait, QueryFilter, Set};
use shelfgraph_domain::id::TenantId;
use shelfgraph_domain::labels::pass::Lane;

use super::entities::api_key;
use super::keys::{KeyWithTenant, SELECT_KEY_WITH_TENANT};
use crate::database::entities::deployment;
use crate::database::statements;
use crate::{ApiKey, Result, Storage, TenantKey};

statements! {
    fn keys_on_hold() -> KeyWithTenant = format!("{SELECT_KEY_WITH_TENANT} WHERE held ORDER BY tenant, id");
}

pub struct HeldKey {
    tenant: TenantKey,
    pub tenant_id: TenantId,
    pub key: ApiKey,
}

impl Storage {
    /// The keys are put on hold only once for each restore, so that a review before the first start counts.
    pub(crate) async fn hold_restored_keys(&self) -> Result<()> {
        let write = self.database.write_deployment(Lane::Urgent).await?;
        let note_hold = deployment::Entity::update_many()
            .set(deployment::ActiveModel { keys_held: Set(true), ..Default::default() })
            .filter(deployment::Column::Restored.eq(true))
            .filter(deployment::Column::KeysHeld.eq(false));
        if write.change(note_hold).await? == 1 {
            let hold = api_key::Entity::update_many()
                .set(api_key::ActiveModel { held: Set(true), ..Default::default() })
                .filter(api_key::Column::RevokedAt.is_null());
            write.change(hold).await?;
        }
        write.commit().await
    }

    /// Lists the held keys of all tenants, without those that have expired.
    pub async fn held_keys(&self) -> Result<Vec<HeldKey>> {
        let rows = self.database.read().fetch_all(keys_on_hold()).await?;
        let held =
            rows.into_iter().map(|row| HeldKey { tenant: row.tenant, tenant_id: row.tenant_id, key: row.key.into() });
        Ok(held.filter(|held| held.key.is_valid(self.now())).collect())
    }

    /// Ends the hold of these keys. A key that comes with `true` is kept, and the others are revoked.
    pub async fn review_keys(&self, verdicts: &[(&HeldKey, bool)]) -> Result<()> {
        let write = self.database.write_deployment(Lane::Urgent).await?;
        for &(held, is_kept) in verdicts {
            let revoked_at = (!is_kept).then(|| self.now().0);
            let review = api_key::Entity::update_many()
                .set(api_key::ActiveModel { held: Set(false), revoked_at: Set(revoked_at), ..Default::default() })
                .filter(api_key::Column::Tenant.eq(held.tenant.0))
                .filter(api_key::Column::Id.eq(held.key.id.as_str()))
                .filter(api_key::Column::Held.eq(true));
            write.change(review).await?;
        }
        write.commit().await
    }
}
