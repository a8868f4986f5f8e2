//! A store on a server, as the destination of an import.

use anyhow::{Result, bail};
use serde::{Deserialize, Serialize};
use serde_json::json;
use shelfgraph_domain::items::ItemPatch;
use shelfgraph_domain::time::Moment;
use shelfgraph_pricefile::{Destination, Objection, Verdict};

use crate::Client;

pub struct Remote<'a> {
    pub client: &'a Client,
    pub store: &'a str,
    pub as_of: Option<Moment>,
    pub force: bool,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Batch<'a> {
    store: &'a str,
    items: Vec<ItemPatch>,
    as_of: Option<String>,
    force: bool,
    dry_run: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Payload {
    pub changed: usize,
    #[serde(default)]
    created: usize,
    user_errors: Vec<UserError>,
}

#[derive(Deserialize)]
struct UserError {
    code: String,
    message: String,
    path: Vec<String>,
}

impl Payload {
    /// Converts the payload to a verdict. Fails if there is an error that is not about a single row.
    pub fn verdict(self) -> Result<Verdict> {
        let objection = |UserError { code, message, path }| match path.get(1).and_then(|index| index.parse().ok()) {
            Some(index) => Ok(Objection { index, is_stale: code == "STALE", message }),
            None => bail!("{message}"),
        };
        let objections = self.user_errors.into_iter().map(objection).collect::<Result<_>>()?;
        Ok(Verdict { created: self.created, changed: self.changed, objections })
    }
}

impl Destination for Remote<'_> {
    type Error = anyhow::Error;

    async fn tags(&self, after: &str) -> Result<Vec<(String, String)>> {
        let query = "query($store: ID!, $after: ID) { itemTags(storeId: $store, after: $after) }";
        let variables = json!({ "store": self.store, "after": Some(after).filter(|after| !after.is_empty()) });
        // The request runs in a task of its own, so that it continues while the previous page is compared.
        let client = self.client.clone();
        tokio::spawn(async move { client.ask_for(query, variables).await }).await?
    }

    async fn set(&self, items: Vec<ItemPatch>, dry_run: bool) -> Result<Verdict> {
        let mutation =
            "mutation($store: ID!, $items: [ItemInput!]!, $asOf: DateTime, $force: Boolean!, $dryRun: Boolean!) {
            itemsSet(storeId: $store, items: $items, asOf: $asOf, force: $force, dryRun: $dryRun) {
                changed created userErrors { code message path } } }";
        let as_of = self.as_of.map(|moment| moment.to_string());
        let batch = Batch { store: self.store, items, as_of, force: self.force, dry_run };
        self.client.ask_for::<Payload>(mutation, batch).await?.verdict()
    }

    async fn delete(&self, ids: Vec<String>) -> Result<usize> {
        let mutation = "mutation($store: ID!, $ids: [ID!]!, $asOf: DateTime) {
            itemsDelete(storeId: $store, itemIds: $ids, asOf: $asOf) { changed userErrors { code message path } } }";
        let variables = json!({ "store": self.store, "ids": ids, "asOf": self.as_of.map(|moment| moment.to_string()) });
        Ok(self.client.ask_for::<Payload>(mutation, variables).await?.verdict()?.changed)
    }
}
