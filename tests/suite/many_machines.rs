//! What only several processes on PostgreSQL and Redis can show.

use serde_json::json;
use sqlx::{AssertSqlSafe, Executor, PgConnection};

use crate::harness::{Api, KEY, Place, Process, Services, Shop, Site, until};

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn processes_that_start_together_migrate_once_and_wake_each_other() {
    let place = Place::new().await;
    let mut second = Process::start(place.serve());
    let site = Site::start_at(place, 3).await;
    let here = Shop::open(&site, "chain", "REMOTE").await;
    let there = Shop { api: Api::new(second.says("listening on").await, &here.api.key), store: "s" };

    let mut feed = there.watch(json!("s"), there.cursor().await).await;
    let (frame, ()) = tokio::join!(there.next_frame(), here.stock_milk());
    here.acknowledge(&[frame], "SHOWN").await;
    assert_eq!(feed.shown(&there.milk_at("1.29").await).await["barcode"], "e1");
    assert_eq!(Api::new(there.api.url(""), KEY).error("{ backlog { rendered } }").await, None);
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn a_worker_does_only_its_stages_and_work_waits_for_the_others() {
    let site = Site::start_at(Place::new().await, 0).await;
    let shop = Shop::open(&site, "chain", "SIMULATOR").await;
    shop.stock_milk().await;
    assert_eq!(shop.state("e1").await, "UPDATING");
    assert_eq!(site.operator.metric("shelfgraph_backlog_esls{lane=\"urgent\"}").await, Some(1.0));

    let mut drawing =
        Process::start(site.place.command(&["work", "--only", "label,fan-out", "--listen", "127.0.0.1:0"]));
    assert_eq!(shop.esl("e1").await["state"], "WAITING");
    let worker = Api::new(drawing.says("listening on").await, KEY);
    assert!(worker.metric("shelfgraph_stage_seconds_count{stage=\"render\"}").await.is_some());
    let _sending = Process::start(site.place.command(&["work", "--only", "transmit"]));
    shop.delivered().await;
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn while_redis_is_away_changes_succeed_and_afterwards_they_catch_up() {
    let (mut services, mut site, shop) = Services::with_milk().await;
    let mut feed = shop.watch(json!("s"), shop.cursor().await).await;
    services.redis.stop("KILL").await;
    // Before the change, which a task that it has already taken could still draw.
    site.processes[1].stop("KILL").await;
    shop.reprice("milk", "2.22").await;
    site.start_again(1).await;
    assert_eq!(shop.state("e1").await, "UPDATING");
    assert_eq!(shop.api.fetch("/readyz").await.status(), 503);
    assert_eq!(shop.api.fetch("/readyz?exclude=redis").await.status(), 200);

    services.revive().await;
    feed.shown(&shop.milk_at("2.22").await).await;
    until("Redis to hold no work", async || {
        let mut entries = 0;
        for stream in services.tell_redis::<Vec<String>>(&["KEYS", "*:stream"]).await.unwrap() {
            entries += services.tell_redis::<usize>(&["XLEN", &stream]).await.unwrap();
        }
        (entries == 0).then_some(())
    })
    .await;
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn while_the_database_is_away_a_request_is_told_to_try_again_and_a_subscription_waits() {
    let (mut services, _site, shop) = Services::with_milk().await;
    let mut feed = shop.watch(json!("s"), shop.cursor().await).await;
    shop.reprice("milk", "1.11").await;
    feed.shown(&shop.milk_at("1.11").await).await;
    services.postgres.stop("QUIT").await;
    let answer = shop.api.raw("{ backlog { rendered } }", json!({})).await;
    assert_eq!(answer["errors"][0]["extensions"], json!({ "code": "UNAVAILABLE", "retryable": true }));
    assert_eq!([shop.api.fetch("/readyz").await.status(), shop.api.fetch("/healthz").await.status()], [503, 200]);

    services.revive().await;
    let shop = Shop { api: shop.api.insisting(), ..shop };
    shop.reprice("milk", "2.22").await;
    feed.shown(&shop.milk_at("2.22").await).await;
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn a_wrong_password_is_refused_at_start_and_is_not_shown() {
    let right = Place::new().await;
    let wrong = |url: &str| {
        let mut url = reqwest::Url::parse(url).unwrap();
        url.set_password(Some("not-the-password")).unwrap();
        url.to_string()
    };
    let redis = right.redis.clone().unwrap();
    for place in
        [Place::shared(wrong(&right.database), redis.clone()), Place::shared(right.database.clone(), wrong(&redis))]
    {
        let mut process = Process::start(place.serve());
        assert!(!process.ends().await.success());
        let said = process.output().to_lowercase();
        assert!(said.contains("password") && !said.contains("not-the-password"), "{said}");
    }
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn connections_that_went_silent_for_good_are_replaced() {
    let (services, _site, shop) = Services::with_milk().await;
    let shop = Shop { api: shop.api.insisting(), ..shop };
    let crowd = async || futures_util::future::join_all((0..60).map(|_| shop.state("e1"))).await;
    crowd().await;
    services.to_postgres.fail_over();
    crowd().await;
    shop.reprice("milk", "2.22").await;
    assert_eq!(shop.esl("e1").await["image"]["hash"], shop.milk_at("2.22").await["hash"]);
}

/// Takes a store's lock, as a writer that then stalls.
async fn hold(site: &Site, store: &str) -> PgConnection {
    let mut session = site.place.postgres().await;
    let lock = format!("BEGIN; UPDATE store SET clock = clock WHERE id = '{store}'");
    session.execute(AssertSqlSafe(lock)).await.unwrap();
    session
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn a_store_that_is_held_turns_its_writers_away_and_stalls_no_other() {
    // These ask for no password. The crowd fills the pool, and a debug build is slow to prove 15 at once.
    let (_services, site, shop) = Services::with_milk().await;
    let stuck = shop.branch("stuck", "SIMULATOR").await;
    let _held = hold(&site, "stuck").await;
    let write = async |_| {
        stuck.api.error(r#"mutation { itemsSet(storeId: "stuck", items: [{ itemId: "x" }]) { changed } }"#).await
    };
    let others = async {
        shop.reprice("milk", "2.22").await;
        shop.delivered().await;
    };
    let (answers, ()) = tokio::join!(futures_util::future::join_all((0..20).map(write)), others);
    assert!(answers.iter().all(|code| code.as_deref() == Some("UNAVAILABLE")));
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn a_fan_out_that_is_restarted_passes_over_no_esl_that_came_meanwhile() {
    let site = Site::start().await;
    let empty = Shop::open(&site, "chain", "SIMULATOR").await;
    empty.branch("later", "SIMULATOR").await.stock(1).await;
    empty.delivered().await;
    let held = hold(&site, "later").await;
    empty.pack(json!([{ "id": "first", "designIds": ["plain"] }])).await;
    empty.stock_milk().await;
    until("its first image", async || {
        (!empty.read("esl(barcode: \"e1\") { image { hash } }").await["image"].is_null()).then_some(())
    })
    .await;
    empty.pack(json!([{ "id": "second", "designIds": ["plain"] }])).await;
    drop(held);
    assert_eq!(empty.esl("e1").await["link"]["studio"]["scenario"]["id"], "second");
}
