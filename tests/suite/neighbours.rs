//! However long one tenant keeps the cores busy, another's work does not wait for it.

use serde_json::{Value, json};

use crate::harness::{Place, Shop, Site};

const STORES: [&str; 12] = ["a", "b", "c", "d", "e", "f", "g", "h", "i", "j", "k", "l"];

fn scenarios(count: usize, condition: impl Fn(usize) -> String) -> Value {
    (0..count).map(|n| json!({ "id": format!("s{n}"), "condition": condition(n), "designIds": ["plain"] })).collect()
}

/// In each store, `esls` labels that take far longer to evaluate than the test runs.
async fn keep_busy(shop: &Shop, stores: &[&'static str], esls: usize) {
    for store in stores {
        let branch = shop.branch(store, "SIMULATOR").await;
        let sizes = Vec::from_iter(0..90);
        branch
            .items(json!([{ "itemId": "slow", "name": "Slow", "price": "1.00", "properties": { "sizes": sizes } }]))
            .await;
        let link = |n| json!({ "barcode": format!("{store}-{n}"), "eslTypeId": "t", "items": [{ "itemId": "slow" }] });
        branch.links((0..esls).map(link).collect()).await;
    }
}

#[tokio::test]
async fn slow_labels_in_many_stores_leave_room_for_another_tenants_scan_and_campaign() {
    let (site, quiet) = Shop::with_milk().await;
    let busy = Shop::open(&site, "busy", "SIMULATOR").await;
    busy.pack(scenarios(300, |_| "item.sizes.exists(a, item.sizes.exists(b, a + b < 0))".into())).await;
    busy.rendered().await;
    keep_busy(&busy, &STORES[..], 100).await;
    keep_busy(&busy, &["v", "w", "x", "y", "z"], 101).await;

    quiet.link("e2", "milk").await;
    quiet.stock(101).await;
    quiet.delivered().await;
    assert_eq!(quiet.peek("e2", "state image { hash }").await["image"]["hash"], quiet.milk_at("1.29").await["hash"]);
    assert_eq!(Shop { store: "a", ..busy }.state("a-0").await, "UPDATING");
}

#[tokio::test]
async fn a_pack_is_compiled_once_however_many_wait_for_it_and_whatever_else_changes() {
    let mut site = Site::start_at(Place::new().await, 0).await;
    let shop = Shop::open(&site, "chain", "SIMULATOR").await;
    shop.pack(scenarios(1_000, |n| format!("item.name.contains('{n}')"))).await;
    site.stop("TERM").await;
    site.start_all_again().await;

    let read_and_write = async |n: usize| {
        let version = shop.query("communicationPack { version }").await;
        shop.set_type(json!({ "id": format!("t{n}"), "width": 8, "height": 8, "colors": ["WHITE", "BLACK"] })).await;
        version
    };
    assert_eq!(futures_util::future::join_all((0..12).map(read_and_write)).await, vec![json!({ "version": 2 }); 12]);
    assert_eq!(site.operator.metric("shelfgraph_packs_compiled_total").await, Some(1.0));
}
