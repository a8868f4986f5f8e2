//! Drafts, versions, fonts and pictures, "why this design?", and dry runs.

use serde_json::json;

use crate::harness::{Shop, codes, column, design, in_seconds};

#[tokio::test]
async fn a_draft_changes_no_esl_and_any_version_can_be_gone_back_to() {
    let (_site, shop) = Shop::with_milk().await;
    let first = shop.esl("e1").await["image"]["hash"].take();
    let input = json!({ "id": "plain", "document": design(9), "eslTypeIds": ["t"] });
    shop.api.mutate("draftSet", json!({ "input: DesignInput!": input }), "").await;
    assert_eq!(shop.query(r#"design(id: "plain") { draft { document } }"#).await["draft"]["document"], design(9));
    assert_eq!(shop.esl("e1").await["image"]["hash"], first);
    shop.publish("plain", design(9)).await;
    assert_eq!(shop.query("drafts { nodes { id } }").await["nodes"], json!([]));
    assert_ne!(shop.esl("e1").await["image"]["hash"], first);
    shop.call(r#"designRevert(id: "plain", version: 1)"#).await;
    shop.pack(json!([])).await;
    assert_eq!(shop.esl("e1").await["image"]["source"], "FALLBACK");
    shop.call("communicationPackRevert(version: 1)").await;
    assert_eq!(shop.esl("e1").await["image"]["hash"], first);
    let versions =
        shop.query("communicationPack { versions { nodes { version scenarios } } }").await["versions"].take();
    assert_eq!(column(&versions, "/version"), json!([3, 2, 1]));
    shop.pack(versions["nodes"][0]["scenarios"].clone()).await;
}

#[tokio::test]
async fn why_says_what_came_of_each_scenario() {
    let (_site, shop) = Shop::with_milk().await;
    shop.pack(json!([
        { "id": "last", "priority": -1, "designIds": ["plain"] },
        { "id": "later", "validFrom": in_seconds(900), "children": [{ "id": "under" }] },
        { "id": "broken", "condition": "item.price * 2 > 1.0" },
        { "id": "empty" },
        { "id": "cheap", "condition": "item.price < 2.0", "children": [
            { "id": "free", "condition": "item.price == 0.0" }, { "id": "any", "designIds": ["plain"] }] },
    ]))
    .await;
    let why = shop.look("e1", "why { summary steps { scenario { id } outcome } }").await["why"].take();
    assert_eq!(why["summary"], "The scenario any chose the design plain.");
    assert_eq!(
        column(&why["steps"], "/scenario/id"),
        json!(["later", "under", "broken", "empty", "cheap", "free", "any", "last"])
    );
    let outcomes =
        ["NOT_VALID", "NOT_REACHED", "FAILED", "NO_DESIGN", "ENTERED", "CONDITION_FALSE", "CHOSEN", "NOT_REACHED"];
    assert_eq!(column(&why["steps"], "/outcome"), json!(outcomes));
}

#[tokio::test]
async fn a_dry_run_counts_what_publishing_would_do_and_changes_nothing() {
    let (_site, shop) = Shop::with_milk().await;
    shop.stock(600).await;
    shop.delivered().await;
    let mut narrow = design(0);
    narrow["pages"][0]["elements"][3]["width"] = 50.into();
    let input = json!({ "designs": [{ "id": "narrow", "document": narrow, "eslTypeIds": ["t"] }], "scenarios": [
        { "id": "broken", "condition": "item.itemId == 'i7' && item.name > 1" },
        { "id": "cheap", "condition": "item.price < 2.0", "designIds": ["narrow"] },
        { "id": "rest", "designIds": ["plain"] },
    ] });
    let query = "query($input: ImpactInput!) { impact(input: $input) { links changed redesigned troubled
        problems { code esls } failedRules { esls } changedEsls { barcode } pageInfo { hasNextPage } } }";
    let expected = json!({ "links": 601, "changed": 1, "redesigned": 1, "troubled": 2,
        "problems": [{ "code": "DOES_NOT_FIT", "esls": 1 }, { "code": "RULE_FAILED", "esls": 1 }],
        "failedRules": [{ "esls": 1 }], "changedEsls": [{ "barcode": "e1" }], "pageInfo": { "hasNextPage": false } });
    assert_eq!(shop.api.ask(query, json!({ "input": input })).await, expected);
    assert_eq!(shop.esl("e1").await["image"]["revision"], 1);
}

#[tokio::test]
async fn labels_follow_an_uploaded_picture_and_one_in_use_is_kept() {
    let (_site, shop) = Shop::with_milk().await;
    let upload =
        async |file| shop.api.upload(r#"pictureSet(id: "logo", file: $file) { userErrors { code } }"#, file).await;
    let square = |shade| {
        let mut png = std::io::Cursor::new(Vec::new());
        image::GrayImage::from_pixel(8, 8, image::Luma([shade])).write_to(&mut png, image::ImageFormat::Png).unwrap();
        png.into_inner()
    };
    let mut document = design(0);
    document["pages"][0]["elements"][1] =
        json!({ "type": "picture", "x": 170, "y": 78, "width": 16, "height": 16, "picture": "logo" });
    assert_eq!(codes(&shop.try_publish("plain", document.clone(), &["t"]).await), ["INVALID_DESIGN"]);
    assert_eq!(codes(&upload(b"no picture".into()).await), ["INVALID_FILE"]);
    upload(square(0)).await;
    shop.publish("plain", document).await;
    let dark = shop.esl("e1").await;
    upload(square(128)).await;
    assert!(codes(&dark).is_empty() && shop.esl("e1").await["image"]["hash"] != dark["image"]["hash"]);
    assert!(shop.refusal(r#"pictureDelete(id: "logo")"#).await.ends_with("the design plain names it"));
}

#[tokio::test]
async fn labels_follow_an_uploaded_font_that_their_design_names() {
    let (_site, shop) = Shop::with_milk().await;
    let upload = async |file: &[u8]| {
        shop.api
            .upload(r#"fontSet(id: "house", file: $file) { font { family } userErrors { code } }"#, file.into())
            .await
    };
    assert_eq!(codes(&upload(b"no font").await), ["INVALID_FILE"]);
    assert_eq!(upload(dejavu::serif::regular()).await["font"]["family"], "DejaVu Serif");
    assert_eq!(shop.esl("e1").await["image"]["revision"], 1, "its pixels are the same");
    let mut document = design(0);
    document["pages"][0]["elements"][0]["font"] = "house".into();
    shop.publish("plain", document).await;
    assert_eq!(shop.esl("e1").await["image"]["revision"], 2);
    upload(dejavu::sans_mono::regular()).await;
    assert_eq!(shop.esl("e1").await["image"]["revision"], 3);
    assert!(shop.refusal(r#"fontDelete(id: "house")"#).await.starts_with("IN_USE"));
}
