//! One step of a job: a chunk of rows in one store, committed together with its counts, so that none is counted twice.

use std::time::Duration;

use shelfgraph_domain::id::StoreId;
use shelfgraph_domain::jobs::{Failure, JobRow, JobState, RowOutcome};
use shelfgraph_domain::labels::pass::Lane;
use shelfgraph_domain::limits;
use shelfgraph_domain::refusal::{Checked, Code, Refusal};
use shelfgraph_domain::time::Moment;

use super::{JobRecord, JobSource, item_rows, line, link_rows, select};
use crate::database::{Connection, Json, params};
use crate::stores::read_store;
use crate::stores::transaction::retrying;
use crate::{JobKey, Progress, Result, Storage, StoreKey, Task, TenantKey};

/// A job outlives its retention by a day, so that a rollback which was started in time can finish.
const KEPT: Duration = limits::JOB_RETENTION.saturating_add(Duration::from_hours(24));

/// A job takes its steps one after the other, so the way through the queue between them would set its pace.
const STEPS_A_TURN: usize = 4;

struct Step {
    store: StoreId,
    rows: Vec<JobRow>,
    next_position: i64,
}

impl Storage {
    pub async fn advance_job(&self, tenant: TenantKey, key: JobKey) -> Result<Progress> {
        let read = self.database.read();
        for taken in 0..STEPS_A_TURN {
            let Some(job) = select(&read, tenant, "job = $2", params![key]).await?.pop() else {
                return Ok(Progress::Done);
            };
            match job.ended_at {
                Some(ended) if self.now().since(ended) > KEPT => return self.prune_job(tenant, key).await,
                Some(_) => return self.wake_next_jobs(tenant, &job.plan).await.map(|()| Progress::Done),
                None if job.steps == 0 && line::must_wait(&read, tenant, key, &job.plan).await? => {
                    return Ok(Progress::Done);
                }
                None if taken == 0 && self.has_large_backlog(tenant).await? => return Ok(Progress::Paused),
                None => {}
            }
            let step = next_step(&read, tenant, &job).await?;
            retrying(|| self.take_step(tenant, &job, step.as_ref())).await?;
            self.announce_tenant(tenant);
        }
        Ok(Progress::More)
    }

    async fn take_step(&self, tenant: TenantKey, job: &JobRecord, step: Option<&Step>) -> Result<()> {
        let mut store = None;
        if let Some(step) = step {
            let sql = "SELECT store, record FROM store WHERE tenant = $1 AND id = $2";
            store = self
                .database
                .read()
                .first(sql, params![tenant, &step.store], |row| Ok((row.get::<StoreKey>()?, read_store(row)?)))
                .await?;
        }
        let Some((step, (key, store))) = step.zip(store) else {
            let unknown = |step: &Step| {
                vec![Refusal::new(Code::StoreNotFound, format!("there is no store {}", step.store)); step.rows.len()]
            };
            let write = self.database.write(tenant, Lane::Bulk).await?;
            let outcomes = step.into_iter().flat_map(unknown).map(Err).collect();
            return if record(&write, tenant, job, step, outcomes, self.now()).await? {
                write.commit().await
            } else {
                Ok(())
            };
        };
        let library = self.library(tenant).await?;
        let write = self.write(key, Lane::Bulk).await?;
        let mut link_rows = Vec::new();
        let mut item_rows = Vec::new();
        for row in &step.rows {
            match row {
                JobRow::Links(row) => link_rows.push(row.clone()),
                JobRow::Item(row) => item_rows.push(row),
            }
        }
        // A job's rows are all of one kind.
        let (write, outcomes) = match item_rows.is_empty() {
            true => link_rows::apply(write, link_rows, job, &store, &library).await?,
            false => item_rows::apply(write, &item_rows, &job.plan, &store).await?,
        };
        if record(&write.sql, tenant, job, Some(step), outcomes, write.now).await? {
            write.commit().await
        } else {
            Ok(())
        }
    }

    /// Unfinished jobs, and those that are old enough to prune.
    pub(crate) async fn job_tasks(&self) -> Result<Vec<Task>> {
        let sql = "SELECT tenant, job FROM job WHERE ended_at IS NULL UNION ALL SELECT tenant, job FROM job
                   WHERE ended_at < $1";
        self.database.read().all(sql, params![self.now() - KEPT], |row| Ok(Task::Job(row.get()?, row.get()?))).await
    }

    async fn prune_job(&self, tenant: TenantKey, key: JobKey) -> Result<Progress> {
        let write = self.database.write(tenant, Lane::Bulk).await?;
        let some_steps = "DELETE FROM job_step WHERE tenant = $1 AND job = $2
                          AND step < 50 + (SELECT step FROM job_step WHERE tenant = $1 AND job = $2
                          ORDER BY step LIMIT 1)";
        if write.run(some_steps, params![tenant, key]).await? == 0 {
            for table in ["job_chunk", "job"] {
                write.run(&format!("DELETE FROM {table} WHERE tenant = $1 AND job = $2"), params![tenant, key]).await?;
            }
        }
        write.commit().await.map(|()| Progress::More)
    }
}

async fn next_step(read: &Connection, tenant: TenantKey, job: &JobRecord) -> Result<Option<Step>> {
    match job.source {
        JobSource::Chunks(chunks) => {
            let position = job.position as usize;
            let Some(store) = position.checked_div(chunks).and_then(|index| job.plan.stores.get(index)) else {
                return Ok(None);
            };
            let sql = "SELECT record FROM job_chunk WHERE tenant = $1 AND job = $2 AND chunk = $3";
            read.first(sql, params![tenant, job.key, position % chunks], |row| {
                Ok(Step { store: store.clone(), rows: row.json()?, next_position: job.position + 1 })
            })
            .await
        }
        JobSource::FailuresOf(earlier) => {
            let sql = "SELECT store_id, failures, step + 1 FROM job_step
                       WHERE tenant = $1 AND job = $2 AND step >= $3 AND failures IS NOT NULL ORDER BY step LIMIT 1";
            let rows = |failures: Vec<Failure>| failures.into_iter().map(|failure| failure.row).collect();
            read.first(sql, params![tenant, earlier, job.position], |row| {
                Ok(Step { store: row.get()?, rows: rows(row.json()?), next_position: row.get()? })
            })
            .await
        }
        // Last step first, since several may have changed one ESL.
        JobSource::UndoOf(earlier) => {
            let sql = "SELECT store_id, undo, step FROM job_step
                       WHERE tenant = $1 AND job = $2 AND step < $3 AND undo IS NOT NULL ORDER BY step DESC LIMIT 1";
            let before = if job.steps == 0 { i64::MAX } else { job.position };
            read.first(sql, params![tenant, earlier, before], |row| {
                Ok(Step { store: row.get()?, rows: row.json()?, next_position: row.get()? })
            })
            .await
        }
    }
}

/// False if the job was cancelled, or another worker took this step first. Without a step, the job ends.
async fn record(
    write: &Connection,
    tenant: TenantKey,
    job: &JobRecord,
    step: Option<&Step>,
    outcomes: Vec<Checked<RowOutcome>>,
    now: Moment,
) -> Result<bool> {
    let mut skips = Vec::new();
    let mut counts = job.counts;
    let mut failures = Vec::new();
    let mut undo = Vec::new();
    for (row, outcome) in step.iter().flat_map(|step| &step.rows).zip(outcomes) {
        match outcome {
            Ok(outcome) => {
                counts.succeeded += usize::from(outcome.succeeded);
                counts.skipped += usize::from(!outcome.succeeded);
                undo.extend(outcome.undo);
                skips.extend(outcome.skips);
            }
            Err(Refusal { code, message, .. }) => {
                failures.push(Failure { row: row.clone(), code: <&str>::from(code).into(), message })
            }
        }
    }
    counts.failed = counts.failed + failures.len();
    counts.changed = counts.changed + undo.len();
    undo.reverse();
    let is_over = step.is_none() || counts.succeeded + counts.skipped + counts.failed == counts.total;
    let (state, ended_at) = if is_over { (JobState::Completed, Some(now)) } else { (JobState::Running, None) };
    let sql = "UPDATE job SET steps = steps + 1, position = $4, counts = $5, state = $6, ended_at = $7
               WHERE tenant = $1 AND job = $2 AND steps = $3 AND ended_at IS NULL";
    let position = step.map_or(job.position, |step| step.next_position);
    if write.run(sql, params![tenant, job.key, job.steps, position, Json(counts), state, ended_at]).await? == 0 {
        return Ok(false);
    }
    if is_over {
        line::leave(write, tenant, job.key, &job.plan).await?;
    }
    let failures = Some(failures).filter(|all| !all.is_empty());
    let undo = Some(undo).filter(|all| !all.is_empty() && !job.plan.dry_run);
    let skips = Some(skips).filter(|all| !all.is_empty());
    if let Some(step) = step.filter(|_| failures.is_some() || undo.is_some() || skips.is_some()) {
        let sql = "INSERT INTO job_step (tenant, job, step, store_id, failures, undo, skips)
                   VALUES ($1, $2, $3, $4, NULLIF($5, 'null'), NULLIF($6, 'null'), NULLIF($7, 'null'))";
        write
            .run(sql, params![tenant, job.key, job.steps, &step.store, Json(failures), Json(undo), Json(skips)])
            .await?;
    }
    Ok(true)
}
