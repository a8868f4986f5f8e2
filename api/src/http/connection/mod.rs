//! Accepts connections, and closes those whose clients are idle or have stalled.

mod descriptors;
mod table;
mod wire;

use std::io::ErrorKind;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use hyper::server::conn::http1;
use hyper::service::{Service, service_fn};
use hyper_util::rt::TokioIo;
use hyper_util::service::TowerToHyperService;
use shelfgraph_domain::limits;
use tokio::net::{TcpListener, TcpStream};
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

pub use self::table::Peer;
use self::table::Table;
pub use self::wire::Wire;

/// This size limits the head of a request. It leaves room for the longest URL that the `http` crate accepts.
const BUFFER_BYTES: usize = 72 << 10;
const PAUSE: Duration = Duration::from_millis(50);

/// How long a client may keep the server waiting in the middle of a request or an answer.
pub fn client_time() -> Duration {
    Duration::from_secs(limits::CLIENT_SECONDS.get() as u64)
}

/// Serves until `stop` is cancelled, and then lets the requests that have begun finish.
pub fn serve(listener: TcpListener, routes: Router, stop: CancellationToken) -> BoxFuture<'static, ()> {
    Box::pin(async move {
        let connections = TaskTracker::new();
        let table = Table::new();
        let routes = routes.with_state(());
        let accept = async {
            loop {
                match listener.accept().await {
                    Ok((stream, _)) => {
                        while !table.make_room() {
                            tokio::time::sleep(PAUSE).await;
                        }
                        connections.spawn(converse(stream, table.enter(), routes.clone(), stop.child_token()));
                    }
                    Err(error) if matches!(error.kind(), ErrorKind::ConnectionAborted | ErrorKind::ConnectionReset) => {
                    }
                    Err(error) => {
                        table.warn(format_args!("cannot accept a connection: {error}"));
                        tokio::time::sleep(PAUSE).await;
                    }
                }
            }
        };
        stop.run_until_cancelled(accept).await;
        drop(listener);
        connections.close();
        connections.wait().await;
    })
}

async fn converse(stream: TcpStream, peer: Arc<Peer>, routes: Router, stop: CancellationToken) {
    _ = stream.set_nodelay(true);
    let routes = TowerToHyperService::new(routes);
    let service = service_fn(|mut request: hyper::Request<_>| {
        peer.set_busy();
        request.extensions_mut().insert(peer.clone());
        let peer = peer.clone();
        routes.call(request).inspect(move |_| peer.set_idle())
    });
    let wire = TokioIo::new(Wire::new(stream, peer.clone()));
    let connection = http1::Builder::new().max_buf_size(BUFFER_BYTES).serve_connection(wire, service);
    let mut connection = pin!(connection.with_upgrades());
    let mut dismissed = pin!(peer.dismissed());
    tokio::select! {
        biased;
        _ = &mut connection => return,
        () = &mut dismissed => return,
        () = stop.cancelled() => connection.as_mut().graceful_shutdown(),
    }
    tokio::select! {
        _ = connection => {}
        () = dismissed => {}
    }
}
