//! Counts ESLs, and reads ESL types.

use async_graphql::{Context, ID, Object};
use futures_util::future::try_join_all;
use shelfgraph_domain::access::Action;
use shelfgraph_domain::id::EslTypeId;
use shelfgraph_storage::Counts;

use super::types::{EslCounts, EslType};
use crate::fault::{Result, nullable};
use crate::session::Session;

#[derive(Default)]
pub struct EslQueries;

#[Object]
impl EslQueries {
    /// Finds an ESL type by its id. Null if there is none.
    async fn esl_type(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "The id of the ESL type.")] id: ID,
    ) -> Option<Result<EslType>> {
        nullable(async { Ok(EslType::find(&Session::of(ctx).library().await?, &EslTypeId::known(id))) }).await
    }

    /// The tenant's own ESL types and the built-in types. A built-in type has an id of the form `pricer-CODE`.
    async fn esl_types(&self, ctx: &Context<'_>) -> Result<Vec<EslType>> {
        Ok(Session::of(ctx).library().await?.esl_types.values().cloned().map(EslType).collect())
    }

    /// The number of ESLs in each state and with each problem, in all stores that the key can access.
    async fn counts(&self, ctx: &Context<'_>) -> Result<EslCounts> {
        let session = Session::of(ctx);
        let tenant = session.tenant(Action::Read)?;
        Ok(EslCounts(match &session.caller.grant.stores {
            None => tenant.counts().await?,
            Some(ids) => {
                let each =
                    try_join_all(tenant.stores(ids).await?.iter().map(async |store| store.esls().counts().await))
                        .await?;
                each.into_iter().fold(Counts::default(), Counts::plus)
            }
        }))
    }
}
