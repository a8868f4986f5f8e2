//! Gives each request an id, which appears in its answer, its log lines and its trace.

use std::hash::{BuildHasher, RandomState};
use std::time::Instant;

use axum::extract::Request;
use axum::http::{HeaderName, HeaderValue};
use axum::middleware::Next;
use axum::response::Response;
use shelfgraph_storage::REQUEST_ID;
use tracing::Instrument;

pub const HEADER: HeaderName = HeaderName::from_static("x-request-id");

/// An id that the caller sends is kept if it consists of 1 to 64 ASCII letters, digits, `-`, `_` or `.`.
pub async fn assign(request: Request, next: Next) -> Response {
    let is_plain =
        |id: &&str| (1..=64).contains(&id.len()) && id.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c));
    let given = super::text_of(request.headers(), HEADER).filter(is_plain);
    let id = given.map_or_else(|| format!("{:016x}", RandomState::new().hash_one(())), str::to_owned);
    // The query is left out, since it may hold an image's signature or a caller's data.
    let start = Instant::now();
    let method = request.method().clone();
    let path = request.uri().path().to_owned();
    let span = tracing::info_span!("http", request_id = id);
    let mut response = REQUEST_ID.scope(id.clone(), next.run(request)).instrument(span).await;
    let status = response.status().as_u16();
    let seconds = start.elapsed().as_secs_f64();
    tracing::info!(target: "requests", request_id = id, %method, path, status, seconds, "answered");
    response.headers_mut().extend(HeaderValue::try_from(id).map(|id| (HEADER, id)));
    response
}
