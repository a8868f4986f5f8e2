//! Aisles, shelves and displays.

use serde_json::{Value, json};

use crate::harness::{Shop, codes, design};

async fn set(shop: &Shop, assets: Value) -> Value {
    shop.attempt("assetsSet", json!({ "assets: [AssetInput!]!": assets })).await
}

#[tokio::test]
async fn a_shelf_takes_its_esls_along_and_they_inherit_from_its_new_aisle() {
    let (_site, shop) = Shop::with_milk().await;
    shop.publish("cold", design(9)).await;
    shop.pack(json!([{ "id": "cold", "condition": "link.asset.frozen && link.asset.kind == 'shelf'",
        "designIds": ["cold"] }, { "id": "rest", "designIds": ["plain"] }]))
        .await;
    set(
        &shop,
        json!([{ "assetId": "dry", "kind": "aisle" }, { "assetId": "ice", "kind": "aisle" },
        { "assetId": "top", "kind": "shelf", "parentId": "dry" }]),
    )
    .await;
    shop.links(json!([{ "barcode": "e1", "assetId": "top" }])).await;
    for (change, expected) in [
        (json!({ "assetId": "top", "parentId": "ice" }), "plain"),
        (json!({ "assetId": "ice", "properties": { "frozen": true } }), "cold"),
        (json!({ "assetId": "top", "properties": { "frozen": false } }), "plain"),
        (json!({ "assetId": "top", "properties": { "frozen": null } }), "cold"),
        (json!({ "assetId": "top", "parentId": "dry" }), "plain"),
    ] {
        assert_eq!(set(&shop, json!([change])).await["changed"], 1);
        assert_eq!(shop.esl("e1").await["link"]["studio"]["design"]["id"], expected);
    }
}

#[tokio::test]
async fn esls_stand_in_order_on_an_asset_that_cannot_be_deleted_from_under_them() {
    let (_site, shop) = Shop::with_milk().await;
    set(
        &shop,
        json!([{ "assetId": "aisle", "kind": "aisle" }, { "assetId": "shelf", "kind": "shelf", "parentId": "aisle" }]),
    )
    .await;
    let place =
        |barcode, position| json!({ "barcode": barcode, "eslTypeId": "t", "assetId": "shelf", "position": position });
    shop.links(json!([place("e1", json!(null)), place("right", json!(2)), place("left", json!(1))])).await;
    let page = async |after: &Value| {
        let fields = format!(
            "children {{ esls(first: 2, after: {after}) {{ totalCount nodes {{ barcode }} pageInfo {{ endCursor }} }} }}"
        );
        shop.read(&format!("asset(assetId: \"aisle\") {{ {fields} }}")).await["children"][0]["esls"].take()
    };
    let first = page(&json!(null)).await;
    assert_eq!(
        (&first["nodes"], &first["totalCount"]),
        (&json!([{ "barcode": "left" }, { "barcode": "right" }]), &json!(3))
    );
    assert_eq!(page(&first["pageInfo"]["endCursor"]).await["nodes"], json!([{ "barcode": "e1" }]));

    let bad = json!([{ "assetId": "aisle", "parentId": "shelf" }, { "assetId": "new" },
        { "assetId": "shelf", "parentId": "nothing" }]);
    assert_eq!(codes(&set(&shop, bad).await), ["INVALID_VALUE", "INVALID_VALUE", "ASSET_NOT_FOUND"]);
    let delete = async || shop.attempt("assetsDelete", json!({ "assetIds: [ID!]!": ["shelf", "aisle"] })).await;
    assert_eq!(codes(&delete().await), ["IN_USE", "IN_USE"]);
    shop.links(["e1", "left", "right"].map(|barcode| json!({ "barcode": barcode, "assetId": null })).into()).await;
    assert_eq!(delete().await["changed"], 2);
}

#[tokio::test]
async fn an_esl_shows_an_assets_sign_without_an_item() {
    let (_site, shop) = Shop::with_milk().await;
    let text =
        json!({ "type": "text", "x": 0, "y": 0, "width": 200, "height": 96, "value": "link.asset.title", "size": 30 });
    shop.publish("sign", json!({ "format": 1, "width": 200, "height": 96, "pages": [{ "elements": [text] }] })).await;
    set(&shop, json!([{ "assetId": "end", "kind": "display", "properties": { "title": "Dairy" } }])).await;
    shop.links(json!([{ "barcode": "e1", "items": [], "assetId": "end", "forcedDesignId": "sign" }])).await;
    shop.rendered().await;
    set(&shop, json!([{ "assetId": "end", "properties": { "title": "Bakery" } }])).await;
    let esl = shop.esl("e1").await;
    assert_eq!(json!([esl["problems"], esl["image"]["source"], esl["image"]["revision"]]), json!([[], "STUDIO", 3]));
}
