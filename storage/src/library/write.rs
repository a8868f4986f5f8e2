//! The one writer of the library. Each change raises its version, and is a fan-out over what it may alter.

use std::collections::BTreeSet;
use std::sync::Arc;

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
use crate::database::{Connection, params};
use crate::labels::fan_out::FanOut;
use crate::{Result, Storage, StoreKey, Task, TenantKey, TenantScope, refuse};

/// Dropping it leaves the library and its version as they were.
pub(crate) struct LibraryWrite<'a> {
    storage: &'a Storage,
    pub tenant: TenantKey,
    pub sql: Connection,
    pub before: Arc<Library>,
    /// `None` is every type.
    touched: BTreeSet<Option<EslTypeId>>,
    _turn: OwnedMutexGuard<()>,
}

impl<'a> LibraryWrite<'a> {
    pub async fn begin(storage: &'a Storage, tenant: TenantKey) -> Result<Self> {
        let turn = storage.libraries.lock_for_writing(tenant).await;
        // The library is loaded before the transaction, which would hold up other writers meanwhile.
        // If another process changes it in between, it is loaded again.
        loop {
            let before = storage.library(tenant).await?;
            let sql = storage.database.write(tenant, Lane::Urgent).await?;
            if super::lock(&sql, tenant).await? == before.version {
                return Ok(Self { storage, tenant, sql, before, touched: BTreeSet::new(), _turn: turn });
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
        // From the time, so that a version which processes have cached is not given again after a restore.
        let version = self.storage.now().0.max(self.before.version + 1);
        self.sql.run("UPDATE tenant SET library_version = $2 WHERE tenant = $1", params![self.tenant, version]).await?;
        let all = self.touched.contains(&None);
        for esl_type in self.touched.into_iter().filter(|esl_type| !all || esl_type.is_none()) {
            FanOut::over_type(self.tenant, esl_type, self.storage.now()).mark(&self.sql).await?;
        }
        self.sql.commit().await?;
        self.storage.queue.offer([Task::FanOut(self.tenant)]);
        self.storage.announce_tenant(self.tenant);
        Ok(())
    }

    async fn put_file(
        mut self,
        kind: Kind,
        id: &str,
        record: impl Serialize,
        files: [Option<&File>; 2],
    ) -> Result<Checked<()>> {
        let [old, new] = files.map(|file| file.map_or(0, |file| file.bytes.len()));
        let others = self.before.uploads.files().map(|file| file.bytes.len()).sum::<usize>() - old;
        refuse!(at_most(others + new, limits::LIBRARY_BYTES.get(), "bytes of fonts and pictures"));
        kind.put(&self.sql, self.tenant, id, record, files[1].map(|file| file.bytes.to_vec())).await?;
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

    /// In words, an ESL that `select` finds for `id`. It asks a store at a time, and holds no lock meanwhile.
    pub(crate) async fn esl_that(&self, select: &str, id: &str) -> Result<Option<String>> {
        let read = self.storage.database.read();
        let sql = "SELECT store, id FROM store WHERE tenant = $1";
        let stores: Vec<(StoreKey, StoreId)> =
            read.all(sql, params![self.key], |row| Ok((row.get()?, row.get()?))).await?;
        for (key, store) in stores {
            if let Some(barcode) = read.first(select, params![key, id], |row| row.get::<Barcode>()).await? {
                return Ok(Some(format!("the ESL {barcode} in the store {store}")));
            }
        }
        Ok(None)
    }

    pub async fn set_settings(&self, patch: SettingsPatch) -> Result<Checked<Settings>> {
        let mut write = self.write_library().await?;
        let settings = refuse!(patch.apply(&write.before.settings));
        write.put(Kind::Settings, "", &settings).await?;
        let days = i64::from(settings.history_days);
        write.sql.run("UPDATE tenant SET history_days = $2 WHERE tenant = $1", params![self.key, days]).await?;
        if settings.affects_labels(&write.before.settings) {
            write.touch_all();
        }
        write.commit().await?;
        self.storage.queue.offer(self.storage.prune_tasks().await?);
        Ok(Ok(settings))
    }

    /// `rules` must compile.
    pub async fn set_unlink_rules(&self, rules: &[RuleSource]) -> Result<()> {
        let mut write = self.write_library().await?;
        write.put(Kind::UnlinkRules, "", rules).await?;
        write.touch_all();
        write.commit().await
    }

    pub async fn set_font(&self, font: &Font) -> Result<Checked<()>> {
        let write = self.write_library().await?;
        let old = write.before.uploads.font(&font.id).map(|old| old.file.clone());
        write.put_file(Kind::Font, font.id.as_str(), font, [old.as_ref(), Some(&font.file)]).await
    }

    pub async fn set_picture(&self, picture: &Picture) -> Result<Checked<()>> {
        let write = self.write_library().await?;
        let old = write.before.uploads.pictures.get(&picture.id).map(|old| old.file.clone());
        write.put_file(Kind::Picture, picture.id.as_str(), picture, [old.as_ref(), Some(&picture.file)]).await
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
