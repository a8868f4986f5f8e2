//! GraphQL over HTTP.

use anyhow::{Context, Result, bail};
use serde_json::{Value, json};

#[derive(Clone)]
pub struct Client {
    http: reqwest::Client,
    pub url: String,
    pub key: String,
}

impl Client {
    pub fn new(url: String, key: String) -> Result<Self> {
        Ok(Self { http: reqwest::Client::builder().build()?, url, key })
    }

    /// For a server on this machine, which no proxy should stand before.
    pub fn local(url: String, key: String) -> Result<Self> {
        Ok(Self { http: reqwest::Client::builder().no_proxy().build()?, url, key })
    }

    /// The value of the operation's one root field.
    pub async fn ask(&self, query: &str, variables: Value) -> Result<Value> {
        let request = self.http.post(format!("{}/graphql", self.url)).bearer_auth(&self.key);
        let response = request.json(&json!({ "query": query, "variables": variables })).send().await;
        let answer: Value = response.with_context(|| format!("cannot reach {}", self.url))?.json().await?;
        if let Some(message) = answer["errors"][0]["message"].as_str() {
            bail!("{message}");
        }
        answer["data"]
            .as_object()
            .and_then(|fields| fields.values().next().cloned())
            .context("the server's answer is empty")
    }

    /// A mutation of which nothing may be refused.
    pub async fn change(&self, mutation: &str, variables: Value) -> Result<()> {
        match self.ask(mutation, variables).await?["userErrors"][0]["message"].as_str() {
            Some(message) => bail!("{message}"),
            None => Ok(()),
        }
    }
}
