//! Exports a store's display history.

use std::io::Write;

use anyhow::{Context, Result};
use serde_json::{Value, json};

use crate::Client;

/// `filter` is a `DisplayFilter`.
pub async fn write(client: &Client, store: &str, filter: &Value, out: &mut impl Write) -> Result<()> {
    let query = "query($store: ID!, $filter: DisplayFilter, $after: String) { store(id: $store) {
        displayHistory(filter: $filter, after: $after) { csv pageInfo { hasNextPage endCursor } } } }";
    let mut after = Value::Null;
    loop {
        let page =
            client.ask(query, json!({ "store": store, "filter": filter, "after": after })).await?["displayHistory"]
                .take();
        out.write_all(page["csv"].as_str().with_context(|| format!("there is no store {store}"))?.as_bytes())?;
        if page["pageInfo"]["hasNextPage"] != true {
            return Ok(());
        }
        after = page["pageInfo"]["endCursor"].clone();
    }
}
