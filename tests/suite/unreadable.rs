//! Whatever is written can be read, and a record that is damaged all the same harms only its own ESL.

use serde_json::{Value, json};

use crate::gateway::remote;
use crate::harness::{Shop, codes, is_shared};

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
    shop.publish("plain", crate::harness::design(5)).await;
    shop.reprice("milk", "1.39").await;
    shop.delivered().await;
    assert_eq!(shop.esl("e1").await["image"]["hash"], shop.milk_at("1.39").await["hash"]);
    let damaged = r#"esls(filter: { problem: "RECORD_UNREADABLE" }) { nodes { barcode } }"#;
    assert_eq!(crate::harness::column(&shop.read(damaged).await, "/barcode"), json!(["s-0", "s-1", "s-2", "s-3"]));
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
