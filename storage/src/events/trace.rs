//! Follows a change from its mutation to its receipts, in the log and as an OpenTelemetry trace.
//!
//! Every process knows a change by its store and its SLA timestamp, so the trace's id is made from those two,
//! and need not be stored.

use std::time::{Duration, SystemTime};

use opentelemetry::trace::{Span, SpanContext, SpanId, TraceContextExt, TraceFlags, TraceId, Tracer};
use opentelemetry::{Context, KeyValue, global};
use shelfgraph_domain::labels::Hash;
use shelfgraph_domain::time::Moment;

use crate::StoreKey;

tokio::task_local! {
    /// The id of the request that the task serves.
    pub static REQUEST_ID: String;
}

#[derive(Clone, Copy, strum::IntoStaticStr)]
pub(crate) enum Step {
    #[strum(to_string = "marked due")]
    Marked,
    #[strum(to_string = "passed")]
    Passed,
    #[strum(to_string = "shown")]
    Shown,
}

/// `changes` has the SLA timestamp of each ESL that took this step, from `start` until now.
pub(crate) fn step(step: Step, store: StoreKey, changes: &[Moment], start: Moment) {
    let name = <&str>::from(step);
    let tracer = global::tracer("shelfgraph");
    for same in changes.chunk_by(|a, b| a == b) {
        let since = same[0];
        let esls = same.len() as i64;
        let id = Hash::of_value(&(store, same[0]));
        tracing::debug!(%store, %since, esls, trace_id = %id, "{name}");
        let change = SpanContext::new(
            TraceId::from(id.0),
            SpanId::from(id.0 as u64),
            TraceFlags::SAMPLED,
            true,
            Default::default(),
        );
        let request = REQUEST_ID.try_with(|id| KeyValue::new("request.id", id.clone())).ok();
        let attributes = [KeyValue::new("store", store.0), KeyValue::new("esls", esls)].into_iter().chain(request);
        let started = SystemTime::UNIX_EPOCH + Duration::from_micros(start.0.unsigned_abs());
        let span = tracer.span_builder(name).with_start_time(started).with_attributes(attributes);
        span.start_with_context(&tracer, &Context::new().with_remote_span_context(change)).end();
    }
}
