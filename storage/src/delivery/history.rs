//! Reads the display history, and finds the ESLs that show a price that is no longer true.

use std::collections::HashMap;

use shelfgraph_domain::delivery::Delivery;
use shelfgraph_domain::delivery::history::DisplayInterval;
use shelfgraph_domain::esls::barcode::Barcode;
use shelfgraph_domain::id::ItemId;
use shelfgraph_domain::items::Item;
use shelfgraph_domain::links::{Link, LinkStatus};
use shelfgraph_domain::money::Decimal;
use shelfgraph_domain::stores::Store;
use shelfgraph_domain::time::{Moment, earliest};

use crate::database::lists::CHUNK;
use crate::database::{Bindings, Connection, Param, params};
use crate::esls::UNSETTLED;
use crate::stores::subjects::StoreDelivery;
use crate::{EslKey, Result, Slice, items};

/// Both moments are inclusive, so one moment is a period too.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct HistoryFilter {
    pub barcode: Option<Barcode>,
    pub item: Option<ItemId>,
    pub from: Moment,
    pub until: Moment,
}

/// An ESL, a page of it, and the start of a showing.
pub type HistoryPlace = (EslKey, u8, Moment);

/// Each ESL, with since when one of its prices has been untrue. The longest is first.
pub type StalePrices = Vec<(Moment, EslKey)>;

/// What an ESL shows, beside what it is linked to.
struct Shelf {
    esl: EslKey,
    delivery: Delivery,
    link: Option<Link>,
    due_since: Option<Moment>,
}

impl Shelf {
    /// A price is untrue once it has changed, and also once its item is no longer the one on that shelf.
    fn stale_since(&self, items: &HashMap<ItemId, Item>, store: &Store, now: Moment) -> Option<Moment> {
        let link = self.link.as_ref().filter(|link| link.status == LinkStatus::Active);
        let untrue_since = |((id, price), repriced_at): (&(ItemId, Option<Decimal>), Option<Moment>)| {
            let price = (*price)?;
            if link.is_none_or(|link| link.item_ids().all(|linked| linked != id)) {
                return repriced_at.or(self.due_since).or(self.delivery.behind_since()).or(Some(now));
            }
            let item = items.get(id).filter(|item| item.view(now, store).price != Some(price))?;
            earliest(repriced_at, item.last_price_change()).or(Some(now))
        };
        self.delivery.shown_prices().filter_map(untrue_since).min()
    }
}

impl StoreDelivery<'_> {
    /// By ESL and page, and for each page newest first.
    pub async fn history(
        &self,
        filter: &HistoryFilter,
        after: Option<HistoryPlace>,
        first: usize,
    ) -> Result<Slice<(EslKey, Barcode, DisplayInterval)>> {
        let read = self.storage.database.read();
        let mut found = Vec::new();
        let mut next = after.map_or(EslKey(0), |(esl, ..)| esl);
        loop {
            let esls = self.esls_with_history(&read, filter, next).await?;
            let Some(&(last, ..)) = esls.last() else { return Ok(Slice::cut(found, first)) };
            for (esl, barcode, delivery) in esls {
                for present in delivery.showings() {
                    let page = present.page;
                    let is_next = |interval: &DisplayInterval| {
                        after.is_none_or(|(at, on, since)| {
                            (esl, page) > (at, on) || ((esl, page) == (at, on) && interval.showing.since < since)
                        })
                    };
                    let is_wanted = |interval: &DisplayInterval| {
                        let has_item = |id| interval.showing.prices().iter().any(|(shown, _)| shown == id);
                        interval.showing.since <= filter.until
                            && filter.item.as_ref().is_none_or(has_item)
                            && is_next(interval)
                    };
                    let earlier = self.intervals_before(&read, esl, &present, filter.from).await?;
                    found.extend(
                        [present]
                            .into_iter()
                            .chain(earlier)
                            .filter(is_wanted)
                            .map(|interval| (esl, barcode.clone(), interval)),
                    );
                }
                if found.len() > first {
                    return Ok(Slice::cut(found, first));
                }
            }
            next = EslKey(last.0 + 1);
        }
    }

    /// Those that have left the store too.
    async fn esls_with_history(
        &self,
        sql: &Connection,
        filter: &HistoryFilter,
        from: EslKey,
    ) -> Result<Vec<(EslKey, Barcode, Delivery)>> {
        let mut bindings = Bindings(params![self.key, from, CHUNK]);
        let keys = match (&filter.barcode, &filter.item) {
            (Some(barcode), _) => {
                let barcode = bindings.bind(barcode);
                let tenant = bindings.bind(self.key.tenant());
                format!(
                    "SELECT esl FROM esl WHERE tenant = {tenant} AND barcode = {barcode} AND NOT moved AND store + 0 = $1 AND esl + 0 >= $2
                     UNION SELECT esl FROM esl WHERE store = $1 AND barcode = {barcode} AND moved AND esl + 0 >= $2"
                )
            }
            (None, Some(item)) => {
                let item = bindings.bind(item);
                let on = |table| format!("SELECT esl FROM {table} WHERE store = $1 AND item_id = {item} AND esl >= $2");
                format!("{} UNION {}", on("link_item"), on("past_link_item"))
            }
            (None, None) => "SELECT esl FROM esl WHERE store = $1 AND esl >= $2".to_owned(),
        };
        let select = format!(
            "SELECT few.esl, e.barcode, s.delivery FROM ({keys} ORDER BY 1 LIMIT $3) AS few
             LEFT JOIN esl e ON (e.store = $1 AND e.esl = few.esl) LEFT JOIN esl_status s ON (s.store = $1 AND s.esl = few.esl)
             ORDER BY few.esl"
        );
        sql.all(&select, bindings.0, |row| Ok((row.get()?, row.get()?, row.delivery()?))).await
    }

    /// Back to the one that held at `from`.
    async fn intervals_before(
        &self,
        sql: &Connection,
        esl: EslKey,
        present: &DisplayInterval,
        from: Moment,
    ) -> Result<Vec<DisplayInterval>> {
        if present.showing.since <= from {
            return Ok(Vec::new());
        }
        let select = "WITH RECURSIVE shown (until, since, record) AS (
                          SELECT until, since, record FROM showing WHERE store = $1 AND until = $4 AND esl = $2 AND page = $3
                          UNION ALL
                          SELECT h.until, h.since, h.record FROM shown
                          LEFT JOIN showing h ON (h.store = $1 AND h.until = shown.since AND h.esl = $2 AND h.page = $3)
                          WHERE shown.since > $5)
                      SELECT until, record FROM shown WHERE until IS NOT NULL ORDER BY until DESC";
        let page = present.page;
        let params = params![self.key, esl, i64::from(present.page), present.showing.since, from];
        sql.all(select, params, |row| Ok(DisplayInterval { page, until: row.optional()?, showing: row.packed()? }))
            .await
    }

    /// Only an ESL that is not `Ok` can have one. A retired one counts until its blank lands or is given up.
    pub async fn stale_prices(&self) -> Result<StalePrices> {
        let read = self.storage.database.read();
        let now = self.storage.now();
        let mut stale = Vec::new();
        let sql = format!("SELECT esl FROM ({UNSETTLED}) AS few");
        let unsettled: Vec<EslKey> = read.all(&sql, params![now, self.key, self.key], |row| row.get()).await?;
        for chunk in unsettled.chunks(CHUNK) {
            let sql = "SELECT s.esl, s.delivery, l.record, d.since FROM esl_status s
                       LEFT JOIN esl e ON (e.store = s.store AND e.esl = s.esl)
                       LEFT JOIN link l ON (l.store = s.store AND l.link = e.link)
                       LEFT JOIN due d ON (d.store = s.store AND d.esl = s.esl)
                       WHERE s.store = $1 AND s.esl = EACH($2)";
            let shelves = read.all(sql, params![self.key, Param::from_iter(chunk.iter().copied())], |row| {
                Ok(Shelf {
                    esl: row.get()?,
                    delivery: row.delivery()?,
                    link: row.optional_link()?,
                    due_since: row.optional()?,
                })
            });
            let shelves: Vec<Shelf> = shelves.await?;
            let ids = shelves.iter().flat_map(|shelf| shelf.delivery.shown_prices()).map(|((id, _), _)| id).collect();
            let mut items: HashMap<_, Item> = items::load(&read, self.key, ids).await?;
            items.values_mut().for_each(|item| _ = item.catch_up(now, &self.store.zone));
            stale.extend(
                shelves.iter().filter_map(|shelf| Some((shelf.stale_since(&items, &self.store, now)?, shelf.esl))),
            );
        }
        stale.sort();
        Ok(stale)
    }
}
