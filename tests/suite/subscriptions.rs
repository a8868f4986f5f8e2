//! `eslUpdated`.

use std::collections::HashSet;

use serde_json::json;

use crate::harness::{Shop, Socket, design};

#[tokio::test]
async fn a_subscription_follows_an_esl_and_resumes_after_a_restart() {
    let (mut site, shop) = Shop::with_milk().await;
    let mut feed = shop.watch(json!("s"), shop.cursor().await).await;
    shop.reprice("milk", "1.11").await;
    let cursor = feed.shown(&shop.milk_at("1.11").await).await["cursor"].take();
    drop(feed);

    shop.reprice("milk", "2.22").await;
    site.stop("KILL").await;
    site.start_all_again().await;
    assert_eq!(shop.watch(json!("s"), cursor).await.shown(&shop.milk_at("2.22").await).await["barcode"], "e1");
}

#[tokio::test]
async fn a_subscriber_to_every_store_misses_nothing_wherever_it_breaks_off() {
    let (_site, north) = Shop::with_milk().await;
    let mut cursor = north.cursor().await;
    let south = north.branch("south", "SIMULATOR").await;
    north.stock(700).await;
    south.stock(30).await;
    let mut shown = HashSet::new();
    while shown.len() < 730 {
        let mut feed = north.watch(json!(null), cursor.clone()).await;
        for _ in 0..(730 - shown.len()).min(173) {
            let mut event = feed.event().await;
            shown.extend((event["esl"]["state"] == "OK").then(|| event["barcode"].take()));
            cursor = event["cursor"].take();
        }
    }
    assert!(!shown.contains(&json!("e1")));
}

#[tokio::test]
async fn a_subscription_to_one_barcode_hears_of_no_other() {
    let (_site, shop) = Shop::with_milk().await;
    let query = "subscription($after: String) {
        eslUpdated(barcode: \"e1\", after: $after) { barcode esl { link { items { item { price } } } } } }";
    let mut feed = Socket::subscribe(&shop.api, query, json!({ "after": shop.cursor().await })).await;
    shop.stock(5).await;
    for price in ["1.11", "2.22"] {
        shop.reprice("milk", price).await;
        loop {
            let event = feed.event().await;
            assert_eq!(event["barcode"], "e1");
            if event["esl"]["link"]["items"][0]["item"]["price"] == price {
                break;
            }
        }
    }
}

#[tokio::test]
async fn a_subscriber_that_does_not_read_holds_up_nobody_and_still_gets_the_last_state() {
    let (_site, shop) = Shop::with_milk().await;
    shop.stock(300).await;
    let padding = Vec::from_iter((0..20).map(|n| format!("copy{n}: image {{ png }}"))).join(" ");
    let query = format!(
        "subscription($after: String) {{ eslUpdated(after: $after) {{ esl {{ state image {{ hash }} {padding} }} }} }}"
    );
    let mut slow = Socket::subscribe(&shop.api, &query, json!({ "after": shop.cursor().await })).await;
    let mut quick = shop.watch(json!(null), shop.cursor().await).await;
    for mark in 1..4 {
        shop.publish("plain", design(mark)).await;
        quick.shown(&shop.milk_at("1.29").await).await;
    }
    assert_eq!(slow.shown(&shop.milk_at("1.29").await).await["esl"]["state"], "OK");
}

#[tokio::test]
async fn a_cursor_that_cannot_be_resumed_is_refused() {
    let (site, shop) = Shop::with_milk().await;
    let foreign = Shop::open(&site, "other", "SIMULATOR").await.cursor().await;
    let from_the_future = json!(format!("{}ffff", shop.cursor().await.as_str().unwrap()));
    for cursor in [json!("nonsense"), foreign, from_the_future] {
        let message = shop.watch(json!("s"), cursor).await.receive().await.unwrap();
        assert_eq!(
            json!([message["type"], message["payload"][0]["extensions"]["code"]]),
            json!(["error", "CURSOR_EXPIRED"])
        );
    }
}

#[tokio::test]
async fn a_socket_that_breaks_the_protocol_is_closed_with_its_code() {
    let (_site, shop) = Shop::with_milk().await;
    let init = Socket::init(&shop.api.key);
    let subscribe =
        json!({ "type": "subscribe", "id": "1", "payload": { "query": "subscription { eslUpdated { cursor } }" } });
    for (code, messages) in [
        (4403, vec![&Socket::init("wrong")]),
        (4401, vec![&subscribe]),
        (4400, vec![&init, &json!("nonsense")]),
        (4429, vec![&init, &init]),
        (4409, vec![&init, &subscribe, &subscribe]),
    ] {
        let mut socket = Socket::connect(&shop.api).await;
        for message in messages {
            socket.send(message).await;
        }
        let first = socket.receive().await;
        assert_eq!(if first.is_ok() { socket.receive().await } else { first }, Err(code));
    }
}
