//! One tenant's slow queries hold up no other tenant, and end when their client has gone.

use std::time::Duration;

use futures_util::future::select_all;
use serde_json::json;

use crate::harness::{Services, Shop, Site, until};

const SEARCH: &str = r#"{ store(id: "s") { items(search: "nothing") { totalCount nodes { itemId } } } }"#;

/// A search reads this table, and a change of price does not.
async fn make_searches_endless(site: &Site) {
    let endless = match site.place.redis {
        None => "WITH RECURSIVE endless (n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM endless) SELECT n FROM endless",
        Some(_) => "SELECT CAST(length(CAST(pg_sleep(1000) AS text)) AS bigint) AS n",
    };
    site.place
        .execute(&format!(
            "DROP TABLE item_code;
             CREATE VIEW item_code AS SELECT n AS store, n || '' AS code, n || '' AS item_id FROM ({endless}) AS numbers"
        ))
        .await;
}

#[tokio::test]
async fn endless_searches_hold_up_no_other_tenant_and_end_when_their_clients_leave() {
    let (site, searcher) = Shop::with_milk().await;
    let other = Shop::open(&site, "other", "SIMULATOR").await;
    other.stock_milk().await;
    make_searches_endless(&site).await;
    let searches = select_all((0..100).map(|_| Box::pin(searcher.api.raw(SEARCH, json!({})))));
    let meanwhile = async {
        // Time for them to arrive. If it is too short, the test proves less but still passes.
        tokio::time::sleep(Duration::from_secs(1)).await;
        other.reprice("milk", "2.22").await;
        assert_eq!(other.item("milk", "price").await["price"], "2.22");
        searcher.reprice("milk", "3.33").await;
    };
    tokio::select! {
        (answer, ..) = searches => panic!("a search ended first: {answer}"),
        () = meanwhile => {}
    }
    // The searches held every place that this query could take.
    let price = until("the price", async || Some(searcher.item("milk", "price").await)).await;
    assert_eq!(price["price"], "3.33");
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn postgres_stops_the_statement_of_a_client_that_has_left() {
    let (mut services, site, shop) = Services::with_milk().await;
    make_searches_endless(&site).await;
    let is_running = "DO $$ BEGIN
        WHILE NOT EXISTS (SELECT FROM pg_stat_activity WHERE wait_event = 'PgSleep') LOOP
            PERFORM pg_stat_clear_snapshot();
        END LOOP; END $$";
    tokio::select! {
        answer = shop.api.raw(SEARCH, json!({})) => panic!("the search ended: {answer}"),
        () = site.place.execute(is_running) => {}
    }
    services.postgres.says("connection to client lost").await;
    assert!(!services.postgres.output().contains("statement timeout"));
}

#[tokio::test]
async fn a_mutation_is_finished_although_its_client_has_left() {
    let (_site, shop) = Shop::with_milk().await;
    let remote = shop.branch("remote", "REMOTE").await;
    let wait_then_reprice = r#"mutation {
        transmissionsClaim(storeId: "remote", waitSeconds: 300) { transmissions { id } }
        itemsSet(storeId: "s", items: [{ itemId: "milk", price: "2.22" }]) { changed } }"#;
    tokio::select! {
        answer = shop.api.raw(wait_then_reprice, json!({})) => panic!("the claim ended: {answer}"),
        _ = until("the claim", async || remote.read("gateways { gatewayId }").await.get(0).cloned()) => {}
    }
    until("the price", async || (shop.item("milk", "price").await["price"] == "2.22").then_some(())).await;
}
