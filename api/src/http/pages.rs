//! The wall of labels and GraphiQL. They hold no data: both ask the API, with a key.

use async_graphql::http::GraphiQLSource;
use axum::Router;
use axum::http::header;
use axum::response::Html;
use axum::routing::{MethodRouter, get};

pub fn routes() -> Router {
    Router::new()
        .route("/", file("text/html", include_str!("../../wall/index.html")))
        .route("/wall.css", file("text/css", include_str!("../../wall/wall.css")))
        .route("/wall.js", file("text/javascript", include_str!("../../wall/wall.js")))
        .route("/graphiql", get(Html(graphiql())))
}

fn file(kind: &str, text: &'static str) -> MethodRouter {
    let policy = "default-src 'self'; img-src 'self' data:; frame-ancestors 'none'".to_owned();
    get(([(header::CONTENT_TYPE, format!("{kind}; charset=utf-8")), (header::CONTENT_SECURITY_POLICY, policy)], text))
}

fn graphiql() -> String {
    GraphiQLSource::build().endpoint("/graphql").subscription_endpoint("/graphql").title("Shelfgraph").finish()
}
