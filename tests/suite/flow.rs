//! From a price to the glass.

use serde_json::json;

use crate::harness::{Shop, Site, codes, design, milk};

#[tokio::test]
async fn a_linked_esl_shows_its_item_and_follows_its_price() {
    let (_site, shop) = Shop::with_milk().await;
    let esl = shop.esl("e1").await;
    assert_eq!(
        json!([esl["state"], esl["problems"], esl["image"]["source"], esl["image"]["revision"]]),
        json!(["OK", [], "STUDIO", 1])
    );
    assert_eq!(esl["image"]["png"], shop.milk_at("1.29").await["png"]);

    shop.reprice("milk", "1.39").await;
    shop.delivered().await;
    let image = &shop.esl("e1").await["image"];
    assert_eq!((&image["hash"], &image["revision"]), (&shop.milk_at("1.39").await["hash"], &json!(2)));
    assert_ne!(image["hash"], esl["image"]["hash"]);
}

#[tokio::test]
async fn from_the_moment_of_any_change_an_esl_is_not_ok_until_it_acknowledges() {
    let site = Site::start().await;
    let shop = Shop::open(&site, "chain", "REMOTE").await;
    shop.stock_milk().await;
    for change in 0..5 {
        match change {
            0 => {}
            1 => shop.reprice("milk", "1.39").await,
            2 => shop.publish("plain", design(7)).await,
            3 => shop.set_store(json!({ "locale": "en-IE" })).await,
            _ => shop.set_type(json!({ "id": "t", "displayRotation": 180 })).await,
        }
        assert_ne!(shop.state("e1").await, "OK", "change {change}");
        assert_eq!(shop.esl("e1").await["state"], "WAITING");
        shop.show_next().await;
        assert_eq!(shop.state("e1").await, "OK");
    }
}

#[tokio::test]
async fn what_changes_no_pixel_makes_no_image_and_a_change_of_design_makes_one() {
    let (_site, shop) = Shop::with_milk().await;
    assert_eq!(shop.items(json!([milk()])).await["changed"], 0);
    assert_eq!(shop.state("e1").await, "OK");

    shop.publish("promo", design(9)).await;
    shop.pack(json!([{ "id": "promo", "condition": "item.promo", "designIds": ["promo"] },
        { "id": "rest", "designIds": ["plain"] }]))
        .await;
    shop.items(json!([{ "itemId": "milk", "properties": { "stock": 4 } }])).await;
    assert_eq!(shop.esl("e1").await["image"]["revision"], 1);

    shop.items(json!([{ "itemId": "milk", "price": "0.99", "properties": { "promo": true } }])).await;
    let esl = shop.esl("e1").await;
    assert_eq!(json!([esl["image"]["revision"], esl["link"]["studio"]["design"]["id"]]), json!([2, "promo"]));
}

#[tokio::test]
async fn an_item_without_a_price_takes_the_old_one_off_the_glass() {
    let (_site, shop) = Shop::with_milk().await;
    let priced = shop.esl("e1").await["image"]["hash"].take();

    shop.items(json!([{ "itemId": "milk", "price": null }])).await;
    let esl = shop.esl("e1").await;
    assert_eq!((codes(&esl), &esl["image"]["source"]), (vec!["PRICE_MISSING"], &json!("FALLBACK")));

    shop.delete_item("milk").await;
    let esl = shop.esl("e1").await;
    assert_eq!(codes(&esl), ["ITEM_MISSING"]);
    assert_ne!(esl["image"]["hash"], priced);

    shop.items(json!([milk()])).await;
    let esl = shop.esl("e1").await;
    assert_eq!((codes(&esl), &esl["image"]["hash"]), (vec![], &priced));
}

#[tokio::test]
async fn a_new_design_version_reaches_every_esl_of_every_store_once() {
    let site = Site::start().await;
    let north = Shop::open(&site, "chain", "SIMULATOR").await;
    let south = north.branch("south", "SIMULATOR").await;
    north.stock(2100).await;
    south.stock(3).await;
    north.delivered().await;
    north.publish("plain", design(3)).await;
    north.delivered().await;
    for (shop, count) in [(north, 2100), (south, 3)] {
        let mut seen = 0;
        let mut after = json!(null);
        while seen < count {
            let mut page = shop.read(&format!("esls(first: 1000, after: {after}) {{ nodes {{ state image {{ revision }} }} pageInfo {{ endCursor hasNextPage }} }}")).await;
            let nodes = page["nodes"].as_array().unwrap();
            assert!(nodes.iter().all(|esl| *esl == json!({ "state": "OK", "image": { "revision": 2 } })));
            seen += nodes.len();
            assert_eq!(page["pageInfo"]["hasNextPage"], seen < count);
            after = page["pageInfo"]["endCursor"].take();
        }
    }
}

#[tokio::test]
async fn a_store_that_leaves_the_simulator_is_not_ok_until_real_glass_says_so() {
    let (_site, shop) = Shop::with_milk().await;
    shop.set_store(json!({ "gateway": "REMOTE" })).await;
    assert_eq!(shop.esl("e1").await["state"], "WAITING");
    assert_eq!(shop.next_frame().await["png"], shop.milk_at("1.29").await["png"]);
}

#[tokio::test]
async fn a_page_of_1000_esls_takes_as_many_statements_as_a_page_of_two() {
    let site = Site::start().await;
    let shop = Shop::open(&site, "chain", "SIMULATOR").await;
    shop.stock(1000).await;
    shop.delivered().await;
    let fields = "state type { width } store { backlog { delivered } } image { png }
        link { studio { design { id } scenario { id } } items { item { price priceHistory(first: 2) { nodes { price } } links(first: 2) { nodes { esl { state } } } } } }";
    let mut fewest = [f64::MAX; 2];
    // The server also has statements of its own now and then, so the lowest of a few counts is the request's.
    for (which, first) in [2, 1000].into_iter().enumerate().cycle().take(6) {
        let before = site.operator.metric("shelfgraph_statements_total").await.unwrap();
        let page = shop.read(&format!("esls(first: {first}) {{ nodes {{ {fields} }} }}")).await;
        assert_eq!(
            page["nodes"][first - 1]["link"]["items"][0]["item"]["links"]["nodes"],
            json!([{ "esl": { "state": "OK" } }])
        );
        fewest[which] = fewest[which].min(site.operator.metric("shelfgraph_statements_total").await.unwrap() - before);
    }
    assert!(fewest[0] == fewest[1] && fewest[0] < 20.0, "{fewest:?}");
}
