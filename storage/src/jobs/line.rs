//! Jobs that share a store run in the order in which they were started, so that the last one has the last word.
//! Each store has a line of real jobs and a line of dry runs. A job that ends wakes the next, so waiting costs nothing.

use shelfgraph_domain::jobs::JobPlan;

use crate::database::{Connection, Param, params};
use crate::stores::subjects::StoreJobs;
use crate::{JobKey, Result, Storage, Task, TenantKey};

pub(super) async fn join(write: &Connection, tenant: TenantKey, job: JobKey, plan: &JobPlan) -> Result<()> {
    let rows = plan.stores.iter().map(|store| params![tenant, store, plan.dry_run, job]);
    write.insert("INSERT INTO job_line (tenant, store_id, dry_run, job) {rows}", rows).await
}

pub(super) async fn leave(write: &Connection, tenant: TenantKey, job: JobKey, plan: &JobPlan) -> Result<()> {
    let sql = "DELETE FROM job_line WHERE tenant = $1 AND store_id = EACH($2) AND dry_run = $3 AND job = $4";
    write.run(sql, params![tenant, Param::from_iter(&plan.stores), plan.dry_run, job]).await.map(drop)
}

/// A real job does not wait for a dry run.
pub(super) async fn must_wait(read: &Connection, tenant: TenantKey, job: JobKey, plan: &JobPlan) -> Result<bool> {
    let sql = "SELECT job FROM job_line
               WHERE tenant = $1 AND store_id = EACH($2) AND dry_run = $3 AND job < $4 LIMIT 1";
    for dry_run in [false].into_iter().chain(plan.dry_run.then_some(true)) {
        let params = params![tenant, Param::from_iter(&plan.stores), dry_run, job];
        if read.first(sql, params, |_| Ok(())).await?.is_some() {
            return Ok(true);
        }
    }
    Ok(false)
}

impl Storage {
    /// Offers the first jobs in the lines that a job with this plan has left.
    pub(super) async fn wake_next_jobs(&self, tenant: TenantKey, plan: &JobPlan) -> Result<()> {
        let first = |dry_run| {
            format!(
                "(SELECT job FROM job_line WHERE tenant = $1 AND store_id = s.id AND dry_run = {dry_run} ORDER BY job LIMIT 1)"
            )
        };
        let sql = format!("SELECT {}, {} FROM store s WHERE tenant = $1 AND id = EACH($2)", first(false), first(true));
        let params = params![tenant, Param::from_iter(&plan.stores)];
        let firsts: Vec<[Option<JobKey>; 2]> =
            self.database.read().all(&sql, params, |row| Ok([row.optional()?, row.optional()?])).await?;
        let jobs = std::collections::BTreeSet::from_iter(firsts.into_iter().flatten().flatten());
        self.queue.offer(jobs.into_iter().map(|job| Task::Job(tenant, job)));
        Ok(())
    }
}

impl StoreJobs<'_> {
    /// Dry runs do not count.
    pub(crate) async fn has_unfinished(&self) -> Result<bool> {
        let sql =
            "SELECT job FROM job_line WHERE tenant = $1 AND store_id = $2 AND dry_run = FALSE ORDER BY job LIMIT 1";
        let params = params![self.key.tenant(), &self.store.settings.id];
        Ok(self.storage.database.read().first(sql, params, |_| Ok(())).await?.is_some())
    }
}
