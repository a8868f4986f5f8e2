//! Runs every GraphQL example of the manual: the tour on an empty server, and each other page after the tour.

use serde_json::json;

use crate::harness::{Site, Socket};

const TOUR: &str = "api.md";

async fn run(site: &Site, page: &str) {
    let text = std::fs::read_to_string(format!("{}/docs/{page}", env!("CARGO_MANIFEST_DIR"))).unwrap();
    for example in text.split("```graphql\n").skip(1).map(|rest| rest.split("```").next().unwrap()) {
        if example.starts_with("subscription") {
            // An operation that is refused answers before one that is sent after it.
            let mut socket = Socket::subscribe(&site.operator, example, json!({})).await;
            let last = "mutation { itemsSet(storeId: \"s1\", items: [{ itemId: \"last\" }]) { changed } }";
            socket.send(&json!({ "type": "subscribe", "id": "2", "payload": { "query": last } })).await;
            assert_eq!(socket.receive().await.unwrap()["type"], "next", "{page}: {example}");
            continue;
        }
        let answer = site.operator.raw(example, json!({})).await;
        let is_refused = answer.to_string().replace(r#""userErrors":[]"#, "").contains("userErrors");
        assert!(answer["errors"].is_null() && !is_refused, "{page}: {example}\n{answer}");
    }
}

#[tokio::test]
async fn every_example_runs() {
    let pages =
        std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/docs")).unwrap().map(|entry| entry.unwrap().path());
    for page in pages.filter(|page| std::fs::read_to_string(page).is_ok_and(|text| text.contains("```graphql"))) {
        let site = Site::start().await;
        let name = page.file_name().unwrap().to_str().unwrap();
        run(&site, TOUR).await;
        if name != TOUR {
            run(&site, name).await;
        }
    }
}
