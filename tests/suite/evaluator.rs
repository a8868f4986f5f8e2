//! Which design an ESL gets.

use serde_json::{Value, json};
use shelfgraph_domain::time::DAY;

use crate::harness::{ManualTime, Shop, codes, design, until};

async fn chosen(shop: &Shop) -> Value {
    shop.esl("e1").await["link"]["studio"]["design"]["id"].take()
}

#[tokio::test]
async fn children_come_before_their_parent_and_a_forced_design_before_all() {
    let (_site, shop) = Shop::with_milk().await;
    for (mark, id) in (1..).zip(["promo", "cheap", "wide", "forced"]) {
        shop.publish(id, design(mark)).await;
    }
    shop.set_type(json!({ "id": "other", "width": 200, "height": 96, "colors": ["WHITE", "BLACK"] })).await;
    shop.try_publish("elsewhere", design(8), &["other"]).await;
    let children = json!([
        { "id": "no-design-for-this-type", "designIds": ["elsewhere"] },
        { "id": "wide", "condition": "link.facings > 2 && device.width == 200", "designIds": ["wide"] },
        { "id": "cheap", "priority": 1, "condition": "item.price < 1", "designIds": ["elsewhere", "cheap"] },
    ]);
    let promo = json!({ "id": "promo", "priority": 1, "condition": "item.promo || store.id == 's'",
        "designIds": ["promo"], "children": children });
    shop.pack(json!([{ "id": "default", "designIds": ["plain"] }, promo])).await;
    assert_eq!(chosen(&shop).await, "plain");

    shop.items(json!([{ "itemId": "milk", "properties": { "promo": false } }])).await;
    assert_eq!(chosen(&shop).await, "promo");
    shop.links(json!([{ "barcode": "e1", "items": [{ "itemId": "milk", "facings": 3 }] }])).await;
    assert_eq!(chosen(&shop).await, "wide");
    shop.reprice("milk", "0.99").await;
    assert_eq!(chosen(&shop).await, "cheap");
    shop.links(json!([{ "barcode": "e1", "forcedDesignId": "forced" }])).await;
    assert_eq!(chosen(&shop).await, "forced");

    shop.links(json!([{ "barcode": "e1", "forcedDesignId": "elsewhere" }])).await;
    let esl = shop.esl("e1").await;
    assert_eq!((codes(&esl), &esl["image"]["source"]), (vec!["NO_DESIGN"], &json!("FALLBACK")));
}

#[tokio::test]
async fn a_bad_pack_is_refused_at_its_place_and_the_old_one_stays() {
    let (_site, shop) = Shop::with_milk().await;
    let too_deep = (0..16).fold(json!({ "id": "leaf" }), |child, n| json!({ "id": n, "children": [child] }));
    for (child, code, last_step) in [
        (json!({ "id": "x", "condition": "itme.price < 2" }), "INVALID_RULE", "condition"),
        (
            json!({ "id": "x", "condition": format!("{}true{}", "(".repeat(2000), ")".repeat(2000)) }),
            "INVALID_RULE",
            "condition",
        ),
        (json!({ "id": "x", "designIds": ["plain", "nothing"] }), "DESIGN_NOT_FOUND", "1"),
        (json!({ "id": "root" }), "INVALID_VALUE", "id"),
        (json!({ "id": "x", "validFrom": "soon" }), "INVALID_VALUE", "validFrom"),
        (too_deep, "TOO_LARGE", "0"),
    ] {
        let refused = shop.try_pack(json!([{ "id": "root", "children": [child] }])).await;
        let path = refused["userErrors"][0]["path"].as_array().unwrap();
        assert_eq!(
            (codes(&refused), &path[2], path.last().unwrap()),
            (vec![code], &json!("children"), &json!(last_step))
        );
    }
    let pack = shop.api.ask("{ communicationPack { version scenarios { id designs { id } } } }", json!({})).await;
    assert_eq!(pack, json!({ "version": 1, "scenarios": [{ "id": "default", "designs": [{ "id": "plain" }] }] }));
}

#[tokio::test]
async fn a_rule_that_fails_is_a_problem_for_as_long_as_its_cause_lasts() {
    let (_site, shop) = Shop::with_milk().await;
    shop.pack(json!([{ "id": "low", "condition": "item.stock < 3", "designIds": ["plain"] },
        { "id": "rest", "designIds": ["plain"] }]))
        .await;
    for (stock, problems, scenario) in
        [(json!("few"), vec!["RULE_FAILED"], "rest"), (json!(2), vec![], "low"), (json!(null), vec![], "rest")]
    {
        shop.items(json!([{ "itemId": "milk", "properties": { "stock": stock } }])).await;
        let esl = shop.esl("e1").await;
        assert_eq!((codes(&esl), &esl["link"]["studio"]["scenario"]["id"]), (problems, &json!(scenario)));
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_scenario_opens_and_closes_by_the_clock() {
    let (time, shop) = ManualTime::with_milk("SIMULATOR").await;
    shop.publish("flash", design(5)).await;
    let ends = time.after(2 * DAY);
    let flash = json!({ "id": "flash", "validFrom": time.after(DAY), "validUntil": ends, "designIds": ["flash"] });
    shop.pack(json!([flash, { "id": "rest", "designIds": ["plain"] }])).await;
    assert_eq!(chosen(&shop).await, "plain");
    time.skip(DAY);
    until("the scenario to open", async || (chosen(&shop).await == "flash").then_some(())).await;
    let afterwards = shop.preview(json!({ "barcode": "e1", "at": ends })).await;
    time.skip(DAY);
    until("the scenario to close", async || (chosen(&shop).await == "plain").then_some(())).await;
    assert_eq!(afterwards["hash"], shop.esl("e1").await["image"]["hash"]);
}
