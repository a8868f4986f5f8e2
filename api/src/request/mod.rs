//! The one way from any transport to the schema.

mod nesting;
mod repeats;
mod weight;

use std::sync::Arc;
use std::time::Instant;

use async_graphql::parser::parse_query;
use async_graphql::parser::types::{ExecutableDocument, OperationDefinition, OperationType};
use async_graphql::{Request, Response, Value, Variables};
use futures_util::{Stream, StreamExt};
use serde::{Deserialize, Serialize};
use shelfgraph_storage::{Caller, Purpose, REQUEST_ID};
use tokio_util::sync::CancellationToken;
use tracing::Instrument;

use crate::Server;
use crate::edges::{Dispatcher, Edges};
use crate::fault::{Fault, Result};
use crate::graph::Files;
use crate::session::Session;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Parameters {
    pub query: String,
    pub operation_name: Option<String>,
    pub variables: Option<Variables>,
    #[serde(rename = "extensions")]
    pub _extensions: Option<serde_json::Map<String, serde_json::Value>>,
    #[serde(skip)]
    pub files: Files,
}

/// A request that is within the limits.
pub struct Operation {
    request: Request,
    pub kind: OperationType,
}

impl Parameters {
    pub fn prepare(self) -> Result<Operation> {
        nesting::check(&self.query)?;
        let mut document = parse_query(&self.query).map_err(|error| Fault::InvalidRequest(error.to_string()))?;
        let operation = chosen(&document, self.operation_name.as_deref())?;
        let mut variables = self.variables.unwrap_or_default();
        complete(&mut variables, operation)?;
        let kind = operation.ty;
        weight::check(&document, &variables)?;
        repeats::merge(&mut document)?;
        let mut request = Request::new("").variables(variables);
        request.operation_name = self.operation_name;
        request.data.insert(self.files);
        request.set_parsed_query(document);
        Ok(Operation { request, kind })
    }
}

/// The executor overlooks defaults in `@include` and `@skip`, and takes a missing variable for a field that is left out.
fn complete(variables: &mut Variables, operation: &OperationDefinition) -> Result<()> {
    for definition in operation.variable_definitions.iter().map(|definition| &definition.node) {
        let (name, kind) = (&definition.name.node, &definition.var_type.node);
        if let Some(default) = &definition.default_value {
            variables.entry(name.clone()).or_insert_with(|| default.node.clone());
        }
        if !kind.nullable && variables.get(name).is_none_or(|value| *value == Value::Null) {
            return Err(Fault::InvalidRequest(format!("the variable ${name} of the type {kind} needs a value")));
        }
    }
    Ok(())
}

fn chosen<'a>(document: &'a ExecutableDocument, name: Option<&str>) -> Result<&'a OperationDefinition> {
    let mut operations =
        document.operations.iter().filter(|(own, _)| name.is_none() || own.map(|own| own.as_str()) == name);
    match (operations.next(), operations.next()) {
        (Some((_, operation)), None) => Ok(&operation.node),
        _ => Err(Fault::InvalidRequest("operationName must name one operation of the document".into())),
    }
}

impl Operation {
    /// Runs in a task of its own: a client that hangs up must not cut a mutation off between commit and queue.
    /// A query ends soon after, because its reads fail.
    pub async fn execute(self, server: &Arc<Server>, caller: Caller) -> Answer {
        let (start, kind, abandoned) = (Instant::now(), self.kind, server.stop.child_token());
        let _when_dropped = abandoned.clone().drop_guard();
        // A server that stops still answers the queries that it has begun, so they have a token of their own.
        let client_gone = CancellationToken::new();
        let _when_gone = client_gone.clone().drop_guard();
        let share = match kind {
            OperationType::Mutation => caller.tenant.share(Purpose::Changing),
            _ => caller.tenant.share(Purpose::Reading).until(client_gone),
        };
        let span =
            tracing::info_span!("request", tenant = %caller.tenant.id, %kind, name = self.request.operation_name);
        let (schema, (request, dispatcher)) = (server.schema.clone(), self.with_session(server, caller, abandoned));
        let (id, run) =
            (REQUEST_ID.try_get().unwrap_or_default(), async move { dispatcher.drive(schema.execute(request)).await });
        let running = server.requests.spawn(REQUEST_ID.scope(id, share.scope(run)).instrument(span));
        let response = running.await.unwrap_or_else(|panic| Fault::internal(panic).into());
        metrics::histogram!("shelfgraph_request_seconds", "operation" => kind.to_string()).record(start.elapsed());
        response.into()
    }

    pub fn subscribe(self, server: &Arc<Server>, caller: Caller) -> impl Stream<Item = Answer> + use<> {
        let share = caller.tenant.share(Purpose::Reading);
        let (request, dispatcher) = self.with_session(server, caller, server.stop.child_token());
        futures_util::stream::unfold(
            (server.schema.execute_stream(request), dispatcher, share),
            async |(mut events, dispatcher, share)| {
                let event = share.clone().scope(dispatcher.drive(events.next())).await?;
                Some((event.into(), (events, dispatcher, share)))
            },
        )
    }

    fn with_session(self, server: &Arc<Server>, caller: Caller, abandoned: CancellationToken) -> (Request, Dispatcher) {
        let dispatcher = Dispatcher::default();
        let edges = Edges::new(caller.tenant.clone(), self.kind == OperationType::Subscription, &dispatcher);
        (self.request.data(Session { server: server.clone(), caller, edges, abandoned }), dispatcher)
    }
}

/// A response as the specification has it: without `data` if the request was never run.
#[derive(Serialize)]
pub struct Answer {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub data: Option<Value>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub errors: Vec<async_graphql::ServerError>,
}

impl From<Response> for Answer {
    fn from(Response { data, mut errors, .. }: Response) -> Self {
        let was_run = data != Value::Null || errors.iter().any(|error| !error.path.is_empty());
        for error in &mut errors {
            error.extensions.get_or_insert_with(|| Fault::InvalidRequest(String::new()).extensions());
        }
        Self { data: was_run.then_some(data), errors }
    }
}

impl From<Fault> for Answer {
    fn from(fault: Fault) -> Self {
        Response::from(fault).into()
    }
}
