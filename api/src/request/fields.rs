//! Meters each field while it runs, in the requests whose answers can be large.

use std::sync::Arc;

use async_graphql::async_trait::async_trait;
use async_graphql::extensions::{Extension, ExtensionContext, ExtensionFactory, NextResolve, ResolveInfo};
use async_graphql::{QueryPathSegment, ServerError, ServerResult, Value};

use super::arguments::Sizes;
use super::{Meter, size};

/// The bytes that the futures and contexts of a field take while it waits for its records.
pub(super) const RUNNING: usize = 1536;
const ERROR: usize = 512;
/// The bytes for each member of a finished object. They are few, because such an object has little spare capacity and
/// shares its names with the document.
const MEMBER: usize = 128;

pub struct MeterFields;

impl ExtensionFactory for MeterFields {
    fn create(&self) -> Arc<dyn Extension> {
        Arc::new(Self)
    }
}

#[async_trait]
impl Extension for MeterFields {
    async fn resolve(
        &self,
        ctx: &ExtensionContext<'_>,
        info: ResolveInfo<'_>,
        next: NextResolve<'_>,
    ) -> ServerResult<Option<Value>> {
        let meter = ctx.data_unchecked::<Arc<Meter>>();
        // The extension is also called for each entry of a list, with the list's field.
        let is_field = matches!(info.path_node.segment, QueryPathSegment::Name(_));
        let is_leaf = info.field.selection_set.node.items.is_empty();
        let mut work = RUNNING;
        // A root field runs once, and its arguments are counted with the input.
        if is_field && info.path_node.parent.is_some() && !info.field.arguments.is_empty() {
            work = work.saturating_add(ctx.data_unchecked::<Sizes>().of_arguments(&info.field.arguments));
        }
        // The meter keeps its refusal, which then replaces the whole answer.
        let stopped = |_| ServerError::new("", None);
        meter.add_work(work).map_err(stopped)?;
        let outcome = next.run(ctx, info).await;
        let answer = match &outcome {
            Ok(Some(value)) if is_leaf && is_field => size::of_value(value),
            Ok(Some(Value::Object(members))) if !is_leaf => members.len() * MEMBER,
            Ok(Some(Value::List(list))) if !is_leaf => list.len() * size::PLACE,
            Ok(_) => 0,
            Err(error) => ERROR + error.message.len(),
        };
        meter.add_answer(answer, work).map_err(stopped)?;
        outcome
    }
}
