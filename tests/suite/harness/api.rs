//! GraphQL over HTTP, with one key.

use std::sync::{Arc, RwLock};

use reqwest::multipart::{Form, Part};
use serde_json::{Value, json};

#[derive(Clone)]
pub struct Api {
    pub http: reqwest::Client,
    /// Shared by every key's client, since a server that starts again gets a new port.
    url: Arc<RwLock<String>>,
    pub key: String,
    /// Sends a request again while the server or its database is away.
    insists: bool,
}

/// The codes of a payload's user errors, or of an ESL's problems.
pub fn codes(holder: &Value) -> Vec<&str> {
    ["userErrors", "problems"]
        .iter()
        .filter_map(|list| holder[list].as_array())
        .flatten()
        .map(|each| each["code"].as_str().unwrap())
        .collect()
}

/// What each entry of a list, or each node of a connection, has at a JSON pointer.
pub fn column(list: &Value, pointer: &str) -> Value {
    let entries = list.get("nodes").unwrap_or(list).as_array().unwrap_or_else(|| panic!("{list}"));
    entries.iter().map(|entry| entry.pointer(pointer).cloned().unwrap_or_default()).collect()
}

impl Api {
    pub fn new(url: String, key: &str) -> Self {
        #[expect(deprecated, reason = "the database drivers use ring, and a second provider would double the build")]
        let _ = rustls::crypto::ring::default_provider().install_default();
        Self {
            http: reqwest::Client::builder().no_proxy().build().unwrap(),
            url: Arc::new(url.into()),
            key: key.into(),
            insists: false,
        }
    }

    pub fn with_key(&self, key: &str) -> Self {
        Self { key: key.into(), ..self.clone() }
    }

    pub fn insisting(self) -> Self {
        Self { insists: true, ..self }
    }

    pub fn moves_to(&self, url: String) {
        *self.url.write().unwrap() = url;
    }

    pub fn url(&self, path: &str) -> String {
        format!("{}{path}", self.url.read().unwrap())
    }

    pub async fn fetch(&self, path: &str) -> reqwest::Response {
        self.http.get(self.url(path)).bearer_auth(&self.key).send().await.unwrap()
    }

    /// The whole answer, errors and all.
    pub async fn raw(&self, query: &str, variables: Value) -> Value {
        let body = json!({ "query": query, "variables": variables });
        super::until("an answer", async || {
            let answer = async {
                self.http
                    .post(self.url("/graphql"))
                    .bearer_auth(&self.key)
                    .json(&body)
                    .send()
                    .await?
                    .json::<Value>()
                    .await
            };
            match answer.await {
                answer if !self.insists => Some(answer.unwrap()),
                answer => answer.ok().filter(|answer| answer["errors"][0]["extensions"]["retryable"] != true),
            }
        })
        .await
    }

    /// The code of the first top-level error, if there is one.
    pub async fn error(&self, query: &str) -> Option<String> {
        self.raw(query, json!({})).await["errors"][0]["extensions"]["code"].as_str().map(Into::into)
    }

    /// The one root field's value.
    pub async fn ask(&self, query: &str, variables: Value) -> Value {
        let answer = self.raw(query, variables).await;
        assert!(answer["errors"].is_null(), "{query}\n{answer}");
        answer["data"].as_object().unwrap().values().next().unwrap().clone()
    }

    /// `arguments` maps each `name: Type` to its value.
    pub async fn attempt(&self, mutation: &str, arguments: Value, fields: &str) -> Value {
        let arguments = arguments.as_object().unwrap();
        let name = |declared: &str| declared.split(':').next().unwrap().to_owned();
        let declared = Vec::from_iter(arguments.keys().map(|declared| format!("${declared}"))).join(", ");
        let passed = Vec::from_iter(arguments.keys().map(|declared| format!("{0}: ${0}", name(declared)))).join(", ");
        let query = format!(
            "mutation({declared}) {{ {mutation}({passed}) {{ {fields} userErrors {{ code message path }} }} }}"
        );
        self.ask(&query, arguments.iter().map(|(declared, value)| (name(declared), value.clone())).collect()).await
    }

    /// Nothing may be refused.
    pub async fn mutate(&self, mutation: &str, arguments: Value, fields: &str) -> Value {
        accepted(self.attempt(mutation, arguments, fields).await)
    }

    /// `mutation` has the variable `$file`.
    pub async fn upload(&self, mutation: &str, file: Vec<u8>) -> Value {
        let operations =
            json!({ "query": format!("mutation($file: Upload!) {{ {mutation} }}"), "variables": { "file": null } });
        let form = Form::new().text("operations", operations.to_string()).text("map", r#"{"0":["variables.file"]}"#);
        let request = self
            .http
            .post(self.url("/graphql"))
            .bearer_auth(&self.key)
            .multipart(form.part("0", Part::bytes(file).file_name("file")));
        let answer: Value = request.send().await.unwrap().json().await.unwrap();
        answer["data"].as_object().unwrap_or_else(|| panic!("{answer}")).values().next().unwrap().clone()
    }

    /// The value on the line of `/metrics` that starts with `series`.
    pub async fn metric(&self, series: &str) -> Option<f64> {
        let text = self.fetch("/metrics").await.text().await.unwrap();
        text.lines().find_map(|line| line.strip_prefix(series)?.strip_prefix(' ')?.parse().ok())
    }
}

pub fn accepted(payload: Value) -> Value {
    assert_eq!(payload["userErrors"], json!([]));
    payload
}
