//! Reads the pack.

use async_graphql::{Context, Object};

use super::types::CommunicationPack;
use crate::fault::{Result, nullable};
use crate::session::Session;

#[derive(Default)]
pub struct ScenarioQueries;

#[Object]
impl ScenarioQueries {
    /// The tenant's tree of scenarios. Null until a pack is published. Until then, an ESL shows the built-in layout,
    /// unless it has a forced design or an ECC image.
    async fn communication_pack(&self, ctx: &Context<'_>) -> Option<Result<CommunicationPack>> {
        nullable(async { Ok(CommunicationPack::of(&Session::of(ctx).library().await?)) }).await
    }
}
