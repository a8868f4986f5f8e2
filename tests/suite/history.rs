//! The display history, stale prices, and what is pruned.

use serde_json::{Value, json};

use crate::harness::{Shop, Site, Socket, column, shelfgraph, until};

async fn history(shop: &Shop, filter: &str) -> Value {
    let fields = "shownAt until changedAt isKnown designId designVersion imageHash items { itemId price }";
    shop.read(&format!("displayHistory(filter: {{ {filter} }}) {{ nodes {{ {fields} }} }}")).await
}

#[tokio::test]
async fn the_history_has_what_each_receipt_was_for_and_nothing_that_was_never_shown() {
    let site = Site::start().await;
    let shop = Shop::open(&site, "chain", "REMOTE").await;
    shop.stock_milk().await;
    shop.show_next().await;
    shop.reprice("milk", "1.39").await;
    let overtaken = shop.next_frame().await;
    for price in ["1.49", "1.59"] {
        shop.reprice("milk", price).await;
        shop.rendered().await;
    }
    shop.acknowledge(&[overtaken], "SHOWN").await;
    shop.show_next().await;
    shop.report(json!({ "barcode": "e1", "imageLost": true })).await;
    shop.show_next().await;
    shop.items(json!([{ "itemId": "=tea", "price": "2" }])).await;
    shop.link("e1", "=tea").await;
    shop.show_next().await;

    let all = history(&shop, r#"barcode: "e1""#).await;
    assert_eq!(column(&all, "/items/0/price"), json!(["2", "1.59", null, "1.59", "1.39", "1.29"]));
    assert_eq!(column(&all, "/until").as_array().unwrap()[1..], column(&all, "/shownAt").as_array().unwrap()[..5]);
    let second = &all["nodes"][4];
    assert_eq!((&second["imageHash"], &second["designVersion"]), (&shop.milk_at("1.39").await["hash"], &json!(1)));
    assert_eq!(
        history(&shop, &format!(r#"itemId: "milk", at: {}"#, second["shownAt"])).await["nodes"],
        json!([second])
    );
    let period = history(&shop, &format!(r#"itemId: "milk", from: {}"#, second["until"])).await;
    assert_eq!(column(&period, "/items/0/price"), json!(["1.59", "1.59"]));

    let export = shelfgraph(&["history", "--store", "s", "--url", &shop.api.url("")])
        .env("SHELFGRAPH_KEY", &shop.api.key)
        .output();
    let csv = String::from_utf8(export.unwrap().stdout).unwrap();
    assert!(csv.lines().count() == 7 && csv.contains(",'=tea,2,") && csv.contains("UNKNOWN"), "{csv}");
}

#[tokio::test]
async fn a_store_knows_which_esls_show_a_price_that_is_no_longer_true() {
    let site = Site::start().await;
    let shop = Shop::open(&site, "chain", "REMOTE").await;
    shop.stock(3).await;
    shop.rendered().await;
    shop.acknowledge(&shop.claim(3, 0, 60).await, "SHOWN").await;
    let stale = async || shop.read("stalePrices { count since nodes { esl { barcode } } }").await;
    shop.items(json!([{ "itemId": "i0", "name": "Only renamed" }, { "itemId": "i1", "price": "2.10" }])).await;
    assert_eq!(column(&stale().await, "/esl/barcode"), json!(["s-1"]));
    shop.rendered().await;
    let since = stale().await["since"].take();
    shop.reprice("i1", "2.20").await;
    shop.rendered().await;
    assert_eq!(stale().await["since"], since);
    shop.acknowledge(&shop.claim(3, 0, 60).await, "SHOWN").await;
    assert_eq!(stale().await["count"], 0);
    let receipts = column(&shop.query("timeToGlass { receipts }").await, "/receipts");
    assert_eq!(receipts.as_array().unwrap().iter().map(|count| count.as_u64().unwrap()).sum::<u64>(), 5);
}

#[tokio::test]
async fn what_ended_before_the_retention_is_pruned_and_what_still_holds_is_kept() {
    let (_site, shop) = Shop::with_milk().await;
    let cursor = shop.cursor().await;
    for price in ["1.39", "1.49"] {
        shop.reprice("milk", price).await;
        shop.links(json!([{ "barcode": "e1", "location": price }])).await;
        shop.delivered().await;
    }
    until("the pruning", async || {
        shop.call("settingsSet(input: { historyDays: 0 })").await;
        (column(&history(&shop, "").await, "/items/0/price") == json!(["1.49"])).then_some(())
    })
    .await;
    assert_eq!(
        column(&shop.item("milk", "priceHistory { nodes { price } }").await["priceHistory"], "/price"),
        json!(["1.49"])
    );
    assert_eq!(shop.read("linkChanges { nodes { id } }").await["nodes"], json!([]));
    let query = format!(r#"subscription {{ linkUpdated(storeId: "s", after: {cursor}) {{ cursor }} }}"#);
    let refusal = Socket::subscribe(&shop.api, &query, json!({})).await.receive().await.unwrap();
    assert_eq!(refusal["payload"][0]["extensions"]["code"], "CURSOR_EXPIRED");
}
