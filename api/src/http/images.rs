//! Serves images by signed URL, because an `<img>` cannot send a header. A URL gives access to one exact image only.

use axum::extract::{Path, State};
use axum::http::{StatusCode, Uri, header};
use axum::response::{IntoResponse, Response};
use shelfgraph_domain::labels::{Hash, Layer};
use shelfgraph_storage::{EslKey, StoreKey};

use super::Shared;
use crate::Server;
use crate::fault::{Fault, Result};

pub fn signed_url(server: &Server, store: StoreKey, esl: EslKey, slot: usize, hash: Hash) -> String {
    let path = format!("/images/{store}/{esl}/{slot}/{hash}.png");
    format!("{path}?signature={}", signature(server, &path))
}

fn signature(server: &Server, path: &str) -> blake3::Hash {
    blake3::keyed_hash(&server.image_key, path.as_bytes())
}

pub async fn get(
    State(server): Shared,
    Path((store, esl, slot, file)): Path<(StoreKey, EslKey, usize, String)>,
    uri: Uri,
) -> Result<Response> {
    let given = uri.query().and_then(|query| blake3::Hash::from_hex(query.strip_prefix("signature=")?).ok());
    // `blake3::Hash` compares in constant time.
    if given != Some(signature(&server, uri.path())) {
        return Err(Fault::Forbidden("this image URL's signature is wrong".into()));
    }
    let stored = server.storage.signed_image(store, esl, slot).await?;
    let Some(stored) = stored.filter(|stored| {
        stored.page.layer(Layer::at(slot).1).is_some_and(|image| file == format!("{}.png", image.hash))
    }) else {
        return Ok((StatusCode::NOT_FOUND, "this ESL now has another image; ask for its url again\n").into_response());
    };
    let headers =
        [(header::CONTENT_TYPE, "image/png"), (header::CACHE_CONTROL, "private, max-age=31536000, immutable")];
    Ok((headers, stored.png.to_vec()).into_response())
}
