//! Reports, several gateways, silence, commands, and the simulated radio.

use serde_json::{Value, json};

use crate::gateway::remote;
use crate::harness::{Shop, codes, column, in_seconds, until};

async fn claim(shop: &Shop, arguments: &str) -> Value {
    let fields = "transmissions { barcode } commands { barcode kind seconds page }";
    shop.api
        .ask(&format!(r#"mutation {{ transmissionsClaim(storeId: "s", {arguments}) {{ {fields} }} }}"#), json!({}))
        .await
}

async fn problems_become(shop: &Shop, expected: &[&str]) {
    until("the problems", async || (codes(&shop.esl("e1").await) == expected).then_some(())).await;
}

#[tokio::test]
async fn an_alias_will_do_for_a_barcode_and_belongs_to_one_esl() {
    let (_site, shop) = remote().await;
    let tag =
        json!({ "barcode": "00000218C3A53B1A", "type": { "id": "t" }, "aliases": ["0218C3A5"], "signalDbm": -61 });
    shop.report(tag).await;
    shop.links(json!([{ "barcode": "0218C3A5\r\n", "items": [{ "itemId": "milk" }] }])).await;
    assert_eq!(shop.next_frame().await["barcode"], "00000218C3A53B1A");
    assert_eq!(shop.peek("0218C3A5", "signalDbm").await["signalDbm"], -61);
    shop.report(json!({ "barcode": "0218C3A5", "type": { "id": "t" }, "signalDbm": -70 })).await;
    assert_eq!(shop.peek("00000218C3A53B1A", "signalDbm").await["signalDbm"], -70);
    let taken = shop.refusal(r#"eslsReport(storeId: "s", esls: [{ barcode: "e1", aliases: ["0218C3A5"] }])"#).await;
    assert!(taken.starts_with("ALREADY_EXISTS"));
}

#[tokio::test]
async fn each_gateway_gets_the_frames_of_the_esls_that_it_saw_last() {
    let (_site, shop) = remote().await;
    shop.stock(3).await;
    for (gateway, barcode, ago) in
        [("east", "s-0", 9), ("west", "s-0", 20), ("east", "s-1", 9), ("west", "s-1", 5), ("west", "s-2", 5)]
    {
        let esl = format!(r#"{{ barcode: "{barcode}", lastSeenAt: "{}" }}"#, in_seconds(-ago));
        shop.call(&format!(r#"eslsReport(storeId: "s", gatewayId: "{gateway}", esls: [{esl}])"#)).await;
    }
    shop.rendered().await;
    let frames = async |arguments| column(&claim(&shop, arguments).await["transmissions"], "/barcode");
    assert_eq!(
        [frames(r#"gatewayId: "east""#).await, frames(r#"gatewayId: "west", max: 1"#).await],
        [json!(["s-0"]), json!(["s-1"])]
    );
    shop.call(r#"gatewayDelete(storeId: "s", gatewayId: "west")"#).await;
    assert_eq!(frames(r#"gatewayId: "east""#).await, json!(["s-2"]));
}

#[tokio::test]
async fn an_esl_or_a_gateway_that_goes_quiet_is_a_problem_until_it_is_heard_again() {
    let (_site, shop) = remote().await;
    shop.call("settingsSet(input: { eslQuietSeconds: 60 })").await;
    shop.report(json!({ "barcode": "e1", "lastSeenAt": in_seconds(-59), "batteryLow": true })).await;
    problems_become(&shop, &["BATTERY_LOW", "ESL_QUIET"]).await;
    shop.report(json!({ "barcode": "e1", "lastSeenAt": in_seconds(0), "batteryLow": false })).await;
    assert_eq!(codes(&shop.esl("e1").await), [""; 0]);
    shop.call("settingsSet(input: { gatewayQuietSeconds: 2 })").await;
    problems_become(&shop, &["GATEWAY_QUIET"]).await;
    until("the gateway", async || {
        shop.claim(1, 0, 60).await;
        codes(&shop.esl("e1").await).is_empty().then_some(())
    })
    .await;
    assert_eq!(shop.esl("e1").await["image"]["revision"], 1);
}

#[tokio::test]
async fn a_command_goes_once_to_a_gateway_that_asks_for_it_unless_it_has_expired() {
    let (_site, shop) = remote().await;
    let command = |command: &str| format!(r#"eslsCommand(storeId: "s", itemIds: ["milk"], command: {{ {command} }})"#);
    let flash = command("kind: FLASH, seconds: 5");
    let waiting = claim(&shop, "commands: [FLASH], waitSeconds: 60");
    let (claimed, ()) = tokio::join!(waiting, shop.call(&flash));
    assert_eq!(claimed["commands"], json!([{ "barcode": "e1", "kind": "FLASH", "seconds": 5, "page": null }]));
    shop.call(&command("kind: SHOW_PAGE, page: 0, expiresInSeconds: 1")).await;
    assert_eq!(claim(&shop, "commands: [FLASH], waitSeconds: 2").await["commands"], json!([]));
    assert_eq!(claim(&shop, "commands: [SHOW_PAGE]").await["commands"], json!([]));
    let no_page =
        shop.refusal(r#"eslsCommand(storeId: "s", barcodes: ["e1"], command: { kind: SHOW_PAGE, page: 1 })"#).await;
    assert!(no_page.contains("no such page"));
    shop.call(&command("kind: SEND_AGAIN")).await;
    assert_eq!(claim(&shop, "max: 5").await, json!({ "transmissions": [{ "barcode": "e1" }], "commands": [] }));
}

#[tokio::test]
async fn a_simulated_radio_keeps_its_rate_and_the_glass_converges_through_losses_and_reboots() {
    let (_site, shop) = Shop::with_milk().await;
    shop.set_store(json!({ "radio": { "framesPerHour": 1 } })).await;
    shop.stock(40).await;
    shop.rendered().await;
    assert_eq!(shop.read("counts { waiting }").await["waiting"], 40);
    let other = shop.branch("other", "SIMULATOR").await;
    other.set_store(json!({ "radio": { "framesPerHour": 360_000, "delayMilliseconds": 20, "lossPercent": 10, "rebootPercent": 20 } })).await;
    other.stock(40).await;
    until("the radio", async || (other.read("backlog { delivered }").await["delivered"] == true).then_some(())).await;
    let history = other.read("displayHistory(first: 1000) { nodes { isKnown } }").await;
    assert!(column(&history, "/isKnown").as_array().unwrap().contains(&json!(false)), "some ESL has rebooted");
}

async fn stale(shop: &Shop) -> Value {
    shop.rendered().await;
    shop.read("stalePrices { count since nodes { esl { barcode } } }").await
}

#[tokio::test]
async fn a_wrong_price_counts_until_a_receipt_or_until_a_retired_esl_is_given_up() {
    let (_site, shop) = remote().await;
    shop.reprice("milk", "2.00").await;
    let wrong = stale(&shop).await;
    assert_eq!(wrong["count"], 1);
    shop.call(r#"eslsCommand(storeId: "s", barcodes: ["e1"], command: { kind: SEND_AGAIN })"#).await;
    assert_eq!(stale(&shop).await, wrong);
    shop.show_next().await;
    assert_eq!(stale(&shop).await["count"], 0);

    shop.call(r#"eslsRetire(storeId: "s", barcodes: ["e1"])"#).await;
    shop.reprice("milk", "3.00").await;
    for _ in 0..3 {
        assert_eq!(column(&stale(&shop).await, "/esl/barcode"), json!(["e1"]));
        shop.acknowledge(&[shop.next_frame().await], "FAILED").await;
    }
    assert_eq!(stale(&shop).await["count"], 0);
    assert_eq!(shop.read("displayHistory { nodes { isKnown } }").await["nodes"][0]["isKnown"], false);
}

#[tokio::test]
async fn the_same_pixels_for_another_item_start_a_showing_and_are_not_sent() {
    let (_site, shop) = remote().await;
    shop.items(["a", "b"].map(|id| json!({ "itemId": id, "name": "Twin", "price": "2.00" })).into()).await;
    shop.link("e1", "a").await;
    shop.show_next().await;
    shop.link("e1", "b").await;
    shop.rendered().await;
    assert!(shop.claim(1, 0, 60).await.is_empty());
    let history = shop.read("displayHistory { nodes { items { itemId } } }").await;
    assert_eq!(column(&history, "/items/0/itemId"), json!(["b", "a", "milk"]));
}

#[tokio::test]
async fn a_report_that_contradicts_a_type_or_claims_a_barcode_is_refused() {
    let (_site, shop) = remote().await;
    let report = |fields: &str| format!(r#"eslsReport(storeId: "s", esls: [{{ barcode: "00e1", {fields} }}])"#);
    assert!(shop.refusal(&report(r#"type: { id: "t", width: 9, height: 8 }"#)).await.contains("says 9 × 8"));
    let claim = report(r#"type: { id: "t" }, aliases: ["e1"]"#);
    assert!(shop.refusal(&claim).await.contains("eslsReplace"));
    shop.call(r#"eslsRetire(storeId: "s", barcodes: ["e1"])"#).await;
    shop.call(&claim).await;
}
