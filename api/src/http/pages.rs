//! Serves the console's files. They hold no data, because the console reads all data from the API with a key.

use axum::Router;
use axum::extract::Path;
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::{IntoResponse, Redirect, Response};
use axum::routing::get;
use include_dir::{Dir, include_dir};

use super::text_of;

static CONSOLE: Dir = include_dir!("$CARGO_MANIFEST_DIR/console/web");

/// The policy allows `data:` images, because previews arrive in that form. It requires Trusted Types and allows no
/// Trusted Types policy, so the browser refuses to parse any string as markup.
const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; \
    connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; \
    require-trusted-types-for 'script'; trusted-types 'none'";

pub fn routes() -> Router {
    Router::new()
        .route("/", get(async |request: HeaderMap| file("index.html", &request)))
        .route("/console/{*path}", get(async |Path(path): Path<String>, request: HeaderMap| file(&path, &request)))
        .route("/graphiql", get(Redirect::temporary("./#/explorer")))
}

fn file(path: &str, request: &HeaderMap) -> Response {
    let Some(file) = CONSOLE.get_file(path) else {
        return StatusCode::NOT_FOUND.into_response();
    };
    // The ETag is weak, because the same tag is sent with every kind of compression.
    let tag = format!("\"{}\"", blake3::hash(file.contents()));
    let headers = [
        (header::ETAG, format!("W/{tag}")),
        (header::CACHE_CONTROL, "no-cache".into()),
        (header::CONTENT_SECURITY_POLICY, POLICY.into()),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff".into()),
    ];
    if text_of(request, header::IF_NONE_MATCH).is_some_and(|held| held.contains(&tag)) {
        return (StatusCode::NOT_MODIFIED, headers).into_response();
    }
    (headers, [(header::CONTENT_TYPE, media_type(path))], file.contents()).into_response()
}

fn media_type(path: &str) -> &'static str {
    match path.rsplit('.').next() {
        Some("html") => "text/html; charset=utf-8",
        Some("css") => "text/css; charset=utf-8",
        Some("js") => "text/javascript; charset=utf-8",
        Some("svg") => "image/svg+xml",
        _ => "application/octet-stream",
    }
}
