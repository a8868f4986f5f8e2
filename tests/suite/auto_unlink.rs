//! Auto-unlink.

use serde_json::{Value, json};
use shelfgraph_domain::time::DAY;

use crate::harness::{ManualTime, Shop, column, in_seconds, until};

async fn set_rule(shop: &Shop, condition: &str, grace: u32) {
    shop.call(&format!(
        r#"unlinkRulesSet(rules: [{{ ruleId: "tidy", condition: "{condition}", graceSeconds: {grace} }}])"#
    ))
    .await;
}

async fn items_on(shop: &Shop, barcode: &str) -> Value {
    let link = shop.look(barcode, "link { items { itemId } }").await["link"].take();
    if link.is_null() { link } else { column(&link["items"], "/itemId") }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_deleted_item_is_unlinked_after_the_grace_with_a_record_and_can_be_brought_back() {
    let (time, shop) = ManualTime::with_milk("SIMULATOR").await;
    shop.stock(1).await;
    shop.links(json!([{ "barcode": "s-0", "items": [{ "itemId": "i0" }, { "itemId": "milk" }] }])).await;
    shop.delete_item("milk").await;
    let preview = shop.query(r#"unlinkPreview(condition: "item.deleted") { links matched matches { itemIds } }"#).await;
    assert_eq!(
        preview,
        json!({ "links": 2, "matched": 2, "matches": [{ "itemIds": ["milk"] }, { "itemIds": ["milk"] }] })
    );
    assert_eq!(items_on(&shop, "e1").await, json!(["milk"]), "it is off at first");

    set_rule(&shop, "item.deleted", 86_400).await;
    assert_eq!(items_on(&shop, "e1").await, json!(["milk"]), "the grace has only begun");
    time.skip(DAY);
    until("the unlinking", async || items_on(&shop, "e1").await.is_null().then_some(())).await;
    until("the other", async || (items_on(&shop, "s-0").await == json!(["i0"])).then_some(())).await;
    let changes =
        shop.read(r#"linkChanges(byRule: true, barcode: "e1") { nodes { id rule { ruleId condition } } }"#).await;
    assert_eq!(column(&changes, "/rule"), json!([{ "ruleId": "tidy", "condition": "item.deleted" }]));

    set_rule(&shop, "item.deleted", 0).await;
    shop.call(&format!(r#"linkChangesUndo(storeId: "s", ids: {})"#, column(&changes, "/id"))).await;
    assert_eq!(
        shop.look("e1", "link { autoUnlink pendingUnlinks { at } }").await["link"],
        json!({ "autoUnlink": false, "pendingUnlinks": [] })
    );
}

#[tokio::test]
async fn the_grace_ends_with_its_cause() {
    let (_site, shop) = Shop::with_milk().await;
    set_rule(&shop, "item.delisted", 3_600).await;
    let pending = async |delisted: bool| {
        shop.items(json!([{ "itemId": "milk", "properties": { "delisted": delisted } }])).await;
        column(&shop.look("e1", "link { pendingUnlinks { itemId } }").await["link"]["pendingUnlinks"], "/itemId")
    };
    assert_eq!([pending(true).await, pending(false).await], [json!(["milk"]), json!([])]);
}

#[tokio::test]
async fn an_esl_that_was_never_reported_is_not_unseen() {
    let (_site, shop) = Shop::with_milk().await;
    for (barcode, days) in [("lost", 31), ("seen", 29)] {
        shop.link(barcode, "milk").await;
        shop.report(json!({ "barcode": barcode, "lastSeenAt": in_seconds(-days * 86_400) })).await;
    }
    set_rule(&shop, "device.unseenDays >= 30", 0).await;
    let shown = [items_on(&shop, "e1").await, items_on(&shop, "seen").await, items_on(&shop, "lost").await];
    assert_eq!(shown, [json!(["milk"]), json!(["milk"]), json!(null)]);
}
