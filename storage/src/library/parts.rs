//! The parts of a library: the things of which a tenant has only one version.

use std::collections::{BTreeSet, HashMap};

use sea_orm::sea_query::OnConflict;
use sea_orm::{ColumnTrait, Condition, EntityTrait, QueryFilter, QuerySelect, Select, Set};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::entities::library_part::{ActiveModel, Column, Entity};
use crate::database::lists::grouped;
use crate::database::unreadable::{IfReadable, if_readable};
use crate::database::{Connection, Json, rows, to_json};
use crate::{Error, Result, TenantKey};

rows! {
    struct Part { kind: String, stored: StoredRecord }

    pub(super) struct StoredRecord { id: String, record: IfReadable<String> }
}

/// Parses the records that can be read, and gives the ids of the others.
pub(super) fn parse_all<T: DeserializeOwned, Id: Ord>(
    records: &[StoredRecord],
    id: fn(String) -> Id,
) -> Result<(Vec<T>, BTreeSet<Id>)> {
    let mut readable = Vec::new();
    let mut unreadable = BTreeSet::new();
    for stored in records {
        let parse = |text| if_readable(serde_json::from_str(text).map_err(Error::unreadable));
        match stored.record.0.as_deref().map(parse).transpose()?.flatten() {
            Some(record) => readable.push(record),
            None => _ = unreadable.insert(id(stored.id.clone())),
        }
    }
    Ok((readable, unreadable))
}

/// The kind of a library part. The names of the variants are stored in the database, so they must not change.
#[derive(Clone, Copy, strum::IntoStaticStr)]
pub(crate) enum Kind {
    Bridge,
    /// The last version of an ECC model that has been deleted.
    DeletedModel,
    /// Drafts are stored here, but the compiled library does not have them.
    Draft,
    EccModel,
    EslType,
    Font,
    Picture,
    Settings,
    UnlinkRules,
    WithdrawnType,
}

/// The records of a tenant's parts, by the name of their kind.
pub(crate) struct Parts(HashMap<String, Vec<StoredRecord>>);

impl Parts {
    pub async fn read(sql: &Connection, tenant: TenantKey) -> Result<Self> {
        let select = Entity::find()
            .select_only()
            .columns([Column::Kind, Column::Id, Column::Record])
            .filter(Column::Tenant.eq(tenant.0))
            .filter(Column::Kind.ne(Kind::Draft.name()));
        let parts: Vec<Part> = sql.selected(select).await?;
        Ok(Self(grouped(parts.into_iter().map(|part| (part.kind, part.stored)).collect())))
    }

    pub(super) fn of(&self, kind: Kind) -> &[StoredRecord] {
        self.0.get(kind.name()).map_or_default(Vec::as_slice)
    }
}

impl Kind {
    pub fn name(self) -> &'static str {
        self.into()
    }

    /// Selects the records of all the tenant's parts of this kind.
    pub fn records(self, tenant: TenantKey) -> Select<Entity> {
        Entity::find().select_only().column(Column::Record).filter(self.of(tenant))
    }

    pub async fn find<T: DeserializeOwned>(
        self,
        sql: &Connection,
        tenant: TenantKey,
        id: &str,
    ) -> Result<Option<IfReadable<T>>> {
        let select = self.records(tenant).filter(Column::Id.eq(id));
        let found = sql.selected::<IfReadable<Json<T>>>(select).await?.pop();
        Ok(found.map(|found| IfReadable(found.0.map(|record| record.0))))
    }

    pub async fn file(self, sql: &Connection, tenant: TenantKey, id: &str) -> Result<Vec<u8>> {
        let select =
            Entity::find().select_only().column(Column::File).filter(self.of(tenant)).filter(Column::Id.eq(id));
        sql.selected(select).await?.pop().ok_or_else(|| Error::unreadable(format!("the file {id} is missing")))
    }

    pub async fn put(
        self,
        sql: &Connection,
        tenant: TenantKey,
        id: &str,
        record: impl Serialize,
        file: Option<Vec<u8>>,
    ) -> Result<()> {
        let row = ActiveModel {
            tenant: Set(tenant.0),
            kind: Set(self.name().to_owned()),
            id: Set(id.to_owned()),
            record: Set(to_json(&record)),
            file: Set(file),
        };
        let replace = OnConflict::columns([Column::Tenant, Column::Kind, Column::Id])
            .update_columns([Column::Record, Column::File])
            .to_owned();
        sql.change(Entity::insert(row).on_conflict(replace)).await.map(drop)
    }

    /// Returns false if there was no such part.
    pub async fn delete(self, sql: &Connection, tenant: TenantKey, id: &str) -> Result<bool> {
        Ok(sql.change(Entity::delete_many().filter(self.of(tenant)).filter(Column::Id.eq(id))).await? == 1)
    }

    fn of(self, tenant: TenantKey) -> Condition {
        Condition::all().add(Column::Tenant.eq(tenant.0)).add(Column::Kind.eq(self.name()))
    }
}
