//! The HTTP routes of the server.

mod body;
mod connection;
mod graphql;
mod images;
mod multipart;
mod operator;
mod pages;
mod request_id;
mod socket;

use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::extract::State;
use axum::http::{HeaderMap, Method, StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use shelfgraph_domain::refusal::Code;
use tower_http::compression::predicate::{DefaultPredicate, Predicate, SizeAbove};
use tower_http::compression::{CompressionLayer, CompressionLevel};
use tower_http::cors::{AllowHeaders, AllowOrigin, CorsLayer};

pub use self::connection::serve;
pub(crate) use self::images::signed_url;
use crate::Server;
use crate::fault::Fault;
use crate::request::Answer;

type Shared = State<Arc<Server>>;

pub fn routes(server: &Arc<Server>) -> Router {
    Router::new()
        .route("/graphql", get(graphql::get).post(graphql::post))
        .route("/images/{store}/{esl}/{slot}/{file}", get(images::get))
        .with_state(server.clone())
        .merge(operator_routes(server))
        .merge(pages::routes())
        .layer(
            CompressionLayer::new()
                .quality(CompressionLevel::Fastest)
                .compress_when(DefaultPredicate::new().and(SizeAbove::new(2048))),
        )
        .layer(cross_origin(server))
        .layer(axum::middleware::from_fn(request_id::assign))
}

/// Keys are sent in a header and never in a cookie, so CORS credentials are not allowed.
fn cross_origin(server: &Server) -> CorsLayer {
    CorsLayer::new()
        .allow_origin(AllowOrigin::list(server.origins.clone()))
        .allow_methods([Method::GET, Method::POST])
        .allow_headers(AllowHeaders::mirror_request())
        .expose_headers([request_id::HEADER, header::RETRY_AFTER])
        .max_age(Duration::from_hours(1))
}

/// These are the only routes of a process that does not serve the API.
pub fn operator_routes(server: &Arc<Server>) -> Router {
    Router::new()
        .route("/healthz", get("ok\n"))
        .route("/readyz", get(operator::ready))
        .route("/metrics", get(operator::metrics))
        .with_state(server.clone())
}

fn text_of(headers: &HeaderMap, name: header::HeaderName) -> Option<&str> {
    headers.get(name)?.to_str().ok()
}

impl IntoResponse for Fault {
    fn into_response(self) -> Response {
        let (status, advice) = match &self {
            Self::Unauthenticated => (StatusCode::UNAUTHORIZED, Some([(header::WWW_AUTHENTICATE, "Bearer")])),
            Self::Unavailable => (StatusCode::SERVICE_UNAVAILABLE, Some([(header::RETRY_AFTER, "1")])),
            Self::RateLimited | Self::Busy(_) => (StatusCode::TOO_MANY_REQUESTS, Some([(header::RETRY_AFTER, "1")])),
            Self::TooSlow(_) => (StatusCode::REQUEST_TIMEOUT, None),
            Self::Forbidden(_) | Self::KeyHeld => (StatusCode::FORBIDDEN, None),
            Self::Internal | Self::DatabaseDamaged => (StatusCode::INTERNAL_SERVER_ERROR, None),
            Self::Refused(refusal) if refusal.code == Code::TooLarge => (StatusCode::PAYLOAD_TOO_LARGE, None),
            Self::Refused(_) | Self::InvalidRequest(_) | Self::CursorExpired => (StatusCode::BAD_REQUEST, None),
        };
        (status, advice, axum::Json(Answer::from(self))).into_response()
    }
}
