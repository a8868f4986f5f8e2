//! Readiness and Prometheus metrics.

use axum::extract::{Query, State};
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::IntoResponse;
use metrics::gauge;
use serde::Deserialize;
use shelfgraph_domain::access::Action;
use shelfgraph_domain::labels::pass::Lane;
use shelfgraph_domain::labels::problem::ProblemCode;
use shelfgraph_storage::Error;

use super::{Shared, text_of};
use crate::fault::{Fault, Result};

#[derive(Deserialize)]
pub struct Readiness {
    exclude: Option<Excluded>,
}

/// A process still accepts changes without Redis, so a load balancer may exclude Redis from the readiness check.
#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Excluded {
    Redis,
}

/// Reports whether a change would be accepted and would reach its ESLs. This route needs no key, so only the log has
/// the details of a failure.
pub async fn ready(State(server): Shared, Query(readiness): Query<Readiness>) -> (StatusCode, &'static str) {
    if let Err(error) = server.storage.check_database().await {
        tracing::warn!(%error, "not ready");
        let reason = match error {
            Error::Damaged(_) => "the database is damaged\n",
            Error::ReadOnly => "the database is read-only\n",
            _ => "the database is unavailable\n",
        };
        return (StatusCode::SERVICE_UNAVAILABLE, reason);
    }
    if readiness.exclude.is_none()
        && let Err(error) = server.storage.check_queue().await
    {
        tracing::warn!(%error, "not ready, because Redis takes no work");
        return (StatusCode::SERVICE_UNAVAILABLE, "Redis is unavailable or read-only\n");
    }
    (StatusCode::OK, "ready\n")
}

pub async fn metrics(State(server): Shared, headers: HeaderMap) -> Result<impl IntoResponse> {
    if !server.authenticate(text_of(&headers, header::AUTHORIZATION)).await?.grant.allows(Action::Operate) {
        return Err(Fault::Forbidden("metrics are for the operator's key".into()));
    }
    let census = server.storage.census().await?;
    let now = server.storage.now();
    for lane in Lane::ALL {
        let (esls, oldest) = census.due.get(&lane).copied().unwrap_or((0, now));
        gauge!("shelfgraph_backlog_esls", "lane" => <&str>::from(lane)).set(esls as f64);
        gauge!("shelfgraph_backlog_age_seconds", "lane" => <&str>::from(lane)).set(now.since(oldest));
    }
    gauge!("shelfgraph_wide_changes").set(census.fan_outs as f64);
    gauge!("shelfgraph_esls_awaiting_gateway").set(census.awaiting_hand_out as f64);
    for code in ProblemCode::stored_names() {
        gauge!("shelfgraph_problems", "code" => code).set(census.problems.get(code).copied().unwrap_or(0) as f64);
    }
    Ok(([(header::CONTENT_TYPE, "text/plain; version=0.0.4")], server.metrics.render()))
}
