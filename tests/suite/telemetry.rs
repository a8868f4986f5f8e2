//! JSON logs, and traces.

use std::sync::{Arc, Mutex};

use axum::body::Bytes;
use serde_json::{Value, json};

use crate::harness::{KEY, Place, Process, Shop, Site, until};

#[tokio::test]
async fn one_change_can_be_followed_from_its_request_to_its_receipt_and_no_key_is_logged() {
    let exported = Arc::new(Mutex::new(Vec::new()));
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let collector = format!("http://{}", listener.local_addr().unwrap());
    let sink = exported.clone();
    let collect = axum::routing::post(async move |spans: Bytes| sink.lock().unwrap().extend(spans));
    tokio::spawn(axum::serve(listener, axum::Router::new().route("/v1/traces", collect)).into_future());
    let settings = [
        ("SHELFGRAPH_OTLP_ENDPOINT", &*collector),
        ("OTEL_BSP_SCHEDULE_DELAY", "50"),
        ("SHELFGRAPH_LOG", "shelfgraph=debug,requests=info"),
        ("SHELFGRAPH_LOG_FORMAT", "json"),
    ];
    let site = Site::start_with(Place::new().await, 1, &settings).await;
    site.operator.moves_to(site.operator.url("").split('"').next().unwrap().to_owned());
    let shop = Shop::open(&site, "chain", "SIMULATOR").await;
    shop.stock_milk().await;
    shop.delivered().await;

    let body =
        json!({ "query": r#"mutation { itemsSet(storeId: "s", items: [{ itemId: "milk", price: 2 }]) { changed } }"# });
    let request =
        shop.api.http.post(shop.api.url("/graphql")).bearer_auth(&shop.api.key).header("x-request-id", "till-42");
    assert_eq!(request.json(&body).send().await.unwrap().headers()["x-request-id"], "till-42");
    let log = || String::from_iter(site.processes.iter().map(Process::output));
    let lines = || Vec::from_iter(log().lines().filter_map(|line| line.parse::<Value>().ok()));
    let marked =
        lines().into_iter().find(|line| line["spans"][0]["request_id"] == "till-42" && line["message"] == "marked due");
    let trace = marked.unwrap()["trace_id"].take();
    let id = u128::from_str_radix(trace.as_str().unwrap(), 16).unwrap().to_be_bytes();
    until("three spans", async || {
        (exported.lock().unwrap().windows(16).filter(|bytes| *bytes == id).count() == 3).then_some(())
    })
    .await;
    let mut steps = Vec::from_iter(
        lines().into_iter().filter(|line| line["trace_id"] == trace).map(|line| line["message"].to_string()),
    );
    steps.sort();
    assert_eq!(steps, [r#""marked due""#, r#""passed""#, r#""shown""#]);
    assert!(!log().contains(KEY) && !log().contains(&shop.api.key));
}
