//! The routes.

mod graphql;
mod images;
mod multipart;
mod operator;
mod pages;
mod socket;

use std::sync::Arc;

use axum::Router;
use axum::extract::{DefaultBodyLimit, State};
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use shelfgraph_domain::limits;
use shelfgraph_domain::refusal::Code;

pub(crate) use self::images::signed_url;
use crate::Server;
use crate::fault::Fault;
use crate::request::Answer;

type Shared = State<Arc<Server>>;

pub fn routes(server: &Arc<Server>) -> Router {
    Router::new()
        .route(
            "/graphql",
            get(graphql::get).post(graphql::post).layer(DefaultBodyLimit::max(limits::UPLOAD_BYTES.get())),
        )
        .route("/images/{store}/{esl}/{page}/{file}", get(images::get))
        .with_state(server.clone())
        .merge(operator_routes(server))
        .merge(pages::routes())
}

/// All that a process without the API serves.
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
            Self::Forbidden(_) => (StatusCode::FORBIDDEN, None),
            Self::Internal => (StatusCode::INTERNAL_SERVER_ERROR, None),
            Self::Refused(refusal) if refusal.code == Code::TooLarge => (StatusCode::PAYLOAD_TOO_LARGE, None),
            Self::Refused(_) | Self::InvalidRequest(_) | Self::CursorExpired => (StatusCode::BAD_REQUEST, None),
        };
        (status, advice, axum::Json(Answer::from(self))).into_response()
    }
}
