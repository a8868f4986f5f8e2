//! Replacing, retiring and deleting, and the history of links.

use serde_json::json;

use crate::harness::{Shop, Site, Socket, codes, column, design};

#[tokio::test]
async fn a_replaced_esl_hands_on_its_link_and_its_place_and_is_blanked() {
    let (_site, shop) = Shop::with_milk().await;
    shop.call(r#"assetsSet(storeId: "s", assets: [{ assetId: "shelf", kind: "shelf" }])"#).await;
    shop.links(json!([{ "barcode": "e1", "assetId": "shelf", "position": 4 }])).await;
    shop.link("taken", "milk").await;
    let old = shop.esl("e1").await;
    let replace = |new| {
        format!(
            r#"eslsReplace(storeId: "s", replacements: [{{ barcode: "e1", newBarcode: "{new}", eslTypeId: "t" }}])"#
        )
    };
    assert!(shop.refusal(&replace("taken")).await.starts_with("IN_USE"));
    shop.call(&replace("e2")).await;

    let new = shop.esl("e2").await;
    assert_eq!((&new["link"], &new["image"]["hash"]), (&old["link"], &old["image"]["hash"]));
    assert_eq!(shop.look("e2", "position").await["position"], 4);
    assert_eq!(
        shop.look("e1", "link { id } image { hash } asset { id }").await,
        json!({ "link": null, "image": null, "asset": null })
    );
    let history = shop.look("e2", "link { history { nodes { barcode reason } } }").await["link"]["history"].take();
    assert_eq!(column(&history, "/barcode"), json!(["e2", "e1", "e1", "e1"]));
    assert_eq!(column(&history, "/reason"), json!(["REPLACEMENT", "REPLACEMENT", "REQUEST", "REQUEST"]));
}

#[tokio::test]
async fn a_retired_esl_is_blanked_and_its_sequence_goes_on_wherever_it_returns() {
    let site = Site::start().await;
    let shop = Shop::open(&site, "chain", "REMOTE").await;
    shop.stock_milk().await;
    let first = shop.show_next().await;
    shop.call(r#"eslsRetire(storeId: "s", barcodes: ["e1"])"#).await;
    let blank = shop.show_next().await;
    assert_ne!(blank["png"], first["png"]);
    shop.report(json!({ "barcode": "e1" })).await;
    assert_eq!((shop.state("e1").await, shop.query("counts { total }").await), (json!(null), json!({ "total": 0 })));

    let other = shop.branch("other", "REMOTE").await;
    other.stock_milk().await;
    assert_eq!((&blank["sequence"], &other.show_next().await["sequence"]), (&json!(2), &json!(3)));
    assert_eq!(shop.query("counts { total }").await["total"], 1);
}

#[tokio::test]
async fn a_retired_esl_that_cannot_be_reached_is_given_up() {
    let site = Site::start().await;
    let shop = Shop::open(&site, "chain", "REMOTE").await;
    shop.stock_milk().await;
    shop.show_next().await;
    shop.call(r#"eslsRetire(storeId: "s", barcodes: ["e1"])"#).await;
    for _ in 0..3 {
        shop.acknowledge(&[shop.next_frame().await], "FAILED").await;
    }
    assert!(shop.backlog("delivered").await);
}

#[tokio::test]
async fn each_link_change_is_an_event_that_says_who_changed_what_and_can_be_undone() {
    let (_site, shop) = Shop::with_milk().await;
    let cursor = shop.cursor().await;
    let link = shop.esl("e1").await["link"].take();
    shop.links(json!([{ "barcode": "e1", "location": "by the door" }])).await;
    shop.unlink("e1").await;
    let query = r#"subscription($after: String) { linkUpdated(storeId: "s", after: $after) {
        change { id author before { location } after { location } } } }"#;
    let mut feed = Socket::subscribe(&shop.api, query, json!({ "after": cursor })).await;
    let moved = feed.event().await["change"].take();
    let deleted = feed.event().await["change"].take();
    assert_eq!((&moved["author"], &moved["before"]["location"]), (&json!("admin"), &json!(null)));
    assert_eq!((&deleted["before"]["location"], &deleted["after"]), (&json!("by the door"), &json!(null)));

    let undo = |ids| format!(r#"linkChangesUndo(storeId: "s", ids: {ids})"#);
    assert!(shop.refusal(&undo(json!([moved["id"]]))).await.starts_with("CHANGED_SINCE"));
    shop.call(&undo(json!([deleted["id"], moved["id"]]))).await;
    assert_eq!(shop.esl("e1").await["link"], link);
}

#[tokio::test]
async fn what_is_in_use_is_not_deleted_and_the_refusal_names_its_user() {
    let (site, shop) = Shop::with_milk().await;
    let operator = Shop { api: site.operator.clone(), store: "s" };
    shop.publish("promo", design(3)).await;
    shop.links(json!([{ "barcode": "e1", "forcedDesignId": "promo" }])).await;
    let steps = [
        (&shop, r#"designDelete(id: "plain")"#, "the scenario default", "communicationPackPublish(scenarios: [])"),
        (
            &shop,
            r#"designDelete(id: "promo")"#,
            "the ESL e1 in the store s",
            r#"linksDelete(storeId: "s", barcodes: ["e1"])"#,
        ),
        (&shop, r#"eslTypeDelete(id: "t")"#, "the ESL e1", r#"eslsRetire(storeId: "s", barcodes: ["e1"])"#),
        (&shop, r#"storeDelete(id: "s")"#, "the item milk", r#"itemsDelete(storeId: "s", itemIds: ["milk"])"#),
    ];
    assert!(operator.refusal(r#"tenantDelete(id: "chain")"#).await.ends_with("the store s"));
    for (caller, delete, user, cure) in steps {
        let refusal = caller.refusal(delete).await;
        assert!(refusal.starts_with("IN_USE") && refusal.contains(user), "{refusal}");
        caller.call(cure).await;
        caller.call(delete).await;
    }
    assert_eq!(
        (shop.query("designs { id }").await, shop.query(r#"eslType(id: "t") { id }"#).await),
        (json!([]), json!(null))
    );
    let again = shop.branch("s", "SIMULATOR").await;
    assert_eq!(again.read("displayHistory { nodes { page } }").await["nodes"], json!([]));
    assert_eq!(codes(&again.try_links(json!([{ "barcode": "e1", "eslTypeId": "t" }])).await), ["ESL_TYPE_NOT_FOUND"]);
    shop.call(r#"storeDelete(id: "s")"#).await;
    operator.call(r#"tenantDelete(id: "chain")"#).await;
    assert_eq!(shop.api.error("{ __typename }").await.as_deref(), Some("UNAUTHENTICATED"));
}
