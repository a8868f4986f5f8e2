//! Only what is on the glass is acknowledged.

use image::codecs::jpeg::JpegEncoder;
use image::{RgbImage, imageops};
use serde_json::json;

use super::floor::Floor;
use super::mock::types::{RED_AND_YELLOW, SEVEN_COLORS, SMALL};
use super::mock::{Mock, Tag};
use crate::harness::until;

/// As if from the access point's own web page, and with the tag quicker than any gateway.
pub fn show_something_else(tag: &mut Tag) {
    let mut jpeg = Vec::new();
    JpegEncoder::new(&mut jpeg).encode_image(&RgbImage::new(48, 24)).unwrap();
    tag.save_upload(jpeg, 0, "0");
    tag.convert();
    tag.check_in();
}

#[tokio::test]
async fn three_hundred_tags_are_served_within_the_radios_slots() {
    let floor = Floor::open(Mock::start([SMALL; 300]).await, &["--pace-milliseconds", "1"]).await;
    floor.until_esl(299, "barcode", |esl| !esl.is_null()).await;
    floor.mock.state().tags.iter_mut().for_each(|tag| tag.is_asleep = true);
    floor.link(0..300).await;
    floor.shop.rendered().await;
    until("a full radio", async || (floor.mock.state().most_pending >= 250).then_some(())).await;
    let esls = floor.shop.read("esls(first: 300) { nodes { state } }").await;
    assert_eq!(esls["nodes"], json!(vec![json!({ "state": "WAITING" }); 300]));
    assert_eq!(floor.mock.state().most_pending, 250);

    floor.mock.state().tags.iter_mut().for_each(|tag| tag.is_asleep = false);
    floor.settled().await;
    let state = floor.mock.state();
    assert!(state.tags.iter().all(|tag| tag.glass == state.tags[0].glass && tag.uploads == 1));
    assert_eq!(state.most_pending, 250);
}

#[tokio::test]
async fn every_price_of_the_day_is_drawn_with_a_full_refresh() {
    let floor = Floor::with_milk(&[]).await;
    for (price, lut) in [("2.49", 0), ("3.49", 2), ("4.49", 3)] {
        floor.mock.change(0, |tag| tag.record.lut = lut);
        floor.shop.reprice("milk", price).await;
        floor.settled().await;
    }

    // Someone chooses a quick refresh on the access point's page, between an upload and its conversion.
    floor.mock.change(0, |tag| tag.after_upload = Some(|tag| tag.record.lut = 2));
    floor.shop.reprice("milk", "5.49").await;
    floor.settled().await;
}

#[tokio::test]
async fn every_pixel_keeps_its_colour() {
    let floor = Floor::open(Mock::start([RED_AND_YELLOW, SEVEN_COLORS]).await, &[]).await;
    floor.until_esl(1, "barcode", |esl| !esl.is_null()).await;
    let colors = ["white", "black", "red", "yellow", "orange", "green", "blue"];
    let dots = |count: usize| {
        let dice = std::iter::successors(Some(1_usize), |seed| Some(seed * 48_271 % 2_147_483_647));
        let dot = |(at, dice): (usize, usize)| {
            let height = if at < 32 { 8 } else { 1 };
            json!({ "type": "rect", "x": at % 32, "y": at / 32 + 8 - height, "width": 1, "height": height,
                "fill": colors[dice % count] })
        };
        Vec::from_iter(dice.take(960).enumerate().map(dot))
    };
    let bars = json!({ "type": "barcode", "x": 101, "y": 3, "width": 113, "height": 30, "value": "'2000417010010'",
        "symbology": "ean13" });
    floor.publish(RED_AND_YELLOW, (296, 128), [dots(4), vec![bars]].concat()).await;
    floor.publish(SEVEN_COLORS, (64, 64), dots(7)).await;
    floor.shop.pack(json!([{ "id": "default", "designIds": ["oepl-07", "oepl-7B"] }])).await;
    floor.mock.change(0, |tag| (tag.record.is_inverted, tag.record.turns) = (true, 1));
    floor.link(0..2).await;
    floor.settled().await;
    floor.assert_right(1).await;
    for (number, count) in [(0, 4), (1, 7)] {
        let used = std::collections::HashSet::<_>::from_iter(floor.wanted(number).await.pixels().copied());
        assert_eq!(used.len(), count);
    }

    floor.mock.change(0, |tag| tag.record.turns = 2);
    floor.command(json!({ "kind": "SEND_AGAIN" })).await;
    floor.shop.delivered().await;
    let upside_down = Some(imageops::rotate180(&floor.wanted(0).await));
    assert!(floor.mock.read(0, |tag| tag.glass == upside_down));
}

#[tokio::test]
async fn a_price_that_returns_is_the_one_that_stays() {
    let floor = Floor::with_milk(&[]).await;
    floor.hold_up("9.99").await;
    floor.shop.reprice("milk", "1.29").await;
    floor.shop.rendered().await;
    assert_eq!(floor.esl(0, "state").await["state"], "WAITING");
    floor.wake();
    floor.settled().await;

    // Now the old price is handed out while the other is still pending, and stored on the tag.
    floor.hold_up("9.99").await;
    floor.shop.reprice("milk", "1.29").await;
    floor.shop.rendered().await;
    let uploads = floor.mock.read(0, |tag| tag.uploads);
    floor.command(json!({ "kind": "SEND_AGAIN" })).await;
    floor.until_tag("the skipped upload to be repeated", |tag| tag.uploads == uploads + 2 && tag.pending == 1).await;
    assert_eq!(floor.esl(0, "state").await["state"], "WAITING");
    floor.wake();
    floor.settled().await;
}

#[tokio::test]
async fn a_cleared_image_that_lands_is_not_taken_for_a_skipped_one() {
    let floor = Floor::with_milk(&[]).await;
    for price in ["9.99", "1.29"] {
        floor.shop.reprice("milk", price).await;
        floor.settled().await;
    }
    floor.hold_up("9.99").await;
    floor.shop.reprice("milk", "1.29").await;
    floor.shop.rendered().await;
    floor.mock.state().is_behind = true;
    floor.command(json!({ "kind": "SEND_AGAIN" })).await;
    floor.until_tag("the upload", |tag| tag.file.is_some()).await;
    // The radio still offers 9.99, which the tag has stored: the count rises and the hash changes.
    floor.mock.change(0, |tag| {
        tag.convert();
        tag.check_in();
    });
    floor.mock.state().is_behind = false;
    floor.wake();
    floor.settled().await;
}

#[tokio::test]
async fn an_upload_that_is_not_converted_yet_is_withdrawn_too() {
    let floor = Floor::with_milk(&["--patience-seconds", "2"]).await;
    let first = floor.mock.read(0, |tag| tag.glass.clone());
    floor.mock.state().is_behind = true;
    floor.mock.change(0, |tag| tag.is_asleep = true);
    floor.shop.reprice("milk", "9.99").await;
    floor.until_failure(0, "did not take the image").await;
    floor.shop.reprice("milk", "1.29").await;
    floor.shop.rendered().await;
    floor.mock.state().is_behind = false;
    // By its pixels, since 9.99 may have been handed out once more before the price went back.
    floor.until_tag("the right image to be pending", |tag| tag.pending == 1 && tag.offered() == first.as_ref()).await;
    floor.wake();
    floor.settled().await;
    assert!(floor.mock.read(0, |tag| tag.glass == first && tag.stored.iter().all(|it| *it == tag.stored[0])));
}

#[tokio::test]
async fn a_flash_is_neither_a_receipt_nor_a_loss() {
    let floor = Floor::with_milk(&[]).await;
    floor.command(json!({ "kind": "FLASH", "seconds": 30 })).await;
    floor.until_tag("the flash", |tag| tag.record.count == 2).await;
    floor.command(json!({ "kind": "FLASH", "seconds": 3600 })).await;
    floor.until_tag("the second flash", |tag| tag.record.count == 3).await;
    assert_eq!(floor.mock.read(0, |tag| tag.flashes.clone()), ["811c52000000000000001d00", "811c528c000000000000ef00"]);
    assert_eq!(floor.mock.read(0, |tag| tag.uploads), 1);

    // Someone else's flash gets in between an upload and its conversion.
    floor.mock.state().is_behind = true;
    floor.shop.reprice("milk", "2.49").await;
    floor.until_tag("the upload", |tag| tag.file.is_some()).await;
    floor.mock.change(0, |tag| {
        tag.flash("81e413000000000000000200");
        tag.check_in();
        tag.is_asleep = true;
    });
    floor.mock.state().is_behind = false;
    floor.until_tag("a pending image", |tag| tag.pending == 1).await;
    assert_eq!(floor.esl(0, "state").await["state"], "WAITING");
    floor.wake();
    floor.settled().await;
}

#[tokio::test]
async fn a_tag_that_loses_its_image_gets_it_back() {
    let floor = Floor::with_milk(&[]).await;
    for mishap in [Tag::reboot, show_something_else] {
        floor.mock.change(0, mishap);
        floor.repaired().await;
    }

    // With a flash pending, a reboot leaves the hash as it is.
    floor.mock.change(0, |tag| tag.is_asleep = true);
    floor.command(json!({ "kind": "FLASH" })).await;
    floor.until_tag("a pending flash", |tag| tag.pending == 1).await;
    floor.mock.change(0, Tag::reboot);
    floor.wake();
    floor.repaired().await;

    floor.mock.change(0, |tag| {
        tag.after_upload = Some(show_something_else);
        tag.reboot();
    });
    floor.repaired().await;

    floor.hold_up("2.49").await;
    floor.mock.change(0, |tag| {
        tag.clear();
        show_something_else(tag);
    });
    floor.until_failure(0, "something else").await;
    floor.wake();
    floor.settled().await;
}

#[tokio::test]
async fn a_silent_tag_fails_and_frees_its_slot() {
    let floor = Floor::open(Mock::start([SMALL; 2]).await, &["--patience-seconds", "2"]).await;
    // Not before the upload, since a tag that is silent already gets none.
    floor.mock.change(0, |tag| {
        tag.after_upload = Some(|tag| {
            tag.is_asleep = true;
            tag.convert();
            tag.time_out();
            assert_eq!(tag.pending, 1);
        });
    });
    floor.link(0..1).await;
    floor.until_failure(0, "stopped checking in").await;
    floor.until_tag("its slot to be freed", |tag| tag.is_asleep && tag.pending == 0).await;
    floor.wake();
    floor.settled().await;
}

#[tokio::test]
async fn a_paused_access_point_that_drops_its_pushes_only_delays() {
    let mut floor = Floor::with_milk(&["--patience-seconds", "10"]).await;
    floor.mock.state().is_paused = true;
    floor.mock.state().drops_pushes = true;
    floor.shop.reprice("milk", "2.49").await;
    assert!(floor.gateway.says("ignored an upload").await.contains("paused"));
    until("more tries", async || (floor.mock.state().refusals > 2).then_some(())).await;
    assert_eq!(floor.esl(0, "state").await["state"], "WAITING");
    floor.mock.state().is_paused = false;
    floor.settled().await;
    assert_eq!(floor.gateway.output().matches("ignored an upload").count(), 1);
}
