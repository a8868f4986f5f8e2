//! The one writer of ESLs and links. It is opened on some barcodes, changed in memory, and saved once.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use shelfgraph_domain::esls;
use shelfgraph_domain::esls::barcode::Barcode;
use shelfgraph_domain::esls::{Esl, EslDetails};
use shelfgraph_domain::id::{EslTypeId, StoreId};
use shelfgraph_domain::links::Link;
use shelfgraph_domain::links::history::{Cause, Setting};
use shelfgraph_domain::refusal::Checked;

use super::assets;
use crate::database::{List, Spelling, Statement, rows, statements};
use crate::stores::transaction::StoreWrite;
use crate::{EslKey, LinkKey, Result, StoreKey, TenantKey};

rows! {
    struct EntryRow {
        store: StoreKey,
        esl: EslKey,
        barcode: Barcode,
        esl_type: EslTypeId,
        details: EslDetails,
        link: Option<LinkKey>,
        link_record: Option<Link>,
    }

    struct StoreIdRow { store: StoreKey, id: StoreId }
    struct LastKeys { last_esl: i64, last_link: i64 }
    struct LinkOwner { link: LinkKey, esl: EslKey }
}

statements! {
    fn entries_by_barcode(tenant: TenantKey, barcodes: List<Barcode>) -> EntryRow = |db| db.for_each(&barcodes, |each| {
        format!("{} WHERE e.tenant = {tenant} AND e.barcode {each} AND NOT moved", select_entries(db))
    });

    fn entries_by_key(store: StoreKey, keys: List<EslKey>) -> EntryRow = |db| db.for_each(&keys, |each| {
        format!("{} WHERE e.store = {store} AND e.esl {each} AND e.moved = FALSE", select_entries(db))
    });

    fn store_ids(stores: List<StoreKey>) -> StoreIdRow =
        |db| db.for_each(&stores, |each| format!("SELECT store, id FROM store WHERE store {each}"));

    fn last_keys(store: StoreKey) -> LastKeys = format!(
        "SELECT COALESCE((SELECT esl FROM esl WHERE store = {store} ORDER BY esl DESC LIMIT 1), 0) AS last_esl,
                COALESCE((SELECT link FROM link WHERE store = {store} ORDER BY link DESC LIMIT 1), 0) AS last_link"
    );

    fn link_owners(store: StoreKey, links: List<LinkKey>) -> LinkOwner =
        |db| db.for_each(&links, |each| format!("SELECT link, esl FROM link WHERE store = {store} AND link {each}"));
}

fn select_entries(db: Spelling) -> String {
    format!(
        "SELECT e.store, e.esl, e.barcode, e.esl_type, e.record AS details, e.link, l.record AS link_record
         FROM esl e {}",
        db.look_up("link", "l", "l.store = e.store AND l.link = e.link")
    )
}

#[derive(Clone, PartialEq)]
pub(crate) struct Entry {
    pub store: StoreKey,
    pub key: EslKey,
    pub esl: Esl,
    pub link: Option<(LinkKey, Link)>,
}

pub(crate) struct Registry {
    pub write: StoreWrite,
    /// The changes that are made from now on get this cause.
    pub cause: Arc<Cause>,
    /// The ESLs as they were read, from any store of the tenant. Retired ones are included.
    pub(crate) found: HashMap<Barcode, Entry>,
    pub(crate) other_stores: HashMap<StoreKey, StoreId>,
    /// The ESLs as they will be saved in this store.
    pub(crate) changed: BTreeMap<Barcode, (Entry, Arc<Cause>)>,
    /// These ESLs must be marked as due, even if their links have not changed.
    pub(crate) due: Vec<EslKey>,
    last_esl: i64,
    last_link: i64,
}

impl From<EntryRow> for Entry {
    fn from(row: EntryRow) -> Self {
        let esl = Esl { barcode: row.barcode, esl_type: row.esl_type, details: row.details };
        Self { store: row.store, key: row.esl, esl, link: row.link.zip(row.link_record) }
    }
}

impl Entry {
    pub fn setting(&self) -> Setting {
        Setting::of(&self.esl, self.link.clone().map(|(key, link)| (key.0, link)))
    }

    pub fn link(&self) -> Option<Link> {
        self.link.clone().map(|(_, link)| link)
    }
}

impl Registry {
    pub async fn open(write: StoreWrite, barcodes: List<Barcode>, cause: Cause) -> Result<Self> {
        let select = entries_by_barcode(write.store.tenant(), barcodes);
        Self::load(write, select, cause).await
    }

    pub async fn open_keys(write: StoreWrite, keys: List<EslKey>, cause: Cause) -> Result<Self> {
        let select = entries_by_key(write.store, keys);
        Self::load(write, select, cause).await
    }

    async fn load(write: StoreWrite, select: Statement<EntryRow>, cause: Cause) -> Result<Self> {
        let rows = write.sql.fetch_all(select).await?;
        let found: HashMap<_, _> = rows.into_iter().map(|row| (row.barcode.clone(), Entry::from(row))).collect();
        let others = Vec::from_iter(found.values().map(|entry| entry.store).filter(|&store| store != write.store));
        let mut other_stores = HashMap::new();
        if !others.is_empty() {
            let rows = write.sql.fetch_all(store_ids(others.into_iter().collect())).await?;
            other_stores.extend(rows.into_iter().map(|row| (row.store, row.id)));
        }
        let LastKeys { last_esl, last_link } = write.sql.fetch_one(last_keys(write.store)).await?;
        Ok(Self {
            write,
            cause: cause.into(),
            found,
            other_stores,
            changed: BTreeMap::new(),
            due: Vec::new(),
            last_esl,
            last_link,
        })
    }

    pub fn get(&self, barcode: &Barcode) -> Option<&Entry> {
        self.changed.get(barcode).map(|(entry, _)| entry).or_else(|| self.found.get(barcode))
    }

    /// Refuses an ESL that is retired, or is not in this store.
    pub fn here(&self, barcode: &Barcode) -> Checked<&Entry> {
        let is_here = |entry: &&Entry| entry.store == self.write.store && !entry.esl.details.retired;
        self.get(barcode).filter(is_here).ok_or_else(|| esls::unknown(barcode))
    }

    /// Returns the barcode of each ESL that was found.
    pub fn barcodes(&self) -> HashMap<EslKey, Barcode> {
        self.found.values().map(|entry| (entry.key, entry.esl.barcode.clone())).collect()
    }

    /// Returns the keys of the ESL and its link, and whether anything changed. An ESL in another store is moved here.
    pub fn set(&mut self, esl: Esl, link: Option<Link>) -> (EslKey, Option<LinkKey>, bool) {
        let key = self.here(&esl.barcode).ok().and_then(|present| present.link.as_ref()).map(|&(key, _)| key);
        let link = link.map(|link| (key.unwrap_or_else(|| LinkKey(next_key(&mut self.last_link))), link));
        self.put(esl, link)
    }

    /// Adjusts earlier settings so that they can be restored. An asset that has been deleted since is left out. A link
    /// that has moved to another ESL gets a new id, and any other link keeps its id.
    pub async fn make_restorable(&mut self, settings: Vec<(&Barcode, &mut Setting)>) -> Result<()> {
        if settings.is_empty() {
            return Ok(());
        }
        let sql = &self.write.sql;
        let store = self.write.store;
        let assets =
            assets::load(sql, store, settings.iter().filter_map(|(_, it)| it.asset.as_ref()).collect()).await?;
        let keys = settings.iter().filter_map(|(_, it)| Some(LinkKey(it.link.as_ref()?.0))).collect();
        let owners = sql.fetch_all(link_owners(store, keys)).await?;
        let owners: HashMap<i64, EslKey> = owners.into_iter().map(|row| (row.link.0, row.esl)).collect();
        for (barcode, setting) in settings {
            if setting.asset.take_if(|asset| !assets.contains_key(asset)).is_some() {
                setting.position = None;
            }
            let own = self.get(barcode).map(|entry| entry.key);
            if let Some((key, _)) = setting.link.as_mut().filter(|(key, _)| owners.get(key).copied() != own) {
                *key = next_key(&mut self.last_link);
            }
        }
        Ok(())
    }

    pub fn restore(&mut self, esl: Esl, setting: Setting) {
        let (esl, link) = setting.restore(esl);
        self.put(esl, link.map(|(key, link)| (LinkKey(key), link)));
    }

    pub(crate) fn put(&mut self, mut esl: Esl, link: Option<(LinkKey, Link)>) -> (EslKey, Option<LinkKey>, bool) {
        let store = self.write.store;
        let present = self.get(&esl.barcode).filter(|present| present.store == store);
        if link.is_some() {
            esl.details.blank_since = None;
        } else if present.is_some_and(|present| present.link.is_some()) {
            esl.details.blank_since.get_or_insert(self.write.now);
        }
        let is_change = present.is_none_or(|present| present.esl != esl || present.link != link);
        let key = present.map(|present| present.key).unwrap_or_else(|| EslKey(next_key(&mut self.last_esl)));
        let link_key = link.as_ref().map(|&(key, _)| key);
        if is_change {
            self.changed.insert(esl.barcode.clone(), (Entry { store, key, esl, link }, self.cause.clone()));
        }
        (key, link_key, is_change)
    }
}

fn next_key(last: &mut i64) -> i64 {
    *last += 1;
    *last
}
