//! The one writer of ESLs and links. It is opened on some barcodes, changed in memory, and saved once.

use std::collections::{BTreeMap, HashMap};

use shelfgraph_domain::barcode::Barcode;
use shelfgraph_domain::delivery::Delivery;
use shelfgraph_domain::esl::Esl;
use shelfgraph_domain::id::StoreId;
use shelfgraph_domain::job::Setting;
use shelfgraph_domain::label::Label;
use shelfgraph_domain::link::{Link, LinkStatus};
use shelfgraph_domain::pass::Lane;

use super::read::{position_of, read_esl, read_link};
use crate::database::{Json, Param, params};
use crate::status::Status;
use crate::write::StoreWrite;
use crate::{EslKey, LinkKey, Result, StoreKey};

#[derive(Clone, PartialEq)]
pub(crate) struct Entry {
    pub store: StoreKey,
    pub store_id: Option<StoreId>,
    pub key: EslKey,
    pub esl: Esl,
    pub link: Option<(LinkKey, Link)>,
}

pub(crate) struct Registry {
    pub write: StoreWrite,
    /// As they were found, in any store of the tenant.
    found: HashMap<Barcode, Entry>,
    /// As they are to be, in this store.
    changed: BTreeMap<Barcode, Entry>,
    last_esl: i64,
    last_link: i64,
}

impl Entry {
    pub fn setting(&self) -> Setting {
        Setting::of(&self.esl, self.link.clone().map(|(key, link)| (key.0, link)))
    }
}

impl Registry {
    pub async fn open(write: StoreWrite, barcodes: Param) -> Result<Self> {
        let sql = "SELECT e.store, (SELECT id FROM store
                   WHERE store = e.store), e.esl, e.barcode, e.esl_type, e.record, e.link, l.record
                   FROM esl e LEFT JOIN link l ON (l.store = e.store AND l.link = e.link)
                   WHERE e.tenant = $1 AND e.barcode = EACH($2) AND NOT removed";
        let found = write.sql.all(sql, params![write.store.tenant(), barcodes], |row| {
            let entry = Entry {
                store: row.get()?,
                store_id: row.optional()?,
                key: row.get()?,
                esl: read_esl(row)?,
                link: read_link(row)?,
            };
            Ok((entry.esl.barcode.clone(), entry))
        });
        let found = found.await?;
        let sql = "SELECT COALESCE((SELECT esl FROM esl WHERE store = $1 ORDER BY esl DESC LIMIT 1), 0),
                          COALESCE((SELECT link FROM link WHERE store = $1 ORDER BY link DESC LIMIT 1), 0)";
        let (last_esl, last_link) =
            write.sql.one(sql, params![write.store], |row| Ok((row.get()?, row.get()?))).await?;
        Ok(Self { write, found, changed: BTreeMap::new(), last_esl, last_link })
    }

    pub fn get(&self, barcode: &Barcode) -> Option<&Entry> {
        self.changed.get(barcode).or_else(|| self.found.get(barcode))
    }

    pub fn here(&self, barcode: &Barcode) -> Option<&Entry> {
        self.get(barcode).filter(|entry| entry.store == self.write.store)
    }

    /// Returns the entry as it now is, and whether that is a change. An ESL in another store is taken from it.
    pub fn set(&mut self, esl: Esl, link: Option<Link>) -> (Entry, bool) {
        let key = self.here(&esl.barcode).and_then(|present| present.link.as_ref()).map(|&(key, _)| key);
        let link = link.map(|link| (key.unwrap_or_else(|| LinkKey(next(&mut self.last_link))), link));
        self.put(esl, link)
    }

    /// A link that was deleted comes back under its own id.
    pub fn restore(&mut self, esl: Esl, setting: Setting) {
        let (esl, link) = setting.restore(esl);
        self.put(esl, link.map(|(key, link)| (LinkKey(key), link)));
    }

    fn put(&mut self, esl: Esl, link: Option<(LinkKey, Link)>) -> (Entry, bool) {
        let present = self.here(&esl.barcode).cloned();
        let key = present.as_ref().map_or_else(|| EslKey(next(&mut self.last_esl)), |present| present.key);
        let store_id = present.as_ref().and_then(|present| present.store_id.clone());
        let entry = Entry { store: self.write.store, store_id, key, esl, link };
        let is_change = present.as_ref() != Some(&entry);
        if is_change {
            self.changed.insert(entry.esl.barcode.clone(), entry.clone());
        }
        (entry, is_change)
    }

    /// The transaction is left open.
    pub async fn save(self, lane: Lane) -> Result<StoreWrite> {
        let Self { mut write, mut found, changed, .. } = self;
        let mut changes: Vec<_> = changed.into_iter().map(|(barcode, after)| (found.remove(&barcode), after)).collect();
        changes.sort_by_key(|(_, after)| after.key);

        let (mut arrivals, mut known) = (Vec::new(), Vec::new());
        for (before, after) in &mut changes {
            let (label, delivery) = match before.take_if(|before| before.store != after.store) {
                Some(elsewhere) => remove(&mut write, elsewhere).await?,
                None if before.is_none() => Default::default(),
                None => {
                    known.push(after.key);
                    continue;
                }
            };
            arrivals.push(Status { store: after.store, esl: after.key, pass: 0, label, delivery });
        }
        save_entries(&write, &changes, false).await?;
        write.save_statuses(&arrivals).await?;
        write.stamp(&known).await?;

        let inputs = |entry: &Entry| entry.link.is_some().then(|| entry.setting());
        let due = changes.iter().filter(|(before, after)| before.as_ref().and_then(inputs) != inputs(after));
        write.mark_due(due.map(|(_, after)| after.key).collect(), lane, write.now).await?;
        Ok(write)
    }
}

fn next(last: &mut i64) -> i64 {
    *last += 1;
    *last
}

/// Leaves a tombstone, and returns what the ESL takes with it: its revisions and its sequence number.
async fn remove(write: &mut StoreWrite, entry: Entry) -> Result<(Label, Delivery)> {
    let (store, esl) = (entry.store, entry.key);
    write.clock_of(store)?;
    let sql = "SELECT pass, label, delivery FROM esl_status WHERE store = $1 AND esl = $2";
    let (pass, label, delivery): (i64, Label, Delivery) =
        write.sql.one(sql, params![store, esl], |row| Ok((row.get()?, row.json()?, row.json()?))).await?;
    write
        .save_statuses(&[Status { store, esl, pass: pass + 1, label: Label::default(), delivery: Delivery::default() }])
        .await?;
    for table in ["due", "image"] {
        write.sql.run(&format!("DELETE FROM {table} WHERE store = $1 AND esl = $2"), params![store, esl]).await?;
    }
    let gone = Entry { link: None, ..entry.clone() };
    save_entries(write, &[(Some(entry), gone)], true).await?;
    let pages = label.pages.iter().map(|page| page.followed_by(None)).collect();
    Ok((Label { pages, ..Label::default() }, delivery.moved()))
}

/// All of them are in one store.
async fn save_entries(write: &StoreWrite, changes: &[(Option<Entry>, Entry)], removed: bool) -> Result<()> {
    let Some(store) = changes.first().map(|(_, after)| after.store) else { return Ok(()) };
    let (mut esls, mut links, mut shown) = (Vec::new(), Vec::new(), Vec::new());
    let (mut relinked, mut old_items) = (Vec::new(), Vec::new());
    for (before, Entry { key, esl, link, .. }) in changes {
        let old_link = before.as_ref().and_then(|before| before.link.as_ref());
        let [old_key, link_key] = [old_link, link.as_ref()].map(|link| link.map(|&(key, _)| key));
        if removed || old_key != link_key || before.as_ref().is_none_or(|before| before.esl != *esl) {
            let (tenant, asset) =
                (store.tenant(), esl.details.asset.as_ref().filter(|_| !removed).map(ToString::to_string));
            let (barcode, details, position) = (&esl.barcode, Json(&esl.details), position_of(esl));
            esls.push(params![
                store,
                *key,
                tenant,
                barcode,
                &esl.esl_type,
                details,
                link_key,
                asset,
                position,
                removed
            ]);
        }
        if let Some((old_key, old)) = old_link.filter(|_| old_key != link_key) {
            links.push(params![store, *old_key, *key, Json(Link { status: LinkStatus::Deleted, ..old.clone() })]);
        }
        if let Some((link_key, link)) = link.as_ref().filter(|&link| Some(link) != old_link) {
            links.push(params![store, *link_key, *key, Json(link)]);
        }
        let [before, after] = [old_link, link.as_ref()]
            .map(|link| Vec::from_iter(link.into_iter().flat_map(|(_, link)| link.item_ids())));
        if old_key != link_key || before != after {
            relinked.extend(old_key.map(|_| *key));
            old_items.extend(before);
            shown.extend(after.into_iter().map(|item| params![store, item, *key, link_key]));
        }
    }
    let upsert = "INSERT INTO esl (store, esl, tenant, barcode, esl_type, record, link, asset, position, removed)
                  {rows}
                  ON CONFLICT (store, esl) DO UPDATE
                  SET esl_type = excluded.esl_type, record = excluded.record, link = excluded.link,
                      asset = excluded.asset, position = excluded.position, removed = excluded.removed";
    write.sql.insert(upsert, esls).await?;
    let upsert = "INSERT INTO link (store, link, esl, record) {rows}
                  ON CONFLICT (store, link) DO UPDATE SET esl = excluded.esl, record = excluded.record";
    write.sql.insert(upsert, links).await?;
    if !relinked.is_empty() {
        // The addition keeps the second list out of the index look-up, which would try every pair.
        let delete = "DELETE FROM link_item WHERE store = $1 AND item_id = EACH($2) AND esl + 0 = ANY($3)";
        write.sql.run(delete, params![store, Param::from_iter(old_items), Param::from_iter(relinked)]).await?;
    }
    write.sql.insert("INSERT INTO link_item (store, item_id, esl, link) {rows}", shown).await
}
