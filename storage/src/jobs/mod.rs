//! Bulk jobs: reading and following them.

mod item_rows;
mod line;
mod link_rows;
mod row_change;
mod start;
mod step;

use std::sync::Arc;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use shelfgraph_domain::id::StoreId;
use shelfgraph_domain::jobs::{Failure, JobPlan, JobState, Skip};
use shelfgraph_domain::time::Moment;
use tokio::sync::watch;

use crate::database::{Connection, Param, params};
use crate::events::SharedReads;
use crate::{JobKey, Result, Slice, TenantKey, TenantScope};

#[derive(Clone, Debug)]
pub struct JobRecord {
    pub key: JobKey,
    pub request_id: Option<String>,
    pub plan: JobPlan,
    pub source: JobSource,
    pub state: JobState,
    pub counts: JobCounts,
    pub created_at: Moment,
    pub ended_at: Option<Moment>,
    /// How many steps have committed. It fences the next.
    steps: i64,
    /// Where in its source the next step begins.
    position: i64,
}

/// Where a job's rows come from.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum JobSource {
    /// Each store gets each of its own chunks of rows.
    Chunks(usize),
    FailuresOf(JobKey),
    UndoOf(JobKey),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct JobCounts {
    pub total: usize,
    pub succeeded: usize,
    pub skipped: usize,
    pub failed: usize,
    /// The succeeded rows that were not already as asked.
    pub changed: usize,
}

/// A step of a job, and an index among that step's failures or skips.
pub type RowPlace = (i64, usize);

pub struct JobWatch {
    tenant: TenantScope,
    key: JobKey,
    changes: watch::Receiver<Arc<SharedReads>>,
    last: Option<(JobState, JobCounts)>,
}

/// The parameters of `condition` count from `$2`.
pub(crate) async fn select(
    sql: &Connection,
    tenant: TenantKey,
    condition: &str,
    mut params: Vec<Param>,
) -> Result<Vec<JobRecord>> {
    params.insert(0, tenant.into());
    let select = format!(
        "SELECT job, request_id, plan, state, counts, created_at, ended_at, steps, position FROM job
         WHERE tenant = $1 AND {condition}"
    );
    sql.all(&select, params, |row| {
        let key = row.get()?;
        let request_id = row.optional()?;
        let (plan, source) = row.json()?;
        let state = row.get()?;
        let counts = row.json()?;
        let created_at = row.get()?;
        let ended_at = row.optional()?;
        Ok(JobRecord {
            key,
            request_id,
            plan,
            source,
            state,
            counts,
            created_at,
            ended_at,
            steps: row.get()?,
            position: row.get()?,
        })
    })
    .await
}

impl TenantScope {
    pub async fn job(&self, key: JobKey) -> Result<Option<JobRecord>> {
        Ok(select(&self.storage.database.read(), self.key, "job = $2", params![key]).await?.pop())
    }

    /// Newest first.
    pub async fn list_jobs(&self, before: Option<JobKey>, first: usize) -> Result<Slice<JobRecord>> {
        let params = params![before.unwrap_or(JobKey(i64::MAX)), first + 1];
        Ok(Slice::cut(
            select(&self.storage.database.read(), self.key, "job < $2 ORDER BY job DESC LIMIT $3", params).await?,
            first,
        ))
    }

    pub async fn job_failures(
        &self,
        key: JobKey,
        after: Option<RowPlace>,
        first: usize,
    ) -> Result<Slice<(RowPlace, StoreId, Failure)>> {
        self.rows_left_by_steps("failures", key, after, first).await
    }

    pub async fn job_skips(
        &self,
        key: JobKey,
        after: Option<RowPlace>,
        first: usize,
    ) -> Result<Slice<(RowPlace, StoreId, Skip)>> {
        self.rows_left_by_steps("skips", key, after, first).await
    }

    async fn rows_left_by_steps<Row: DeserializeOwned>(
        &self,
        column: &str,
        key: JobKey,
        after: Option<RowPlace>,
        first: usize,
    ) -> Result<Slice<(RowPlace, StoreId, Row)>> {
        let sql = &format!(
            "SELECT step, store_id, {column} FROM job_step
             WHERE tenant = $1 AND job = $2 AND step >= $3 AND {column} IS NOT NULL ORDER BY step LIMIT 16"
        );
        let read = self.storage.database.read();
        let mut found = Vec::new();
        let mut from = after.map_or(0, |(step, _)| step);
        while found.len() <= first {
            let steps: Vec<(i64, StoreId, Vec<Row>)> =
                read.all(sql, params![self.key, key, from], |row| Ok((row.get()?, row.get()?, row.json()?))).await?;
            let Some(&(last, ..)) = steps.last() else { break };
            for (step, store, rows) in steps {
                let placed = rows.into_iter().enumerate().map(|(index, row)| ((step, index), store.clone(), row));
                found.extend(placed.filter(|&(place, ..)| Some(place) > after));
            }
            from = last + 1;
        }
        Ok(Slice::cut(found, first))
    }

    pub fn watch_job(&self, key: JobKey) -> JobWatch {
        JobWatch {
            tenant: self.clone(),
            key,
            changes: self.storage.signals.listen(*self.key.stores().start()),
            last: None,
        }
    }
}

impl JobWatch {
    /// The job as it is, then after each change, and `None` once it has been given as ended.
    pub async fn next(&mut self) -> Result<Option<JobRecord>> {
        while !self.last.is_some_and(|(state, _)| state.has_ended()) {
            self.changes.mark_unchanged();
            let Some(job) = self.tenant.job(self.key).await? else { break };
            if self.last.replace((job.state, job.counts)) != Some((job.state, job.counts)) {
                return Ok(Some(job));
            }
            _ = self.changes.changed().await;
        }
        Ok(None)
    }
}
