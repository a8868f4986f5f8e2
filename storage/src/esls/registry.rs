//! The one writer of ESLs and links. It is opened on some barcodes, changed in memory, and saved once.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use shelfgraph_domain::esls;
use shelfgraph_domain::esls::Esl;
use shelfgraph_domain::esls::barcode::Barcode;
use shelfgraph_domain::id::StoreId;
use shelfgraph_domain::links::Link;
use shelfgraph_domain::links::history::{Cause, Setting};
use shelfgraph_domain::refusal::Checked;

use super::assets;
use super::read::{read_esl, read_link};
use crate::database::{Param, params};
use crate::stores::transaction::StoreWrite;
use crate::{EslKey, LinkKey, Result, StoreKey};

#[derive(Clone, PartialEq)]
pub(crate) struct Entry {
    pub store: StoreKey,
    pub key: EslKey,
    pub esl: Esl,
    pub link: Option<(LinkKey, Link)>,
}

pub(crate) struct Registry {
    pub write: StoreWrite,
    /// Of the changes from now on.
    pub cause: Arc<Cause>,
    /// As they were found, in any store of the tenant. Retired ones too.
    pub(crate) found: HashMap<Barcode, Entry>,
    pub(crate) other_stores: HashMap<StoreKey, StoreId>,
    /// As they are to be, in this store.
    pub(crate) changed: BTreeMap<Barcode, (Entry, Arc<Cause>)>,
    /// Due for a reason that their links do not show.
    pub(crate) due: Vec<EslKey>,
    last_esl: i64,
    last_link: i64,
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
    pub async fn open(write: StoreWrite, barcodes: Param, cause: Cause) -> Result<Self> {
        let params = params![write.store.tenant(), barcodes];
        Self::select(write, "e.tenant = $1 AND e.barcode = EACH($2) AND NOT moved", params, cause).await
    }

    pub async fn open_keys(write: StoreWrite, keys: Param, cause: Cause) -> Result<Self> {
        let params = params![write.store, keys];
        Self::select(write, "e.store = $1 AND e.esl = EACH($2) AND e.moved = FALSE", params, cause).await
    }

    async fn select(write: StoreWrite, condition: &str, params: Vec<Param>, cause: Cause) -> Result<Self> {
        let sql = format!(
            "SELECT e.store, e.esl, e.barcode, e.esl_type, e.record, e.link, l.record
             FROM esl e LEFT JOIN link l ON (l.store = e.store AND l.link = e.link) WHERE {condition}"
        );
        let found = write.sql.all(&sql, params, |row| {
            let entry = Entry { store: row.get()?, key: row.get()?, esl: read_esl(row)?, link: read_link(row)? };
            Ok((entry.esl.barcode.clone(), entry))
        });
        let found: HashMap<_, _> = found.await?;
        let others = Vec::from_iter(found.values().map(|entry| entry.store).filter(|&store| store != write.store));
        let mut other_stores = HashMap::new();
        if !others.is_empty() {
            let sql = "SELECT store, id FROM store WHERE store = EACH($1)";
            other_stores =
                write.sql.all(sql, params![Param::from_iter(others)], |row| Ok((row.get()?, row.get()?))).await?;
        }
        let sql = "SELECT COALESCE((SELECT esl FROM esl WHERE store = $1 ORDER BY esl DESC LIMIT 1), 0),
                          COALESCE((SELECT link FROM link WHERE store = $1 ORDER BY link DESC LIMIT 1), 0)";
        let (last_esl, last_link) =
            write.sql.one(sql, params![write.store], |row| Ok((row.get()?, row.get()?))).await?;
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

    pub fn here(&self, barcode: &Barcode) -> Checked<&Entry> {
        let is_here = |entry: &&Entry| entry.store == self.write.store && !entry.esl.details.retired;
        self.get(barcode).filter(is_here).ok_or_else(|| esls::unknown(barcode))
    }

    /// By key, for those that were found.
    pub fn barcodes(&self) -> HashMap<EslKey, Barcode> {
        self.found.values().map(|entry| (entry.key, entry.esl.barcode.clone())).collect()
    }

    /// Returns the keys of the ESL and its link, and whether it is a change. An ESL in another store is taken from it.
    pub fn set(&mut self, esl: Esl, link: Option<Link>) -> (EslKey, Option<LinkKey>, bool) {
        let key = self.here(&esl.barcode).ok().and_then(|present| present.link.as_ref()).map(|&(key, _)| key);
        let link = link.map(|link| (key.unwrap_or_else(|| LinkKey(next(&mut self.last_link))), link));
        self.put(esl, link)
    }

    /// Makes ready what is to be restored. An asset that has been deleted since is done without, and a link that has
    /// gone on to another ESL gets a new id. Any other comes back under its own.
    pub async fn make_restorable(&mut self, settings: Vec<(&Barcode, &mut Setting)>) -> Result<()> {
        if settings.is_empty() {
            return Ok(());
        }
        let sql = &self.write.sql;
        let store = self.write.store;
        let assets =
            assets::load(sql, store, settings.iter().filter_map(|(_, it)| it.asset.as_ref()).collect()).await?;
        let keys: Param = settings.iter().filter_map(|(_, it)| Some(LinkKey(it.link.as_ref()?.0))).collect();
        let select = "SELECT link, esl FROM link WHERE store = $1 AND link = EACH($2)";
        let owners: HashMap<i64, EslKey> =
            sql.all(select, params![store, keys], |row| Ok((row.get()?, row.get()?))).await?;
        for (barcode, setting) in settings {
            if setting.asset.take_if(|asset| !assets.contains_key(asset)).is_some() {
                setting.position = None;
            }
            let own = self.get(barcode).map(|entry| entry.key);
            if let Some((key, _)) = setting.link.as_mut().filter(|(key, _)| owners.get(key).copied() != own) {
                *key = next(&mut self.last_link);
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
        let key = present.map(|present| present.key).unwrap_or_else(|| EslKey(next(&mut self.last_esl)));
        let link_key = link.as_ref().map(|&(key, _)| key);
        if is_change {
            self.changed.insert(esl.barcode.clone(), (Entry { store, key, esl, link }, self.cause.clone()));
        }
        (key, link_key, is_change)
    }
}

fn next(last: &mut i64) -> i64 {
    *last += 1;
    *last
}
