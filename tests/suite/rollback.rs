//! Taking jobs back.

use serde_json::{Value, json};

use crate::harness::{Shop, Site, design};
use crate::jobs::{counts, design_on, follow, items, skips};

async fn roll_back(shop: &Shop, id: &Value) -> Value {
    counts(shop, &follow(shop, "jobRollback", id).await).await
}

#[tokio::test]
async fn a_rollback_brings_links_back_under_their_ids_and_keeps_what_was_changed_since() {
    let (_site, shop) = Shop::with_milk().await;
    shop.stock(600).await;
    shop.links(json!([{ "barcode": "e1", "items": [{ "itemId": "i0", "facings": 4 }, { "itemId": "i1" },
        { "itemId": "i599" }] }]))
        .await;
    let link = shop.esl("e1").await["link"].take();
    let id = shop
        .start_job("bulkLinkStart", json!({ "allStores": true, "itemIds": items(600), "operation": "UNLINK" }))
        .await;
    assert_eq!(shop.esl("e1").await["link"], json!(null));

    shop.link("s-5", "i6").await;
    assert_eq!(counts(&shop, &follow(&shop, "jobRollback", &id).await).await, json!([600, 599, 1, 0]));
    assert_eq!(shop.esl("e1").await["link"], link);
    assert_eq!(shop.esl("s-5").await["link"]["items"][0]["itemId"], "i6");
}

#[tokio::test]
async fn a_retry_or_a_rollback_never_undoes_a_newer_change() {
    let (_site, north) = Shop::with_milk().await;
    north.items(json!([{ "itemId": "milk", "quantity": 500, "unit": "g" }])).await;
    let change = json!({ "itemId": "milk", "price": "0.99", "quantity": 1, "unit": "kg" });
    let id = north.start_job("bulkItemsSet", json!({ "storeIds": ["s", "south"], "items": [change] })).await;
    assert_eq!(counts(&north, &id).await, json!([2, 1, 0, 1]));

    let south = north.branch("south", "SIMULATOR").await;
    south.reprice("milk", "1.49").await;
    counts(&north, &follow(&north, "jobRetry", &id).await).await;
    assert_eq!(south.item("milk", "price").await["price"], "1.49");

    north
        .items(json!([{ "itemId": "milk", "price": "1.09", "quantity": 2 }, { "itemId": "milk", "price": "0.99" }]))
        .await;
    assert_eq!(counts(&north, &follow(&north, "jobRollback", &id).await).await, json!([1, 0, 1, 0]));
    assert_eq!(
        north.item("milk", "price quantity unit").await,
        json!({ "price": "0.99", "quantity": "2", "unit": "kg" })
    );
}

#[tokio::test]
async fn price_jobs_are_rolled_back_one_after_the_other_and_offer_by_offer() {
    let (_site, shop) = Shop::with_milk().await;
    let set = async |item: Value| shop.start_job("bulkItemsSet", json!({ "storeIds": ["s"], "items": [item] })).await;
    let first = set(json!({ "itemId": "milk", "price": "0.80" })).await;
    let second = set(json!({ "itemId": "milk", "price": "0.50" })).await;
    counts(&shop, &second).await;
    shop.items(json!([{ "itemId": "milk", "unitPrice": "0.50" }])).await;
    for (id, price) in [(second, "0.80"), (first, "1.29")] {
        roll_back(&shop, &id).await;
        assert_eq!(shop.item("milk", "price unitPrice").await, json!({ "price": price, "unitPrice": null }));
    }

    let id = set(json!({ "itemId": "milk", "offersSet": [{ "id": "w", "price": "0.99" }] })).await;
    counts(&shop, &id).await;
    shop.items(json!([{ "itemId": "milk", "offersSet": [{ "id": "local", "price": "1.19" }] }])).await;
    roll_back(&shop, &id).await;
    assert_eq!(shop.item("milk", "price").await["price"], "1.19");
}

#[tokio::test]
async fn a_rollback_undoes_its_own_part_of_a_link_and_a_design_leaves_with_its_item() {
    let (_site, shop) = Shop::with_milk().await;
    shop.stock(1).await;
    shop.publish("promo", design(9)).await;
    let link =
        |facings| json!([{ "barcode": "e1", "items": [{ "itemId": "milk" }, { "itemId": "i0", "facings": facings }] }]);
    shop.links(link(1)).await;
    let mut input = json!({ "storeIds": ["s"], "itemIds": ["milk"], "operation": "LINK", "designId": "promo" });
    let campaign = shop.start_job("bulkLinkStart", input.clone()).await;
    input["operation"] = "UNLINK".into();
    input["designId"] = json!(null);
    let unlink = shop.start_job("bulkLinkStart", input).await;
    assert_eq!(design_on(&shop, "e1").await, "plain");

    shop.links(json!([{ "barcode": "e1", "department": "Dairy" }])).await;
    roll_back(&shop, &unlink).await;
    assert_eq!(design_on(&shop, "e1").await, "promo");
    shop.links(link(3)).await;
    assert_eq!(roll_back(&shop, &campaign).await, json!([1, 1, 0, 0]));
    assert_eq!(design_on(&shop, "e1").await, "plain");
    let query = r#"esls { nodes { link { items { facings } } } }"#;
    assert_eq!(shop.read(query).await["nodes"][0]["link"]["items"], json!([{ "facings": 1 }, { "facings": 3 }]));
}

#[tokio::test]
async fn a_rollback_follows_a_link_to_its_replacement_esl() {
    let (_site, shop) = Shop::with_milk().await;
    shop.publish("promo", design(9)).await;
    let input = json!({ "storeIds": ["s"], "itemIds": ["milk"], "operation": "LINK", "designId": "promo" });
    let campaign = shop.start_job("bulkLinkStart", input).await;
    let input = json!({ "storeId": "s", "links": [{ "barcode": "e1", "location": "Aisle 4" }] });
    let fitting = shop.start_job("bulkLinksSet", input).await;
    shop.delivered().await;
    shop.call(r#"eslsReplace(storeId: "s", replacements: [{ barcode: "e1", newBarcode: "e2", eslTypeId: "t" }])"#)
        .await;

    for job in [fitting, campaign] {
        assert_eq!(roll_back(&shop, &job).await, json!([1, 1, 0, 0]));
    }
    assert_eq!(design_on(&shop, "e2").await, "plain");
    assert_eq!(shop.look("e2", "link { location }").await["link"], json!({ "location": null }));
    assert_eq!(shop.esl("e1").await["link"], json!(null));
}

#[tokio::test]
async fn a_rollback_does_not_force_a_design_that_has_been_deleted() {
    let (_site, shop) = Shop::with_milk().await;
    shop.publish("promo", design(9)).await;
    let mut input = json!({ "storeIds": ["s"], "itemIds": ["milk"], "operation": "LINK", "designId": "promo" });
    shop.start_job("bulkLinkStart", input.clone()).await;
    input["operation"] = "RELEASE".into();
    input["designId"] = json!(null);
    let release = shop.start_job("bulkLinkStart", input).await;
    shop.delivered().await;
    shop.call(r#"designDelete(id: "promo")"#).await;

    assert_eq!(roll_back(&shop, &release).await, json!([1, 0, 1, 0]));
    assert_eq!(design_on(&shop, "e1").await, "plain");
}

/// With the item `i0`, the design `promo` and the shelves `x` and `y`. The ESL `e1` shows milk on `x`.
async fn shop_with_shelves() -> (Site, Shop) {
    let (site, shop) = Shop::with_milk().await;
    shop.stock(1).await;
    shop.publish("promo", design(9)).await;
    shop.call(r#"assetsSet(storeId: "s", assets: [{ assetId: "x", kind: "shelf" }, { assetId: "y", kind: "shelf" }])"#)
        .await;
    set_e1(&shop, json!({ "assetId": "x", "position": 1 })).await;
    (site, shop)
}

async fn set_e1(shop: &Shop, mut row: Value) {
    row["barcode"] = "e1".into();
    shop.links(json!([row])).await;
}

fn showing(items: &[&str]) -> Value {
    json!({ "items": Vec::from_iter(items.iter().map(|item| json!({ "itemId": item }))) })
}

async fn finished(shop: &Shop, mutation: &str, input: Value) -> Value {
    let id = shop.start_job(mutation, input).await;
    assert_eq!(counts(shop, &id).await[3], 0);
    id
}

async fn operate(shop: &Shop, operation: &str, item: &str) -> Value {
    let design = (operation == "LINK").then_some("promo");
    let input = json!({ "storeIds": ["s"], "itemIds": [item], "operation": operation, "designId": design });
    finished(shop, "bulkLinkStart", input).await
}

async fn move_e1_to_i0_on_y(shop: &Shop) -> Value {
    let row = json!({ "barcode": "e1", "items": [{ "itemId": "i0" }], "assetId": "y", "position": 2 });
    finished(shop, "bulkLinksSet", json!({ "storeId": "s", "links": [row] })).await
}

/// Its items, its forced design and its shelf.
async fn setting(shop: &Shop, barcode: &str) -> Value {
    let esl = shop.look(barcode, "asset { assetId } link { items { itemId } forcedDesign { id } }").await;
    let items = esl["link"]["items"].as_array().into_iter().flatten().map(|item| &item["itemId"]);
    json!([Vec::from_iter(items), esl["link"]["forcedDesign"]["id"], esl["asset"]["assetId"]])
}

#[tokio::test]
async fn items_and_their_shelf_go_back_together_or_not_at_all() {
    let (_site, shop) = shop_with_shelves().await;
    let job = move_e1_to_i0_on_y(&shop).await;
    set_e1(&shop, json!({ "position": 3 })).await;
    roll_back(&shop, &job).await;
    assert_eq!(setting(&shop, "e1").await, json!([["milk"], null, "x"]));

    let job = move_e1_to_i0_on_y(&shop).await;
    set_e1(&shop, showing(&["milk"])).await;
    assert_eq!(roll_back(&shop, &job).await, json!([1, 0, 1, 0]));
    assert_eq!(setting(&shop, "e1").await, json!([["milk"], null, "y"]));

    let job = operate(&shop, "UNLINK", "milk").await;
    set_e1(&shop, json!({ "assetId": "x" })).await;
    assert_eq!(roll_back(&shop, &job).await, json!([1, 0, 1, 0]));
    assert_eq!(setting(&shop, "e1").await, json!([[], null, "x"]));
}

#[tokio::test]
async fn an_item_that_comes_back_does_not_get_another_items_campaign() {
    let (_site, shop) = shop_with_shelves().await;
    let job = move_e1_to_i0_on_y(&shop).await;
    set_e1(&shop, json!({ "forcedDesignId": "promo", "parameters": { "badge": "half price" } })).await;
    roll_back(&shop, &job).await;
    assert_eq!(setting(&shop, "e1").await, json!([["milk"], null, "x"]));
    assert_eq!(shop.look("e1", "link { parameters }").await["link"]["parameters"], json!({}));

    set_e1(&shop, showing(&["milk", "i0"])).await;
    let job = operate(&shop, "UNLINK", "milk").await;
    operate(&shop, "LINK", "i0").await;
    roll_back(&shop, &job).await;
    assert_eq!(setting(&shop, "e1").await, json!([["milk", "i0"], null, "x"]));

    operate(&shop, "LINK", "milk").await;
    let job = operate(&shop, "RELEASE", "milk").await;
    set_e1(&shop, showing(&["i0", "milk"])).await;
    assert_eq!(roll_back(&shop, &job).await, json!([1, 0, 1, 0]));
    assert_eq!(setting(&shop, "e1").await, json!([["i0", "milk"], null, "x"]));
}

#[tokio::test]
async fn a_campaign_is_taken_off_whatever_is_left_of_a_shared_esl() {
    let (_site, shop) = shop_with_shelves().await;
    set_e1(&shop, showing(&["milk", "i0"])).await;
    let job = operate(&shop, "LINK", "milk").await;
    set_e1(&shop, json!({ "items": [{ "itemId": "i0" }], "forcedDesignId": "promo" })).await;
    roll_back(&shop, &job).await;
    assert_eq!(setting(&shop, "e1").await, json!([["i0"], null, "x"]));
}

#[tokio::test]
async fn a_link_that_a_job_made_goes_also_after_a_small_edit_and_none_comes_back_twice() {
    let (_site, shop) = shop_with_shelves().await;
    shop.unlink("e1").await;
    let job = move_e1_to_i0_on_y(&shop).await;
    set_e1(&shop, json!({ "location": "Aisle 4" })).await;
    roll_back(&shop, &job).await;
    assert_eq!(setting(&shop, "e1").await, json!([[], null, "x"]));

    let job = operate(&shop, "UNLINK", "i0").await;
    roll_back(&shop, &job).await;
    shop.call(r#"eslsReplace(storeId: "s", replacements: [{ barcode: "s-0", newBarcode: "e2", eslTypeId: "t" }])"#)
        .await;
    assert_eq!(roll_back(&shop, &job).await, json!([1, 0, 1, 0]));
    assert_eq!(setting(&shop, "s-0").await, json!([[], null, null]));
}

#[tokio::test]
async fn what_was_set_for_one_item_does_not_pass_to_another_on_a_shared_esl() {
    let (_site, shop) = shop_with_shelves().await;
    operate(&shop, "LINK", "milk").await;
    let row = json!({ "barcode": "e1", "items": showing(&["i0", "milk"])["items"] });
    let job = finished(&shop, "bulkLinksSet", json!({ "storeId": "s", "links": [row] })).await;
    assert_eq!(setting(&shop, "e1").await, json!([["i0", "milk"], null, "x"]));

    set_e1(&shop, json!({ "parameters": { "badge": "half price" } })).await;
    roll_back(&shop, &job).await;
    assert_eq!(setting(&shop, "e1").await, json!([["milk"], "promo", "x"]));
    assert_eq!(shop.look("e1", "link { parameters }").await["link"]["parameters"], json!({}));

    let job = operate(&shop, "UNLINK", "milk").await;
    set_e1(&shop, json!({ "position": 9 })).await;
    assert_eq!(roll_back(&shop, &job).await, json!([1, 0, 1, 0]));
}

#[tokio::test]
async fn a_price_and_its_net_content_go_back_together_or_not_at_all() {
    let (_site, shop) = Shop::with_milk().await;
    shop.items(json!([{ "itemId": "milk", "quantity": "500", "unit": "ml" }])).await;
    let pack = json!({ "itemId": "milk", "quantity": "1000", "price": "2.00" });
    let job = finished(&shop, "bulkItemsSet", json!({ "storeIds": ["s"], "items": [pack] })).await;
    shop.reprice("milk", "2.10").await;
    roll_back(&shop, &job).await;
    assert_eq!(shop.item("milk", "price unitPrice").await, json!({ "price": "2.10", "unitPrice": "2.10" }));
}

#[tokio::test]
async fn a_blank_esl_is_not_linked_again_if_it_has_shown_something_else_meanwhile() {
    let (_site, shop) = Shop::with_milk().await;
    shop.stock(3).await;
    let unlink = json!({ "storeIds": ["s"], "itemIds": items(3), "operation": "UNLINK" });
    let unlink = finished(&shop, "bulkLinkStart", unlink).await;
    shop.link("s-0", "milk").await;
    shop.unlink("s-0").await;
    shop.call(r#"eslsRetire(storeId: "s", barcodes: ["s-1"])"#).await;
    let links = json!({ "storeId": "s", "links": [{ "barcode": "s-2", "items": [{ "itemId": "milk" }] }] });
    roll_back(&shop, &finished(&shop, "bulkLinksSet", links).await).await;

    let rollback = follow(&shop, "jobRollback", &unlink).await;
    assert_eq!(skips(&shop, &rollback).await, ["i1 s-1 ESL_NOT_FOUND", "i0 s-0 CHANGED_SINCE"]);
    assert_eq!(shop.esl("s-0").await["link"], json!(null));
    assert_eq!(shop.esl("s-2").await["link"]["items"][0]["itemId"], "i2");
}

#[tokio::test]
async fn a_rollback_lists_an_item_that_it_takes_back_only_in_part() {
    let (_site, shop) = Shop::with_milk().await;
    let change = json!({ "storeIds": ["s"], "items": [{ "itemId": "milk", "name": "Milk", "price": "0.99" }] });
    let id = finished(&shop, "bulkItemsSet", change).await;
    shop.reprice("milk", "1.09").await;
    assert_eq!(skips(&shop, &follow(&shop, "jobRollback", &id).await).await, ["milk null PARTLY_CHANGED_SINCE"]);
    assert_eq!(shop.item("milk", "name price").await, json!({ "name": "Whole milk", "price": "1.09" }));
}
