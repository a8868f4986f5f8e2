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
async fn a_pack_is_compiled_while_other_tenants_read_and_write() {
    let mut site = Site::start_at(Place::new().await, 1).await;
    let quiet = Shop::open(&site, "quiet", "SIMULATOR").await;
    let busy = Shop::open(&site, "busy", "SIMULATOR").await;
    let condition = |n| Vec::from_iter((0..8).map(|word| format!("item.name.contains('{n}-{word}')"))).join(" || ");
    busy.pack(scenarios(1_000, condition)).await;
    busy.rendered().await;
    site.stop("TERM").await;
    site.start_all_again().await;

    // Each of these needs the pack, which no process has now. There are more of them than SQLite has readers.
    let write = busy.set_type(json!({ "id": "u", "width": 8, "height": 8, "colors": ["WHITE", "BLACK"] }));
    let reads = futures_util::future::join_all((0..12).map(|_| busy.query("communicationPack { version }")));
    let mut needs_pack = std::pin::pin!(async { tokio::join!(write, reads).1 });
    let scan = async {
        quiet.stock_milk().await;
        quiet.delivered().await;
    };
    tokio::select! {
        biased;
        _ = &mut needs_pack => panic!("the scan has waited for another tenant's pack"),
        () = scan => {}
    }
    assert_eq!(needs_pack.await, vec![json!({ "version": 2 }); 12]);
}
