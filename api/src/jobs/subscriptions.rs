//! The stream of a job's progress.

use async_graphql::{Context, ID};
use futures_util::{Stream, stream};
use shelfgraph_storage::JobWatch;

use super::types::Job;
use crate::fault::Result;
use crate::loaders::unless_temporary;
use crate::session::Session;

#[derive(Default)]
pub struct JobSubscriptions;

#[async_graphql::Subscription]
impl JobSubscriptions {
    /// Sends the job's current state, and then its new state after each step, until the job ends.
    async fn job_updated(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "The id of the job to follow.")] id: ID,
    ) -> Result<impl Stream<Item = Result<Job>> + use<>> {
        let session = Session::of(ctx);
        let watch = session.caller.tenant.watch_job(Job::named(session, &id).await?.0.key);
        Ok(stream::unfold(Some(watch), next_state))
    }
}

async fn next_state(watch: Option<JobWatch>) -> Option<(Result<Job>, Option<JobWatch>)> {
    let mut watch = watch?;
    loop {
        match unless_temporary(watch.next().await).await {
            Some(Ok(job)) => return Some((Ok(Job(job?)), Some(watch))),
            Some(Err(fault)) => return Some((Err(fault), None)),
            None => {}
        }
    }
}
