//! Ordinary changes that could leave a wrong label with nothing to show for it.

use serde_json::{Value, json};

use crate::gateway::remote;
use crate::harness::{Place, Process, Shop, Site, codes, column, design, in_seconds};
use crate::jobs::{counts, follow, skips};

async fn stale_barcodes(shop: &Shop) -> Value {
    column(&shop.read("stalePrices { nodes { esl { barcode } } }").await, "/esl/barcode")
}

#[tokio::test]
async fn an_esl_is_stale_while_it_shows_the_price_of_an_item_that_it_no_longer_has() {
    let (_site, shop) = remote().await;
    shop.stock(4).await;
    shop.rendered().await;
    shop.acknowledge(&shop.claim(9, 0, 60).await, "SHOWN").await;
    let south = shop.branch("south", "REMOTE").await;
    south.reprice("i3", "9.00").await;

    shop.link("s-0", "milk").await;
    shop.unlink("s-1").await;
    shop.links(json!([{ "barcode": "s-2", "active": false }])).await;
    south.links(json!([{ "barcode": "s-3", "move": true, "items": [{ "itemId": "i3" }] }])).await;
    assert_eq!(shop.read("stalePrices { count }").await["count"], 3);
    shop.rendered().await;
    assert_eq!(stale_barcodes(&shop).await, json!(["s-0", "s-1", "s-2"]));
    assert_eq!(stale_barcodes(&south).await, json!(["s-3"]));

    for store in [&shop, &south] {
        store.acknowledge(&store.claim(9, 0, 60).await, "SHOWN").await;
        assert_eq!(stale_barcodes(store).await, json!([]));
    }
}

#[tokio::test]
async fn an_item_that_the_design_has_no_place_for_is_a_problem() {
    let (_site, shop) = Shop::with_milk().await;
    shop.stock(2).await;
    let text = |value| json!({ "type": "text", "x": 0, "y": 0, "width": 99, "height": 20, "size": 12, "value": value });
    let with_pages = |pages: &[&[&str]]| {
        let mut document = design(0);
        let page =
            |values: &&[&str]| json!({ "elements": Vec::from_iter(values.iter().map(|it| text(it.to_string()))) });
        document["pages"] = pages.iter().map(page).collect();
        document
    };
    let all = json!([{ "itemId": "milk" }, { "itemId": "i0" }, { "itemId": "i1" }]);
    shop.links(json!([{ "barcode": "e1", "items": all }])).await;
    for (document, left_out) in [
        (design(0), 2),
        (with_pages(&[&["'all items: ' + item.name"]]), 2),
        (with_pages(&[&["items[0].name", "items[2].name"]]), 1),
        (with_pages(&[&["item.name"], &["items[1].name", "items[2].name"]]), 2),
        (with_pages(&[&["items.map(each, each.name).join(', ')"]]), 0),
        (with_pages(&[&["'Sale'"]]), 0),
    ] {
        shop.publish("plain", document.clone()).await;
        assert_eq!(codes(&shop.esl("e1").await), vec!["ITEM_NOT_SHOWN"; left_out], "{document}");
    }
}

#[tokio::test]
async fn amounts_of_one_currency_never_stand_for_another() {
    let (_site, shop) = Shop::with_milk().await;
    let to_kronor = r#"storeSet(input: { id: "s", currency: "SEK" })"#;
    let refusal = shop.refusal(to_kronor).await;
    assert!(refusal.starts_with("IN_USE the store has items in EUR, such as milk"), "{refusal}");
    let job = json!({ "storeIds": ["s"], "items": [{ "itemId": "milk", "price": "12.90" }] });
    let job = shop.start_job("bulkItemsSet", job).await;
    counts(&shop, &job).await;

    shop.delete_item("milk").await;
    let in_euros = in_seconds(0);
    shop.call(to_kronor).await;
    let late = json!({ "items: [ItemInput!]!": [{ "itemId": "tea", "price": "3.00" }], "asOf: DateTime": in_euros });
    assert_eq!(codes(&shop.attempt("itemsSet", late).await), ["STALE"]);
    shop.reprice("milk", "12.90").await;
    assert_eq!(skips(&shop, &follow(&shop, "jobRollback", &job).await).await, ["milk null CURRENCY_CHANGED"]);
    assert!(shop.read("currencySince").await.is_string());

    shop.set_store(json!({ "currency": "NOK", "keepAmounts": true })).await;
    assert_eq!(shop.read("currency").await, "NOK");
    assert_eq!(shop.item("milk", "price").await["price"], "12.90");
}

#[tokio::test]
async fn a_value_that_is_sent_again_is_newer_than_a_late_message() {
    let (_site, shop) = Shop::with_milk().await;
    let between = in_seconds(0);
    let again = json!([{ "itemId": "milk", "price": "1.29", "offersRemove": ["sale"] }]);
    assert_eq!(shop.items(again).await["changed"], 0);
    let late = json!([{ "itemId": "milk", "price": "1.99", "offersSet": [{ "id": "sale", "price": "0.99" }] }]);
    let late = shop.attempt("itemsSet", json!({ "items: [ItemInput!]!": late, "asOf: DateTime": between })).await;
    assert_eq!(codes(&late), ["STALE", "STALE"]);
    assert_eq!(shop.item("milk", "price").await["price"], "1.29");
}

#[tokio::test]
async fn removed_properties_leave_the_record_and_a_late_message_still_cannot_bring_them_back() {
    let (site, shop) = Shop::with_milk().await;
    let before = in_seconds(0);
    for week in 0..20 {
        let properties = Value::from_iter((0..100).map(|n| (format!("week {week}, key {n}"), 1)));
        shop.items(json!([{ "itemId": "milk", "properties": properties }, { "itemId": "milk", "properties": null }]))
            .await;
    }
    let bytes = site.place.number("SELECT CAST(LENGTH(record) AS BIGINT) FROM item").await;
    assert!(bytes < 5_000, "{bytes} bytes");
    let late = json!([{ "itemId": "milk", "properties": { "week 0, key 0": 1 } }]);
    let late = shop.attempt("itemsSet", json!({ "items: [ItemInput!]!": late, "asOf: DateTime": before })).await;
    assert_eq!(codes(&late), ["STALE"]);
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn a_worker_whose_clock_is_fast_shows_no_offer_early() {
    let site = Site::start_at(Place::new().await, 0).await;
    let mut work = site.place.command(&["work"]);
    work.env("LD_PRELOAD", "/usr/$LIB/faketime/libfaketime.so.1").env("FAKETIME", "+3h");
    let mut worker = Process::start(work);
    worker.says("working").await;
    let logged: jiff::Timestamp = worker.output().split_whitespace().next().unwrap().parse().expect("libfaketime");
    assert!(logged > in_seconds(3_600).parse().unwrap(), "its clock is not fast");

    let shop = Shop::open(&site, "chain", "SIMULATOR").await;
    shop.stock_milk().await;
    shop.items(json!([{ "itemId": "milk", "offers": [{ "id": "o", "price": "0.99", "from": in_seconds(3_600) }] }]))
        .await;
    assert_eq!(shop.esl("e1").await["image"]["hash"], shop.milk_at("1.29").await["hash"]);
}
