//! The one writer of deliveries: a transaction in which frames are handed out, and receipts and time are applied.

mod gateway;
mod transmission;

use std::collections::{BTreeMap, HashMap};

use shelfgraph_domain::delivery::{Delivery, HandOut, Outcome, Receipt};
use shelfgraph_domain::pass::Lane;
use shelfgraph_domain::time::Moment;

pub use self::transmission::{Transmission, TransmissionId};
use crate::database::{Param, params};
use crate::rows::CHUNK;
use crate::status::FIRST_BULK_TURN;
use crate::write::StoreWrite;
use crate::{EslKey, Result, Storage, StoreKey, Task};

pub struct Deliveries {
    write: StoreWrite,
    held: BTreeMap<EslKey, Held>,
    /// The SLA timestamps of the changes that have now reached the glass.
    delivered: Vec<Moment>,
}

struct Held {
    stamp: i64,
    before: Delivery,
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

    /// Ends leases and waits that have run out, and comes back for more if there are many.
    pub async fn tick(&mut self) -> Result<()> {
        let now = self.write.now;
        let elapsed = self.hold("tick_at <= $2 ORDER BY tick_at LIMIT $3", params![now, CHUNK]).await?;
        if elapsed.len() == CHUNK {
            self.again(Lane::Bulk);
        }
        self.held.values_mut().for_each(|held| held.delivery.tick(now));
        Ok(())
    }

    pub fn again(&mut self, lane: Lane) {
        self.write.then_offer(Task::Transmit(self.write.store, lane));
    }

    /// Leases the frames whose turn it is: in the urgent lane only the urgent ones.
    pub async fn hand_out(&mut self, lane: Lane, most: usize, until: Moment) -> Result<Vec<Transmission>> {
        let end = if lane == Lane::Urgent { FIRST_BULK_TURN } else { i64::MAX };
        let in_line = self.hold("turn < $2 ORDER BY turn, esl LIMIT $3", params![end, most]).await?;
        let mut handed: Vec<(EslKey, HandOut)> = Vec::new();
        for esl in in_line {
            let pages = self.held.get_mut(&esl).map(|held| held.delivery.hand_out(most - handed.len(), until));
            handed.extend(pages.into_iter().flatten().map(|page| (esl, page)));
        }
        if handed.is_empty() {
            return Ok(Vec::new());
        }
        let (store, esls) = (self.write.store, || handed.iter().map(|&(esl, _)| esl).collect::<Param>());
        let sql = "SELECT esl, barcode, esl_type FROM esl WHERE store = $1 AND esl = EACH($2)";
        let names: HashMap<EslKey, (_, _)> =
            self.write.sql.all(sql, params![store, esls()], |row| Ok((row.get()?, (row.get()?, row.get()?)))).await?;
        let sql = "SELECT esl, page, png FROM image WHERE store = $1 AND esl = EACH($2)";
        let mut images: HashMap<(EslKey, usize), _> =
            self.write.sql.all(sql, params![store, esls()], |row| Ok(((row.get()?, row.get()?), row.get()?))).await?;
        let transmission = |&(esl, HandOut { page, sequence, frame }): &(EslKey, HandOut)| {
            let (barcode, esl_type) = Clone::clone(names.get(&esl)?);
            let png = images.remove(&(esl, page.into()));
            Some(Transmission {
                id: TransmissionId { store, esl, page, sequence },
                barcode,
                esl_type,
                png,
                turn: frame.turn,
            })
        };
        Ok(handed.iter().filter_map(transmission).collect())
    }

    /// The ESL must be held: it was handed out in this transaction, or named to [`Self::hold_esls`].
    pub fn receive(&mut self, id: TransmissionId, outcome: Outcome, detail: Option<&str>) -> Receipt {
        let (now, simulated) = (self.write.now, self.write.simulated);
        let Some(delivery) = self.delivery_of(id) else { return Receipt::NeverSent };
        let receipt = delivery.receive(id.page, id.sequence, outcome, detail, now);
        if let Receipt::Delivered(since) = receipt {
            delivery.simulated |= simulated;
            self.delivered.push(since);
        }
        receipt
    }

    pub(crate) async fn lose_images(&mut self, esls: &[EslKey]) -> Result<()> {
        self.hold_esls(esls.iter().copied().collect()).await?;
        self.held.values_mut().for_each(|held| held.delivery.lose_images(self.write.now));
        Ok(())
    }

    pub async fn commit(mut self) -> Result<()> {
        let clock = self.write.clock();
        let look = |delivery: &Delivery| (delivery.state(), delivery.acknowledged_at);
        let changed = self.held.iter().filter(|(_, held)| held.delivery != held.before);
        let stamp = |held: &Held| if look(&held.delivery) == look(&held.before) { held.stamp } else { clock };
        let rows: Vec<_> = changed.map(|(&esl, held)| (esl, stamp(held), &held.delivery)).collect();
        self.write.save_deliveries(&rows).await?;
        let store = self.write.store;
        self.write.commit().await?;

        let (now, histogram) = (Moment::now(), metrics::histogram!("shelfgraph_change_to_receipt_seconds"));
        for same_change in self.delivered.chunk_by(|a, b| a == b) {
            let (since, pages) = (same_change[0], same_change.len());
            histogram.record_many(now.since(since), pages);
            tracing::debug!(%store, %since, pages, took = ?now.since(since), "shown");
        }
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
            let (esl, stamp, delivery): (_, _, Delivery) = (row.get()?, row.get()?, row.json()?);
            held.entry(esl).or_insert_with(|| Held { stamp, before: delivery.clone(), delivery });
            Ok(esl)
        });
        keys.await
    }
}
