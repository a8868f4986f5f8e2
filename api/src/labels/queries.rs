//! Reads the backlog, and previews labels.

use async_graphql::{Context, Object};
use futures_util::future::try_join_all;
use shelfgraph_domain::access::Action;

use super::impact::{Impact, ImpactInput};
use super::preview::{Preview, PreviewInput};
use super::types::Backlog;
use crate::fault::Result;
use crate::session::Session;

#[derive(Default)]
pub struct LabelQueries;

#[Object]
impl LabelQueries {
    /// Says whether any store that the key can access still has changes to draw or to deliver. You may ask this many
    /// times a second.
    async fn backlog(&self, ctx: &Context<'_>) -> Result<Backlog> {
        let session = Session::of(ctx);
        let tenant = session.tenant(Action::Read)?;
        Ok(Backlog::of(&match &session.caller.grant.stores {
            None => vec![tenant.backlog().await?],
            Some(ids) => {
                try_join_all(tenant.stores(ids).await?.iter().map(async |store| store.labels().backlog().await)).await?
            }
        }))
    }

    /// Shows what would change if a pack or designs were published. It draws the real links, about 20,000 for each
    /// result page, and stores nothing.
    async fn impact(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "The unpublished scenarios or designs to try.")] input: ImpactInput,
        after: Option<String>,
    ) -> Result<Impact> {
        Impact::of(Session::of(ctx), input, after).await
    }

    /// Draws a label with exactly the pixels that an ESL would get. The server stores and sends nothing.
    async fn preview(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "The ESL or the example items to draw.")] input: PreviewInput,
    ) -> Result<Preview> {
        Preview::of(Session::of(ctx), input).await
    }
}
