//! Version numbers of designs, ECC models and packs.
//!
//! The display history and outside renderers know a drawing by its id and version. So no number is given twice, and the
//! numbers go on after a deletion.

use sea_orm::{ColumnTrait, EntityTrait, QueryFilter, QuerySelect};
use shelfgraph_domain::id::{DesignId, EccModelId};

use super::parts::Kind;
use super::write::LibraryWrite;
use crate::Result;
use crate::backup::Floors;
use crate::database::unreadable::IfReadable;
use crate::designs::entities::{design, pack};

#[derive(Clone, Copy)]
pub(crate) enum Versioned<'a> {
    Design(&'a DesignId),
    EccModel(&'a EccModelId),
    Pack,
}

impl LibraryWrite<'_> {
    /// The last number that was given, even if that version is deleted. It is 0 before the first version.
    pub async fn last_version(&self, of: Versioned<'_>) -> Result<i64> {
        let last = match of {
            Versioned::Design(id) => {
                let select = design::Entity::find()
                    .select_only()
                    .column_as(design::Column::Version.max(), "version")
                    .filter(design::Column::Tenant.eq(self.tenant.0))
                    .filter(design::Column::Id.eq(id.as_str()));
                self.sql.selected::<Option<i64>>(select).await?.pop().flatten()
            }
            Versioned::EccModel(id) => match self.before.ecc_models.get(id) {
                Some(present) => Some(present.version),
                None if self.before.unreadable.ecc_models.contains(id) => Some(self.above_lost_version()),
                None => {
                    let deleted = Kind::DeletedModel.find(&self.sql, self.tenant, id.as_str()).await?;
                    deleted.map(|IfReadable(version)| version.unwrap_or_else(|| self.above_lost_version()))
                }
            },
            Versioned::Pack => {
                let select = pack::Entity::find()
                    .select_only()
                    .column_as(pack::Column::Version.max(), "version")
                    .filter(pack::Column::Tenant.eq(self.tenant.0));
                self.sql.selected::<Option<i64>>(select).await?.pop().flatten()
            }
        };
        Ok(last.unwrap_or(0))
    }

    /// Returns a version that is certainly higher than a lost one. An ECC model's version is stored only in its record,
    /// so it is lost when that record is damaged.
    fn above_lost_version(&self) -> i64 {
        Floors::at(self.storage.now()).sequence.into()
    }
}
