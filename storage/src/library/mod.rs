//! Reads a tenant's library, and keeps it until its version moves.

mod bridges;
mod designs;
mod parts;
mod types;
mod write;

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::RwLock;
use shelfgraph_domain::ecc::EccModel;
use shelfgraph_domain::esl_type::EslType;
use shelfgraph_domain::library::Library;
use shelfgraph_domain::pack::{Pack, PackVersion};
use shelfgraph_domain::upload::{File, Font, Picture, Uploads};
use shelfgraph_domain::{limits, unlink};

pub use self::bridges::BridgeUse;
use self::parts::{Kind, Parts};
use crate::database::{Connection, params};
use crate::{Error, Result, Storage, TenantKey, TenantScope};

#[derive(Default)]
pub(crate) struct Libraries(RwLock<HashMap<TenantKey, Arc<Library>>>);

impl Libraries {
    /// `sql` must see the library as it is at `version`.
    pub async fn at(&self, sql: &Connection, tenant: TenantKey, version: i64) -> Result<Arc<Library>> {
        if let Some(kept) = self.kept(tenant, version) {
            return Ok(kept);
        }
        let parts = Parts::read(sql, tenant).await?;
        let select = "SELECT record FROM design d WHERE tenant = $1 AND record IS NOT NULL
              AND version = (SELECT MAX(version) FROM design WHERE tenant = $1 AND id = d.id)";
        let designs = sql.all(select, params![tenant], |row| row.json()).await?;
        let select = "SELECT record FROM pack WHERE tenant = $1 ORDER BY version DESC LIMIT 1";
        let source = sql.first(select, params![tenant], |row| row.json::<PackVersion>()).await?;
        let pack = source.map(|it| limits::lifted(|| Pack::compile(it.version, &it.scenarios))).transpose();
        let rules: Vec<_> = parts.all(Kind::UnlinkRules)?.pop().unwrap_or_default();
        let by_id = |models: Vec<EccModel>| models.into_iter().map(|it| (it.id.clone(), Arc::new(it))).collect();
        let library = Arc::new(Library {
            uploads: self.uploads(sql, tenant, &parts).await?.into(),
            withdrawn_types: parts
                .all(Kind::WithdrawnType)?
                .into_iter()
                .map(|it: EslType| (it.id.clone(), it))
                .collect(),
            ecc_models: by_id(parts.all(Kind::EccModel)?),
            settings: parts.all(Kind::Settings)?.pop().unwrap_or_default(),
            unlink_rules: limits::lifted(|| unlink::compile(&rules)).map_err(Error::unreadable)?.into(),
            bridges: parts.all(Kind::Bridge)?.into_iter().collect(),
            ..Library::new(version, parts.all(Kind::EslType)?, designs, pack.map_err(Error::unreadable)?)
        });
        self.0.write().insert(tenant, library.clone());
        Ok(library)
    }

    /// Only the files that an earlier version lacks are read.
    async fn uploads(&self, sql: &Connection, tenant: TenantKey, parts: &Parts) -> Result<Uploads> {
        let earlier = self.0.read().get(&tenant).map(|library| library.uploads.clone()).unwrap_or_default();
        let known: HashMap<_, _> = earlier.files().map(|file| (file.digest, &file.bytes)).collect();
        let (mut fonts, mut pictures): (Vec<Font>, Vec<Picture>) = (parts.all(Kind::Font)?, parts.all(Kind::Picture)?);
        let mut files: Vec<(_, _, &mut File)> =
            fonts.iter_mut().map(|it| (Kind::Font, it.id.as_str(), &mut it.file)).collect();
        files.extend(pictures.iter_mut().map(|it| (Kind::Picture, it.id.as_str(), &mut it.file)));
        for (kind, id, file) in files {
            file.bytes = match known.get(&file.digest) {
                Some(&bytes) => bytes.clone(),
                None => parts::file(sql, tenant, kind, id).await?.into(),
            };
        }
        Ok(Uploads::new(fonts, pictures))
    }

    fn kept(&self, tenant: TenantKey, version: i64) -> Option<Arc<Library>> {
        self.0.read().get(&tenant).filter(|kept| kept.version == version).cloned()
    }
}

impl Storage {
    pub(crate) async fn library(&self, tenant: TenantKey) -> Result<Arc<Library>> {
        if let Some(kept) = self.libraries.kept(tenant, version(&self.database.read(), tenant).await?) {
            return Ok(kept);
        }
        let snapshot = self.database.snapshot().await?;
        let library = self.libraries.at(&snapshot, tenant, version(&snapshot, tenant).await?).await?;
        snapshot.commit().await?;
        Ok(library)
    }
}

pub(crate) async fn version(sql: &Connection, tenant: TenantKey) -> Result<i64> {
    let select = "SELECT library_version FROM tenant WHERE tenant = $1";
    sql.first(select, params![tenant], |row| row.get()).await?.ok_or(Error::Gone)
}

/// Holds the tenant until the transaction ends, and returns its library's version.
pub(crate) async fn lock(write: &Connection, tenant: TenantKey) -> Result<i64> {
    let sql = "UPDATE tenant SET library_version = library_version WHERE tenant = $1 RETURNING library_version";
    write.first(sql, params![tenant], |row| row.get()).await?.ok_or(Error::Gone)
}

impl TenantScope {
    pub async fn library(&self) -> Result<Arc<Library>> {
        self.storage.library(self.key).await
    }
}
