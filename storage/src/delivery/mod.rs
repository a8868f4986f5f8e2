//! A transaction in which frames are handed out, and receipts and time are applied. `status.rs` writes the rows.

mod commands;
mod gateway;
mod glass_time;
mod history;
mod presence;
mod transmission;

use std::collections::{BTreeMap, HashMap};

use shelfgraph_domain::delivery::radio::Radio;
use shelfgraph_domain::delivery::{Answer, Delivery, HandOut, Outcome, Receipt};
use shelfgraph_domain::esls::esl_type::Rotation;
use shelfgraph_domain::id::GatewayId;
use shelfgraph_domain::labels::Layer;
use shelfgraph_domain::labels::pass::Lane;
use shelfgraph_domain::stores::StoreSettings;
use shelfgraph_domain::time::Moment;

pub use self::gateway::{Claim, Claimed};
pub use self::history::{HistoryFilter, HistoryPlace, StalePrices};
pub use self::transmission::{Transmission, TransmissionId};
use crate::database::lists::CHUNK;
use crate::database::unreadable::if_readable;
use crate::database::{Param, params};
use crate::events::trace;
use crate::labels::status::{FIRST_BULK_SEND_ORDER, FIRST_WITHHELD_SEND_ORDER};
use crate::stores::transaction::StoreWrite;
use crate::{EslKey, Result, Storage, StoreKey, Task};

pub struct Deliveries {
    write: StoreWrite,
    held: BTreeMap<EslKey, Held>,
    /// The SLA timestamps of the changes that have now reached the glass.
    delivered: Vec<Moment>,
}

struct Held {
    stamp: i64,
    /// `None` if the stored one cannot be read.
    before: Option<Delivery>,
    delivery: Delivery,
}

impl Storage {
    pub async fn deliveries(&self, store: StoreKey, lane: Lane) -> Result<Deliveries> {
        self.write(store, lane).await.map(Deliveries::within)
    }
}

impl Deliveries {
    pub(crate) fn within(write: StoreWrite) -> Self {
        Self { write, held: BTreeMap::new(), delivered: Vec::new() }
    }

    pub fn is_simulated(&self) -> bool {
        self.write.simulated
    }

    pub fn now(&self) -> Moment {
        self.write.now
    }

    /// Holds the ESLs whose leases or waits have run out, and comes back for more if there are many.
    pub async fn expired(&mut self) -> Result<Vec<TransmissionId>> {
        let store = self.write.store;
        let now = self.write.now;
        if self.hold("tick_at <= $2 ORDER BY tick_at LIMIT $3", params![now, CHUNK]).await?.len() == CHUNK {
            self.again(Lane::Bulk);
        }
        let expired =
            self.held.iter().flat_map(|(&esl, held)| held.delivery.expired(now).into_iter().map(move |out| (esl, out)));
        Ok(expired.map(|(esl, HandOut { page, sequence, .. })| TransmissionId { store, esl, page, sequence }).collect())
    }

    /// Ends those leases and waits.
    pub fn tick(&mut self) {
        self.held.values_mut().for_each(|held| held.delivery.tick(self.write.now));
    }

    /// The simulator's radio, and when its air is free.
    pub async fn radio(&self) -> Result<Option<(Radio, Moment)>> {
        let sql = "SELECT record, air_free_at FROM store WHERE store = $1";
        self.write
            .sql
            .one(sql, params![self.write.store], |row| Ok(row.json::<StoreSettings>()?.radio.zip(row.optional()?)))
            .await
    }

    pub async fn book_air(&self, until: Moment) -> Result<()> {
        self.write
            .sql
            .run("UPDATE store SET air_free_at = $2 WHERE store = $1", params![self.write.store, until])
            .await
            .map(drop)
    }

    pub fn again(&mut self, lane: Lane) {
        self.write.then_offer(Task::Transmit(self.write.store, lane));
    }

    /// Leases the frames whose turn it is: in the urgent lane only the urgent ones, and for a gateway that names itself
    /// none of another's. `until` is asked for each.
    pub async fn lease(
        &mut self,
        lane: Lane,
        gateway: Option<&GatewayId>,
        most: usize,
        mut until: impl FnMut() -> Moment,
    ) -> Result<Vec<(TransmissionId, Rotation)>> {
        let store = self.write.store;
        let end = if lane == Lane::Urgent { FIRST_BULK_SEND_ORDER } else { FIRST_WITHHELD_SEND_ORDER };
        let condition = "turn < $2 AND ($3 IS NULL OR gateway IS NULL OR gateway = $3) ORDER BY turn, esl LIMIT $4";
        let mut handed = Vec::new();
        for esl in self.hold(condition, params![end, gateway, most]).await? {
            let pages = self.held.get_mut(&esl).map(|held| held.delivery.hand_out(most - handed.len(), &mut until));
            let leased =
                |HandOut { page, sequence, frame }| (TransmissionId { store, esl, page, sequence }, frame.rotation);
            handed.extend(pages.into_iter().flatten().map(leased));
        }
        Ok(handed)
    }

    /// Adds the pixels to frames that have just been leased.
    pub async fn frames(&self, handed: &[(TransmissionId, Rotation)]) -> Result<Vec<Transmission>> {
        if handed.is_empty() {
            return Ok(Vec::new());
        }
        let store = self.write.store;
        let esls = || handed.iter().map(|(id, _)| id.esl).collect::<Param>();
        let sql = "SELECT esl, barcode, esl_type FROM esl WHERE store = $1 AND esl = EACH($2)";
        let names: HashMap<EslKey, (_, _)> =
            self.write.sql.all(sql, params![store, esls()], |row| Ok((row.get()?, (row.get()?, row.get()?)))).await?;
        let sql = "SELECT esl, slot, png FROM image WHERE store = $1 AND esl = EACH($2) AND slot % 2 = 0";
        let mut images: HashMap<(EslKey, usize), _> =
            self.write.sql.all(sql, params![store, esls()], |row| Ok(((row.get()?, row.get()?), row.get()?))).await?;
        let transmission = |&(id, rotation): &(TransmissionId, Rotation)| {
            let (barcode, esl_type) = Clone::clone(names.get(&id.esl)?);
            Some(Transmission {
                id,
                barcode,
                esl_type,
                png: images.remove(&(id.esl, Layer::Merged.slot(id.page.into()))),
                rotation,
            })
        };
        Ok(handed.iter().filter_map(transmission).collect())
    }

    /// The ESL must be held: it was handed out in this transaction, or named to [`Self::hold_esls`].
    pub fn receive(&mut self, id: TransmissionId, outcome: Outcome, detail: Option<&str>) -> Receipt {
        let now = self.write.now;
        let simulated = self.write.simulated;
        let Some(delivery) = self.delivery_of(id) else { return Receipt::NeverSent };
        let receipt =
            delivery.receive(Answer { page: id.page, sequence: id.sequence, outcome, detail, simulated }, now);
        if let Receipt::Delivered(since) = receipt {
            self.delivered.push(since);
        }
        receipt
    }

    pub async fn lose_images(&mut self, esls: &[EslKey]) -> Result<()> {
        if !esls.is_empty() {
            self.hold_esls(esls.iter().copied().collect()).await?;
        }
        for esl in esls {
            self.held.entry(*esl).and_modify(|held| held.delivery.lose_images(self.write.now));
        }
        Ok(())
    }

    /// Holds these ESLs, and lends all that is held for the caller to change.
    pub(crate) async fn each(&mut self, esls: &[EslKey]) -> Result<impl Iterator<Item = (EslKey, &mut Delivery)>> {
        self.hold_esls(esls.iter().copied().collect()).await?;
        Ok(self.held.iter_mut().map(|(&esl, held)| (esl, &mut held.delivery)))
    }

    pub async fn commit(mut self) -> Result<()> {
        let clock = self.write.clock();
        let look = |delivery: &Delivery| (delivery.state(), delivery.acknowledged_at);
        let changed = self.held.iter().filter(|(_, held)| Some(&held.delivery) != held.before.as_ref());
        let stamp =
            |held: &Held| if Some(look(&held.delivery)) == held.before.as_ref().map(look) { held.stamp } else { clock };
        let rows: Vec<_> = changed.map(|(&esl, held)| (esl, stamp(held), &held.delivery)).collect();
        self.write.save_deliveries(&rows).await?;
        let unreadable = self.held.iter().filter(|(_, held)| held.before.is_none());
        self.write.forget_labels(unreadable.map(|(&esl, _)| esl).collect()).await?;
        glass_time::note(&self.write, &self.delivered).await?;
        let store = self.write.store;
        let start = self.write.now;
        let storage = self.write.storage.clone();
        self.write.commit().await?;

        let now = storage.now();
        let histogram = metrics::histogram!("shelfgraph_change_to_receipt_seconds");
        for same_change in self.delivered.chunk_by(|a, b| a == b) {
            histogram.record_many(now.since(same_change[0]), same_change.len());
        }
        trace::step(trace::Step::Shown, store, &self.delivered, start);
        Ok(())
    }

    fn delivery_of(&mut self, id: TransmissionId) -> Option<&mut Delivery> {
        self.held.get_mut(&id.esl).filter(|_| id.store == self.write.store).map(|held| &mut held.delivery)
    }

    async fn hold_esls(&mut self, esls: Param) -> Result<()> {
        self.hold("esl = EACH($2)", params![esls]).await.map(drop)
    }

    /// Returns the keys in the order that `condition` gives. Its parameters count from `$2`.
    async fn hold(&mut self, condition: &str, mut params: Vec<Param>) -> Result<Vec<EslKey>> {
        params.insert(0, self.write.store.into());
        let sql = format!("SELECT esl, stamp, delivery FROM esl_status WHERE store = $1 AND {condition}");
        let held = &mut self.held;
        let keys = self.write.sql.all(&sql, params, |row| {
            let esl = row.get()?;
            let stamp = row.get()?;
            let before: Option<Delivery> = if_readable(row.packed())?;
            let delivery = before.clone().unwrap_or_else(|| self.write.new_delivery());
            held.entry(esl).or_insert(Held { stamp, before, delivery });
            Ok(esl)
        });
        keys.await
    }
}
