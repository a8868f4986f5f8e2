//! Designs and packs, with their versions.

use sea_orm::{ColumnTrait, EntityTrait, QueryFilter, QueryOrder, QuerySelect, Select, Set};
use serde::de::DeserializeOwned;
use shelfgraph_domain::designs::{Design, DesignDocument, Draft};
use shelfgraph_domain::esls::barcode::Barcode;
use shelfgraph_domain::id::{DesignId, EslTypeId};
use shelfgraph_domain::refusal::{Checked, Refusal};
use shelfgraph_domain::scenarios::pack::{PackVersion, ScenarioSource, check_designs_exist};

use super::entities::{design, pack};
use crate::database::unreadable::IfReadable;
use crate::database::{Json, statements, to_json};
use crate::library::numbering::Versioned;
use crate::library::parts::Kind;
use crate::library::write::LibraryWrite;
use crate::{Result, Slice, StoreKey, TenantKey, TenantScope, refuse};

statements! {
    fn first_esl_forced_to(store: StoreKey, design: &DesignId) -> Barcode = format!(
        "SELECT (SELECT barcode FROM esl e WHERE e.store = l.store AND e.esl = l.esl) AS barcode FROM link l
         WHERE store = {store} AND forced_design = {design} ORDER BY link LIMIT 1"
    );
}

/// Selects the records of all versions of the tenant's pack.
pub(crate) fn packs_of(tenant: TenantKey) -> Select<pack::Entity> {
    pack::Entity::find().select_only().column(pack::Column::Record).filter(pack::Column::Tenant.eq(tenant.0))
}

impl LibraryWrite<'_> {
    /// The types of a damaged design are not known, so any ESL may have a problem because of it.
    fn touch_all_if_unreadable(&mut self, id: &DesignId) {
        if self.before.unreadable.designs.contains(id) {
            self.touch_all();
        }
    }

    /// A version without a `design` is a deletion.
    async fn add_design_version(&self, id: &DesignId, version: i64, design: Option<&Design>) -> Result<()> {
        let row = design::ActiveModel {
            tenant: Set(self.tenant.0),
            id: Set(id.to_string()),
            version: Set(version),
            record: Set(design.map(to_json)),
        };
        self.sql.change(design::Entity::insert(row)).await.map(drop)
    }
}

impl TenantScope {
    /// Also deletes the design's draft, if the draft has the same document.
    pub async fn publish_design(
        &self,
        id: DesignId,
        document: DesignDocument,
        esl_types: Vec<EslTypeId>,
        author: &str,
    ) -> Result<Checked<Design>> {
        let mut write = self.write_library().await?;
        refuse!(write.before.check_design_types(&document, &esl_types));
        let version = write.last_version(Versioned::Design(&id)).await? + 1;
        let previous = write.before.designs.get(&id).cloned();
        // No scenario or link can name a design before its first version, so that one changes no ESL.
        write.touch(previous.iter().flat_map(|previous| &previous.esl_types).chain(&esl_types).filter(|_| version > 1));
        write.touch_all_if_unreadable(&id);
        let design =
            Design { id, version, document, esl_types, author: author.to_owned(), published_at: self.storage.now() };
        write.add_design_version(&design.id, version, Some(&design)).await?;
        let draft = Kind::Draft.find::<Draft>(&write.sql, self.key, design.id.as_str()).await?;
        if draft.and_then(|draft| draft.0).is_some_and(|draft| draft.document == design.document.value()) {
            write.delete(Kind::Draft, design.id.as_str()).await?;
        }
        write.commit().await.map(|()| Ok(design))
    }

    /// The design's versions are kept for the display history.
    pub async fn delete_design(&self, id: &DesignId) -> Result<Checked<()>> {
        let esl = self
            .describe_esl(|store| first_esl_forced_to(store, id))
            .await?
            .map(|esl| format!("it is forced on {esl}"));
        let mut write = self.write_library().await?;
        let esl_types = match write.before.unreadable.designs.contains(id) {
            true => Vec::new(),
            false => refuse!(write.before.design(id)).esl_types.clone(),
        };
        let scenario = write.before.pack.iter().flat_map(|pack| &pack.scenarios).find(|it| it.designs.contains(id));
        if let Some(user) = scenario.map(|scenario| format!("the scenario {} names it", scenario.id)).or(esl) {
            return Ok(Err(Refusal::in_use(id, user)));
        }
        let version = write.last_version(Versioned::Design(id)).await? + 1;
        write.add_design_version(id, version, None).await?;
        write.touch(&esl_types);
        write.touch_all_if_unreadable(id);
        write.commit().await.map(Ok)
    }

    /// The newest version comes first.
    pub async fn design_versions(&self, id: &DesignId, before: i64, first: usize) -> Result<Slice<Design>> {
        let select = design::Entity::find()
            .select_only()
            .column(design::Column::Record)
            .filter(design::Column::Tenant.eq(self.key.0))
            .filter(design::Column::Id.eq(id.as_str()))
            .filter(design::Column::Version.lt(before))
            .filter(design::Column::Record.is_not_null());
        self.list_records(select.order_by_desc(design::Column::Version), first).await
    }

    /// `scenarios` must compile.
    pub async fn publish_pack(&self, scenarios: Vec<ScenarioSource>, author: &str) -> Result<Checked<()>> {
        let mut write = self.write_library().await?;
        refuse!(check_designs_exist(&scenarios, &write.before));
        let version = write.last_version(Versioned::Pack).await? + 1;
        let pack = PackVersion { version, scenarios, author: author.to_owned(), published_at: self.storage.now() };
        let row = pack::ActiveModel { tenant: Set(self.key.0), version: Set(version), record: Set(to_json(&pack)) };
        write.sql.change(pack::Entity::insert(row)).await?;
        write.touch_all();
        write.commit().await.map(Ok)
    }

    /// The newest version comes first.
    pub async fn pack_versions(&self, before: i64, first: usize) -> Result<Slice<PackVersion>> {
        let select = packs_of(self.key).filter(pack::Column::Version.lt(before));
        self.list_records(select.order_by_desc(pack::Column::Version), first).await
    }

    /// Reads one page of a query that selects only a column of JSON records. Damaged records are left out.
    pub(super) async fn list_records<T: DeserializeOwned>(
        &self,
        select: Select<impl EntityTrait>,
        first: usize,
    ) -> Result<Slice<T>> {
        let read = self.storage.database.read();
        let mut records = Vec::new();
        let mut offset = 0;
        // The page is filled up again, because a caller cannot go on from a page that is empty.
        loop {
            let wanted = first + 1 - records.len();
            let page = select.clone().limit(wanted as u64).offset(offset);
            let rows: Vec<IfReadable<Json<T>>> = read.selected(page).await?;
            let is_last = rows.len() < wanted;
            offset += rows.len() as u64;
            records.extend(rows.into_iter().filter_map(|row| Some(row.0?.0)));
            if is_last || records.len() > first {
                return Ok(Slice::cut(records, first));
            }
        }
    }
}
