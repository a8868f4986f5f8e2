//! Outside renderers, and the merger's wait for them.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use proptest::prelude::*;
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;
use serde_json::{Value, json};

use crate::ecc::set_model;
use crate::harness::{Shop, Site, Socket, codes, until};

/// White, but for one pixel.
pub fn drawing(width: u32, mark: u32, color: [u8; 3]) -> String {
    let mut image = image::RgbImage::from_pixel(width, 96, image::Rgb([255; 3]));
    let mut png = std::io::Cursor::new(Vec::new());
    image.put_pixel(mark, 0, image::Rgb(color));
    image.write_to(&mut png, image::ImageFormat::Png).unwrap();
    STANDARD.encode(png.into_inner())
}

pub async fn revision(shop: &Shop, barcode: &str, track: &str) -> Value {
    shop.peek(barcode, &format!("renderRequest(track: {track}) {{ revision }}")).await["renderRequest"]["revision"]
        .take()
}

async fn submit(shop: &Shop, barcode: &str, track: &str, revision: &Value, png: Option<String>) -> Value {
    let images = json!([{ "barcode": barcode, "revision": revision, "png": png }]);
    shop.attempt("imagesSubmit", json!({ "track: RenderSystem!": track, "images: [ImageInput!]!": images })).await
}

async fn drawn_outside(settings: Value) -> (Site, Shop) {
    let site = Site::start().await;
    let shop = Shop::open(&site, "chain", "REMOTE").await;
    shop.set_store(settings).await;
    shop.stock_milk().await;
    (site, shop)
}

#[tokio::test]
async fn the_merger_waits_for_the_present_inputs_and_an_older_image_never_goes_out() {
    let (_site, shop) = drawn_outside(json!({ "outsideRenderers": ["STUDIO"], "mergerTimeoutSeconds": 3600 })).await;
    let query = "subscription { renderRequested(track: STUDIO) { barcode request { revision inputs width } } }";
    let mut requests = Socket::subscribe(&shop.api, query, json!({})).await;
    let old = requests.event().await["request"].take();
    assert_eq!((&old["inputs"]["item"]["price"], &old["inputs"]["design"]["id"]), (&json!("1.29"), &json!("plain")));
    assert_eq!((shop.state("e1").await, shop.backlog("rendered").await), (json!("UPDATING"), false));
    for (png, cause) in [(drawing(201, 0, [0; 3]), "201"), (drawing(200, 7, [9; 3]), "7"), ("?".into(), "base64")] {
        let refused = submit(&shop, "e1", "STUDIO", &old["revision"], Some(png)).await;
        assert!(
            codes(&refused) == ["INVALID_IMAGE"]
                && refused["userErrors"][0]["message"].as_str().unwrap().contains(cause),
            "{refused}"
        );
    }
    submit(&shop, "e1", "STUDIO", &old["revision"], Some(drawing(200, 1, [0; 3]))).await;
    let unsent = shop.esl("e1").await;
    assert_eq!((&unsent["state"], &unsent["image"]["source"]), (&json!("WAITING"), &json!("STUDIO")));

    shop.reprice("milk", "1.39").await;
    assert_eq!(codes(&submit(&shop, "e1", "STUDIO", &old["revision"], None).await), ["STALE"]);
    let new = requests.event().await["request"].take();
    assert!(shop.claim(1, 0, 60).await.is_empty());
    submit(&shop, "e1", "STUDIO", &new["revision"], Some(drawing(200, 2, [255, 0, 0]))).await;
    let frame = shop.show_next().await;
    assert!(frame["png"] == shop.esl("e1").await["image"]["png"] && frame["png"] != unsent["image"]["png"]);
}

#[tokio::test]
async fn the_wait_ends_by_its_timeout_also_across_a_restart_and_a_late_image_still_counts() {
    let (mut site, shop) = drawn_outside(json!({ "outsideRenderers": ["STUDIO"], "mergerTimeoutSeconds": 2 })).await;
    site.stop("KILL").await;
    site.start_all_again().await;
    let late = shop.esl("e1").await;
    assert_eq!((codes(&late), &late["image"]["source"]), (vec!["RENDERER_LATE"], &json!("FALLBACK")));
    submit(&shop, "e1", "STUDIO", &revision(&shop, "e1", "STUDIO").await, Some(drawing(200, 1, [0; 3]))).await;
    let drawn = shop.esl("e1").await;
    assert_eq!((codes(&drawn), &drawn["image"]["source"]), (vec![], &json!("STUDIO")));
}

#[tokio::test]
async fn a_tenants_flag_ends_the_wait_at_once() {
    let (_site, shop) = drawn_outside(json!({ "outsideRenderers": ["STUDIO"], "mergerTimeoutSeconds": 3600 })).await;
    set_model(&shop, json!({})).await;
    shop.call("settingsSet(input: { mergerWaits: false })").await;
    assert_eq!(shop.esl("e1").await["image"]["source"], "ECC");
    assert_eq!(codes(&submit(&shop, "e1", "ECC", &json!("any"), None).await), ["NO_OUTSIDE_RENDERER"]);
}

#[tokio::test]
async fn every_order_of_the_two_renderers_writes_and_deletes_ends_in_the_same_merged_image() {
    let (_site, shop) =
        drawn_outside(json!({ "outsideRenderers": ["STUDIO", "ECC"], "mergerTimeoutSeconds": 3600 })).await;
    set_model(&shop, json!({ "rotation": 180 })).await;
    let words = || prop::collection::vec(prop::option::weighted(0.6, 0..3_u32), 1..4);
    let mut runner = TestRunner::deterministic();
    let cases = (words(), words(), prop::collection::vec(any::<bool>(), 6));
    for case in 0..12 {
        let (studio, ecc, shuffle) = cases.new_tree(&mut runner).unwrap().current();
        let mut ends = Vec::new();
        for (name, order) in [("studio-first", vec![true; 6]), ("ecc-first", vec![false; 6]), ("mixed", shuffle)] {
            let barcode = format!("{name}-{case}");
            shop.link(&barcode, "milk").await;
            let mut studio = studio.iter().map(|word| ("STUDIO", 0, word));
            let mut ecc = ecc.iter().map(|word| ("ECC", 10, word));
            let next = |studio_first| {
                if studio_first { studio.next().or_else(|| ecc.next()) } else { ecc.next().or_else(|| studio.next()) }
            };
            for (track, offset, word) in order.into_iter().filter_map(next) {
                let png = word.map(|mark| drawing(200, offset + mark, [0; 3]));
                assert_eq!(
                    codes(&submit(&shop, &barcode, track, &revision(&shop, &barcode, track).await, png).await),
                    [""; 0]
                );
            }
            let merged = async || Some(shop.peek(&barcode, "state image { source hash rotation ecc { hash } }").await);
            ends.push(until("the merger", async || merged().await.filter(|esl| esl["state"] != "UPDATING")).await);
        }
        let source =
            [(&studio, "STUDIO"), (&ecc, "ECC")].into_iter().find(|(words, _)| words.last().unwrap().is_some());
        assert_eq!(ends[0]["image"]["source"], source.map_or("FALLBACK", |(_, source)| source));
        assert!(ends.iter().all(|end| *end == ends[0]), "{studio:?} {ecc:?}: {ends:?}");
    }
}
