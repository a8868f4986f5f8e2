//! The gateway, the access point and the server each go away and come back.

use serde_json::json;

use super::delivery::show_something_else;
use super::floor::Floor;
use super::mock::Tag;
use crate::harness::Process;

#[tokio::test]
async fn a_restart_sends_only_what_changed_meanwhile() {
    let mut floor = Floor::with_milk(&[]).await;
    assert!(floor.gateway.stop("TERM").await.success());
    floor.mock.change(0, |tag| tag.millivolts = 2800);
    floor.gateway.start_again();
    floor.until_esl(0, "batteryMillivolts", |esl| esl["batteryMillivolts"] == 2800).await;
    floor.settled().await;
    assert_eq!(floor.mock.read(0, |tag| tag.uploads), 1);

    for mishap in [Tag::reboot, show_something_else] {
        floor.gateway.stop("TERM").await;
        floor.mock.change(0, mishap);
        floor.gateway.start_again();
        floor.repaired().await;
    }

    // A flash hides a reboot, and leaves the hash that the flash before it left.
    for (flashes, is_asleep) in [(1, false), (2, true)] {
        floor.mock.change(0, |tag| tag.is_asleep = is_asleep);
        floor.command(json!({ "kind": "FLASH" })).await;
        floor.until_tag("a flash", |tag| tag.flashes.len() == flashes && tag.pending == usize::from(is_asleep)).await;
    }
    floor.gateway.stop("TERM").await;
    floor.mock.change(0, |tag| {
        tag.reboot();
        tag.check_in();
    });
    floor.wake();
    floor.gateway.start_again();
    floor.repaired().await;

    floor.gateway.stop("TERM").await;
    let count = floor.mock.read(0, |tag| tag.record.count);
    std::fs::remove_file(floor.folder.path().join("shelfgraph-gateway.json")).unwrap();
    floor.gateway.start_again();
    floor.until_tag("the tag to confirm again", |tag| tag.record.count > count).await;
    floor.settled().await;
}

#[tokio::test]
async fn an_image_that_the_first_release_took_for_shown_is_sent_again() {
    let mut floor = Floor::with_milk(&[]).await;
    floor.gateway.stop("TERM").await;
    // The tag has confirmed its image, and has not drawn it.
    floor.mock.change(0, |tag| {
        tag.glass = None;
        tag.stored.clear();
    });
    let record = floor.mock.read(0, Tag::json);
    let mark = format!("{}/{}", record["hash"].as_str().unwrap(), record["updatecount"]);
    let memory = json!({ floor.mock.mac(0): mark });
    std::fs::write(floor.folder.path().join("shelfgraph-gateway.json"), memory.to_string()).unwrap();
    floor.gateway.start_again();
    floor.repaired().await;
}

#[tokio::test]
async fn an_image_left_pending_never_reaches_the_glass() {
    let mut floor = Floor::with_milk(&[]).await;
    for signal in ["TERM", "KILL"] {
        floor.hold_up("9.99").await;
        floor.gateway.stop(signal).await;
        assert_eq!(floor.mock.read(0, |tag| tag.pending), usize::from(signal == "KILL"));
        floor.shop.reprice("milk", "1.29").await;
        floor.shop.rendered().await;
        let uploads = floor.mock.read(0, |tag| tag.uploads);
        floor.gateway.start_again();
        floor.until_tag("the right image to be pending", |tag| tag.uploads > uploads && tag.pending == 1).await;
        floor.wake();
        floor.settled().await;
        assert!(floor.mock.read(0, |tag| tag.stored.iter().all(|version| *version == tag.stored[0])));
    }
}

#[tokio::test]
async fn an_access_point_that_crashes_back_to_an_old_list_is_not_believed() {
    let mut floor = Floor::with_milk(&[]).await;
    floor.mock.change(0, |tag| tag.saved = tag.record.clone());
    floor.shop.reprice("milk", "2.49").await;
    floor.settled().await;
    // It will remember 1.29 as shown, and skip that image, while the glass says 2.49.
    floor.hold_up("1.29").await;
    floor.mock.crash();
    floor.gateway.says("503 Service").await;
    floor.mock.state().is_down = false;
    floor.wake();
    floor.settled().await;
}

#[tokio::test]
async fn a_frame_is_withdrawn_when_the_server_stays_away() {
    let mut floor = Floor::with_milk(&["--lease-seconds", "2"]).await;
    floor.hold_up("9.99").await;
    floor.site.processes[0].stop("KILL").await;
    floor.until_tag("the frame to be withdrawn", |tag| tag.pending == 0).await;

    let address = floor.shop.api.url("").replace("http://", "");
    let mut serve = floor.site.place.command(&["serve", "--listen", &address]);
    serve.args(floor.site.place.redis.as_ref().map(|_| "--no-workers"));
    floor.site.processes[0] = Process::start(serve);
    floor.site.processes[0].says("listening on").await;
    floor.wake();
    floor.settled().await;
}

#[tokio::test]
async fn a_lease_is_renewed_for_as_long_as_its_tag_sleeps() {
    // A renewal may be late by half of the lease.
    let floor = Floor::with_milk(&["--lease-seconds", "7"]).await;
    floor.hold_up("9.99").await;
    tokio::time::sleep(std::time::Duration::from_millis(7_200)).await;
    floor.wake();
    floor.settled().await;
    assert_eq!(floor.mock.read(0, |tag| tag.uploads), 2);
}
