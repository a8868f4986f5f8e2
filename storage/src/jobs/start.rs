//! Starts and cancels jobs.

use shelfgraph_domain::access::Grant;
use shelfgraph_domain::jobs::{JobKind, JobPlan, JobRow, JobState, LinkRow};
use shelfgraph_domain::labels::pass::Lane;
use shelfgraph_domain::limits;
use shelfgraph_domain::links::RenderSystem;
use shelfgraph_domain::refusal::{Checked, Code, Refusal, at_most};

use super::{JobCounts, JobRecord, JobSource, line, select};
use crate::database::lists::CHUNK;
use crate::database::{Json, params};
use crate::stores::subjects::StoreJobs;
use crate::{Error, JobKey, Result, Task, TenantScope};

impl StoreJobs<'_> {
    /// The rows of a job that moves this store to Studio: its setting first, so that no ECC link is made meanwhile.
    pub async fn rows_for_studio(&self) -> Result<Vec<JobRow>> {
        let sql = "SELECT e.barcode, l.record FROM esl e LEFT JOIN link l ON (l.store = e.store AND l.link = e.link)
                   WHERE e.store = $1 AND e.link IS NOT NULL ORDER BY e.esl";
        let links: Vec<_> = self
            .storage
            .database
            .read()
            .all(sql, params![self.key], |row| Ok((row.get()?, row.link()?.system)))
            .await?;
        let moves = links
            .into_iter()
            .filter(|&(_, system)| system == RenderSystem::Ecc)
            .map(|(barcode, _)| LinkRow::ToStudio(barcode));
        let setting = LinkRow::System { from: self.store.settings.rendering.system, to: Some(RenderSystem::Studio) };
        Ok([setting].into_iter().chain(moves).map(JobRow::Links).collect())
    }
}

impl TenantScope {
    /// Each of the plan's stores gets all of `rows`.
    pub async fn start_job(
        &self,
        plan: JobPlan,
        rows: Vec<JobRow>,
        request_id: Option<&str>,
    ) -> Result<Checked<JobRecord>> {
        let total = plan.stores.len() * rows.len();
        if let Err(refusal) = at_most(total, limits::JOB_ROWS.get(), "pairs of a store and a row") {
            return Ok(Err(refusal));
        }
        self.add_job(plan, JobSource::Chunks(rows.len().div_ceil(CHUNK)), total, &rows, request_id).await
    }

    /// Starts the job that retries another's failed rows, or the one that undoes it.
    pub async fn follow_job(
        &self,
        earlier: &JobRecord,
        kind: JobKind,
        by: &Grant,
        request_id: Option<&str>,
    ) -> Result<Checked<JobRecord>> {
        let refusal = match earlier.ended_at {
            None => Refusal::new(Code::JobNotEnded, "the job is still running; cancel it, or wait for it to end"),
            Some(ended) if self.storage.now().since(ended) > limits::JOB_RETENTION => {
                Refusal::new(Code::JobNotFound, "the job is too old")
            }
            Some(_) if earlier.plan.dry_run => Refusal::invalid("a dry run has changed nothing; start the job itself"),
            Some(_) => {
                let (source, total) = match kind {
                    JobKind::Rollback => (JobSource::UndoOf(earlier.key), earlier.counts.changed),
                    _ => (JobSource::FailuresOf(earlier.key), earlier.counts.failed),
                };
                let plan = earlier.plan.followed_by(earlier.key.0, kind, by.clone());
                return self.add_job(plan, source, total, &[], request_id).await;
            }
        };
        Ok(Err(refusal))
    }

    async fn add_job(
        &self,
        plan: JobPlan,
        source: JobSource,
        total: usize,
        rows: &[JobRow],
        request_id: Option<&str>,
    ) -> Result<Checked<JobRecord>> {
        // A dry run leaves the id for the real one.
        let request_id = request_id.filter(|_| !plan.dry_run);
        let write = self.storage.database.write(self.key, Lane::Urgent).await?;
        let number = "UPDATE tenant SET last_job = last_job + 1 WHERE tenant = $1 RETURNING last_job";
        let key: JobKey = write.one(number, params![self.key], |row| row.get()).await?;
        if let Some(request_id) = request_id
            && let Some(started) = select(&write, self.key, "request_id = $2", params![request_id]).await?.pop()
        {
            let taken = || {
                Refusal::new(Code::AlreadyExists, "this requestId was used for a different request; choose a new one")
            };
            return Ok(if started.plan.digest == plan.digest { Ok(started) } else { Err(taken()) });
        }
        let sql = "INSERT INTO job (tenant, job, request_id, plan, state, counts, created_at, dry_run)
                   VALUES ($1, $2, $3, $4, $5, $6, $7, $8)";
        let request_id = request_id.map(str::to_owned);
        let counts = JobCounts { total, ..JobCounts::default() };
        write
            .run(
                sql,
                params![
                    self.key,
                    key,
                    request_id,
                    Json((&plan, source)),
                    JobState::Pending,
                    Json(counts),
                    self.storage.now(),
                    plan.dry_run
                ],
            )
            .await?;
        let chunks = rows.chunks(CHUNK).enumerate().map(|(number, chunk)| params![self.key, key, number, Json(chunk)]);
        write.insert("INSERT INTO job_chunk (tenant, job, chunk, record) {rows}", chunks).await?;
        line::join(&write, self.key, key, &plan).await?;
        let job = select(&write, self.key, "job = $2", params![key]).await?.pop().ok_or(Error::Conflict)?;
        write.commit().await?;
        self.storage.queue.offer([Task::Job(self.key, key)]);
        Ok(Ok(job))
    }

    /// What it has done stays done. A job that has ended is left as it is.
    pub async fn cancel_job(&self, JobRecord { key, plan, .. }: &JobRecord) -> Result<()> {
        let write = self.storage.database.write(self.key, Lane::Urgent).await?;
        let sql = "UPDATE job SET state = $3, ended_at = $4 WHERE tenant = $1 AND job = $2 AND ended_at IS NULL";
        write.run(sql, params![self.key, *key, JobState::Cancelled, self.storage.now()]).await?;
        line::leave(&write, self.key, *key, plan).await?;
        write.commit().await?;
        self.storage.announce_tenant(self.key);
        self.storage.wake_next_jobs(self.key, plan).await
    }
}
