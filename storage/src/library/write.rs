//! The one writer of the library. Each change raises the version, and starts a fan-out over the ESLs that it may
//! affect.

use std::collections::BTreeSet;
use std::sync::Arc;

use sea_orm::{ColumnTrait, EntityTrait, QueryFilter, QuerySelect, Set};
use serde::Serialize;
use shelfgraph_domain::designs::upload::{File, Font, Picture};
use shelfgraph_domain::esls::barcode::Barcode;
use shelfgraph_domain::id::{EslTypeId, FontId, PictureId, StoreId};
use shelfgraph_domain::labels::pass::Lane;
use shelfgraph_domain::library::Library;
use shelfgraph_domain::library::settings::{Settings, SettingsPatch};
use shelfgraph_domain::limits;
use shelfgraph_domain::links::auto_unlink::RuleSource;
use shelfgraph_domain::refusal::{Checked, Refusal, at_most};
use tokio::sync::OwnedMutexGuard;

use super::parts::Kind;
use crate::access::entities::tenant;
use crate::database::{Connection, Statement, rows};
use crate::labels::fan_out::FanOut;
use crate::stores::entities::store;
use crate::stores::stores_of;
use crate::{Result, Storage, StoreKey, Task, TenantKey, TenantScope, refuse};

/// The id of a part of which a tenant has only one.
const ONLY_ONE: &str = "";

rows! {
    struct StoreName { store: StoreKey, id: StoreId }
}

/// One change of a library. Dropping it leaves the library and its version as they were.
pub(crate) struct LibraryWrite<'a> {
    pub storage: &'a Storage,
    pub tenant: TenantKey,
    pub sql: Connection,
    pub before: Arc<Library>,
    /// The types whose ESLs must be drawn again. `None` stands for every type.
    touched: BTreeSet<Option<EslTypeId>>,
    _only_writer: OwnedMutexGuard<()>,
}

impl<'a> LibraryWrite<'a> {
    pub async fn begin(storage: &'a Storage, tenant: TenantKey) -> Result<Self> {
        let only_writer = storage.libraries.lock_for_writing(tenant).await;
        // The library is loaded before the transaction, which would hold up other writers meanwhile.
        // If another process changes it in between, it is loaded again.
        loop {
            let before = storage.library(tenant).await?;
            let sql = storage.database.write_tenant(tenant, Lane::Urgent).await?;
            if super::lock(&sql, tenant).await? == before.version {
                return Ok(Self { storage, tenant, sql, before, touched: BTreeSet::new(), _only_writer: only_writer });
            }
        }
    }

    pub async fn put(&self, kind: Kind, id: &str, record: impl Serialize) -> Result<()> {
        kind.put(&self.sql, self.tenant, id, record, None).await
    }

    pub async fn delete(&self, kind: Kind, id: &str) -> Result<bool> {
        kind.delete(&self.sql, self.tenant, id).await
    }

    pub fn touch<'t>(&mut self, esl_types: impl IntoIterator<Item = &'t EslTypeId>) {
        self.touched.extend(esl_types.into_iter().cloned().map(Some));
    }

    pub fn touch_all(&mut self) {
        self.touched.insert(None);
    }

    pub async fn commit(self) -> Result<()> {
        // The version comes from the time, so that a version which processes have cached is not given again after a
        // restore.
        let version = self.storage.now().0.max(self.before.version + 1);
        self.update_tenant(tenant::ActiveModel { library_version: Set(version), ..Default::default() }).await?;
        let all = self.touched.contains(&None);
        for esl_type in self.touched.into_iter().filter(|esl_type| !all || esl_type.is_none()) {
            FanOut::over_type(self.tenant, esl_type, self.storage.now()).mark(&self.sql).await?;
        }
        self.sql.commit().await?;
        self.storage.queue.offer([Task::FanOut(self.tenant)]);
        self.storage.announce_tenant(self.tenant);
        Ok(())
    }

    async fn update_tenant(&self, changes: tenant::ActiveModel) -> Result<()> {
        let update = tenant::Entity::update_many().set(changes).filter(tenant::Column::Tenant.eq(self.tenant.0));
        self.sql.change(update).await.map(drop)
    }

    async fn put_file(
        mut self,
        kind: Kind,
        id: &str,
        record: impl Serialize,
        old: Option<File>,
        new: &File,
    ) -> Result<Checked<()>> {
        let all_bytes: usize = self.before.uploads.files().map(|file| file.bytes.len()).sum();
        let other_bytes = all_bytes - old.map_or(0, |old| old.bytes.len());
        refuse!(at_most(other_bytes + new.bytes.len(), limits::LIBRARY_BYTES.get(), "bytes of fonts and pictures"));
        kind.put(&self.sql, self.tenant, id, record, Some(new.bytes.to_vec())).await?;
        self.touch_all();
        self.commit().await.map(Ok)
    }

    async fn delete_file(mut self, kind: Kind, id: &str, user: Option<String>) -> Result<Checked<()>> {
        if let Some(user) = user {
            return Ok(Err(Refusal::in_use(id, format!("{user} names it"))));
        } else if !self.delete(kind, id).await? {
            return Ok(Err(Refusal::not_found(&kind.name().to_lowercase(), id)));
        }
        self.touch_all();
        self.commit().await.map(Ok)
    }
}

impl TenantScope {
    pub(crate) async fn write_library(&self) -> Result<LibraryWrite<'_>> {
        LibraryWrite::begin(&self.storage, self.key).await
    }

    /// Describes the first ESL that `find` gives, for a message. It asks one store at a time, and holds no lock.
    pub(crate) async fn describe_esl(&self, find: impl Fn(StoreKey) -> Statement<Barcode>) -> Result<Option<String>> {
        let read = self.storage.database.read();
        let stores = stores_of(self.key).columns([store::Column::Store, store::Column::Id]);
        for StoreName { store, id } in read.selected(stores).await? {
            if let Some(barcode) = read.fetch_first(find(store)).await? {
                return Ok(Some(format!("the ESL {barcode} in the store {id}")));
            }
        }
        Ok(None)
    }

    pub async fn set_settings(&self, patch: SettingsPatch) -> Result<Checked<Settings>> {
        let mut write = self.write_library().await?;
        let settings = refuse!(patch.apply(&write.before.settings));
        write.put(Kind::Settings, ONLY_ONE, &settings).await?;
        let history_days = Set(settings.history_days.into());
        write.update_tenant(tenant::ActiveModel { history_days, ..Default::default() }).await?;
        if settings.affects_labels(&write.before.settings) || write.before.unreadable.settings {
            write.touch_all();
        }
        write.commit().await?;
        self.storage.queue.offer(self.storage.prune_tasks().await?);
        Ok(Ok(settings))
    }

    /// `rules` must compile.
    pub async fn set_unlink_rules(&self, rules: &[RuleSource]) -> Result<()> {
        let mut write = self.write_library().await?;
        write.put(Kind::UnlinkRules, ONLY_ONE, rules).await?;
        write.touch_all();
        write.commit().await
    }

    pub async fn set_font(&self, font: &Font) -> Result<Checked<()>> {
        let write = self.write_library().await?;
        let old = write.before.uploads.font(&font.id).map(|old| old.file.clone());
        write.put_file(Kind::Font, font.id.as_str(), font, old, &font.file).await
    }

    pub async fn set_picture(&self, picture: &Picture) -> Result<Checked<()>> {
        let write = self.write_library().await?;
        let old = write.before.uploads.pictures.get(&picture.id).map(|old| old.file.clone());
        write.put_file(Kind::Picture, picture.id.as_str(), picture, old, &picture.file).await
    }

    pub async fn delete_font(&self, id: &FontId) -> Result<Checked<()>> {
        let write = self.write_library().await?;
        let user = write.before.drawing_that(|document, _| document.fonts.contains(id));
        write.delete_file(Kind::Font, id.as_str(), user).await
    }

    pub async fn delete_picture(&self, id: &PictureId) -> Result<Checked<()>> {
        let write = self.write_library().await?;
        let user = write.before.drawing_that(|document, _| document.pictures.contains(id));
        write.delete_file(Kind::Picture, id.as_str(), user).await
    }
}
