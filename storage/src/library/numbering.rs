//! Version numbers of designs, ECC models and packs.
//!
//! The display history and outside renderers know a drawing by its id and version. So no number is given twice, and the
//! numbers go on after a deletion.

use sea_orm::{ColumnTrait, EntityTrait, QueryFilter, QuerySelect};
use shelfgraph_domain::id::{DesignId, EccModelId};

use super::parts::Kind;
use super::write::LibraryWrite;
use crate::Result;
use crate::designs::entities::design;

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
                None => Kind::DeletedModel.find(&self.sql, self.tenant, id.as_str()).await?,
            },
            Versioned::Pack => self.before.pack.as_ref().map(|pack| pack.version),
        };
        Ok(last.unwrap_or(0))
    }
}
