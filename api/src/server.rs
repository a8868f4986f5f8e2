//! The state that all requests share.

use std::sync::Arc;

use axum::http::HeaderValue;
use metrics_exporter_prometheus::PrometheusHandle;
use shelfgraph_render::Renderer;
use shelfgraph_storage::Storage;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use crate::access::{Issuer, Rates};
use crate::request::MeterFields;
use crate::schema;
use crate::schema::Schema;

/// Says who may call the API, in addition to programs with keys.
#[derive(Default)]
pub struct Access {
    /// The origins of the web pages that browsers may allow to call the API.
    pub origins: Vec<HeaderValue>,
    pub issuer: Option<Issuer>,
}

pub struct Server {
    pub(crate) storage: Storage,
    pub(crate) renderer: Arc<Renderer>,
    pub(crate) metrics: PrometheusHandle,
    pub(crate) stop: CancellationToken,
    pub(crate) schema: Schema,
    /// This is the same schema as `schema`, but it also counts the memory of each field.
    pub(crate) metered_schema: Schema,
    pub(crate) image_key: [u8; 32],
    pub(crate) requests: TaskTracker,
    pub(crate) origins: Vec<HeaderValue>,
    pub(crate) issuer: Option<Issuer>,
    pub(crate) rates: Rates,
}

impl Server {
    /// `stop` ends subscriptions and waiting claims.
    pub fn new(
        storage: Storage,
        renderer: Arc<Renderer>,
        metrics: PrometheusHandle,
        Access { origins, issuer }: Access,
        stop: CancellationToken,
    ) -> Arc<Self> {
        let image_key = blake3::derive_key("shelfgraph image URLs", storage.signing_secret().as_bytes());
        Arc::new(Self {
            storage,
            renderer,
            metrics,
            stop,
            schema: schema::builder().finish(),
            metered_schema: schema::builder().extension(MeterFields).finish(),
            image_key,
            requests: TaskTracker::new(),
            origins,
            issuer,
            rates: Rates::new(),
        })
    }

    /// Waits for the requests that are running, also for those whose clients have left.
    pub async fn drained(&self) {
        self.requests.close();
        self.requests.wait().await;
    }
}
