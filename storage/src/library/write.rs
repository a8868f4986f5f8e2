//! The one writer of the library. Each change raises its version, and is a wide change over what it may alter.

use std::collections::BTreeSet;
use std::sync::Arc;

use shelfgraph_domain::esl_type::{EslType, EslTypePatch};
use shelfgraph_domain::id::{DesignId, EslTypeId};
use shelfgraph_domain::library::{Design, DesignDocument, Library};
use shelfgraph_domain::pack::{ScenarioSource, check_designs_exist};
use shelfgraph_domain::pass::Lane;
use shelfgraph_domain::refusal::Checked;
use shelfgraph_domain::time::Moment;

use crate::database::{Connection, Json, params};
use crate::wide::WideChange;
use crate::{Result, Storage, Task, TenantKey, TenantScope};

/// Dropping it leaves the library and its version as they were.
struct LibraryWrite<'a> {
    storage: &'a Storage,
    tenant: TenantKey,
    sql: Connection,
    before: Arc<Library>,
}

impl<'a> LibraryWrite<'a> {
    async fn begin(storage: &'a Storage, tenant: TenantKey) -> Result<Self> {
        let sql = storage.database.write(tenant, Lane::Urgent).await?;
        let lock = "UPDATE tenant SET library_version = library_version WHERE tenant = $1 RETURNING library_version";
        let version = sql.one(lock, params![tenant], |row| row.get()).await?;
        let before = storage.libraries.at(&sql, tenant, version).await?;
        Ok(Self { storage, tenant, sql, before })
    }

    async fn set_esl_type(self, patch: EslTypePatch) -> Result<Checked<EslType>> {
        let present = self.before.esl_types.get(&patch.id);
        let esl_type = match patch.apply(present) {
            Ok(esl_type) if Some(&esl_type) != present => esl_type,
            unchanged_or_refused => return Ok(unchanged_or_refused),
        };
        let sql = "INSERT INTO esl_type (tenant, id, record) VALUES ($1, $2, $3)
                   ON CONFLICT (tenant, id) DO UPDATE SET record = $3";
        self.sql.run(sql, params![self.tenant, &esl_type.id, Json(&esl_type)]).await?;
        let change = present.map(|_| WideChange::over_type(self.tenant, Some(esl_type.id.clone())));
        self.commit(change.into_iter().collect()).await?;
        Ok(Ok(esl_type))
    }

    async fn commit(self, changes: Vec<WideChange>) -> Result<()> {
        // From the time, so that a version which processes have cached is not given again after a restore.
        let version = Moment::now().0.max(self.before.version + 1);
        self.sql.run("UPDATE tenant SET library_version = $2 WHERE tenant = $1", params![self.tenant, version]).await?;
        for change in &changes {
            change.mark(&self.sql).await?;
        }
        self.sql.commit().await?;
        self.storage.queue.offer([Task::Spread(self.tenant)]);
        Ok(())
    }
}

impl Storage {
    /// Leaves a type that exists as it is.
    pub(crate) async fn add_esl_type(&self, tenant: TenantKey, patch: EslTypePatch) -> Result<Checked<EslType>> {
        let write = LibraryWrite::begin(self, tenant).await?;
        match write.before.esl_types.get(&patch.id) {
            Some(present) => Ok(Ok(present.clone())),
            None => write.set_esl_type(patch).await,
        }
    }
}

impl TenantScope {
    pub async fn set_esl_type(&self, patch: EslTypePatch) -> Result<Checked<EslType>> {
        LibraryWrite::begin(&self.storage, self.key).await?.set_esl_type(patch).await
    }

    pub async fn publish_design(
        &self,
        id: DesignId,
        document: DesignDocument,
        esl_types: Vec<EslTypeId>,
        author: &str,
    ) -> Result<Checked<Design>> {
        let write = LibraryWrite::begin(&self.storage, self.key).await?;
        if let Err(refusal) = write.before.check_design_types(&document, &esl_types) {
            return Ok(Err(refusal));
        }
        let previous = write.before.designs.get(&id);
        let version = previous.map_or(0, |previous| previous.version) + 1;
        let touched: BTreeSet<_> =
            previous.iter().flat_map(|previous| &previous.esl_types).chain(&esl_types).cloned().collect();
        let design =
            Design { id, version, document, esl_types, author: author.to_owned(), published_at: Moment::now() };
        let sql = "INSERT INTO design (tenant, id, version, record) VALUES ($1, $2, $3, $4)";
        write.sql.run(sql, params![self.key, &design.id, version, Json(&design)]).await?;
        // No scenario or link can name a design before its first version, so that one changes no ESL.
        let touched = touched.into_iter().filter(|_| version > 1);
        write.commit(touched.map(|esl_type| WideChange::over_type(self.key, Some(esl_type))).collect()).await?;
        Ok(Ok(design))
    }

    /// `scenarios` must compile.
    pub async fn publish_pack(&self, scenarios: &[ScenarioSource]) -> Result<Checked<()>> {
        let write = LibraryWrite::begin(&self.storage, self.key).await?;
        if let Err(refusal) = check_designs_exist(scenarios, &write.before) {
            return Ok(Err(refusal));
        }
        let version = write.before.pack.as_ref().map_or(0, |pack| pack.version) + 1;
        let sql = "INSERT INTO pack (tenant, version, record) VALUES ($1, $2, $3)";
        write.sql.run(sql, params![self.key, version, Json(scenarios)]).await?;
        write.commit(vec![WideChange::over_type(self.key, None)]).await.map(Ok)
    }
}
