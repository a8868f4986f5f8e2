//! What a store's own gateway asks for: claim, renew and acknowledge.

use std::time::Duration;

use shelfgraph_domain::delivery::command::{Command, CommandKind};
use shelfgraph_domain::delivery::{Outcome, Receipt};
use shelfgraph_domain::esls::barcode::Barcode;
use shelfgraph_domain::id::GatewayId;
use shelfgraph_domain::labels::pass::Lane;
use shelfgraph_domain::refusal::{At, Checked, Code, Refusal};

use super::transmission::never_sent;
use super::{Deliveries, Transmission, TransmissionId, commands};
use crate::database::lists::CHUNK;
use crate::database::{rows, statements};
use crate::labels::status::FIRST_WITHHELD_SEND_ORDER;
use crate::stores::subjects::StoreDelivery;
use crate::{Applied, Error, Result, StoreKey};

rows! {
    struct Readiness { simulated: bool, has_frames: bool }
}

statements! {
    fn readiness(store: StoreKey, gateway: Option<&GatewayId>, below_send_order: i64) -> Readiness = format!(
        "SELECT simulated,
                (SELECT turn FROM esl_status WHERE store = {store} AND turn < {below_send_order}
                 AND ({gateway} IS NULL OR gateway IS NULL OR gateway = {gateway}) ORDER BY turn LIMIT 1)
                    IS NOT NULL AS has_frames
         FROM store WHERE store = {store}"
    );
}

pub struct Claim {
    pub most: usize,
    pub lease: Duration,
    /// A gateway names itself if it shares the store with others.
    pub gateway: Option<GatewayId>,
    pub commands: Vec<CommandKind>,
}

#[derive(Default)]
pub struct Claimed {
    pub transmissions: Vec<Transmission>,
    pub commands: Vec<(Barcode, Command)>,
}

impl StoreDelivery<'_> {
    /// Waits for frames or commands until `give_up` is ready.
    pub async fn claim(&self, claim: &Claim, give_up: impl Future) -> Result<Checked<Claimed>> {
        let mut changes = self.storage.signals.listen(self.key);
        let gateway = claim.gateway.as_ref();
        let mut give_up = std::pin::pin!(give_up);
        loop {
            changes.mark_unchanged();
            let read = self.storage.database.read();
            let found = read.fetch_first(readiness(self.key, gateway, FIRST_WITHHELD_SEND_ORDER)).await?;
            let Readiness { simulated, has_frames } = found.ok_or(Error::Gone)?;
            if simulated {
                let message = "this store's frames go to the simulator; set its gateway to REMOTE with storeSet";
                return Ok(Err(Refusal::new(Code::StoreIsSimulated, message).at("storeId")));
            }
            if has_frames || !commands::waiting(&read, self.key, claim, self.storage.now()).await?.is_empty() {
                let mut deliveries = self.storage.deliveries(self.key, Lane::for_size(claim.most)).await?;
                let until = deliveries.now() + claim.lease;
                let leased = deliveries.lease(Lane::Bulk, gateway, claim.most, || until).await?;
                let claimed = Claimed {
                    transmissions: deliveries.frames(&leased).await?,
                    commands: commands::take(&deliveries.write, claim).await?,
                };
                deliveries.commit().await?;
                if !claimed.transmissions.is_empty() || !claimed.commands.is_empty() {
                    return Ok(Ok(claimed));
                }
            }
            tokio::select! {
                biased;
                _ = &mut give_up => return Ok(Ok(Claimed::default())),
                _ = changes.changed() => {}
            }
        }
    }

    pub async fn renew(&self, ids: Vec<Checked<TransmissionId>>, lease: Duration) -> Result<Applied<()>> {
        let renew = |deliveries: &mut Deliveries, id: &TransmissionId| {
            let now = deliveries.now();
            let delivery = deliveries.delivery_of(*id).ok_or_else(|| never_sent(&id.to_string()))?;
            let lost = || Refusal::new(Code::LeaseLost, format!("the lease on {id} has ended; withdraw its frame"));
            delivery.renew(id.page, id.sequence, now, now + lease).then_some(true).ok_or_else(lost)
        };
        self.apply_to_transmissions(ids, |id| *id, renew).await
    }

    pub async fn acknowledge(
        &self,
        receipts: Vec<Checked<(TransmissionId, Outcome, Option<String>)>>,
    ) -> Result<Applied<()>> {
        let receive = |deliveries: &mut Deliveries,
                       (id, outcome, detail): &(TransmissionId, Outcome, Option<String>)| {
            let before = deliveries.delivery_of(*id).cloned();
            match deliveries.receive(*id, *outcome, detail.as_deref()) {
                Receipt::NeverSent => Err(never_sent(&id.to_string()).at("transmissionId")),
                Receipt::Delivered(_) | Receipt::Noted => Ok(deliveries.delivery_of(*id).cloned() != before),
            }
        };
        self.apply_to_transmissions(receipts, |(id, ..)| *id, receive).await
    }

    async fn apply_to_transmissions<Row>(
        &self,
        rows: Vec<Checked<Row>>,
        id_of: impl Fn(&Row) -> TransmissionId,
        apply: impl Fn(&mut Deliveries, &Row) -> Checked<bool>,
    ) -> Result<Applied<()>> {
        let mut applied = Applied::default();
        let rows = applied.admit(rows);
        for chunk in rows.chunks(CHUNK) {
            let mut deliveries = self.storage.deliveries(self.key, Lane::for_size(rows.len())).await?;
            deliveries.load_esls(chunk.iter().map(|(_, row)| id_of(row).esl).collect()).await?;
            for (index, row) in chunk {
                applied.note(*index, apply(&mut deliveries, row).map(|changed| ((), changed)));
            }
            deliveries.commit().await?;
        }
        Ok(applied)
    }
}
