//! What the gateway tells of tags, and what it refuses to send them.

use serde_json::json;
use tempfile::TempDir;

use super::floor::{Floor, start_gateway};
use super::mock::types::{NEW, ONE_BIT, OWN_SCREEN, RED, SEGMENTS, SMALL};
use super::mock::{Mock, Tag};
use crate::harness::{Process, shelfgraph, until};

#[tokio::test]
async fn tags_are_reported_with_their_types_numbers_and_health() {
    let mock = Mock::start([RED, ONE_BIT, SEGMENTS, NEW]).await;
    mock.change(1, |tag| (tag.mac, tag.millivolts) = ("4467290010339094".into(), 1337));
    let mut floor = Floor::open(mock, &[]).await;
    let fields = "aliases batteryLow batteryMillivolts signalDbm type { id width height colors }";
    let esl = json!({ "aliases": ["0218C3A50000"], "batteryLow": false, "batteryMillivolts": 2900, "signalDbm": -61,
        "type": { "id": "oepl-01", "width": 296, "height": 128, "colors": ["WHITE", "BLACK", "RED"] } });
    assert_eq!(floor.esl(0, fields).await, esl);
    let esl = json!({ "aliases": ["JA10339094"], "batteryLow": false, "batteryMillivolts": null, "signalDbm": -61,
        "type": { "id": "oepl-58", "width": 256, "height": 128, "colors": ["WHITE", "BLACK"] } });
    assert_eq!(floor.until_esl(1, fields, |esl| !esl.is_null()).await, esl);
    assert!(floor.esl(0, "lastSeenAt").await["lastSeenAt"].is_string());

    floor.mock.change(0, |tag| tag.millivolts = 2399);
    floor.until_esl(0, "batteryLow", |esl| esl["batteryLow"] == true).await;
    floor.shop.links(json!([{ "barcode": "0218c3a50000", "items": [{ "itemId": "milk" }] }])).await;
    floor.settled().await;
    assert_eq!(floor.mock.read(1, |tag| tag.uploads), 0);

    floor.gateway.says("tag type 7C").await;
    assert!(floor.esl(2, "barcode").await.is_null() && floor.esl(3, "barcode").await.is_null());
    floor.mock.crash();
    floor.mock.state().has_new_type = true;
    floor.mock.state().is_down = false;
    floor.until_esl(3, "barcode", |esl| !esl.is_null()).await;
    floor.mock.state().tags.push(Tag::new(4, RED));
    floor.until_esl(4, "barcode", |esl| !esl.is_null()).await;
}

#[tokio::test]
async fn the_access_points_own_screen_is_no_esl() {
    let floor = Floor::open(Mock::start([SMALL, OWN_SCREEN, RED]).await, &[]).await;
    floor.until_esl(2, "barcode", |esl| !esl.is_null()).await;
    floor.shop.link(&floor.mock.mac(1), "milk").await;
    floor.until_failure(1, "the access point's own screen").await;
    assert_eq!(floor.esl(1, "lastSeenAt signalDbm").await, json!({ "lastSeenAt": null, "signalDbm": null }));
    assert_eq!(floor.mock.read(1, |tag| tag.uploads), 0);
}

#[tokio::test]
async fn the_list_is_backed_up_only_if_it_is_too_long_for_pages_and_then_once() {
    for (count, backups) in [(256, 0), (300, 1)] {
        let mock = Mock::start(vec![SMALL; count]).await;
        mock.state().tags.iter_mut().for_each(|tag| tag.is_asleep = true);
        let floor = Floor::open(mock, &[]).await;
        floor.until_esl(count - 1, "barcode", |esl| !esl.is_null()).await;

        // The gateway reads the list again when it reconnects, and nothing else tells it of this change.
        floor.mock.state().tags[0].millivolts = 2800;
        floor.mock.crash();
        floor.mock.state().is_down = false;
        floor.until_esl(0, "batteryMillivolts", |esl| esl["batteryMillivolts"] == 2800).await;
        floor.mock.state().tags.push(Tag::new(count, SMALL));
        floor.mock.change(count, Tag::check_in);
        floor.until_esl(count, "barcode", |esl| !esl.is_null()).await;
        assert_eq!(floor.mock.state().backups, backups, "each backup wears the access point's flash");
    }
}

#[tokio::test]
async fn a_frame_that_does_not_suit_its_tag_fails() {
    let floor = Floor::open(Mock::start([SMALL, ONE_BIT, NEW]).await, &[]).await;
    floor.until_esl(1, "barcode", |esl| !esl.is_null()).await;
    floor
        .shop
        .set_type(json!({ "id": "oepl-58", "width": 256, "height": 128, "colors": ["WHITE", "BLACK", "RED"] }))
        .await;
    let red = json!({ "type": "rect", "x": 0, "y": 0, "width": 9, "height": 9, "fill": "red" });
    floor.publish(ONE_BIT, (256, 128), vec![red]).await;
    floor.shop.pack(json!([{ "id": "default", "designIds": ["plain", "oepl-58"] }])).await;
    floor.link(1..2).await;
    for barcode in [floor.mock.mac(0), floor.mock.mac(2), "stranger".into()] {
        floor.shop.link(&barcode, "milk").await;
    }
    floor.until_failure(0, "the frame has 200 × 96 pixels and the tag 48 × 24; give the ESL the type oepl-7A").await;
    floor.until_failure(1, "a colour that the tag lacks").await;
    floor.until_failure(2, "tag type 7C").await;
    let failure = async || floor.shop.read("esl(barcode: \"stranger\") { failure }").await["failure"].take();
    until("a failure", async || failure().await.as_str().filter(|it| it.contains("never heard")).map(drop)).await;
    assert!(floor.mock.state().tags.iter().all(|tag| tag.uploads == 0));
}

#[tokio::test]
async fn each_gateway_of_a_store_serves_the_tags_that_it_hears() {
    let near = Mock::start([SMALL; 2]).await;
    let far = Mock::start([SMALL; 2]).await;
    near.change(1, |tag| tag.is_external = true);
    far.change(0, |tag| tag.is_external = true);
    let floor = Floor::open(near, &["--gateway-id", "near"]).await;
    let folder = TempDir::new().unwrap();
    let _far = start_gateway(&floor.shop, &far, &folder, &["--gateway-id", "far"]).await;
    floor.until_esl(1, "gatewayId", |esl| esl["gatewayId"] == "far").await;
    floor.link(0..2).await;
    floor.settled().await;
    let wanted = Some(floor.wanted(1).await);
    assert!(far.read(1, |tag| tag.glass == wanted));
    assert_eq!((floor.mock.read(1, |tag| tag.uploads), far.read(0, |tag| tag.uploads)), (0, 0));
}

#[tokio::test]
async fn a_wrong_setting_is_named() {
    let mock = Mock::start([]).await;
    let folder = TempDir::new().unwrap();
    std::fs::write(folder.path().join("prices.csv"), "id,price").unwrap();
    let start = |access_point: &str, memory: &str| {
        let mut command = shelfgraph(&["gateway", "--store", "s", "--url", &mock.url, "--memory", memory]);
        command.args(["--openepaperlink", access_point]).env("SHELFGRAPH_KEY", "key").current_dir(folder.path());
        Process::start(command)
    };
    start("127.0.0.1", "m").says("is not a URL such as").await;
    start(&mock.url.replace("http", "https"), "m").says("plain HTTP").await;
    start(&mock.url, "prices.csv").says("prices.csv is not a gateway's memory").await;
    start(&mock.url, "absent/m").says("cannot write absent/m").await;
    assert_eq!(std::fs::read(folder.path().join("prices.csv")).unwrap(), b"id,price");
}
