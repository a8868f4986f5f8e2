//! GraphQL over HTTP.

use std::convert::Infallible;
use std::sync::Arc;

use async_graphql::parser::types::OperationType;
use axum::body::Body;
use axum::extract::{Query, Request, State};
use axum::http::request::Parts;
use axum::http::{Extensions, HeaderValue, Method, StatusCode, header};
use axum::response::{IntoResponse, Response};
use futures_util::stream;
use serde::Deserialize;
use shelfgraph_domain::limits;
use shelfgraph_storage::Caller;

use super::body::Arriving;
use super::connection::Peer;
use super::{Shared, multipart, socket, text_of};
use crate::Server;
use crate::fault::{Fault, Result};
use crate::request::{Answer, Meter, Parameters, Text, cut_off, from_json};

const STRICT_TYPE: &str = "application/graphql-response+json";

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct InUrl {
    query: String,
    operation_name: Option<String>,
    variables: Option<String>,
    extensions: Option<String>,
}

pub async fn post(State(server): Shared, request: Request) -> Result<Response> {
    let (head, body) = request.into_parts();
    let caller = server.authenticate(text_of(&head.headers, header::AUTHORIZATION)).await?;
    let _connection = peer(&head.extensions)?.work_for(&caller)?;
    let meter = Meter::new(&caller);
    let kind = text_of(&head.headers, header::CONTENT_TYPE).unwrap_or_default();
    let is = |name: &str| kind.get(..name.len()).is_some_and(|start| start.eq_ignore_ascii_case(name));
    let parameters = if is("application/json") {
        let mut body = Arriving::admit(body, "a request", limits::REQUEST_BYTES.get(), &caller).await?;
        from_json(&body.read_to_end().await?, &meter).await?
    } else if is("multipart/form-data") {
        let body = Arriving::admit(body, "an upload", limits::UPLOAD_BYTES.get(), &caller).await?;
        Box::pin(multipart::read(kind, body, &meter)).await?
    } else {
        let fault = Fault::InvalidRequest("send the request as Content-Type: application/json".into());
        return Ok((StatusCode::UNSUPPORTED_MEDIA_TYPE, fault).into_response());
    };
    answer(&server, caller, parameters, &meter, &head).await
}

pub async fn get(State(server): Shared, mut request: Request) -> Result<Response> {
    let peer = peer(request.extensions())?.clone();
    if let Some(response) = socket::accept(&server, &peer, &mut request) {
        return Ok(response);
    }
    let (head, _) = request.into_parts();
    let caller = server.authenticate(text_of(&head.headers, header::AUTHORIZATION)).await?;
    let _connection = peer.work_for(&caller)?;
    let meter = Meter::new(&caller);
    let Query::<InUrl>(url) =
        Query::try_from_uri(&head.uri).map_err(|error| Fault::InvalidRequest(error.body_text()))?;
    let parameters = Parameters {
        query: url.query,
        files: Default::default(),
        files_hold: None,
        operation_name: url.operation_name,
        variables: from_json(url.variables.as_deref().unwrap_or("null").as_bytes(), &meter).await?,
        _extensions: from_json(url.extensions.as_deref().unwrap_or("null").as_bytes(), &meter).await?,
    };
    answer(&server, caller, parameters, &meter, &head).await
}

fn peer(extensions: &Extensions) -> Result<&Arc<Peer>> {
    extensions.get().ok_or_else(|| Fault::internal("the routes were not served by `serve`"))
}

async fn answer(
    server: &Arc<Server>,
    caller: Caller,
    parameters: Parameters,
    meter: &Arc<Meter>,
    head: &Parts,
) -> Result<Response> {
    let is_strict = text_of(&head.headers, header::ACCEPT).is_some_and(|accepted| accepted.contains(STRICT_TYPE));
    let refuse = |fault| match fault {
        Fault::Busy(_) => Err(fault),
        _ => respond(&fault.into(), meter, is_strict),
    };
    let operation = match parameters.prepare(meter).await {
        Ok(operation) => operation,
        Err(fault) => return refuse(fault),
    };
    let kind = operation.kind;
    if kind == OperationType::Mutation && head.method == Method::GET {
        let fault = Fault::InvalidRequest("send a mutation with POST".into());
        return Ok((StatusCode::METHOD_NOT_ALLOWED, [(header::ALLOW, "POST")], fault).into_response());
    } else if kind == OperationType::Subscription {
        let cure = "subscribe over a WebSocket, with the protocol graphql-transport-ws";
        return refuse(Fault::InvalidRequest(cure.into()));
    }
    let answer = operation.execute(server, caller).await;
    meter.end_work().and_then(|()| respond(&answer, meter, is_strict)).or_else(|fault| match kind {
        // The operation has run, so the status must not make a proxy send the request again.
        OperationType::Mutation => {
            respond(&Answer { data: Some(Default::default()), ..cut_off(fault, kind).into() }, meter, is_strict)
        }
        _ => refuse(fault),
    })
}

fn respond(answer: &Answer, meter: &Meter, is_strict: bool) -> Result<Response> {
    let status = if is_strict && answer.data.is_none() { StatusCode::BAD_REQUEST } else { StatusCode::OK };
    let kind = HeaderValue::from_static(match is_strict {
        true => "application/graphql-response+json; charset=utf-8",
        false => "application/json; charset=utf-8",
    });
    let text = Text::of(answer, meter)?;
    if text.first_pieces.is_empty() {
        return Ok((status, [(header::CONTENT_TYPE, kind)], Body::from(text.last_piece)).into_response());
    }
    let headers = [(header::CONTENT_TYPE, kind), (header::CONTENT_LENGTH, text.bytes().into())];
    let Text { first_pieces, last_piece, mut hold } = text;
    let pieces = first_pieces.into_iter().chain([last_piece]).map(move |piece| {
        hold.shrink_to(hold.amount().saturating_sub(piece.len()));
        Ok::<_, Infallible>(piece)
    });
    Ok((status, headers, Body::from_stream(stream::iter(pieces))).into_response())
}
