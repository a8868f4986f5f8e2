//! A store's gateways, and when each last called.

use std::time::Duration;

use sea_orm::sea_query::OnConflict;
use sea_orm::{ColumnTrait, EntityTrait, IntoActiveModel, QueryFilter, QueryOrder};
use shelfgraph_domain::esls::health::Gateway;
use shelfgraph_domain::id::GatewayId;
use shelfgraph_domain::labels::pass::Lane;
use shelfgraph_domain::links::history::{Cause, Reason};
use shelfgraph_domain::refusal::{Checked, Refusal, at_most};
use shelfgraph_domain::time::Moment;

use super::entities::gateway;
use crate::database::lists::CHUNK;
use crate::database::statements;
use crate::esls::Registry;
use crate::stores::subjects::StoreDelivery;
use crate::{EslKey, Result, StoreKey, refuse};

const MOST_GATEWAYS: usize = 1_000;

/// A gateway's `last_seen_at` may be this much out of date, so that most of its calls need no write.
const LAST_SEEN_PRECISION: Duration = Duration::from_secs(15);

statements! {
    fn esls_of_gateway(store: StoreKey, gateway: &GatewayId, limit: usize) -> EslKey = format!(
        "SELECT esl FROM esl_status s WHERE store = {store} AND gateway = {gateway}
         AND NOT (SELECT moved FROM esl e WHERE e.store = s.store AND e.esl = s.esl) ORDER BY esl LIMIT {limit}"
    );
}

impl StoreDelivery<'_> {
    pub async fn gateways(&self) -> Result<Vec<Gateway>> {
        let select = gateway::Entity::find()
            .filter(gateway::Column::Store.eq(self.key.0))
            .order_by_asc(gateway::Column::Gateway);
        let models = self.storage.database.read().models(select).await?;
        let gateway = |model: gateway::Model| Gateway {
            id: GatewayId::known(model.gateway),
            last_seen_at: Moment(model.last_seen_at),
        };
        Ok(models.into_iter().map(gateway).collect())
    }

    pub async fn note_call(&self, gateway: &GatewayId) -> Result<Checked<()>> {
        let known = self.gateways().await?;
        let now = self.storage.now();
        match known.iter().find(|known| known.id == *gateway) {
            None => refuse!(at_most(known.len() + 1, MOST_GATEWAYS, "gateways in one store")),
            Some(seen) => {
                let quiet_after = self.storage.library(self.key.tenant()).await?.settings.gateway_quiet();
                if now.since(seen.last_seen_at) < LAST_SEEN_PRECISION.min(quiet_after / 4) {
                    return Ok(Ok(()));
                }
            }
        }
        let write = self.storage.write(self.key, Lane::Urgent).await?;
        let model = gateway::Model { store: self.key.0, gateway: gateway.to_string(), last_seen_at: now.0 };
        let replace = OnConflict::columns([gateway::Column::Store, gateway::Column::Gateway])
            .update_column(gateway::Column::LastSeenAt)
            .to_owned();
        write.sql.change(gateway::Entity::insert(model.into_active_model()).on_conflict(replace)).await?;
        write.commit().await.map(Ok)
    }

    /// Deletes a gateway. Any gateway may then claim the frames of its ESLs, until some gateway reports those ESLs.
    pub async fn delete_gateway(&self, gateway: &GatewayId) -> Result<Checked<()>> {
        loop {
            let write = self.storage.write(self.key, Lane::Bulk).await?;
            let esls = write.sql.fetch_all(esls_of_gateway(self.key, gateway, CHUNK)).await?;
            if esls.is_empty() {
                let deleted =
                    write.sql.change(gateway::Entity::delete_by_id((self.key.0, gateway.to_string()))).await?;
                write.commit().await?;
                return Ok((deleted == 1).then_some(()).ok_or_else(|| Refusal::not_found("gateway", gateway)));
            }
            let mut registry =
                Registry::open_keys(write, esls.into_iter().collect(), Cause::new("", Reason::Request)).await?;
            for barcode in registry.barcodes().values() {
                if let Some((mut esl, link)) = registry.get(barcode).map(|entry| (entry.esl.clone(), entry.link())) {
                    esl.details.gateway = None;
                    registry.set(esl, link);
                }
            }
            let mut write = registry.save(Lane::Bulk).await?;
            write.then_wake_listeners();
            write.commit().await?;
        }
    }
}
