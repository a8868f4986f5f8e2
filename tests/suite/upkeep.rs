//! The way to PostgreSQL, a new operator's key, and `status`.

use std::process::Output;

use serde_json::json;

use crate::harness::{Place, Shop, Site, shelfgraph};

pub fn run(args: &[&str]) -> Result<String, String> {
    text(shelfgraph(args).output().unwrap())
}

pub fn status(shop: &Shop) -> Result<String, String> {
    text(shelfgraph(&["status", "--url", &shop.api.url("")]).env("SHELFGRAPH_KEY", &shop.api.key).output().unwrap())
}

fn text(Output { status, stdout, stderr }: Output) -> Result<String, String> {
    if status.success() { Ok(String::from_utf8(stdout).unwrap()) } else { Err(String::from_utf8(stderr).unwrap()) }
}

async fn on_sqlite(gateway: &str) -> (Site, Shop) {
    let site = Site::start_at(Place::sqlite_in(&std::env::temp_dir()), 0).await;
    let shop = Shop::open(&site, "chain", gateway).await;
    shop.stock_milk().await;
    (site, shop)
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn a_shop_that_has_grown_moves_to_postgres_whole() {
    let (mut site, shop) = on_sqlite("SIMULATOR").await;
    let copy = |to: &str| run(&["copy", "--database", &site.place.database, "--to", to]);
    assert!(copy("sqlite://other.db").unwrap_err().contains("postgres://"));
    let place = Place::new().await;
    let from = site.place.database.clone();
    assert!(copy(&place.database).unwrap_err().contains("another Shelfgraph is using"));
    shop.stock(700).await;
    shop.delivered().await;
    shop.reprice("milk", "1.39").await;
    shop.delivered().await;
    let all = r#"store(id: "s") { counts { ok } displayHistory { csv } linkChanges { nodes { id } }
        esls(first: 1000) { nodes { image { url png } link { id items { item { priceHistory(first: 5) { nodes { price } } } } } } } }"#;
    let before = shop.query(all).await;
    site.stop("TERM").await;
    let copy = || run(&["copy", "--database", &from, "--to", &place.database]);
    copy().unwrap();
    assert!(copy().unwrap_err().contains("already"));

    let grown = Site::start_at(place, 1).await;
    let shop = Shop { api: grown.operator.with_key(&shop.api.key), ..shop };
    assert_eq!(shop.query(all).await, before);
    shop.reprice("milk", "1.49").await;
    assert_eq!(shop.esl("e1").await["image"]["hash"], shop.milk_at("1.49").await["hash"]);
}

#[tokio::test]
async fn a_lost_operator_key_is_replaced_beside_the_running_server() {
    let site = Site::start().await;
    let key = run(&["operator-key", "--database", &site.place.database]).unwrap();
    assert_eq!(site.operator.error("{ __typename }").await.as_deref(), Some("UNAUTHENTICATED"));
    assert_eq!(
        site.operator.with_key(key.trim()).ask("{ viewer { isOperator } }", json!({})).await["isOperator"],
        true
    );
}

#[tokio::test]
async fn status_and_completions_are_printed() {
    let (_site, shop) = Shop::with_milk().await;
    shop.delete_item("milk").await;
    shop.delivered().await;
    let last = status(&shop).unwrap().lines().last().unwrap().split_whitespace().collect::<Vec<_>>().join(" ");
    assert_eq!(last, "all 1 1 0 0 0 1 1 ITEM_MISSING");
    assert!(run(&["completions", "bash"]).unwrap().contains("--openepaperlink"));
}
