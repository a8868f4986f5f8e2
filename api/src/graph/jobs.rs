//! Bulk jobs, as they are read.

use async_graphql::{Context, Enum, ID, Object, SimpleObject};
use shelfgraph_domain::access::Action;
use shelfgraph_domain::id::StoreId;
use shelfgraph_domain::jobs;
use shelfgraph_domain::jobs::Failure;
use shelfgraph_domain::refusal::{At, Code, Refusal, quoted};
use shelfgraph_storage::{JobRecord, JobSource};

use super::paging::{Connection, Pair, page};
use super::scalars::DateTime;
use crate::fault::{Result, nullable};
use crate::session::Session;

pub struct Job(pub JobRecord);

/// How far a job has got.
#[derive(Clone, Copy, PartialEq, Eq, Enum)]
#[graphql(remote = "jobs::JobState")]
enum JobState {
    /// It has not taken a step yet.
    Pending,
    /// It has rows left.
    Running,
    /// Every row was tried. Some may have failed.
    Completed,
    /// It was stopped. What it had done stays.
    Cancelled,
}

/// What has started a job.
#[derive(Clone, Copy, PartialEq, Eq, Enum)]
#[graphql(remote = "jobs::JobKind")]
enum JobKind {
    /// bulkLinkStart, with LINK.
    Link,
    /// bulkLinkStart, with RELEASE.
    Release,
    /// bulkLinkStart, with UNLINK.
    Unlink,
    /// bulkLinksSet.
    SetLinks,
    /// bulkItemsSet.
    SetItems,
    /// bulkStudioMove.
    MoveToStudio,
    /// jobRetry.
    Retry,
    /// jobRollback.
    Rollback,
}

/// A row that changed nothing, and why.
#[derive(SimpleObject)]
pub struct JobFailure {
    store_id: ID,
    /// Empty for a row of `bulkLinksSet` that names no item by its id.
    item_id: ID,
    /// For a row of `bulkLinksSet`.
    barcode: Option<String>,
    code: String,
    message: String,
}

/// A row, or a part of one, that a job has left alone.
#[derive(SimpleObject)]
pub struct JobSkip {
    store_id: ID,
    /// Null for a row that names no item.
    item_id: Option<ID>,
    /// Null unless it is about one ESL.
    barcode: Option<String>,
    /// CHANGED_SINCE, PARTLY_CHANGED_SINCE, CURRENCY_CHANGED, ESL_NOT_FOUND, ITEM_NOT_FOUND or NOT_LINKED.
    code: &'static str,
    /// The reason, for a person.
    message: &'static str,
}

impl Job {
    /// A key reaches a job only if it covers all the job's stores.
    pub async fn find(session: &Session, id: &ID) -> Result<Option<Self>> {
        let tenant = session.tenant(Action::Read)?;
        let key = id.strip_prefix(session.job_id("").as_str()).and_then(|key| key.parse().ok());
        let Some(key) = key else { return Ok(None) };
        tenant.job(key).await?.map(|record| Self::covered(session, record)).transpose()
    }

    pub async fn named(session: &Session, id: &ID) -> Result<Self> {
        let unknown = || Refusal::new(Code::JobNotFound, format!("there is no job {}", quoted(id))).at("id");
        Ok(Self::find(session, id).await?.ok_or_else(unknown)?)
    }

    pub fn covered(session: &Session, record: JobRecord) -> Result<Self> {
        session.check_covers_all(&record.plan.stores)?;
        Ok(Self(record))
    }
}

/// It counts pairs of a store and a row, which is an item unless the job is one of `bulkLinksSet`.
#[Object]
impl Job {
    /// t/{tenant}/jobs/{number}
    async fn id(&self, ctx: &Context<'_>) -> ID {
        Session::of(ctx).job_id(self.0.key)
    }

    async fn request_id(&self) -> Option<ID> {
        self.0.request_id.as_ref().map(Into::into)
    }

    /// What has started it.
    async fn kind(&self) -> JobKind {
        self.0.plan.kind.into()
    }

    /// It counts and reports failures, and changes nothing.
    async fn dry_run(&self) -> bool {
        self.0.plan.dry_run
    }

    async fn store_ids(&self) -> Vec<ID> {
        self.0.plan.stores.iter().map(Into::into).collect()
    }

    /// The job that this one retries or rolls back.
    async fn earlier(&self, ctx: &Context<'_>) -> Option<Result<Self>> {
        let (JobSource::FailuresOf(key) | JobSource::UndoOf(key)) = self.0.source else { return None };
        nullable(async { Ok(Session::of(ctx).caller.tenant.job(key).await?.map(Self)) }).await
    }

    /// The name of the key that started it.
    async fn author(&self) -> &str {
        &self.0.plan.by.name
    }

    async fn created_at(&self) -> DateTime {
        self.0.created_at.into()
    }

    /// Null until it is completed or cancelled.
    async fn ended_at(&self) -> Option<DateTime> {
        self.0.ended_at.map(Into::into)
    }

    /// How far it has got.
    async fn state(&self) -> JobState {
        self.0.state.into()
    }

    /// All its pairs.
    async fn total(&self) -> usize {
        self.0.counts.total
    }

    /// Those that are now as asked.
    async fn succeeded(&self) -> usize {
        self.0.counts.succeeded
    }

    /// Those that succeeded and were not already as asked. A rollback has this many rows.
    async fn changed(&self) -> usize {
        self.0.counts.changed
    }

    /// No ESL shows the item, the store lacks it, or what the row would change has been changed since.
    async fn skipped(&self) -> usize {
        self.0.counts.skipped
    }

    /// What was skipped, in the order in which it was tried. A row that was applied only in part is here too.
    async fn skips(&self, ctx: &Context<'_>, first: Option<i32>, after: Option<String>) -> Result<Connection<JobSkip>> {
        let (first, after) = page(first, after)?;
        let after = after.map(|Pair(step, index)| (step, index));
        let skips = Session::of(ctx).caller.tenant.job_skips(self.0.key, after, first).await?;
        let node = |(_, store, skip): (_, StoreId, jobs::Skip)| JobSkip {
            store_id: store.into(),
            item_id: skip.item.map(Into::into),
            barcode: skip.barcode.map(|barcode| barcode.to_string()),
            code: skip.reason.into(),
            message: skip.reason.message(),
        };
        Ok(Connection::of(skips, |&((step, index), ..)| Pair(step, index), node))
    }

    /// Those that changed nothing, for a reason in `failures`.
    async fn failed(&self) -> usize {
        self.0.counts.failed
    }

    /// In the order in which they were tried.
    async fn failures(
        &self,
        ctx: &Context<'_>,
        first: Option<i32>,
        after: Option<String>,
    ) -> Result<Connection<JobFailure>> {
        let (first, after) = page(first, after)?;
        let failures = Session::of(ctx)
            .caller
            .tenant
            .job_failures(self.0.key, after.map(|Pair(step, index)| (step, index)), first)
            .await?;
        let node = |(_, store, Failure { row, code, message }): (_, StoreId, _)| JobFailure {
            store_id: store.into(),
            item_id: row.item_id().map(Into::into).unwrap_or_default(),
            barcode: row.barcode().map(ToString::to_string),
            code,
            message,
        };
        Ok(Connection::of(failures, |&((step, index), ..)| Pair(step, index), node))
    }
}

#[derive(Default)]
pub struct JobQueries;

#[Object]
impl JobQueries {
    /// Null if there is none with this id.
    async fn job(&self, ctx: &Context<'_>, id: ID) -> Option<Result<Job>> {
        nullable(Job::find(Session::of(ctx), &id)).await
    }

    /// Newest first. Those with a store that the key does not cover are left out, so a page may be short.
    async fn jobs(&self, ctx: &Context<'_>, first: Option<i32>, after: Option<String>) -> Result<Connection<Job>> {
        let session = Session::of(ctx);
        let (first, before) = page(first, after)?;
        let all = Connection::of(session.tenant(Action::Read)?.list_jobs(before, first).await?, |job| job.key, Job);
        Ok(Connection {
            nodes: all.nodes.into_iter().filter_map(|job| Job::covered(session, job.0).ok()).collect(),
            ..all
        })
    }
}
