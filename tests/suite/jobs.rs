//! Bulk jobs.

use serde_json::{Value, json};

use crate::harness::{Shop, Socket, codes, design, until};

/// The total, and how many succeeded, were skipped and failed, once the job has ended.
pub async fn counts(shop: &Shop, id: &Value) -> Value {
    let query = "query($id: ID!) { job(id: $id) { endedAt total succeeded skipped failed } }";
    let job = until("the job", async || {
        Some(shop.api.ask(query, json!({ "id": id })).await).filter(|job| !job["endedAt"].is_null())
    })
    .await;
    json!([job["total"], job["succeeded"], job["skipped"], job["failed"]])
}

/// The item, barcode and code of each row that the job has skipped, once it has ended.
pub async fn skips(shop: &Shop, id: &Value) -> Vec<String> {
    counts(shop, id).await;
    let query = "query($id: ID!) { job(id: $id) { skips { nodes { itemId barcode code } } } }";
    let job = shop.api.ask(query, json!({ "id": id })).await;
    let line = |skip: &Value| format!("{} {} {}", skip["itemId"], skip["barcode"], skip["code"]).replace('"', "");
    job["skips"]["nodes"].as_array().unwrap().iter().map(line).collect()
}

pub async fn follow(shop: &Shop, mutation: &str, id: &Value) -> Value {
    shop.api.mutate(mutation, json!({ "id: ID!": id }), "job { id }").await["job"]["id"].take()
}

pub fn items(count: usize) -> Vec<String> {
    (0..count).map(|n| format!("i{n}")).collect()
}

pub async fn design_on(shop: &Shop, barcode: &str) -> Value {
    shop.esl(barcode).await["link"]["studio"]["design"]["id"].take()
}

#[tokio::test]
async fn a_campaign_reports_each_pair_and_its_failures_can_be_retried() {
    let (_site, shop) = Shop::with_milk().await;
    shop.stock(3).await;
    shop.publish("promo", design(9)).await;
    shop.set_type(json!({ "id": "other", "width": 200, "height": 96, "colors": ["WHITE", "BLACK"] })).await;
    shop.links(json!([{ "barcode": "s-2", "eslTypeId": "other" }])).await;
    let mut input = json!({ "storeIds": ["s", "closed", "s"], "itemIds": items(4), "operation": "LINK",
        "designId": "promo", "dryRun": true });
    assert_eq!(counts(&shop, &shop.start_job("bulkLinkStart", input.clone()).await).await, json!([8, 2, 1, 5]));
    assert_eq!(design_on(&shop, "s-0").await, "plain");

    input["dryRun"] = false.into();
    input["requestId"] = "week-1".into();
    let id = shop.start_job("bulkLinkStart", input.clone()).await;
    assert_eq!(shop.start_job("bulkLinkStart", input).await, id);
    assert_eq!(design_on(&shop, "s-0").await, "promo");
    let mut failures = Vec::new();
    let mut after = json!(null);
    while failures.len() < 5 {
        let query = "query($id: ID!, $after: String) {
            job(id: $id) { failures(first: 2, after: $after) { nodes { itemId code } pageInfo { endCursor } } } }";
        let mut page = shop.api.ask(query, json!({ "id": id, "after": after })).await["failures"].take();
        failures.extend(
            page["nodes"]
                .as_array()
                .unwrap()
                .iter()
                .map(|node| format!("{} {}", node["itemId"], node["code"]).replace('"', "")),
        );
        after = page["pageInfo"]["endCursor"].take();
    }
    assert_eq!(
        failures,
        [
            "i2 DESIGN_UNSUITABLE",
            "i0 STORE_NOT_FOUND",
            "i1 STORE_NOT_FOUND",
            "i2 STORE_NOT_FOUND",
            "i3 STORE_NOT_FOUND"
        ]
    );

    shop.try_publish("promo", design(9), &["t", "other"]).await;
    assert_eq!(counts(&shop, &follow(&shop, "jobRetry", &id).await).await, json!([5, 1, 0, 4]));
    assert_eq!(design_on(&shop, "s-2").await, "promo");
}

#[tokio::test]
async fn one_item_change_reaches_a_group_of_stores_and_is_taken_back_field_by_field() {
    let (_site, north) = Shop::with_milk().await;
    let south = north.branch("south", "SIMULATOR").await;
    let west = north.branch("west", "SIMULATOR").await;
    west.reprice("milk", "1.49").await;
    for shop in [&north, &south] {
        shop.set_store(json!({ "groups": ["coast"] })).await;
    }
    let change = json!({ "itemId": "milk", "name": "Fresh milk", "price": "0.99", "gtin": null,
        "properties": { "promo": true } });
    let id = north.start_job("bulkItemsSet", json!({ "storeGroups": ["coast"], "items": [change] })).await;
    assert_eq!(counts(&north, &id).await, json!([2, 1, 1, 0]));
    assert_eq!(
        (north.item("milk", "price gtin").await, west.item("milk", "price").await),
        (json!({ "price": "0.99", "gtin": null }), json!({ "price": "1.49" }))
    );

    north.items(json!([{ "itemId": "milk", "name": "Local milk" }])).await;
    counts(&north, &follow(&north, "jobRollback", &id).await).await;
    assert_eq!(
        north.item("milk", "name price gtin properties").await,
        json!({ "name": "Local milk", "price": "1.29", "gtin": "2000417010010", "properties": {} })
    );
}

#[tokio::test]
async fn a_store_is_fitted_out_row_by_row() {
    let (_site, shop) = Shop::with_milk().await;
    shop.attempt("assetsSet", json!({ "assets: [AssetInput!]!": [{ "assetId": "shelf", "kind": "shelf" }] })).await;
    let row = |barcode, item| json!({ "barcode": barcode, "eslTypeId": "t", "items": [{ "itemId": item }] });
    let links = json!([row("new", "milk"), row("bad", "nothing"), { "barcode": "e1", "assetId": "shelf" }]);
    let id = shop.start_job("bulkLinksSet", json!({ "storeId": "s", "links": links })).await;
    assert_eq!(counts(&shop, &id).await, json!([3, 2, 0, 1]));
    let fitted = async || shop.read("esls { nodes { asset { assetId } link { status } } }").await["nodes"].take();
    assert_eq!(
        fitted().await,
        json!([{ "asset": { "assetId": "shelf" }, "link": { "status": "ACTIVE" } },
            { "asset": null, "link": { "status": "ACTIVE" } }])
    );
    counts(&shop, &follow(&shop, "jobRollback", &id).await).await;
    assert_eq!(
        fitted().await,
        json!([{ "asset": null, "link": { "status": "ACTIVE" } }, { "asset": null, "link": null }])
    );
}

#[tokio::test]
async fn a_job_goes_on_after_kill_9_and_counts_nothing_twice() {
    let (mut site, shop) = Shop::with_milk().await;
    shop.stock(1500).await;
    let stores = Vec::from_iter((0..40).map(|n| if n == 3 { "s".to_owned() } else { format!("closed-{n}") }));
    let id = shop
        .start_job("bulkLinkStart", json!({ "storeIds": stores, "itemIds": items(1500), "operation": "UNLINK" }))
        .await;
    let watch = async || {
        Socket::subscribe(
            &shop.api,
            "subscription($id: ID!) { jobUpdated(id: $id) { state succeeded } }",
            json!({ "id": id }),
        )
        .await
    };
    let mut feed = watch().await;
    while feed.receive().await.unwrap()["payload"]["data"]["jobUpdated"]["succeeded"] == 0 {}
    site.stop("KILL").await;
    site.start_all_again().await;

    let mut feed = watch().await;
    let mut last = json!(null);
    while let Some(mut next) = feed.receive().await.ok().filter(|message| message["type"] == "next") {
        last = next["payload"]["data"]["jobUpdated"].take();
    }
    assert_eq!((&last["state"], counts(&shop, &id).await), (&json!("COMPLETED"), json!([60_000, 1500, 0, 58_500])));
}

#[tokio::test]
async fn a_job_past_the_limit_is_refused_and_a_cancelled_one_stops() {
    let (_site, shop) = Shop::with_milk().await;
    let input = |stores| json!({ "storeIds": items(stores), "itemIds": items(10_000), "operation": "RELEASE" });
    assert_eq!(
        codes(&shop.api.attempt("bulkLinkStart", json!({ "input: BulkLinkInput!": input(1001) }), "").await),
        ["TOO_LARGE"]
    );
    let id = shop.start_job("bulkLinkStart", input(1000)).await;
    assert_eq!(codes(&shop.api.attempt("jobRollback", json!({ "id: ID!": id }), "").await), ["JOB_NOT_ENDED"]);
    assert!(!shop.backlog("rendered").await && shop.read("backlog { rendered }").await["rendered"] == true);
    let cancelled = shop.api.mutate("jobCancel", json!({ "id: ID!": id }), "job { state failed }").await["job"].take();
    shop.delivered().await;
    assert_eq!((&cancelled["state"], &cancelled["failed"]), (&json!("CANCELLED"), &counts(&shop, &id).await[3]));
}

#[tokio::test]
async fn a_long_line_of_jobs_runs_in_order_at_a_level_cost() {
    let (site, shop) = Shop::with_milk().await;
    let statements = async || site.operator.metric("shelfgraph_statements_total").await.unwrap();
    let start = |n| {
        format!(
            r#"j{n}: bulkItemsSet(input: {{ storeIds: ["s"], dryRun: {}, items: [{{ itemId: "milk", name: "{n}" }}] }}) {{ job {{ id }} }}"#,
            n % 10 == 3
        )
    };
    let before = statements().await;
    let started = shop.api.raw(&format!("mutation {{ {} }}", String::from_iter((1..=300).map(start))), json!({})).await;
    for last in ["j293", "j300"] {
        let query = "subscription($id: ID!) { jobUpdated(id: $id) { state } }";
        let mut job = Socket::subscribe(&shop.api, query, json!({ "id": started["data"][last]["job"]["id"] })).await;
        while job.event().await["state"] != "COMPLETED" {}
    }
    assert_eq!(shop.item("milk", "name").await["name"], "300");
    let each = (statements().await - before) / 300.0;
    assert!(each < 100.0, "{each} statements for each job");
}

#[tokio::test]
async fn a_job_lists_the_rows_that_it_skips() {
    let (_site, shop) = Shop::with_milk().await;
    shop.items(json!([{ "itemId": "loose", "price": "1" }])).await;
    let unlink = json!({ "storeIds": ["s"], "itemIds": ["loose", "milk"], "operation": "UNLINK" });
    let unlink = shop.start_job("bulkLinkStart", unlink).await;
    assert_eq!(skips(&shop, &unlink).await, ["loose null NOT_LINKED"]);
    let reprice = json!({ "storeIds": ["s"], "items": [{ "itemId": "tea", "price": "1" }] });
    assert_eq!(skips(&shop, &shop.start_job("bulkItemsSet", reprice).await).await, ["tea null ITEM_NOT_FOUND"]);
}

#[tokio::test]
async fn an_old_job_is_pruned() {
    let (mut site, shop) = Shop::with_milk().await;
    let input = json!({ "storeIds": ["s", "closed"], "itemIds": ["milk"], "operation": "UNLINK" });
    let old = shop.start_job("bulkLinkStart", input.clone()).await;
    let recent = shop.start_job("bulkLinkStart", input).await;
    tokio::join!(counts(&shop, &old), counts(&shop, &recent));
    site.stop("TERM").await;
    site.place.execute("UPDATE job SET ended_at = 0 WHERE job = 1").await;
    site.start_all_again().await;
    until("the pruning", async || {
        (shop.api.ask("{ jobs { nodes { id } } }", json!({})).await["nodes"] == json!([{ "id": recent }])).then_some(())
    })
    .await;
}

#[tokio::test]
async fn of_two_jobs_the_later_has_the_last_word_and_a_request_id_serves_one_request() {
    let (_site, shop) = Shop::with_milk().await;
    shop.publish("promo", design(9)).await;
    let stores = [items(200), vec!["s".into()]].concat();
    let mut input = json!({ "storeIds": stores, "itemIds": ["milk"], "requestId": "r" });
    input["operation"] = "LINK".into();
    input["designId"] = "promo".into();
    shop.start_job("bulkLinkStart", input).await;
    let mut release = json!({ "storeIds": ["s"], "itemIds": ["milk"], "operation": "RELEASE", "requestId": "r" });
    assert_eq!(
        codes(&shop.api.attempt("bulkLinkStart", json!({ "input: BulkLinkInput!": release }), "").await),
        ["ALREADY_EXISTS"]
    );
    release["requestId"] = "another".into();
    shop.start_job("bulkLinkStart", release).await;
    assert_eq!(design_on(&shop, "e1").await, "plain");
}

#[tokio::test]
async fn a_campaign_does_not_take_its_own_item_off_a_shared_esl() {
    let (_site, shop) = Shop::with_milk().await;
    shop.stock(1).await;
    shop.publish("promo", design(9)).await;
    shop.links(json!([{ "barcode": "e1", "items": [{ "itemId": "milk" }, { "itemId": "i0" }] }])).await;
    for (item, outcome) in [("i0", [1, 0, 0, 1]), ("milk", [1, 1, 0, 0])] {
        let input = json!({ "storeIds": ["s"], "itemIds": [item], "operation": "LINK", "designId": "promo" });
        assert_eq!(counts(&shop, &shop.start_job("bulkLinkStart", input).await).await, json!(outcome));
    }
}

#[tokio::test]
async fn a_move_to_studio_hides_no_item() {
    let (_site, shop) = Shop::with_milk().await;
    shop.stock(1).await;
    shop.links(json!([{ "barcode": "e1", "system": "ECC", "items": [{ "itemId": "milk" }, { "itemId": "i0" }] }]))
        .await;
    let started = shop.api.mutate("bulkStudioMove", json!({ "storeId: ID!": "s" }), "job { id }").await;
    assert_eq!(counts(&shop, &started["job"]["id"]).await, json!([2, 1, 0, 1]));
}

#[tokio::test]
async fn a_request_stays_the_same_when_its_group_grows_and_an_amount_has_one_currency() {
    let (_site, north) = Shop::with_milk().await;
    north.set_store(json!({ "groups": ["coast"] })).await;
    let input = json!({ "storeGroups": ["coast"], "itemIds": ["milk"], "operation": "RELEASE", "requestId": "r" });
    let id = north.start_job("bulkLinkStart", input.clone()).await;
    north.branch("south", "SIMULATOR").await.set_store(json!({ "groups": ["coast"], "currency": "SEK" })).await;
    assert_eq!(north.start_job("bulkLinkStart", input).await, id);

    for (field, refusals) in [("price", vec!["INVALID_VALUE"]), ("name", vec![])] {
        let input = json!({ "allStores": true, "items": [{ "itemId": "milk", field: "2.79" }] });
        let payload = north.api.attempt("bulkItemsSet", json!({ "input: BulkItemsInput!": input }), "").await;
        assert_eq!(codes(&payload), refusals);
    }
}
