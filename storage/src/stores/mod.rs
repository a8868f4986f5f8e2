//! A tenant's stores.

pub(crate) mod deletion;
pub(crate) mod hold;
pub(crate) mod retention;
pub(crate) mod subjects;
pub(crate) mod transaction;

use std::sync::Arc;

use shelfgraph_domain::id::StoreId;
use shelfgraph_domain::labels::pass::Lane;
use shelfgraph_domain::refusal::{Checked, Code, Refusal};
use shelfgraph_domain::stores::{GatewayKind, Store, StorePatch, StoreSettings};
use shelfgraph_domain::time::Moment;

use crate::database::{Columns, Json, Param, params};
use crate::{Error, Result, Slice, Storage, StoreKey, Task, TenantScope, library, refuse};

/// One store of one tenant, as it was when it was read.
#[derive(Clone)]
pub struct StoreScope {
    pub(crate) storage: Storage,
    pub key: StoreKey,
    pub(crate) clock: i64,
    pub store: Arc<Store>,
}

impl StoreScope {
    pub fn now(&self) -> Moment {
        self.storage.now()
    }
}

impl TenantScope {
    pub async fn stores(&self, ids: &[StoreId]) -> Result<Vec<StoreScope>> {
        self.find_stores("id = EACH($2)", params![self.key, Param::from_iter(ids)]).await
    }

    pub async fn store(&self, id: &StoreId) -> Result<Option<StoreScope>> {
        Ok(self.find_stores("id = $2", params![self.key, id]).await?.pop())
    }

    /// In the order of their ids, and only those in `among` if that is given.
    pub async fn list_stores(&self, among: Option<&[StoreId]>, after: &str, first: usize) -> Result<Slice<StoreScope>> {
        let condition = "id > $2 AND ($3 OR id = ANY($4)) ORDER BY id LIMIT $5";
        let params = params![self.key, after, among.is_none(), Param::from_iter(among.unwrap_or_default()), first + 1];
        Ok(Slice::cut(self.find_stores(condition, params).await?, first))
    }

    pub async fn store_settings(&self) -> Result<Vec<StoreSettings>> {
        self.storage
            .database
            .read()
            .all("SELECT record FROM store WHERE tenant = $1 ORDER BY id", params![self.key], |row| row.json())
            .await
    }

    pub(crate) async fn stores_by_key(&self, keys: Param) -> Result<Vec<StoreScope>> {
        self.find_stores("store = EACH($2)", params![self.key, keys]).await
    }

    pub(crate) async fn store_by_key(&self, key: StoreKey) -> Result<Option<StoreScope>> {
        Ok(self.find_stores("store = $2", params![self.key, key]).await?.pop())
    }

    async fn find_stores(&self, condition: &str, params: Vec<Param>) -> Result<Vec<StoreScope>> {
        let sql = format!("SELECT store, clock, record FROM store WHERE tenant = $1 AND {condition}");
        self.storage.database.read().all(&sql, params, |row| self.scope(row)).await
    }

    fn scope(&self, row: &mut Columns) -> Result<StoreScope> {
        Ok(StoreScope {
            storage: self.storage.clone(),
            key: row.get()?,
            clock: row.get()?,
            store: Arc::new(read_store(row)?),
        })
    }

    /// Designs and rules can read any setting, so a change is a wide one over the store.
    pub async fn set_store(&self, patch: StorePatch) -> Result<Checked<StoreScope>> {
        let write = self.storage.database.write(self.key, Lane::Urgent).await?;
        library::lock(&write, self.key).await?;
        let sql = "UPDATE store SET clock = clock WHERE tenant = $1 AND id = $2 RETURNING store, clock, record";
        let present = write.first(sql, params![self.key, &patch.id], |row| self.scope(row)).await?;
        let keep_amounts = patch.keep_amounts;
        let mut settings = refuse!(patch.apply(present.as_ref().map(|present| &present.store.settings))).settings;
        if let Some(present) =
            present.as_ref().filter(|it| it.store.settings.currency != settings.currency && !keep_amounts)
        {
            let sql = "SELECT item_id FROM item WHERE store = $1 AND NOT deleted ORDER BY item_id LIMIT 1";
            if let Some(item) = write.first(sql, params![present.key], |row| row.get()).await? {
                return Ok(Err(present.store.settings.currency_in_use(&item)));
            }
            settings.currency_since = Some(self.storage.now());
        }
        if let Some(unchanged) = present.as_ref().filter(|present| present.store.settings == settings) {
            return Ok(Ok(unchanged.clone()));
        }

        let simulated = settings.gateway == GatewayKind::Simulator;
        let number = "UPDATE tenant SET last_store = last_store + $2 WHERE tenant = $1 RETURNING last_store";
        let number: i64 = write.one(number, params![self.key, i64::from(present.is_none())], |row| row.get()).await?;
        let key = present.as_ref().map_or(StoreKey(self.key.stores().start().0 + number), |present| present.key);
        if key >= *self.key.stores().end() {
            return Ok(Err(Refusal::new(Code::TooLarge, "this tenant has created all the stores that it can")));
        }
        let sql = "INSERT INTO store (store, tenant, id, record, simulated, pruned_until, clock)
             VALUES ($1, $2, $3, $4, $5, $6, $7)
           ON CONFLICT (store) DO UPDATE SET record = $4, simulated = $5, clock = store.clock + 1, air_free_at = 0
           RETURNING store, clock, record";
        let first_clock = self.storage.floors().store_clock;
        let params = params![key, self.key, &settings.id, Json(&settings), simulated, self.storage.now(), first_clock];
        let stored = write.one(sql, params, |row| self.scope(row)).await?;
        let Some(before) = present else { return write.commit().await.map(|()| Ok(stored)) };
        let mut write = self.storage.lock_stores(write, key, &[]).await?;
        write.mark_all_due().await?;
        if before.store.settings.gateway == GatewayKind::Simulator && !simulated {
            write.mark_retired_due().await?;
        }
        write.then_offer(Task::Transmit(key, Lane::Bulk));
        write.commit().await.map(|()| Ok(stored))
    }
}

pub(crate) fn read_store(row: &mut Columns) -> Result<Store> {
    Store::new(row.json()?).map_err(Error::unreadable)
}
