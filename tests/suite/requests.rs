//! The schema, and what a request may be.

use serde_json::json;

use crate::harness::{Place, Shop, Site, codes};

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
    assert_eq!(shop.api.error(&format!("mutation {{ {field} {field} }}")).await, None);
    let hidden = format!("mutation {{ {field} ... on Mutation {{ {field} }} }}");
    assert_eq!(shop.api.error(&hidden).await.as_deref(), Some("INVALID_REQUEST"));
    assert_eq!(shop.api.fetch(&format!("/graphql?query=mutation {{ {field} }}")).await.status(), 405);
    assert_eq!(shop.api.ask("{ communicationPack { version } }", json!({})).await["version"], 2);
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

#[tokio::test]
async fn every_type_field_argument_and_value_has_a_description() {
    let site = Site::start().await;
    let query = "{ __schema { types { name description enumValues { name description } inputFields { name description }
        fields { name description args { name description } } } } }";
    fn undescribed(part: &serde_json::Value, above: &str) -> Vec<String> {
        let name = format!("{above}.{}", part["name"].as_str().unwrap());
        let lists =
            ["fields", "args", "inputFields", "enumValues"].into_iter().filter_map(|list| part[list].as_array());
        let below = lists.flatten().flat_map(|part| undescribed(part, &name));
        Vec::from_iter(below.chain(part["description"].is_null().then(|| name.clone())))
    }
    let schema = site.operator.ask(query, json!({})).await;
    let own =
        schema["types"].as_array().unwrap().iter().filter(|each| !each["name"].as_str().unwrap().starts_with("__"));
    assert_eq!(Vec::from_iter(own.flat_map(|each| undescribed(each, ""))), [""; 0]);
}

#[tokio::test]
async fn the_operator_sets_limits_and_what_was_accepted_under_higher_ones_still_works() {
    let mut site = Site::start_with(Place::new().await, 1, &[("SHELFGRAPH_LIMIT", "expression-bytes=9000")]).await;
    let shop = Shop::open(&site, "chain", "SIMULATOR").await;
    let long =
        json!([{ "id": "long", "condition": format!("item.name != '{}'", "x".repeat(5_000)), "designIds": ["plain"] }]);
    shop.pack(long.clone()).await;
    site.stop("TERM").await;

    let site =
        Site::start_with(site.place, 1, &[("SHELFGRAPH_LIMIT", "mutation-rows=2,query-aliases=1,upload-bytes=999")])
            .await;
    let shop = Shop { api: site.operator.with_key(&shop.api.key), ..shop };
    shop.stock_milk().await;
    assert_eq!(shop.esl("e1").await["link"]["studio"]["scenario"]["id"], "long");
    assert_eq!(codes(&shop.try_pack(long).await), ["INVALID_RULE"]);
    assert_eq!(codes(&shop.try_items(json!([{ "itemId": 1 }, { "itemId": 2 }, { "itemId": 3 }])).await), ["TOO_LARGE"]);
    assert_eq!(shop.api.error("{ a: __typename b: __typename }").await.as_deref(), Some("TOO_LARGE"));
    let form = reqwest::multipart::Form::new().text("operations", "x".repeat(2_000));
    let upload = shop.api.http.post(shop.api.url("/graphql")).bearer_auth(&shop.api.key).multipart(form);
    assert_eq!(upload.send().await.unwrap().status(), 413);
}

#[tokio::test]
async fn a_key_over_its_rate_is_told_to_retry_and_holds_up_no_other() {
    let site = Site::start_with(Place::new().await, 0, &[("SHELFGRAPH_LIMIT", "requests-a-second=1")]).await;
    let key = site.operator.mutate("tenantCreate", json!({ "id: ID!": "busy" }), "secret").await;
    let busy = site.operator.with_key(key["secret"].as_str().unwrap());
    let ask = async || Some(busy.fetch("/graphql?query={__typename}").await).filter(|answer| answer.status() == 429);
    let refused = crate::harness::until("a refusal", ask).await;
    assert_eq!(refused.headers()["retry-after"], "1");
    assert_eq!(refused.json::<serde_json::Value>().await.unwrap()["errors"][0]["extensions"]["code"], "RATE_LIMITED");
    assert_eq!(site.operator.error("{ __typename }").await, None);
}

#[tokio::test]
async fn only_listed_origins_are_let_in_and_long_answers_are_compressed() {
    let site = Site::start_with(Place::new().await, 0, &[("SHELFGRAPH_CORS_ORIGIN", "https://shop.example/")]).await;
    let api = &site.operator;
    for (origin, allowed) in [("https://shop.example", true), ("https://shop.example.org", false)] {
        let preflight = api.http.request(reqwest::Method::OPTIONS, api.url("/graphql")).header("origin", origin);
        let answer = preflight.header("access-control-request-method", "POST").send().await.unwrap();
        assert_eq!(answer.headers().contains_key("access-control-allow-origin"), allowed);
    }
    let types = api.http.get(api.url("/graphql?query={__schema{types{description}}}")).bearer_auth(&api.key);
    assert_eq!(types.header("accept-encoding", "gzip").send().await.unwrap().headers()["content-encoding"], "gzip");
}

#[tokio::test]
async fn a_required_variable_must_have_a_value() {
    let (_site, shop) = Shop::with_milk().await;
    let query =
        r#"mutation($p: Decimal!) { itemsSet(storeId: "s", items: [{ itemId: "milk", price: $p }]) { changed } }"#;
    for variables in [json!({}), json!({ "p": null })] {
        assert_eq!(shop.api.raw(query, variables).await["errors"][0]["extensions"]["code"], "INVALID_REQUEST");
    }
    assert_eq!(shop.item("milk", "price").await["price"], "1.29");
}
