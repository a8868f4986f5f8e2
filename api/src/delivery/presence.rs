//! Identifies the gateway that is calling, and records its call.

use async_graphql::ID;
use shelfgraph_domain::access::Action;
use shelfgraph_domain::id::GatewayId;
use shelfgraph_domain::refusal::At;
use shelfgraph_storage::StoreScope;

use crate::fault::Result;
use crate::session::Session;

/// Records that a gateway has called. If the gateway gives no id, the name of its key is recorded.
pub async fn calling(
    session: &Session,
    store_id: &ID,
    gateway_id: Option<ID>,
) -> Result<(StoreScope, Option<GatewayId>)> {
    let store = session.store(Action::Transmit, store_id).await?;
    let named = gateway_id.map(GatewayId::parse).transpose().at("gatewayId")?;
    let unnamed =
        || GatewayId::parse(session.caller.grant.name.as_str()).unwrap_or_else(|_| GatewayId::known("gateway"));
    store.delivery().note_call(&named.clone().unwrap_or_else(unnamed)).await?.at("gatewayId")?;
    Ok((store, named))
}
