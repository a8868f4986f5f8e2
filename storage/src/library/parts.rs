//! The rows of the things that a tenant has one version of.

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::database::lists::grouped;
use crate::database::{Connection, Json, params};
use crate::{Error, Result, TenantKey};

#[derive(Clone, Copy, strum::IntoStaticStr)]
pub(crate) enum Kind {
    Bridge,
    /// The last version of an ECC model that has been deleted.
    DeletedModel,
    /// No part of the library as passes see it.
    Draft,
    EccModel,
    EslType,
    Font,
    Picture,
    Settings,
    UnlinkRules,
    WithdrawnType,
}

pub(crate) struct Parts(std::collections::HashMap<String, Vec<String>>);

impl Parts {
    pub async fn read(sql: &Connection, tenant: TenantKey) -> Result<Self> {
        let select = "SELECT kind, record FROM library_part WHERE tenant = $1 AND kind <> $2";
        let rows = sql.all(select, params![tenant, Kind::Draft.name()], |row| Ok((row.get()?, row.get()?))).await?;
        Ok(Self(grouped(rows)))
    }

    pub fn all<T: DeserializeOwned>(&self, kind: Kind) -> Result<Vec<T>> {
        let records = self.0.get(kind.name()).into_iter().flatten();
        records.map(|record| serde_json::from_str(record).map_err(Error::unreadable)).collect()
    }
}

impl Kind {
    pub fn name(self) -> &'static str {
        self.into()
    }

    pub async fn put(
        self,
        sql: &Connection,
        tenant: TenantKey,
        id: &str,
        record: impl Serialize,
        file: Option<Vec<u8>>,
    ) -> Result<()> {
        let upsert = "INSERT INTO library_part (tenant, kind, id, record, file) VALUES ($1, $2, $3, $4, $5)
                      ON CONFLICT (tenant, kind, id) DO UPDATE SET record = excluded.record, file = excluded.file";
        sql.run(upsert, params![tenant, self.name(), id, Json(record), file]).await.map(drop)
    }

    /// False if there was none.
    pub async fn delete(self, sql: &Connection, tenant: TenantKey, id: &str) -> Result<bool> {
        let delete = "DELETE FROM library_part WHERE tenant = $1 AND kind = $2 AND id = $3";
        Ok(sql.run(delete, params![tenant, self.name(), id]).await? == 1)
    }
}

pub(crate) async fn file(sql: &Connection, tenant: TenantKey, kind: Kind, id: &str) -> Result<Vec<u8>> {
    let select = "SELECT file FROM library_part WHERE tenant = $1 AND kind = $2 AND id = $3";
    sql.one(select, params![tenant, kind.name(), id], |row| row.get()).await
}
