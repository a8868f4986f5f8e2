//! Readiness and Prometheus metrics.

use axum::extract::State;
use axum::http::{HeaderMap, header};
use axum::response::IntoResponse;
use metrics::gauge;
use shelfgraph_domain::access::Action;
use shelfgraph_domain::pass::Lane;
use shelfgraph_domain::problem::ProblemCode;
use shelfgraph_domain::time::Moment;

use super::{Shared, text_of};
use crate::fault::{Fault, Result};

/// Redis is not asked: without it a process still takes changes.
pub async fn ready(State(server): Shared) -> Result<&'static str> {
    server.storage.ping().await?;
    Ok("ready\n")
}

pub async fn metrics(State(server): Shared, headers: HeaderMap) -> Result<impl IntoResponse> {
    if !server.authenticate(text_of(&headers, header::AUTHORIZATION)).await?.grant.allows(Action::Operate) {
        return Err(Fault::Forbidden("metrics are for the operator's key".into()));
    }
    let (census, now) = (server.storage.census().await?, Moment::now());
    for lane in Lane::ALL {
        let (esls, oldest) = census.due.get(&lane).copied().unwrap_or((0, now));
        gauge!("shelfgraph_backlog_esls", "lane" => <&str>::from(lane)).set(esls as f64);
        gauge!("shelfgraph_backlog_age_seconds", "lane" => <&str>::from(lane)).set(now.since(oldest));
    }
    gauge!("shelfgraph_wide_changes").set(census.wide_changes as f64);
    gauge!("shelfgraph_esls_awaiting_gateway").set(census.awaiting_hand_out as f64);
    for code in ProblemCode::stored_names() {
        gauge!("shelfgraph_problems", "code" => code).set(census.problems.get(code).copied().unwrap_or(0) as f64);
    }
    Ok(([(header::CONTENT_TYPE, "text/plain; version=0.0.4")], server.metrics.render()))
}
