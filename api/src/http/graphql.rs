//! GraphQL over HTTP.

use std::sync::Arc;

use async_graphql::parser::types::OperationType;
use axum::Json;
use axum::body::to_bytes;
use axum::extract::ws::WebSocketUpgrade;
use axum::extract::ws::rejection::WebSocketUpgradeRejection;
use axum::extract::{Query, Request, State};
use axum::http::{HeaderMap, Method, StatusCode, Uri, header};
use axum::response::{IntoResponse, Response};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use shelfgraph_domain::limits;
use shelfgraph_domain::refusal::{Code, Refusal};
use shelfgraph_storage::Caller;

use super::{Shared, multipart, socket, text_of};
use crate::Server;
use crate::fault::{Fault, Result};
use crate::request::{Answer, Parameters};

const STRICT_TYPE: &str = "application/graphql-response+json";

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct InUrl {
    query: String,
    operation_name: Option<String>,
    variables: Option<String>,
    extensions: Option<String>,
}

pub async fn post(State(server): Shared, headers: HeaderMap, request: Request) -> Result<Response> {
    let caller = server.authenticate(text_of(&headers, header::AUTHORIZATION)).await?;
    let kind = text_of(&headers, header::CONTENT_TYPE).unwrap_or_default().to_ascii_lowercase();
    let parameters = if kind.starts_with("application/json") {
        let limit = limits::REQUEST_BYTES.get();
        let too_large = |_| Refusal::new(Code::TooLarge, format!("a request may have at most {limit} bytes"));
        from_json(&to_bytes(request.into_body(), limit).await.map_err(too_large)?)?
    } else if kind.starts_with("multipart/form-data") {
        multipart::read(request).await?
    } else {
        let fault = Fault::InvalidRequest("send the request as Content-Type: application/json".into());
        return Ok((StatusCode::UNSUPPORTED_MEDIA_TYPE, fault).into_response());
    };
    Ok(answer(&server, caller, parameters, &Method::POST, &headers).await)
}

pub async fn get(
    State(server): Shared,
    upgrade: Result<WebSocketUpgrade, WebSocketUpgradeRejection>,
    headers: HeaderMap,
    uri: Uri,
) -> Result<Response> {
    if let Ok(upgrade) = upgrade {
        return Ok(socket::accept(server, upgrade));
    }
    let caller = server.authenticate(text_of(&headers, header::AUTHORIZATION)).await?;
    let Query::<InUrl>(url) = Query::try_from_uri(&uri).map_err(|error| Fault::InvalidRequest(error.body_text()))?;
    let parameters = Parameters {
        query: url.query,
        files: Default::default(),
        operation_name: url.operation_name,
        variables: from_json(url.variables.as_deref().unwrap_or("null").as_bytes())?,
        _extensions: from_json(url.extensions.as_deref().unwrap_or("null").as_bytes())?,
    };
    Ok(answer(&server, caller, parameters, &Method::GET, &headers).await)
}

pub fn from_json<T: DeserializeOwned>(json: &[u8]) -> Result<T> {
    serde_json::from_slice(json)
        .map_err(|error| Fault::InvalidRequest(format!("this is not a GraphQL request in JSON: {error}")))
}

async fn answer(
    server: &Arc<Server>,
    caller: Caller,
    parameters: Parameters,
    method: &Method,
    headers: &HeaderMap,
) -> Response {
    let answer: Answer = match parameters.prepare() {
        Ok(operation) if operation.kind == OperationType::Mutation && method == Method::GET => {
            let fault = Fault::InvalidRequest("send a mutation with POST".into());
            return (StatusCode::METHOD_NOT_ALLOWED, [(header::ALLOW, "POST")], fault).into_response();
        }
        Ok(operation) if operation.kind == OperationType::Subscription => {
            Fault::InvalidRequest("subscribe over a WebSocket, with the protocol graphql-transport-ws".into()).into()
        }
        Ok(operation) => operation.execute(server, caller).await,
        Err(fault) => fault.into(),
    };
    let is_strict = text_of(headers, header::ACCEPT).is_some_and(|accepted| accepted.contains(STRICT_TYPE));
    let status = if is_strict && answer.data.is_none() { StatusCode::BAD_REQUEST } else { StatusCode::OK };
    let kind = format!("{}; charset=utf-8", if is_strict { STRICT_TYPE } else { "application/json" });
    (status, [(header::CONTENT_TYPE, kind)], Json(answer)).into_response()
}
