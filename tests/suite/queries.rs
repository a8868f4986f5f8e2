//! What front-ends ask about links.

use serde_json::json;

use crate::harness::{Shop, Site, column, design};

#[tokio::test]
async fn esls_are_found_and_counted_by_everything_about_them() {
    let site = Site::start().await;
    let shop = Shop::open(&site, "chain", "REMOTE").await;
    shop.stock_milk().await;
    shop.show_next().await;
    shop.publish("promo", design(3)).await;
    shop.call(r#"assetsSet(storeId: "s", assets: [{ assetId: "shelf", kind: "shelf" }])"#).await;
    shop.items(
        json!([{ "itemId": "tea", "name": "Žuti ČAJ 100%" }, { "itemId": "salt", "name": "Salt", "price": "1" }]),
    )
    .await;
    shop.links(json!([
        { "barcode": "e2", "eslTypeId": "t", "items": [{ "itemId": "tea" }], "department": "drinks", "assetId": "shelf" },
        { "barcode": "e3", "eslTypeId": "t", "items": [{ "itemId": "milk" }], "forcedDesignId": "promo" },
        { "barcode": "spare", "eslTypeId": "pricer-1328", "assetId": "shelf", "position": 1 },
    ])).await;
    shop.rendered().await;
    for (arguments, barcodes) in [
        ("state: OK", json!(["e1", "spare"])),
        ("state: WAITING", json!(["e2", "e3"])),
        ("state: UPDATING", json!([])),
        ("filter: { hasProblems: true }", json!(["e2"])),
        (r#"state: WAITING, filter: { problem: "PRICE_MISSING" }"#, json!(["e2"])),
        (r#"filter: { eslTypeId: "pricer-1328" }"#, json!(["spare"])),
        (r#"filter: { designId: "promo" }"#, json!(["e3"])),
        (r#"filter: { assetId: "shelf" }"#, json!(["spare", "e2"])),
        (r#"filter: { assetId: "shelf", search: "caj" }"#, json!(["e2"])),
        (r#"filter: { department: "drinks" }"#, json!(["e2"])),
        ("filter: { linked: false }", json!(["spare"])),
        (r#"filter: { search: "čaj zuti" }"#, json!(["e2"])),
        (r#"filter: { search: "%" }"#, json!(["e2"])),
        (r#"filter: { search: "PAR" }"#, json!(["spare"])),
        (r#"filter: { search: "]E02000417010010\r" }"#, json!(["e1", "e3"])),
    ] {
        let mut found = Vec::new();
        let mut after = json!(null);
        loop {
            let fields = "totalCount nodes { barcode } pageInfo { hasNextPage endCursor }";
            let mut page = shop.read(&format!("esls(first: 1, after: {after}, {arguments}) {{ {fields} }}")).await;
            assert_eq!(page["totalCount"], barcodes.as_array().unwrap().len(), "{arguments}");
            found.extend(column(&page, "/barcode").as_array().unwrap().clone());
            after = page["pageInfo"]["endCursor"].take();
            if page["pageInfo"]["hasNextPage"] == false {
                break;
            }
        }
        assert_eq!(json!(found), barcodes, "{arguments}");
    }
    let counts = "counts { total ok waiting updating failed withProblems problems { code esls } }";
    let expected = json!({ "total": 4, "ok": 2, "waiting": 2, "updating": 0, "failed": 0, "withProblems": 1,
        "problems": [{ "code": "PRICE_MISSING", "esls": 1 }] });
    assert_eq!((shop.read(counts).await, shop.query(counts).await), (expected.clone(), expected));
    let unlinked = shop.read("items(linked: false) { totalCount nodes { itemId isLinked } }").await;
    assert_eq!(unlinked, json!({ "totalCount": 1, "nodes": [{ "itemId": "salt", "isLinked": false }] }));
    assert_eq!(
        column(&shop.read(r#"items(search: "MILK", linked: true) { nodes { itemId } }"#).await, "/itemId"),
        json!(["milk"])
    );
}

#[tokio::test]
async fn counts_add_up_while_a_fan_out_spreads() {
    let (_site, shop) = Shop::with_milk().await;
    shop.stock(1_500).await;
    shop.publish("plain", design(5)).await;
    loop {
        let counts = shop.query("counts { ok updating waiting }").await;
        assert_eq!(counts.as_object().unwrap().values().map(|count| count.as_u64().unwrap()).sum::<u64>(), 1_501);
        if counts["ok"] == 1_501 {
            break;
        }
    }
    assert!(shop.backlog("delivered").await);
}

#[tokio::test]
async fn an_items_esls_are_found_across_the_chain() {
    let (_site, shop) = Shop::with_milk().await;
    let south = shop.branch("south", "SIMULATOR").await;
    south.items(json!([{ "itemId": "milk" }])).await;
    south.link("e2", "milk").await;
    let page = async |after: &serde_json::Value| {
        let fields = "nodes { esl { barcode store { id } } } pageInfo { hasNextPage endCursor }";
        shop.query(&format!(r#"itemLinks(itemId: "milk", first: 1, after: {after}) {{ {fields} }}"#)).await
    };
    let first = page(&json!(null)).await;
    let second = page(&first["pageInfo"]["endCursor"]).await;
    assert_eq!([column(&first, "/esl/store/id"), column(&second, "/esl/barcode")], [json!(["s"]), json!(["e2"])]);
    assert_eq!(second["pageInfo"]["hasNextPage"], false);
}
