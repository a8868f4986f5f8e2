//! Whatever is written can be read, and a record that is damaged all the same harms only its own ESL.

use serde_json::{Value, json};

use crate::gateway::remote;
use crate::harness::{Shop, Site, codes, column, design, is_shared};

fn nested(depth: usize) -> Value {
    (0..depth).fold(json!(1), |inner, _| json!({ "k": inner }))
}

#[tokio::test]
async fn values_that_nest_too_deeply_are_refused_wherever_they_are_sent() {
    let (_site, shop) = Shop::with_milk().await;
    let with_offer = |depth| json!([{ "itemId": "milk", "offers": [{ "id": "o", "properties": nested(depth) }] }]);
    shop.items(with_offer(100)).await;
    assert_eq!(shop.item("milk", "properties").await["properties"], nested(100));
    for payload in [
        shop.try_items(with_offer(101)).await,
        shop.try_links(json!([{ "barcode": "e1", "parameters": nested(101) }])).await,
        shop.api
            .attempt(
                "bulkItemsSet",
                json!({ "input: BulkItemsInput!": { "allStores": true, "items": with_offer(101) } }),
                "",
            )
            .await,
        shop.api
            .attempt(
                "draftSet",
                json!({ "input: DesignInput!": { "id": "d", "eslTypeIds": [], "document": nested(101) } }),
                "",
            )
            .await,
    ] {
        assert_eq!(codes(&payload), ["TOO_LARGE"]);
    }
}

#[tokio::test]
async fn a_deep_item_that_format_1_accepted_is_read_whole() {
    let (site, shop) = Shop::with_milk().await;
    let offers = format!(r#""fields":{{"offers":[{{"id":"o","properties":{}}}],"#, nested(126));
    site.place.execute(&format!(r#"UPDATE item SET record = REPLACE(record, '"fields":{{', '{offers}')"#)).await;
    assert_eq!(shop.item("milk", "offers { offerId }").await["offers"], json!([{ "offerId": "o" }]));
    shop.reprice("milk", "1.39").await;
    assert_eq!(shop.esl("e1").await["image"]["hash"], shop.milk_at("1.39").await["hash"]);
}

#[tokio::test]
async fn a_damaged_record_is_a_problem_of_its_own_esl_and_can_be_sent_again() {
    let (site, shop) = Shop::with_milk().await;
    shop.stock(4).await;
    let asset = r#"assetsSet(storeId: "s", assets: [{ assetId: "shelf", kind: "shelf" }])"#;
    shop.call(asset).await;
    shop.links(json!([{ "barcode": "s-3", "assetId": "shelf" }])).await;
    let item = json!([{ "itemId": "i0", "name": "Item 0", "price": "2.00", "codes": ["zero"] }]);
    shop.items(item.clone()).await;
    shop.delivered().await;
    site.place
        .execute(
            "UPDATE item SET record = '{' WHERE item_id = 'i0';
             UPDATE link SET record = '{' WHERE link = (SELECT link FROM esl WHERE barcode = 's-1');
             UPDATE esl SET record = '{' WHERE barcode = 's-2';
             UPDATE asset SET record = '{'",
        )
        .await;
    shop.publish("plain", design(5)).await;
    shop.reprice("milk", "1.39").await;
    shop.delivered().await;
    assert_eq!(shop.esl("e1").await["image"]["hash"], shop.milk_at("1.39").await["hash"]);
    let damaged = r#"esls(filter: { problem: "RECORD_UNREADABLE" }) { nodes { barcode } }"#;
    assert_eq!(column(&shop.read(damaged).await, "/barcode"), json!(["s-0", "s-1", "s-2", "s-3"]));
    assert_eq!(shop.read("items { nodes { price } }").await["nodes"][0]["price"], json!(null));

    shop.items(item).await;
    shop.link("s-1", "i1").await;
    shop.link("s-2", "i2").await;
    shop.call(asset).await;
    shop.delivered().await;
    assert_eq!(shop.read("counts { ok withProblems }").await, json!({ "ok": 5, "withProblems": 0 }));
}

#[tokio::test]
async fn an_esl_whose_label_or_delivery_is_damaged_gets_its_image_again() {
    let (site, shop) = remote().await;
    let garbage = if is_shared() { r"'\xc1'" } else { "x'c1'" };
    for (column, price) in [("label", "2.22"), ("delivery", "3.33")] {
        shop.reprice("milk", price).await;
        shop.rendered().await;
        site.place.execute(&format!("UPDATE esl_status SET {column} = {garbage}")).await;
        assert_eq!(shop.state("e1").await, "WAITING");
        assert_eq!(shop.show_next().await["png"], shop.milk_at(price).await["png"]);
        shop.reprice("milk", "1.29").await;
        assert_eq!(shop.show_next().await["png"], shop.milk_at("1.29").await["png"]);
    }
}

/// Runs `sql`, and has the server load the library again and look at every ESL.
async fn damage_library(site: &Site, shop: &Shop, sql: &str) {
    shop.delivered().await;
    site.place.execute(&format!("{sql}; UPDATE tenant SET library_version = library_version + 1")).await;
    for locale in ["de-AT", "de-DE"] {
        shop.set_store(json!({ "locale": locale })).await;
    }
}

async fn esls_with_damage(shop: &Shop) -> Value {
    shop.delivered().await;
    column(&shop.read(r#"esls(filter: { problem: "RECORD_UNREADABLE" }) { nodes { barcode } }"#).await, "/barcode")
}

#[tokio::test]
async fn a_damaged_design_affects_only_its_esls_and_can_be_published_again_or_deleted() {
    let (site, shop) = Shop::with_milk().await;
    shop.stock(3).await;
    shop.publish("special", design(7)).await;
    shop.publish("unused", design(8)).await;
    shop.pack(json!([
        { "id": "special", "priority": 1, "condition": "item.itemId == 'i0'", "designIds": ["special"] },
        { "id": "default", "designIds": ["plain"] },
    ]))
    .await;
    shop.links(json!([{ "barcode": "s-1", "forcedDesignId": "special" }])).await;
    damage_library(&site, &shop, "UPDATE design SET record = '{' WHERE id <> 'plain'").await;

    assert_eq!(esls_with_damage(&shop).await, json!(["s-0", "s-1"]));
    assert_eq!(shop.esl("s-0").await["image"]["source"], "FALLBACK");
    shop.reprice("milk", "1.39").await;
    assert_eq!(shop.esl("e1").await["image"]["hash"], shop.milk_at("1.39").await["hash"]);
    shop.unlink("s-2").await;
    shop.call(r#"designDelete(id: "unused")"#).await;

    shop.publish("special", design(7)).await;
    assert_eq!(esls_with_damage(&shop).await, json!([]));
    assert_eq!(shop.esl("s-0").await["link"]["studio"]["design"]["id"], "special");
    let versions = shop.query(r#"design(id: "special") { versions { nodes { version } } }"#).await;
    assert_eq!(column(&versions["versions"], "/version"), json!([2]));
}

#[tokio::test]
async fn a_damaged_pack_chooses_no_design_and_can_be_published_again() {
    let (site, shop) = Shop::with_milk().await;
    shop.stock(1).await;
    shop.links(json!([{ "barcode": "s-0", "forcedDesignId": "plain" }])).await;
    damage_library(&site, &shop, "UPDATE pack SET record = '{'").await;
    assert_eq!(esls_with_damage(&shop).await, json!(["e1"]));
    assert_eq!(shop.esl("e1").await["image"]["source"], "FALLBACK");

    shop.pack(json!([{ "id": "default", "designIds": ["plain"] }])).await;
    assert_eq!(esls_with_damage(&shop).await, json!([]));
    assert_eq!(shop.query("communicationPack { version }").await["version"], 2);
}

#[tokio::test]
async fn a_damaged_type_blanks_its_esls_until_it_is_set_again() {
    let (site, shop) = Shop::with_milk().await;
    let esl_type = |id| json!({ "id": id, "width": 200, "height": 96, "colors": ["WHITE", "BLACK"] });
    shop.set_type(esl_type("other")).await;
    shop.set_type(esl_type("unused")).await;
    shop.links(json!([{ "barcode": "e2", "eslTypeId": "other", "items": [{ "itemId": "milk" }] }])).await;
    damage_library(&site, &shop, "UPDATE library_part SET record = '{' WHERE id IN ('other', 'unused')").await;
    assert_eq!(esls_with_damage(&shop).await, json!(["e2"]));
    assert_eq!(shop.esl("e2").await["image"], json!(null));

    shop.call(r#"eslTypeDelete(id: "unused")"#).await;
    shop.set_type(esl_type("other")).await;
    assert_eq!(esls_with_damage(&shop).await, json!([]));
    assert_eq!(shop.esl("e2").await["image"]["width"], 200);
}

#[tokio::test]
async fn a_damaged_ecc_model_or_damaged_settings_can_be_set_again() {
    let (site, shop) = Shop::with_milk().await;
    crate::ecc::set_model(&shop, json!({})).await;
    shop.stock(1).await;
    shop.links(json!([{ "barcode": "s-0", "system": "ECC" }])).await;
    damage_library(&site, &shop, "UPDATE library_part SET record = '{' WHERE kind = 'EccModel'").await;
    assert_eq!(esls_with_damage(&shop).await, json!(["s-0"]));
    assert!(codes(&crate::ecc::set_model(&shop, json!({})).await).is_empty());
    assert_eq!(esls_with_damage(&shop).await, json!([]));

    shop.call("settingsSet(input: { historyDays: 400 })").await;
    damage_library(&site, &shop, "UPDATE library_part SET record = '{' WHERE kind = 'Settings'").await;
    assert_eq!(esls_with_damage(&shop).await, json!(["e1", "s-0"]));
    assert_eq!(shop.query("settings { historyDays }").await["historyDays"], 400);
    shop.call("settingsSet(input: { historyDays: 400 })").await;
    assert_eq!(esls_with_damage(&shop).await, json!([]));
}
