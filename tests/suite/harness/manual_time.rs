//! A server and its workers inside the test's own process, on a clock that only the test moves.

use std::sync::Arc;
use std::time::Duration;

use metrics_exporter_prometheus::PrometheusBuilder;
use shelfgraph_api::{Access, Server};
use shelfgraph_domain::time::Moment;
use shelfgraph_render::Renderer;
use shelfgraph_storage::{Clock, Stage};
use tokio::net::TcpListener;
use tokio::sync::watch;
use tokio_util::sync::{CancellationToken, DropGuard};

use super::{Api, KEY, Place, Shop, Site};

pub struct ManualTime {
    time: watch::Sender<Moment>,
    _stop: DropGuard,
    _site: Site,
}

impl ManualTime {
    /// The shop has the ESL `e1`, which is linked to milk. Its first frame is drawn.
    pub async fn with_milk(gateway: &str) -> (Self, Shop) {
        let (clock, time) = Clock::manual(Moment::now());
        let place = Place::new().await;
        let storage = place.storage(clock).await;
        storage.bootstrap(Some(KEY)).await.unwrap();
        let stop = CancellationToken::new();
        let renderer = Arc::<Renderer>::default();
        let metrics = PrometheusBuilder::new().build_recorder().handle();
        let server = Server::new(storage.clone(), renderer.clone(), metrics, Access::default(), stop.clone());
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let operator = Api::new(format!("http://{}", listener.local_addr().unwrap()), KEY);
        tokio::spawn(shelfgraph_api::serve(listener, shelfgraph_api::routes(&server), stop.clone()));
        tokio::spawn(shelfgraph_workers::run(storage, renderer, Stage::ALL.to_vec(), stop.clone()));

        let site = Site { processes: Vec::new(), operator, place };
        let shop = Shop::open(&site, "chain", gateway).await;
        shop.stock_milk().await;
        shop.rendered().await;
        (Self { time, _stop: stop.drop_guard(), _site: site }, shop)
    }

    pub fn skip(&self, time: Duration) {
        self.time.send_modify(|now| *now = *now + time);
    }

    /// The moment after `time`, in RFC 3339.
    pub fn after(&self, time: Duration) -> String {
        (*self.time.borrow() + time).to_string()
    }
}
