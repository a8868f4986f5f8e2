//! Finds and lists jobs.

use async_graphql::{Context, ID, Object};
use shelfgraph_domain::access::Action;

use super::types::Job;
use crate::fault::{Result, nullable};
use crate::schema::paging::{Connection, page};
use crate::session::Session;

#[derive(Default)]
pub struct JobQueries;

#[Object]
impl JobQueries {
    /// Finds a job by its id. Null if there is none.
    async fn job(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "The id of the job, as in `Job.id`.")] id: ID,
    ) -> Option<Result<Job>> {
        nullable(Job::find(Session::of(ctx), &id)).await
    }

    /// The tenant's jobs, newest first. A job is left out if the key cannot access all its stores, so a page may have
    /// fewer entries than `first`.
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
