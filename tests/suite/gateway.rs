//! The transmitter, as a store's gateway meets it.

use std::time::Duration;

use base64::Engine;
use serde_json::{Value, json};

use crate::harness::{ManualTime, Shop, Site, codes, design, until};

/// With `e1` showing milk.
pub async fn remote() -> (Site, Shop) {
    let site = Site::start().await;
    let shop = Shop::open(&site, "chain", "REMOTE").await;
    shop.stock_milk().await;
    shop.show_next().await;
    (site, shop)
}

/// The width, the height, and whether it is all white.
fn looks(frame: &Value) -> (u32, u32, bool) {
    let png = base64::engine::general_purpose::STANDARD.decode(frame["png"].as_str().unwrap()).unwrap();
    let mut decoder = png::Decoder::new(std::io::Cursor::new(png));
    decoder.set_transformations(png::Transformations::EXPAND);
    let mut reader = decoder.read_info().unwrap();
    let mut rgb = vec![0; reader.output_buffer_size().unwrap()];
    let info = reader.next_frame(&mut rgb).unwrap();
    (info.width, info.height, rgb.iter().all(|&value| value == 255))
}

#[tokio::test]
async fn a_then_b_then_a_ends_on_a_and_costs_no_airtime_if_b_never_left() {
    let (_site, shop) = remote().await;
    for price in ["2.22", "1.29"] {
        shop.reprice("milk", price).await;
        shop.rendered().await;
    }
    assert_eq!((shop.claim(9, 0, 60).await, shop.state("e1").await), (vec![], json!("OK")));

    shop.reprice("milk", "2.22").await;
    let b = shop.next_frame().await;
    shop.reprice("milk", "1.29").await;
    shop.rendered().await;
    assert!(shop.claim(9, 0, 60).await.is_empty(), "one frame of a page is out at a time");
    shop.acknowledge(&[b], "SHOWN").await;
    assert_eq!(shop.state("e1").await, "WAITING");
    assert_eq!(shop.next_frame().await["png"], shop.milk_at("1.29").await["png"]);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_frame_whose_lease_runs_out_is_sent_again_and_its_late_receipt_is_not_trusted() {
    let (time, shop) = ManualTime::with_milk("REMOTE").await;
    shop.show_next().await;
    shop.reprice("milk", "2.22").await;
    let lost = shop.claim(1, 60, 60).await;
    time.skip(Duration::from_secs(59));
    assert_eq!(shop.state("e1").await, "WAITING");
    time.skip(Duration::from_secs(1));
    until("the lease to end", async || (shop.state("e1").await == "FAILED").then_some(())).await;
    assert_eq!(
        codes(&shop.attempt("transmissionsRenew", json!({ "ids: [ID!]!": [lost[0]["id"]] })).await),
        ["LEASE_LOST"]
    );

    shop.reprice("milk", "3.33").await;
    shop.rendered().await;
    time.skip(Duration::from_mins(1));
    let fresh = shop.next_frame().await;
    assert_eq!(shop.attempt("transmissionsRenew", json!({ "ids: [ID!]!": [fresh["id"]] })).await["changed"], 1);
    shop.acknowledge(&[fresh.clone(), lost[0].clone()], "SHOWN").await;
    assert_eq!(shop.show_next().await["png"], fresh["png"]);
    assert_eq!(shop.state("e1").await, "OK");
}

#[tokio::test]
async fn a_failure_shows_with_its_cause_and_is_tried_again() {
    let (_site, shop) = remote().await;
    shop.reprice("milk", "2.22").await;
    shop.acknowledge(&[shop.next_frame().await], "FAILED").await;
    assert_eq!(
        shop.read("esls(state: FAILED) { totalCount nodes { failure } }").await,
        json!({ "totalCount": 1, "nodes": [{ "failure": "no answer" }] })
    );
    shop.show_next().await;
    assert!(shop.backlog("delivered").await);
}

#[tokio::test]
async fn a_reboot_voids_the_receipt_that_was_on_its_way() {
    let (_site, shop) = remote().await;
    shop.reprice("milk", "2.22").await;
    let lost = shop.next_frame().await;
    shop.report(json!({ "barcode": "e1", "imageLost": true })).await;
    shop.acknowledge(std::slice::from_ref(&lost), "SHOWN").await;
    assert_eq!(shop.next_frame().await["png"], lost["png"]);
}

#[tokio::test]
async fn a_receipt_that_is_unknown_or_from_another_store_is_refused() {
    let (_site, shop) = remote().await;
    let other = shop.branch("south", "REMOTE").await;
    other.stock(1).await;
    shop.reprice("milk", "2.22").await;
    let frames = [shop.next_frame().await, json!({ "id": "nonsense" })];
    assert_eq!(codes(&other.acknowledge(&frames, "SHOWN").await), ["TRANSMISSION_NOT_FOUND"; 2]);
    assert_eq!(shop.state("e1").await, "WAITING");
}

#[tokio::test]
async fn frames_are_turned_for_the_panel_and_every_drawn_page_is_blanked_at_the_end() {
    let (_site, shop) = remote().await;
    let mut two_pages = design(0);
    two_pages["pages"] = json!([design(0)["pages"][0], design(1)["pages"][0]]);
    shop.set_type(json!({ "id": "t", "displayRotation": 90, "pages": 3 })).await;
    shop.publish("plain", two_pages).await;
    for is_blank in [false, true] {
        shop.rendered().await;
        let frames = shop.claim(9, 0, 60).await;
        assert_eq!(Vec::from_iter(frames.iter().map(looks)), [(96, 200, is_blank); 2]);
        shop.acknowledge(&frames, "SHOWN").await;
        shop.unlink("e1").await;
    }
}

#[tokio::test]
async fn an_esl_that_is_only_discovered_is_left_alone() {
    let (_site, shop) = remote().await;
    let found = json!({ "id": "found", "width": 152, "height": 152, "colors": ["WHITE", "BLACK"] });
    shop.report(json!({ "barcode": "00000218C3A53B1A", "type": found, "imageLost": true, "batteryLow": true })).await;
    shop.set_store(json!({ "name": "Renamed" })).await;
    shop.rendered().await;
    assert!(shop.claim(9, 0, 60).await.is_empty());
    shop.links(json!([{ "barcode": "00000218c3a53b1a", "items": [{ "itemId": "milk" }] }])).await;
    assert_eq!(looks(&shop.next_frame().await), (152, 152, false));
}

#[tokio::test]
async fn a_scan_goes_before_changed_prices_and_those_before_a_new_look() {
    let (_site, shop) = remote().await;
    shop.stock(250).await;
    shop.rendered().await;
    shop.acknowledge(&shop.claim(1000, 0, 60).await, "SHOWN").await;
    shop.publish("plain", design(3)).await;
    shop.rendered().await;
    shop.items((130..250).map(|n| json!({ "itemId": format!("i{n}"), "price": "2.10" })).collect()).await;
    shop.link("scanned", "milk").await;
    shop.rendered().await;
    let order = Vec::from_iter(shop.claim(121, 0, 60).await.into_iter().map(|mut frame| frame["barcode"].take()));
    assert_eq!(
        order,
        Vec::from_iter(std::iter::once("scanned".to_owned()).chain((130..250).map(|n| format!("s-{n}"))))
    );
}

#[tokio::test]
async fn a_page_that_a_type_loses_does_not_keep_its_price() {
    let (_site, shop) = remote().await;
    let mut two_pages = design(0);
    two_pages["pages"] = json!([design(0)["pages"][0], design(1)["pages"][0]]);
    shop.publish("plain", two_pages).await;
    for (pages, is_blank) in [(2, false), (1, true)] {
        shop.set_type(json!({ "id": "t", "pages": pages })).await;
        let frame = shop.show_next().await;
        assert_eq!((&frame["page"], looks(&frame).2), (&json!(1), is_blank));
    }
}
