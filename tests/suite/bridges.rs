//! The three migration bridges.

use proptest::prelude::*;
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;
use serde_json::{Value, json};

use crate::harness::{Shop, Site, Socket, codes, column, design};
use crate::outside::{drawing, revision};

const SLA: &str = "2026-01-02T03:04:05Z";

async fn with_bridges() -> (Site, Shop) {
    let (site, shop) = Shop::with_milk().await;
    for bridge in ["LINK_V1", "DESIGNER_LINK", "RENDERED_IMAGE"] {
        shop.call(&format!("bridgeSet(bridge: {bridge}, enabled: true)")).await;
    }
    shop.publish("promo", design(7)).await;
    shop.stock(4).await;
    shop.delivered().await;
    (site, shop)
}

async fn write(shop: &Shop, mutation: &str, rows: &str, row: Value, origin: &str) -> Value {
    shop.attempt(mutation, json!({ rows: [row], "origin: String": origin, "slaTimestamp: DateTime": SLA })).await
}

async fn write_v1(shop: &Shop, link: Value, origin: &str) -> Value {
    write(shop, "legacyLinksSet", "links: [LinkV1Input!]!", link, origin).await
}

async fn write_designer(shop: &Shop, canvas: &Value, origin: &str) -> Value {
    let link = json!({ "eslId": "e1", "canvasId": canvas });
    write(shop, "legacyDesignerLinksSet", "links: [DesignerLinkInput!]!", link, origin).await
}

async fn read(shop: &Shop, record: &str, fields: &str) -> Value {
    shop.rendered().await;
    shop.query(&format!(r#"legacy {{ {record}(storeId: "s", eslId: "e1") {{ {fields} }} }}"#)).await[record].take()
}

/// It does not hear of the origin `me`.
async fn follow(shop: &Shop, subscription: &str, fields: &str) -> Socket {
    let arguments = format!(r#"storeId: "s", after: {}, exceptOrigin: "me""#, shop.cursor().await);
    let query = format!("subscription {{ {subscription}({arguments}) {{ origin slaTimestamp {fields} }} }}");
    Socket::subscribe(&shop.api, &query, json!({})).await
}

#[tokio::test]
async fn links_round_trip_through_both_link_bridges_and_lose_nothing() {
    let (_site, shop) = with_bridges().await;
    let ids = || Just(vec!["i0", "i1", "i2", "i3"]).prop_shuffle();
    let design = || prop::option::of(prop::sample::select(vec!["plain", "promo"]));
    let mut runner = TestRunner::deterministic();
    let cases = (ids(), 1..=3_usize, design(), any::<bool>(), ids(), design(), any::<bool>());
    for _ in 0..25 {
        let (ids, count, forced, active, other, written, shown) = cases.new_tree(&mut runner).unwrap().current();
        let items = Vec::from_iter(
            ids.iter().take(count).zip(2..).map(|(id, facings)| json!({ "itemId": id, "facings": facings })),
        );
        shop.links(
            json!([{ "barcode": "e1", "items": items, "forcedDesignId": forced, "active": active, "location": "top" }]),
        )
        .await;
        let flat = read(&shop, "link", "eslId itemId designId status").await;
        assert_eq!(write_v1(&shop, flat, "old").await["changed"], 0);
        if let Some(canvas) = read(&shop, "designerLink", "canvasId").await.get("canvasId") {
            assert_eq!(write_designer(&shop, canvas, "old").await["changed"], 0);
        }

        let flat = json!({ "eslId": "e1", "itemId": other[0], "designId": written, "status": if shown { "ACTIVE" } else { "INACTIVE" } });
        write_v1(&shop, flat.clone(), "old").await;
        assert_eq!(read(&shop, "link", "eslId itemId designId status").await, flat);
        let link = shop.peek("e1", "link { location items { itemId facings } }").await["link"].take();
        let kept = link["items"].as_array().unwrap();
        assert!(
            link["location"] == "top" && kept.len() == count && items[1..].iter().all(|item| kept.contains(item)),
            "{link}"
        );
        if shown {
            write_designer(&shop, &json!("promo"), "old").await;
            assert_eq!(read(&shop, "designerLink", "canvasId").await["canvasId"], "promo");
        }
    }
}

#[tokio::test]
async fn link_events_keep_origin_and_sla_and_end_when_the_bridge_is_switched_off() {
    let (_site, shop) = with_bridges().await;
    let mut feed = follow(&shop, "legacyLinkUpdated", "link { itemId status }").await;
    write_v1(&shop, json!({ "eslId": "e1", "itemId": "i0" }), "me").await;
    shop.links(json!([{ "barcode": "e1", "location": "nothing that a flat link has" }])).await;
    write_v1(&shop, json!({ "eslId": "e1", "itemId": "i1" }), "till").await;
    assert_eq!(
        feed.event().await,
        json!({ "origin": "till", "slaTimestamp": SLA, "link": { "itemId": "i1", "status": "ACTIVE" } })
    );
    shop.unlink("e1").await;
    assert_eq!(feed.event().await["link"]["status"], "DELETED");

    shop.call("bridgeSet(bridge: LINK_V1, enabled: false)").await;
    assert_eq!(feed.receive().await.unwrap()["payload"][0]["extensions"]["code"], "BRIDGE_OFF");
    assert_eq!(codes(&write_v1(&shop, json!({ "eslId": "e1", "itemId": "i1" }), "till").await), ["BRIDGE_OFF"]);
    let bridges = shop.query("bridges { enabled lastWrite { by } lastRead { by } }").await;
    assert_eq!(
        (column(&bridges, "/enabled"), column(&bridges, "/lastWrite/by")),
        (json!([false, true, true]), json!(["me", null, null]))
    );
}

#[tokio::test]
async fn a_designer_link_is_forced_released_and_heard_of_with_its_sla_as_far_as_the_receipt() {
    let (_site, shop) = with_bridges().await;
    let mut feed = follow(&shop, "legacyDesignerLinkUpdated", "designerLink { canvasId designVersion }").await;
    write_designer(&shop, &json!("promo"), "studio").await;
    let heard =
        json!({ "origin": "studio", "slaTimestamp": SLA, "designerLink": { "canvasId": "promo", "designVersion": 1 } });
    assert_eq!(feed.event().await, heard);
    shop.delivered().await;
    let shown = shop.read(r#"displayHistory(first: 1, filter: { barcode: "e1" }) { nodes { changedAt } }"#).await;
    assert_eq!(column(&shown, "/changedAt"), json!([SLA]));
    write_designer(&shop, &json!(null), "me").await;
    assert_eq!(feed.event().await["designerLink"]["canvasId"], "plain");
    shop.unlink("e1").await;
    assert_eq!(feed.event().await["designerLink"], json!(null));
}

#[tokio::test]
async fn rendered_images_round_trip_pixel_for_pixel() {
    let (_site, shop) = with_bridges().await;
    shop.set_store(json!({ "outsideRenderers": ["STUDIO"], "mergerWaits": false })).await;
    shop.rendered().await;
    let mut feed = follow(&shop, "legacyRenderedImageUpdated", "renderedImages { filePath }").await;
    let mut runner = TestRunner::deterministic();
    let marks = (0..200_u32, prop::sample::select(vec![[0; 3], [255, 0, 0]]));
    let write = async |png: Option<String>, origin| {
        let image = json!({ "eslId": "e1", "revision": revision(&shop, "e1", "STUDIO").await, "png": png });
        assert_eq!(
            codes(&write(&shop, "legacyRenderedImagesSet", "images: [RenderedImageInput!]!", image, origin).await),
            [""; 0]
        );
    };
    for _ in 0..8 {
        let (mark, color) = marks.new_tree(&mut runner).unwrap().current();
        write(Some(drawing(200, mark, color)), "me").await;
        let path = read(&shop, "renderedImage", "filePath").await["filePath"].take();
        let image = image::load_from_memory(&shop.api.fetch(path.as_str().unwrap()).await.bytes().await.unwrap())
            .unwrap()
            .to_rgb8();
        let marked =
            image.enumerate_pixels().filter(|(.., pixel)| pixel.0 != [255; 3]).map(|(x, y, pixel)| (x, y, pixel.0));
        assert_eq!(Vec::from_iter(marked), [(mark, 0, color)]);
    }
    write(None, "renderer").await;
    assert_eq!(feed.event().await, json!({ "origin": "renderer", "slaTimestamp": SLA, "renderedImages": [] }));
}

#[tokio::test]
async fn a_flat_delete_spares_the_items_that_it_does_not_name() {
    let (_site, shop) = with_bridges().await;
    shop.links(json!([{ "barcode": "e1", "items": [{ "itemId": "i0" }, { "itemId": "i1" }] }])).await;
    for item in ["milk", "i1"] {
        write_v1(&shop, json!({ "eslId": "e1", "itemId": item, "status": "DELETED" }), "till").await;
    }
    assert_eq!(shop.look("e1", "link { items { itemId } }").await["link"]["items"], json!([{ "itemId": "i0" }]));
}

#[tokio::test]
async fn an_alias_does_for_a_barcode() {
    let (_site, shop) = with_bridges().await;
    shop.report(json!({ "barcode": "e1", "aliases": ["printed"] })).await;
    let echo = json!({ "eslId": "printed", "canvasId": "plain" });
    let written = write(&shop, "legacyDesignerLinksSet", "links: [DesignerLinkInput!]!", echo, "studio").await;
    assert_eq!(codes(&written), [""; 0]);
    assert_eq!(shop.look("e1", "link { forcedDesign { id } }").await["link"]["forcedDesign"], json!(null));
    let read = shop.query(r#"legacy { designerLink(storeId: "s", eslId: "printed") { canvasId } }"#).await;
    assert_eq!(read["designerLink"]["canvasId"], "plain");
}
