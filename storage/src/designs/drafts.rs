//! Drafts: work on a design that no ESL shows. They do not change the library's version.

use sea_orm::{ColumnTrait, QueryFilter, QueryOrder};
use shelfgraph_domain::designs::Draft;
use shelfgraph_domain::id::DesignId;
use shelfgraph_domain::labels::pass::Lane;
use shelfgraph_domain::refusal::{Checked, Refusal};

use crate::library::entities::library_part;
use crate::library::parts::Kind;
use crate::{Result, Slice, TenantScope};

impl TenantScope {
    pub async fn save_draft(&self, draft: &Draft) -> Result<()> {
        let write = self.storage.database.write_tenant(self.key, Lane::Urgent).await?;
        Kind::Draft.put(&write, self.key, draft.id.as_str(), draft, None).await?;
        write.commit().await
    }

    pub async fn delete_draft(&self, id: &DesignId) -> Result<Checked<()>> {
        let write = self.storage.database.write_tenant(self.key, Lane::Urgent).await?;
        let was_there = Kind::Draft.delete(&write, self.key, id.as_str()).await?;
        write.commit().await?;
        Ok(was_there.then_some(()).ok_or_else(|| Refusal::not_found("draft", id)))
    }

    /// Lists drafts in the order of their ids, starting with the id `from`.
    pub async fn drafts(&self, from: &str, first: usize) -> Result<Slice<Draft>> {
        let select = Kind::Draft.records(self.key).filter(library_part::Column::Id.gte(from));
        self.list_records(select.order_by_asc(library_part::Column::Id), first).await
    }
}
