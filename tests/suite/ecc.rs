//! ECC models, the projector, the merger, and moving a store to Studio.

use serde_json::{Value, json};

use crate::harness::{Shop, codes, design, until};

/// It shows `params.mark` where `plain` shows the name.
pub async fn set_model(shop: &Shop, more: Value) -> Value {
    let mut input = json!({ "id": "m", "eslTypeIds": ["t"], "document": design(50), "parameters": { "mark": "A" } });
    input["document"]["pages"][0]["elements"][0]["value"] = "params.mark".into();
    input.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    shop.api.attempt("eccModelSet", json!({ "input: EccModelInput!": input }), "").await
}

#[tokio::test]
async fn the_stores_or_the_tenants_setting_says_which_system_a_new_link_has() {
    let (_site, shop) = Shop::with_milk().await;
    let system = async |barcode| {
        shop.link(barcode, "milk").await;
        shop.peek(barcode, "link { system }").await["link"]["system"].take()
    };
    shop.call("settingsSet(input: { system: ECC })").await;
    assert_eq!([system("e1").await, system("e2").await], ["STUDIO", "ECC"]);
    shop.set_store(json!({ "system": "STUDIO" })).await;
    assert_eq!(system("e3").await, "STUDIO");
}

#[tokio::test]
async fn an_ecc_link_has_its_own_parameters_and_hints_and_outlives_neither_link_nor_model() {
    let (_site, shop) = Shop::with_milk().await;
    set_model(&shop, json!({})).await;
    assert_eq!(codes(&set_model(&shop, json!({ "id": "rival" })).await), ["IN_USE"]);
    shop.links(json!([{ "barcode": "e1", "system": "ECC" }])).await;
    let plain = shop.esl("e1").await;
    shop.links(
        json!([{ "barcode": "e1", "parameters": { "mark": "B" }, "hints": { "rotation": 180 }, "location": "top" }]),
    )
    .await;
    let own = shop.look("e1", "image { hash rotation } link { ecc { parameters location items { facings } } }").await;
    assert_eq!(
        own["link"]["ecc"],
        json!({ "parameters": { "mark": "B" }, "location": "top", "items": [{ "facings": 1 }] })
    );
    assert!(
        plain["image"]["source"] == "ECC"
            && own["image"]["hash"] != plain["image"]["hash"]
            && own["image"]["rotation"] == 180
    );

    shop.items(json!([{ "itemId": "milk", "price": null }])).await;
    let priceless = shop.look("e1", "image { source rotation }").await;
    assert_eq!(priceless["image"], json!({ "source": "FALLBACK", "rotation": 180 }));
    shop.reprice("milk", "1.29").await;

    assert!(shop.refusal(r#"eccModelDelete(id: "m")"#).await.starts_with("IN_USE"));
    shop.links(json!([{ "barcode": "e1", "active": false }])).await;
    assert_eq!(shop.look("e1", "link { ecc { barcode } }").await["link"]["ecc"], json!(null));
    shop.links(json!([{ "barcode": "e1", "active": true }])).await;
    set_model(&shop, json!({ "eslTypeIds": [] })).await;
    shop.call(r#"eccModelDelete(id: "m")"#).await;
    assert_eq!(codes(&shop.esl("e1").await), ["NO_DESIGN"]);
}

#[tokio::test]
async fn the_merged_image_refers_to_both_and_takes_only_a_rotation_that_fits() {
    let (_site, shop) = Shop::with_milk().await;
    let studio = shop.esl("e1").await["image"]["png"].take();
    let fields = "image { source rotation png studio { png rotation } ecc { png url } }";
    set_model(&shop, json!({ "rotation": 180 })).await;
    let both = shop.look("e1", fields).await["image"].take();
    assert_eq!(
        (&both["png"], &both["rotation"], &both["studio"]),
        (&studio, &json!(180), &json!({ "png": studio, "rotation": 0 }))
    );
    assert_eq!(shop.api.fetch(both["ecc"]["url"].as_str().unwrap()).await.status(), 200);
    set_model(&shop, json!({ "rotation": 90 })).await;
    assert_eq!(shop.look("e1", fields).await["image"]["rotation"], 0);
    shop.pack(json!([])).await;
    let alone = shop.look("e1", fields).await["image"].take();
    assert_eq!((&alone["source"], &alone["png"], &alone["studio"]), (&json!("ECC"), &both["ecc"]["png"], &json!(null)));
}

#[tokio::test]
async fn a_store_moves_to_studio_but_for_links_without_a_design_and_can_go_back() {
    let (_site, shop) = Shop::with_milk().await;
    set_model(&shop, json!({})).await;
    shop.set_store(json!({ "system": "ECC" })).await;
    shop.stock(3).await;
    shop.pack(json!([{ "id": "most", "condition": "item.itemId != 'i1'", "designIds": ["plain"] }])).await;
    let run = async |call: String| {
        let id =
            shop.api.ask(&format!("mutation {{ {call} {{ job {{ id }} }} }}"), json!({})).await["job"]["id"].take();
        let job = format!("job(id: {id}) {{ state succeeded failures {{ nodes {{ barcode }} }} }}");
        let job =
            until("the job", async || Some(shop.query(&job).await).filter(|job| job["state"] == "COMPLETED")).await;
        let shown = json!([
            shop.read("system").await,
            shop.esl("s-0").await["image"]["source"],
            shop.esl("s-1").await["image"]["source"]
        ]);
        (id, job["failures"]["nodes"].clone(), shown)
    };
    let (_, failures, shown) = run(r#"bulkStudioMove(storeId: "s", dryRun: true)"#.into()).await;
    assert_eq!((failures, shown), (json!([{ "barcode": "s-1" }]), json!(["ECC", "ECC", "ECC"])));
    let (id, _, shown) = run(r#"bulkStudioMove(storeId: "s")"#.into()).await;
    assert_eq!(shown, json!(["STUDIO", "STUDIO", "ECC"]));
    assert_eq!(run(format!("jobRollback(id: {id})")).await.2, json!(["ECC", "ECC", "ECC"]));
}

#[tokio::test]
async fn a_model_that_is_made_again_goes_on_with_its_versions() {
    let (_site, shop) = Shop::with_milk().await;
    set_model(&shop, json!({ "eslTypeIds": [] })).await;
    shop.call(r#"eccModelDelete(id: "m")"#).await;
    set_model(&shop, json!({})).await;
    assert_eq!(shop.query(r#"eccModel(id: "m") { version }"#).await["version"], 2);
}
