//! Requests that are small to send and large to answer, and large ones that must work.

use futures_util::future::join_all;
use reqwest::multipart::Form;
use serde_json::{Value, json};

use crate::harness::{Place, Process, Shop, Site, Socket, codes};

const OVER: &str =
    "this request needs more than the limit of 167772160 bytes of memory; send or ask for fewer rows or fields";

fn aliases(count: usize, field: &str) -> String {
    (0..count).map(|n| format!("a{n}: {field} ")).collect()
}

fn offers(count: usize, bytes: usize) -> Value {
    (0..count).map(|n| json!({ "id": format!("o{n}"), "properties": { "text": "x".repeat(bytes) } })).collect()
}

async fn message(shop: &Shop, query: &str, variables: Value) -> Value {
    shop.api.raw(query, variables).await["errors"][0]["message"].clone()
}

fn assert_stayed_small(site: &Site) {
    let peak = site.processes[0].peak_mib();
    assert!(peak.is_none_or(|peak| peak <= 256), "{peak:?} MiB");
}

#[tokio::test]
async fn a_request_that_would_swell_is_refused_before_it_does() {
    let (site, shop) = Shop::with_milk().await;
    let uses = format!(
        r#"query($a: ID!) {{ unlinkPreview(condition: "true", storeIds: [{}]) {{ links }} }}"#,
        "$a ".repeat(3_000)
    );
    let arguments = String::from_iter((0..30).map(|n| format!("a{n}: 1 ")));
    let conflicts = format!("store({arguments}) {{ id }} {}", "store { id } ".repeat(3_000));
    for (query, variables) in [
        (format!("{{ {} }}", "a ".repeat(2_000_000)), json!({})),
        (format!("{{ {} {conflicts} {} }}", "... { ".repeat(20), "}".repeat(20)), json!({})),
        (uses, json!({ "a": "x".repeat(1_000_000) })),
        ("{ __typename }".into(), json!({ "a": vec![[0]; 500_000] })),
    ] {
        assert_eq!(message(&shop, &query, variables).await, OVER, "{query:.80}");
    }

    let operations = json!({ "query": "{ __typename }", "variables": { "f": vec![(); 3_000] } });
    let map = json!({ "k".repeat(500_000): Vec::from_iter((0..3_000).map(|n| format!("variables.f.{n}"))) });
    let form = Form::new().text("operations", operations.to_string()).text("map", map.to_string());
    let upload = shop.api.http.post(shop.api.url("/graphql")).bearer_auth(&shop.api.key).multipart(form);
    let answer: Value = upload.send().await.unwrap().json().await.unwrap();
    assert_eq!(answer["errors"][0]["message"], "500000 bytes in the name of a part is over the limit of 200");
    assert_stayed_small(&site);
}

#[tokio::test]
async fn an_answer_is_stopped_at_the_limit_over_http_and_sockets() {
    let site = Site::start_with(Place::new().await, 1, &[("SHELFGRAPH_LIMIT", "tenant-memory-bytes=20000000")]).await;
    let shop = Shop::open(&site, "chain", "SIMULATOR").await;
    let over = OVER.replace("167772160", "20000000");
    shop.stock(100).await;
    shop.rendered().await;
    let item = |n| json!({ "itemId": format!("i{n}"), "properties": { "text": "x".repeat(60_000) } });
    shop.items((0..100).map(item).collect()).await;
    let pages = String::from_iter((0..60).map(|n| format!("a{n}: items(first: {}) {{ nodes {{ itemId }} }}", 100 + n)));
    for fields in [
        format!("items {{ nodes {{ {} }} }}", aliases(60, "properties")),
        format!("items {{ nodes {{ {} }} }}", "properties ".repeat(60)),
        format!("esls {{ nodes {{ image {{ {} }} }} }}", aliases(900, "png")),
        format!("esls {{ nodes {{ link {{ items {{ {} }} }} }} }}", aliases(900, "item { name }")),
        pages,
    ] {
        let query = format!(r#"{{ store(id: "s") {{ {fields} }} }}"#);
        assert_eq!(message(&shop, &query, json!({})).await, over, "{query:.80}");
        let answer = Socket::subscribe(&shop.api, &query, json!({})).await.receive().await.unwrap();
        assert_eq!(answer["payload"][0]["message"], over, "{query:.80}");
    }

    let items = aliases(600, "link { items { item { properties } } }");
    let events = format!("subscription($after: String) {{ eslUpdated(after: $after) {{ esl {{ {items} }} }} }}");
    let mut socket = Socket::subscribe(&shop.api, &events, json!({ "after": shop.cursor().await })).await;
    shop.reprice("i0", "2.22").await;
    assert_eq!(socket.receive().await.unwrap()["payload"][0]["message"], over);

    let page = shop.read("items { nodes { properties } }").await;
    assert_eq!(page["nodes"][99]["properties"]["text"].as_str().unwrap().len(), 60_000);
    assert_stayed_small(&site);
}

#[tokio::test]
async fn a_mutation_whose_answer_is_too_large_says_that_it_has_run() {
    let site = Site::start_with(Place::new().await, 1, &[("SHELFGRAPH_LIMIT", "tenant-memory-bytes=5000000")]).await;
    let shop = Shop::open(&site, "chain", "SIMULATOR").await;
    let rows = format!(r#"{{ itemId: "tea", price: "1" }} {}"#, r#"{ itemId: "x", price: "-1" } "#.repeat(500));
    let errors = aliases(500, "message");
    let mutation = format!(r#"mutation {{ itemsSet(storeId: "s", items: [{rows}]) {{ userErrors {{ {errors} }} }} }}"#);
    let answer = shop.api.raw(&mutation, json!({})).await;
    assert_eq!(answer.get("data"), Some(&Value::Null));
    assert!(answer["errors"][0]["message"].as_str().unwrap().ends_with("; its mutations may have been applied"));
    assert_eq!(shop.item("tea", "price").await["price"], "1");
}

#[tokio::test]
async fn ordinary_large_requests_work_and_take_turns() {
    let site = Site::start().await;
    let shop = Shop::open(&site, "chain", "SIMULATOR").await;
    let row = |n| format!(r#"{{ itemId: "n{n}", name: "Tea", price: "1.99", properties: {{ brand: "B", size: 2 }} }}"#);
    let rows = String::from_iter((0..10_000).map(row));
    let inline = format!(r#"mutation {{ itemsSet(storeId: "s", items: [{rows}]) {{ changed }} }}"#);
    assert_eq!(shop.api.ask(&inline, json!({})).await["changed"], 10_000);
    let row = |n| json!({ "itemId": format!("n{n}"), "name": "Tea", "price": "2.99", "properties": { "size": 3 } });
    assert_eq!(shop.items((0..10_000).map(row).collect()).await["changed"], 10_000);

    shop.stock(1_000).await;
    shop.rendered().await;
    for page in join_all((0..4).map(|_| shop.read("esls(first: 1000) { nodes { image { png } } }"))).await {
        assert!(page["nodes"][999]["image"]["png"].as_str().unwrap().starts_with("iVBOR"));
    }
}

#[tokio::test]
async fn an_item_is_bounded_as_a_whole_and_a_larger_one_can_still_be_repriced_and_shrink() {
    let mut site = Site::start_with(Place::new().await, 1, &[("SHELFGRAPH_LIMIT", "item-bytes=9000000")]).await;
    let shop = Shop::open(&site, "chain", "SIMULATOR").await;
    shop.items(json!([{ "itemId": "old", "price": "1.00", "offers": offers(10, 60_000) }])).await;
    site.stop("TERM").await;

    let site = Site::start_at(site.place, 1).await;
    let shop = Shop { api: site.operator.with_key(&shop.api.key), ..shop };
    let refused = shop.try_items(json!([{ "itemId": "new", "offers": offers(100, 60_000) }])).await;
    assert_eq!(
        refused["userErrors"][0]["message"],
        "6001100 bytes of properties, offers' properties and codes in one item is over the limit of 131072"
    );
    let one_more = json!([{ "itemId": "old", "offersSet": [{ "id": "more", "properties": { "text": "x" } }] }]);
    assert_eq!(codes(&shop.try_items(one_more).await), ["TOO_LARGE"]);

    shop.reprice("old", "10.50").await;
    shop.items(json!([{ "itemId": "old", "offersSet": [{ "id": "sale", "price": "9.99" }] }])).await;
    shop.items(json!([{ "itemId": "old", "offersRemove": ["o0"] }])).await;
    let item = shop.item("old", "price regularPrice offers { offerId }").await;
    assert_eq!([&item["price"], &item["regularPrice"]], ["9.99", "10.50"]);
    assert_eq!(item["offers"].as_array().unwrap().len(), 10);
}

#[tokio::test]
async fn new_prices_for_items_that_swell_when_they_are_parsed_take_little_memory() {
    let (site, shop) = Shop::with_milk().await;
    shop.stock(60).await;
    for n in 0..60 {
        shop.items(json!([{ "itemId": format!("i{n}"), "properties": { "p": vec![json!({ "a": 0 }); 7_500] } }])).await;
    }
    let prices = Value::from_iter((0..60).map(|n| json!({ "itemId": format!("i{n}"), "price": "2.50" })));
    for dry_run in [true, false] {
        let payload =
            shop.attempt("itemsSet", json!({ "items: [ItemInput!]!": prices, "dryRun: Boolean!": dry_run })).await;
        assert_eq!(payload["changed"], 60);
    }
    let prices = Value::from_iter((0..60).map(|n| json!({ "itemId": format!("i{n}"), "price": "2.60" })));
    let job = shop.start_job("bulkItemsSet", json!({ "storeIds": ["s"], "items": prices })).await;
    crate::jobs::counts(&shop, &job).await;
    shop.delivered().await;
    assert_eq!(shop.item("i59", "price").await["price"], "2.60");
    assert!(site.processes.iter().filter_map(Process::peak_mib).all(|peak| peak <= 256));
}

#[tokio::test]
async fn a_plain_page_is_stopped_when_its_links_repeat_many_items_or_long_names() {
    let site = Site::start_with(Place::new().await, 0, &[("SHELFGRAPH_LIMIT", "tenant-memory-bytes=20000000")]).await;
    let shop = Shop::open(&site, "chain", "SIMULATOR").await;
    let long = "x".repeat(4_000);
    let item = |n| json!({ "itemId": format!("i{n}"), "name": long, "gtin": long, "unit": long, "price": "1.00" });
    shop.items((0..10).map(item).collect()).await;
    let items = Value::from_iter((0..10).map(|n| json!({ "itemId": format!("i{n}") })));
    let link = |n| json!({ "barcode": format!("e{n}"), "eslTypeId": "t", "items": items });
    shop.links((0..200).map(link).collect()).await;
    let page =
        |first| format!("esls(first: {first}) {{ nodes {{ link {{ items {{ item {{ name gtin unit }} }} }} }} }}");
    assert_eq!(shop.read(&page(20)).await["nodes"][19]["link"]["items"][9]["item"]["name"], long);
    let query = format!(r#"{{ store(id: "s") {{ {} }} }}"#, page(200));
    assert_eq!(message(&shop, &query, json!({})).await, OVER.replace("167772160", "20000000"));
}
