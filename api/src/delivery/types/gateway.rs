//! The gateways of a store.

use async_graphql::{Context, ID, SimpleObject};
use shelfgraph_domain::esls::health;
use shelfgraph_storage::StoreScope;

use crate::fault::Result;
use crate::loaders::GatewaysOfStore;
use crate::schema::scalars::DateTime;
use crate::session::Session;

/// A program in the store that claims frames from the server, and sends them to the ESLs by radio.
#[derive(SimpleObject)]
pub struct Gateway {
    /// The id that the gateway gives for itself, or else the name of its key.
    gateway_id: ID,
    /// When the gateway last claimed frames or reported ESLs. It is accurate to 15 seconds.
    last_seen_at: DateTime,
    /// True if the gateway has been silent for longer than the tenant's `gatewayQuietSeconds`. Its ESLs then have the
    /// problem GATEWAY_QUIET.
    is_quiet: bool,
}

impl Gateway {
    pub async fn all(ctx: &Context<'_>, store: &StoreScope) -> Result<Vec<Self>> {
        let edges = &Session::of(ctx).edges;
        let gateways = edges.get(store, GatewaysOfStore {}, ()).await?;
        let library = edges.library().await?;
        let gateway = |it: health::Gateway| Self {
            is_quiet: it.is_quiet(&library.settings, store.now()),
            gateway_id: it.id.into(),
            last_seen_at: it.last_seen_at.into(),
        };
        Ok(gateways.into_iter().map(gateway).collect())
    }
}
