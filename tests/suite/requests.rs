//! The schema, and what a request may be.

use serde_json::json;

use crate::harness::{Shop, codes};

#[test]
fn schema_graphql_is_the_schema_that_is_served() {
    assert!(
        include_str!("../../schema.graphql") == shelfgraph_api::schema_text(),
        "run: cargo run -- schema > schema.graphql"
    );
}

#[tokio::test]
async fn what_is_past_a_limit_is_refused_and_the_server_goes_on() {
    let (_site, shop) = Shop::with_milk().await;
    let doubling =
        Vec::from_iter((0..25).map(|n| format!("fragment f{n} on Query {{ ...f{0} ...f{0} }}", n + 1))).join(" ");
    for query in [
        format!("{{ ...f0 }} {doubling} fragment f25 on Query {{ __typename }}"),
        "{ ...loop } fragment loop on Query { ...loop }".to_owned(),
        format!(
            "{{ store(id: \"s\") {{ {} id {} }} }}",
            "esls(first: 1000) { nodes { store { ".repeat(3),
            "} } }".repeat(3)
        ),
        format!("{{ design(id: {}) {{ id }} }}", "[".repeat(100_000)),
        "{ store(id: \"s\") { esls(first: 1001) { totalCount } } }".to_owned(),
    ] {
        assert_eq!(shop.api.error(&query).await.as_deref(), Some("TOO_LARGE"), "{query:.80}");
    }
    assert_eq!(codes(&shop.try_items((0..10_001).map(|n| json!({ "itemId": n })).collect()).await), ["TOO_LARGE"]);
    assert_eq!(
        codes(&shop.try_items(json!([{ "itemId": "x", "properties": { "text": "x".repeat(70_000) } }])).await),
        ["TOO_LARGE"]
    );
    assert_eq!(shop.api.error(&format!("{{ design(id: \"{}\") {{ id }} }}", "{".repeat(500))).await, None);
}

#[tokio::test]
async fn a_mutation_never_runs_twice_or_from_a_link() {
    let (_site, shop) = Shop::with_milk().await;
    let field = "communicationPackPublish(scenarios: []) { userErrors { code } }";
    assert_eq!(shop.api.error(&format!("mutation {{ {field} {field} }}")).await.as_deref(), Some("INVALID_REQUEST"));
    assert_eq!(shop.api.fetch(&format!("/graphql?query=mutation {{ {field} }}")).await.status(), 405);
    assert_eq!(shop.api.ask("{ communicationPack { version } }", json!({})).await["version"], 1);
}

#[tokio::test]
async fn a_variables_default_holds_in_a_directive() {
    let (_site, shop) = Shop::with_milk().await;
    let store = shop
        .api
        .ask(
            "query($named: Boolean = true) { store(id: \"s\") { name @include(if: $named) id @skip(if: $named) } }",
            json!({}),
        )
        .await;
    assert_eq!(store, json!({ "name": "s" }));
}

#[tokio::test]
async fn a_store_with_a_mistake_in_its_settings_is_not_made() {
    let (_site, shop) = Shop::with_milk().await;
    for (field, value) in [
        ("locale", json!("de_DE!")),
        ("currency", json!("EURO")),
        ("timeZone", json!("Berlin")),
        ("timeZone", json!(null)),
        ("id", json!("a/b")),
    ] {
        let mut input = json!({ "id": "new", "locale": "de-DE", "currency": "EUR", "timeZone": "UTC" });
        input[field] = value;
        let refused = shop.api.attempt("storeSet", json!({ "input: StoreInput!": input }), "").await;
        assert_eq!(refused["userErrors"][0]["path"], json!(["input", field]));
    }
    assert_eq!(codes(&Shop { store: "new", ..shop }.try_items(json!([])).await), ["STORE_NOT_FOUND"]);
}
