//! Designs and packs, with their versions, and drafts.

use shelfgraph_domain::id::{DesignId, EslTypeId};
use shelfgraph_domain::labels::pass::Lane;
use shelfgraph_domain::library::{Design, DesignDocument, Draft};
use shelfgraph_domain::refusal::{Checked, Refusal};
use shelfgraph_domain::scenarios::pack::{PackVersion, ScenarioSource, check_designs_exist};

use crate::database::{Json, params};
use crate::library::parts::Kind;
use crate::library::write::LibraryWrite;
use crate::{Result, Slice, TenantScope, refuse};

impl LibraryWrite<'_> {
    /// Numbers go on after a deletion, since the display history quotes them.
    async fn next_version(&self, id: &DesignId) -> Result<i64> {
        let sql = "SELECT COALESCE(MAX(version), 0) + 1 FROM design WHERE tenant = $1 AND id = $2";
        self.sql.one(sql, params![self.tenant, id], |row| row.get()).await
    }
}

impl TenantScope {
    /// A draft of the same document is done with.
    pub async fn publish_design(
        &self,
        id: DesignId,
        document: DesignDocument,
        esl_types: Vec<EslTypeId>,
        author: &str,
    ) -> Result<Checked<Design>> {
        let mut write = self.write_library().await?;
        refuse!(write.before.check_design_types(&document, &esl_types));
        let version = write.next_version(&id).await?;
        let previous = write.before.designs.get(&id).cloned();
        // No scenario or link can name a design before its first version, so that one changes no ESL.
        write.touch(previous.iter().flat_map(|previous| &previous.esl_types).chain(&esl_types).filter(|_| version > 1));
        let design =
            Design { id, version, document, esl_types, author: author.to_owned(), published_at: self.storage.now() };
        let sql = "INSERT INTO design (tenant, id, version, record) VALUES ($1, $2, $3, $4)";
        write.sql.run(sql, params![self.key, &design.id, version, Json(&design)]).await?;
        let sql = "SELECT record FROM library_part WHERE tenant = $1 AND kind = $2 AND id = $3";
        let draft =
            write.sql.first(sql, params![self.key, Kind::Draft.name(), &design.id], |row| row.json::<Draft>()).await?;
        if draft.is_some_and(|draft| draft.document == design.document.value()) {
            write.delete(Kind::Draft, design.id.as_str()).await?;
        }
        write.commit().await.map(|()| Ok(design))
    }

    /// Its versions stay, for the display history.
    pub async fn delete_design(&self, id: &DesignId) -> Result<Checked<()>> {
        let select = "SELECT (SELECT barcode FROM esl e WHERE e.store = l.store AND e.esl = l.esl) FROM link l
                      WHERE store = $1 AND forced_design = $2 ORDER BY link LIMIT 1";
        let esl = self.esl_that(select, id.as_str()).await?.map(|esl| format!("it is forced on {esl}"));
        let mut write = self.write_library().await?;
        let design = refuse!(write.before.design(id)).clone();
        let scenario = write.before.pack.iter().flat_map(|pack| &pack.scenarios).find(|it| it.designs.contains(id));
        if let Some(user) = scenario.map(|scenario| format!("the scenario {} names it", scenario.id)).or(esl) {
            return Ok(Err(Refusal::in_use(id, user)));
        }
        let sql = "INSERT INTO design (tenant, id, version) VALUES ($1, $2, $3)";
        write.sql.run(sql, params![self.key, id, write.next_version(id).await?]).await?;
        write.touch(&design.esl_types);
        write.commit().await.map(Ok)
    }

    /// Newest first.
    pub async fn design_versions(&self, id: &DesignId, before: i64, first: usize) -> Result<Slice<Design>> {
        let sql = "SELECT record FROM design WHERE tenant = $1 AND id = $2 AND version < $3 AND record IS NOT NULL
                   ORDER BY version DESC LIMIT $4";
        let read = self.storage.database.read();
        Ok(Slice::cut(read.all(sql, params![self.key, id, before, first + 1], |row| row.json()).await?, first))
    }

    /// `scenarios` must compile.
    pub async fn publish_pack(&self, scenarios: Vec<ScenarioSource>, author: &str) -> Result<Checked<()>> {
        let mut write = self.write_library().await?;
        refuse!(check_designs_exist(&scenarios, &write.before));
        let version = write.before.pack.as_ref().map_or(0, |pack| pack.version) + 1;
        let pack = PackVersion { version, scenarios, author: author.to_owned(), published_at: self.storage.now() };
        let sql = "INSERT INTO pack (tenant, version, record) VALUES ($1, $2, $3)";
        write.sql.run(sql, params![self.key, version, Json(pack)]).await?;
        write.touch_all();
        write.commit().await.map(Ok)
    }

    /// Newest first.
    pub async fn pack_versions(&self, before: i64, first: usize) -> Result<Slice<PackVersion>> {
        let sql = "SELECT record FROM pack WHERE tenant = $1 AND version < $2 ORDER BY version DESC LIMIT $3";
        let read = self.storage.database.read();
        Ok(Slice::cut(read.all(sql, params![self.key, before, first + 1], |row| row.json()).await?, first))
    }

    pub async fn save_draft(&self, draft: &Draft) -> Result<()> {
        let write = self.storage.database.write(self.key, Lane::Urgent).await?;
        Kind::Draft.put(&write, self.key, draft.id.as_str(), draft, None).await?;
        write.commit().await
    }

    pub async fn delete_draft(&self, id: &DesignId) -> Result<Checked<()>> {
        let write = self.storage.database.write(self.key, Lane::Urgent).await?;
        let was_there = Kind::Draft.delete(&write, self.key, id.as_str()).await?;
        write.commit().await?;
        Ok(was_there.then_some(()).ok_or_else(|| Refusal::not_found("draft", id)))
    }

    /// In the order of their ids, from `from` on.
    pub async fn drafts(&self, from: &str, first: usize) -> Result<Slice<Draft>> {
        let sql = "SELECT record FROM library_part WHERE tenant = $1 AND kind = $2 AND id >= $3 ORDER BY id LIMIT $4";
        let params = params![self.key, Kind::Draft.name(), from, first + 1];
        Ok(Slice::cut(self.storage.database.read().all(sql, params, |row| row.json()).await?, first))
    }
}
