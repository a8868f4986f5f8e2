//! Publishing designs, and what they draw.

use base64::Engine;
use serde_json::{Value, json};

use crate::harness::{Shop, codes, design, milk};

fn with_price(keys: Value) -> Value {
    let mut document = design(0);
    document["pages"][0]["elements"][2].as_object_mut().unwrap().extend(keys.as_object().unwrap().clone());
    document
}

#[tokio::test]
async fn a_mistake_in_a_design_is_refused_with_its_place() {
    let (_site, shop) = Shop::with_milk().await;
    for (keys, key, cause) in [
        (json!({ "colour": "red" }), "colour", "unknown field"),
        (json!({ "width": -5 }), "width", "not negative"),
        (json!({ "width": 199 }), "width", "past the design's width"),
        (json!({ "value": "item.price * 0.9" }), "value", "must be exact"),
        (json!({ "when": "item.price <" }), "when", "does not parse"),
        (json!({ "type": "blink" }), "type", "unknown variant"),
    ] {
        let refused = shop.try_publish("plain", with_price(keys), &["t"]).await;
        let error = &refused["userErrors"][0];
        assert_eq!(
            json!([error["code"], error["path"]]),
            json!(["INVALID_DESIGN", ["input", "document", "pages", "0", "elements", "2", key]])
        );
        assert!(error["message"].as_str().unwrap().contains(cause), "{error}");
    }
    assert_eq!(codes(&shop.try_publish("plain", design(0), &["pricer-1328"]).await), ["INVALID_DESIGN"]);
    assert_eq!(shop.api.ask("{ design(id: \"plain\") { version } }", json!({})).await["version"], 1);
}

#[tokio::test]
async fn every_version_of_a_design_is_kept() {
    let (_site, shop) = Shop::with_milk().await;
    shop.publish("plain", design(4)).await;
    let read = shop
        .api
        .ask("{ design(id: \"plain\") { version document versions { nodes { version document } } } }", json!({}))
        .await;
    let versions = json!([{ "version": 2, "document": design(4) }, { "version": 1, "document": design(0) }]);
    assert_eq!(read, json!({ "version": 2, "document": design(4), "versions": { "nodes": versions } }));
}

#[tokio::test]
async fn a_price_that_does_not_fit_gets_the_built_in_layout_until_it_does() {
    let (_site, shop) = Shop::with_milk().await;
    shop.publish("plain", with_price(json!({ "width": 34 }))).await;
    for (price, problems, source) in [("41.295", vec!["DOES_NOT_FIT"], "FALLBACK"), ("1.11", vec![], "STUDIO")] {
        shop.reprice("milk", price).await;
        let esl = shop.esl("e1").await;
        assert_eq!((codes(&esl), &esl["image"]["source"]), (problems, &json!(source)));
    }
}

#[tokio::test]
async fn a_bad_gtin_or_a_missing_glyph_is_a_problem_that_keeps_the_design() {
    let (_site, shop) = Shop::with_milk().await;
    shop.items(json!([{ "itemId": "milk", "name": "Milk \u{13000}", "gtin": "2000417010011" }])).await;
    let esl = shop.esl("e1").await;
    assert_eq!((codes(&esl), &esl["image"]["source"]), (vec!["BARCODE_INVALID", "GLYPH_MISSING"], &json!("STUDIO")));
}

#[tokio::test]
async fn a_resized_type_is_never_sent_a_design_of_its_old_size() {
    let (_site, shop) = Shop::with_milk().await;
    shop.set_type(json!({ "id": "t", "width": 150 })).await;
    let esl = shop.esl("e1").await;
    assert_eq!((codes(&esl), &esl["image"]["width"]), (vec!["NO_DESIGN"], &json!(150)));
}

#[tokio::test]
async fn a_preview_says_what_it_lacks() {
    let (_site, shop) = Shop::with_milk().await;
    for (input, code) in [
        (json!({}), "INVALID_VALUE"),
        (json!({ "barcode": "nothing" }), "ESL_NOT_FOUND"),
        (json!({ "barcode": "e1", "page": 1 }), "INVALID_VALUE"),
        (json!({ "eslTypeId": "pricer-1328", "items": [milk()], "document": design(0) }), "INVALID_DESIGN"),
    ] {
        assert_eq!(codes(&shop.preview(input).await), [code]);
    }
}

#[tokio::test]
async fn an_image_url_opens_its_own_pixels_and_nothing_else() {
    let (_site, shop) = Shop::with_milk().await;
    let image = shop.esl("e1").await["image"].take();
    let url = image["url"].as_str().unwrap();
    let stranger = shop.api.with_key("none");
    let fetched = stranger.fetch(url).await.bytes().await.unwrap();
    assert_eq!(base64::engine::general_purpose::STANDARD.encode(fetched), image["png"].as_str().unwrap());
    assert_eq!(stranger.fetch(&url.replace("/1/0/", "/2/0/")).await.status(), 403);
    shop.reprice("milk", "1.39").await;
    shop.rendered().await;
    assert_eq!(stranger.fetch(url).await.status(), 404);
}
