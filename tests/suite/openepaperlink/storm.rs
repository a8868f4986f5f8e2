//! Every mishap at once, in a seeded order. `SHELFGRAPH_TEST_SEED` chooses another.

use std::time::Duration;

use serde_json::json;

use super::delivery::show_something_else;
use super::floor::Floor;
use super::mock::types::SMALL;
use super::mock::{Mock, Tag};
use crate::harness::until;

const TAGS: usize = 16;

#[tokio::test]
async fn no_wrong_image_outlasts_a_storm() {
    let mut floor = Floor::open(Mock::start([SMALL; TAGS]).await, &["--lease-seconds", "3"]).await;
    let macs = Vec::from_iter((0..TAGS).map(|number| floor.mock.mac(number)));
    floor.until_esl(TAGS - 1, "barcode", |esl| !esl.is_null()).await;
    floor.shop.items(macs.iter().map(|mac| json!({ "itemId": mac, "name": "Tea", "price": "1.29" })).collect()).await;
    floor.shop.links(macs.iter().map(|mac| json!({ "barcode": mac, "items": [{ "itemId": mac }] })).collect()).await;

    let mut seed: usize = std::env::var("SHELFGRAPH_TEST_SEED").map_or(1, |seed| seed.parse().unwrap());
    let mut roll = |sides: usize| {
        seed = seed * 48_271 % 2_147_483_647;
        seed % sides
    };
    for _ in 0..150 {
        let number = roll(TAGS);
        let command = async |kind: &str| {
            let arguments =
                json!({ "command: CommandInput!": { "kind": kind }, "barcodes: [String!]!": [macs[number]] });
            floor.shop.attempt("eslsCommand", arguments).await;
        };
        match roll(50) {
            0..18 => floor.shop.reprice(&macs[number], ["1.29", "9.99"][roll(2)]).await,
            18..28 => floor.mock.change(number, |tag| tag.is_asleep ^= true),
            28..33 => command("SEND_AGAIN").await,
            33..37 => command("FLASH").await,
            37..41 => floor.mock.change(number, Tag::reboot),
            41..44 => floor.mock.change(number, show_something_else),
            44..48 => floor.mock.state().is_behind = roll(3) == 0,
            48 => {
                floor.mock.crash();
                floor.mock.state().is_down = false;
            }
            _ => {
                floor.gateway.stop("KILL").await;
                floor.gateway.start_again();
                floor.gateway.says(" lists ").await;
            }
        }
        tokio::time::sleep(Duration::from_millis(8)).await;
    }

    floor.mock.state().is_behind = false;
    floor.mock.state().tags.iter_mut().for_each(|tag| tag.is_asleep = false);
    floor.shop.rendered().await;
    for (number, mac) in macs.iter().enumerate() {
        let wanted = Some(floor.wanted(number).await);
        until(mac, async || floor.mock.read(number, |tag| tag.glass == wanted).then_some(())).await;
    }
    floor.shop.delivered().await;
}
