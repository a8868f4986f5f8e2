//! A store's gateways, and when each last called.

use std::time::Duration;

use shelfgraph_domain::esls::health::Gateway;
use shelfgraph_domain::id::GatewayId;
use shelfgraph_domain::labels::pass::Lane;
use shelfgraph_domain::links::history::{Cause, Reason};
use shelfgraph_domain::refusal::{Checked, Refusal, at_most};

use crate::database::lists::CHUNK;
use crate::database::{Param, params};
use crate::esls::Registry;
use crate::stores::subjects::StoreDelivery;
use crate::{EslKey, Result, refuse};

const GATEWAYS: usize = 1_000;
/// So that a call seldom costs a write.
const COARSEST: Duration = Duration::from_secs(15);

impl StoreDelivery<'_> {
    pub async fn gateways(&self) -> Result<Vec<Gateway>> {
        let sql = "SELECT gateway, last_seen_at FROM gateway WHERE store = $1 ORDER BY gateway";
        self.storage
            .database
            .read()
            .all(sql, params![self.key], |row| Ok(Gateway { id: row.get()?, last_seen_at: row.get()? }))
            .await
    }

    pub async fn note_call(&self, gateway: &GatewayId) -> Result<Checked<()>> {
        let known = self.gateways().await?;
        let now = self.storage.now();
        match known.iter().find(|known| known.id == *gateway).map(|known| now.since(known.last_seen_at)) {
            None => refuse!(at_most(known.len() + 1, GATEWAYS, "gateways in one store")),
            Some(silence)
                if silence
                    < COARSEST.min(self.storage.library(self.key.tenant()).await?.settings.gateway_quiet() / 4) =>
            {
                return Ok(Ok(()));
            }
            Some(_) => {}
        }
        let write = self.storage.write(self.key, Lane::Urgent).await?;
        let sql = "INSERT INTO gateway (store, gateway, last_seen_at) VALUES ($1, $2, $3)
                   ON CONFLICT (store, gateway) DO UPDATE SET last_seen_at = $3";
        write.sql.run(sql, params![self.key, gateway, now]).await?;
        write.commit().await.map(Ok)
    }

    /// Any gateway may then claim its ESLs' frames, until one reports them.
    pub async fn delete_gateway(&self, gateway: &GatewayId) -> Result<Checked<()>> {
        loop {
            let write = self.storage.write(self.key, Lane::Bulk).await?;
            let sql = "SELECT esl FROM esl_status s WHERE store = $1 AND gateway = $2
                       AND NOT (SELECT moved FROM esl e WHERE e.store = s.store AND e.esl = s.esl) ORDER BY esl LIMIT $3";
            let esls: Vec<EslKey> = write.sql.all(sql, params![self.key, gateway, CHUNK], |row| row.get()).await?;
            if esls.is_empty() {
                let deleted = write
                    .sql
                    .run("DELETE FROM gateway WHERE store = $1 AND gateway = $2", params![self.key, gateway])
                    .await?;
                write.commit().await?;
                return Ok((deleted == 1).then_some(()).ok_or_else(|| Refusal::not_found("gateway", gateway)));
            }
            let mut registry =
                Registry::open_keys(write, Param::from_iter(esls), Cause::new("", Reason::Request)).await?;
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
