//! Checks and runs a GraphQL request. HTTP and WebSocket requests both reach the schema through this module.

mod arguments;
mod fields;
mod meter;
mod plain_page;
mod repeats;
mod size;
mod text;
mod tokens;
mod weight;

use std::sync::Arc;
use std::time::Instant;

use async_graphql::parser::parse_query;
use async_graphql::parser::types::{ExecutableDocument, OperationDefinition, OperationType};
use async_graphql::{Request, Response, Value, Variables};
use futures_util::{Stream, StreamExt};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use shelfgraph_domain::limits;
use shelfgraph_domain::refusal::{Refusal, at_most};
use shelfgraph_storage::{Caller, Purpose, REQUEST_ID, with_allowance};
use tokio_util::sync::CancellationToken;
use tracing::Instrument;

use self::arguments::Sizes;
pub use self::fields::MeterFields;
pub use self::meter::Meter;
pub use self::plain_page::PlainPage;
pub use self::text::Text;
use crate::Server;
use crate::fault::{Fault, Result};
use crate::loaders::{Dispatcher, Edges};
use crate::memory_pool::Hold;
use crate::schema::Schema;
use crate::schema::upload::Files;
use crate::session::Session;

/// A document that cannot run is answered with at most this many of its mistakes.
const MISTAKES: usize = 100;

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
    #[serde(skip)]
    pub files_hold: Option<Hold>,
}

/// A request that is within the limits.
pub struct Operation {
    request: Request,
    pub kind: OperationType,
    meter: Arc<Meter>,
    meters_fields: bool,
}

/// Parses JSON. It first waits until there is memory for the parsed values, and for one copy of them.
pub async fn from_json<T: DeserializeOwned>(json: &[u8], meter: &Meter) -> Result<T> {
    let size = size::of_json(json);
    meter.admit(size, size).await?;
    serde_json::from_slice(json).map_err(|error| {
        Fault::InvalidRequest(format!("this is not a GraphQL request in JSON: {:.500}", error.to_string()))
    })
}

impl Parameters {
    pub async fn prepare(self, meter: &Arc<Meter>) -> Result<Operation> {
        meter.admit(tokens::check(&self.query)?, 0).await?;
        let mut document = parse_query(&self.query).map_err(|error| Fault::InvalidRequest(error.to_string()))?;
        let operation = chosen(&document, self.operation_name.as_deref())?;
        let mut variables = self.variables.unwrap_or_default();
        complete(&mut variables, operation)?;
        let kind = operation.ty;
        let sizes = Sizes::of(&variables);
        let needs = weight::check(&document, &variables, &sizes)?;
        meter.admit(needs.arguments, if kind == OperationType::Subscription { 0 } else { needs.answer }).await?;
        let may_be_plain = kind == OperationType::Query && !needs.is_light && needs.is_light_but_for_pages;
        let page = may_be_plain.then(|| PlainPage::of(&document, &operation.selection_set.node, meter)).flatten();
        let meters_fields = !needs.is_light && page.is_none();
        repeats::merge(&mut document)?;
        let mut request = Request::new("").variables(variables);
        request.operation_name = self.operation_name;
        request.data.insert(self.files);
        if let Some(hold) = self.files_hold {
            request.data.insert(hold);
        }
        if let Some(page) = page {
            meter.add_answer(needs.answer, 0)?;
            request.data.insert(page);
        }
        if meters_fields {
            request.data.insert(meter.clone());
            request.data.insert(sizes);
        }
        request.set_parsed_query(document);
        Ok(Operation { request, kind, meter: meter.clone(), meters_fields })
    }
}

/// Fills in the defaults of variables, and refuses a required variable that has no value. The executor ignores defaults
/// in `@include` and `@skip`, and treats a missing variable as a field that is left out.
fn complete(variables: &mut Variables, operation: &OperationDefinition) -> Result<()> {
    at_most(operation.variable_definitions.len(), limits::QUERY_SELECTIONS.get(), "variables")?;
    for definition in operation.variable_definitions.iter().map(|definition| &definition.node) {
        let name = &definition.name.node;
        let kind = &definition.var_type.node;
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
    /// Runs the operation in a task of its own, because a client that disconnects must not stop a mutation between its
    /// commit and the queuing of its tasks. A query ends soon after its client has gone, because its reads fail.
    pub async fn execute(self, server: &Arc<Server>, caller: Caller) -> Answer {
        let start = Instant::now();
        let kind = self.kind;
        let abandoned = server.stop.child_token();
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
        let schema = self.schema(server).clone();
        // Only a query's reads are metered here. A mutation reads a part at a time and keeps none of it, except for
        // what it loads through edges.
        let allowance = (kind == OperationType::Query).then(|| self.meter.clone() as _);
        let (request, dispatcher) = self.with_session(server, caller, abandoned);
        let id = REQUEST_ID.try_get().unwrap_or_default();
        let run = async move { with_allowance(allowance, dispatcher.drive(schema.execute(request))).await };
        let running = server.requests.spawn(REQUEST_ID.scope(id, share.scope(run)).instrument(span));
        let response = running.await.unwrap_or_else(|panic| Fault::internal(panic).into());
        metrics::histogram!("shelfgraph_request_seconds", "operation" => kind.to_string()).record(start.elapsed());
        response.into()
    }

    pub fn subscribe(self, server: &Arc<Server>, caller: Caller) -> impl Stream<Item = Answer> + use<> {
        let schema = self.schema(server);
        let share = caller.tenant.share(Purpose::Reading);
        let (request, dispatcher) = self.with_session(server, caller, server.stop.child_token());
        futures_util::stream::unfold(
            (schema.execute_stream(request), dispatcher, share),
            async |(mut events, dispatcher, share)| {
                let event = share.clone().scope(dispatcher.drive(events.next())).await?;
                Some((event.into(), (events, dispatcher, share)))
            },
        )
    }

    fn schema<'a>(&self, server: &'a Server) -> &'a Schema {
        if self.meters_fields { &server.metered_schema } else { &server.schema }
    }

    fn with_session(self, server: &Arc<Server>, caller: Caller, abandoned: CancellationToken) -> (Request, Dispatcher) {
        let dispatcher = Dispatcher::default();
        let is_patient = self.kind == OperationType::Subscription;
        let edges = Edges::new(caller.tenant.clone(), is_patient, self.meter, &dispatcher);
        (self.request.data(Session { server: server.clone(), caller, edges, abandoned }), dispatcher)
    }
}

/// Returns the fault for an answer that the meter has stopped. For a mutation, the message adds that it may have been
/// applied, because the mutation has still run.
pub fn cut_off(mut fault: Fault, kind: OperationType) -> Fault {
    if kind == OperationType::Mutation
        && let Fault::Busy(message) | Fault::Refused(Refusal { message, .. }) = &mut fault
    {
        message.push_str("; its mutations may have been applied");
    }
    fault
}

/// A response in the form that the GraphQL specification defines. It has no `data` if the request was never run.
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
        if !was_run {
            errors.truncate(MISTAKES);
        }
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
