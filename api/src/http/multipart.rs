//! Requests with files, by the GraphQL multipart request specification.

use std::collections::HashMap;

use axum::body::Bytes;
use axum::extract::multipart::MultipartError;
use axum::extract::{FromRequest, Multipart, Request};
use axum::http::StatusCode;
use serde_json::Value;
use shelfgraph_domain::limits;
use shelfgraph_domain::refusal::{Code, Refusal, at_most};

use super::graphql::from_json;
use crate::fault::{Fault, Result};
use crate::request::Parameters;

/// Each file's place in the variables gets the name of its part.
pub async fn read(request: Request) -> Result<Parameters> {
    let invalid = |cause: &str| Fault::InvalidRequest(format!("this is not a GraphQL multipart request: {cause}"));
    let unreadable = |error: MultipartError| match error.status() {
        StatusCode::PAYLOAD_TOO_LARGE => {
            Refusal::new(Code::TooLarge, format!("an upload may have at most {} bytes", limits::UPLOAD_BYTES.get()))
                .into()
        }
        _ => invalid(&error.body_text()),
    };
    let mut form = Multipart::from_request(request, &()).await.map_err(|error| invalid(&error.body_text()))?;
    let mut parts = HashMap::<String, Bytes>::new();
    while let Some(part) = form.next_field().await.map_err(unreadable)? {
        at_most(parts.len(), limits::MUTATION_ROWS.get(), "parts in one request")?;
        parts.insert(part.name().unwrap_or_default().to_owned(), part.bytes().await.map_err(unreadable)?);
    }
    let mut json = |name: &str| -> Result<Bytes> {
        let part = parts.remove(name).ok_or_else(|| invalid(&format!("it has no part called {name}")))?;
        at_most(part.len(), limits::REQUEST_BYTES.get(), "bytes of JSON")?;
        Ok(part)
    };
    let mut operation: Value = from_json(&json("operations")?)?;
    for (name, places) in from_json::<HashMap<String, Vec<String>>>(&json("map")?)? {
        for place in places {
            let variable = operation.pointer_mut(&format!("/{}", place.replace('.', "/")));
            *variable.ok_or_else(|| invalid("its map names a variable that its operations lack"))? =
                name.as_str().into();
        }
    }
    let parameters = serde_json::from_value(operation).map_err(|error| invalid(&error.to_string()))?;
    Ok(Parameters { files: parts, ..parameters })
}
