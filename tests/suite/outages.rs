//! Failovers, a read-only PostgreSQL, and a pooler in front of it.

use serde_json::{Value, json};

use crate::harness::{Process, Services, Shop, Site, until};

const REPRICE: &str = r#"mutation { itemsSet(storeId: "s", items: [{ itemId: "milk", price: "9.99" }]) { changed } }"#;

async fn readiness(shop: &Shop, path: &str) -> (u16, String) {
    let answer = shop.api.fetch(path).await;
    (answer.status().as_u16(), answer.text().await.unwrap())
}

/// Once it is ready again, a new price must reach the glass.
async fn recovers(shop: &Shop) {
    until("readiness", async || (readiness(shop, "/readyz").await.0 == 200).then_some(())).await;
    let shop = Shop { api: shop.api.clone().insisting(), ..*shop };
    let mut feed = shop.watch(json!("s"), shop.cursor().await).await;
    shop.reprice("milk", "2.22").await;
    feed.shown(&shop.milk_at("2.22").await).await;
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn work_goes_on_after_a_failover_that_leaves_the_old_redis_read_only() {
    let (mut services, _site, shop) = Services::with_milk().await;
    services.fail_over_redis_to_replica().await;
    recovers(&shop).await;
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn work_goes_on_after_a_failover_that_leaves_the_old_redis_silent() {
    let (mut services, _site, shop) = Services::with_milk().await;
    services.fail_over_redis_silently().await;
    recovers(&shop).await;
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn while_redis_is_read_only_a_process_starts_and_is_not_ready() {
    let (services, mut site, shop) = Services::with_milk().await;
    services.tell_redis::<()>(&["REPLICAOF", "127.0.0.1", &services.to_redis.port.to_string()]).await.unwrap();
    assert_eq!(readiness(&shop, "/readyz").await, (503, "Redis is unavailable or read-only\n".into()));
    assert_eq!(readiness(&shop, "/readyz?exclude=redis").await, (200, "ready\n".into()));
    site.processes[1].stop("KILL").await;
    site.start_again(1).await;
    services.tell_redis::<()>(&["REPLICAOF", "NO", "ONE"]).await.unwrap();
    recovers(&shop).await;
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn while_postgres_is_read_only_a_process_is_not_ready_and_afterwards_it_writes_again() {
    let (services, _site, shop) = Services::with_milk().await;
    services.set_postgres_read_only(true).await;
    let not_ready = (503, "the database is read-only\n".to_owned());
    until("the reason", async || (readiness(&shop, "/readyz").await == not_ready).then_some(())).await;
    // The crowd fills the pool with read-only sessions.
    for answer in futures_util::future::join_all((0..30).map(|_| shop.api.raw(REPRICE, json!({})))).await {
        assert_eq!(answer["errors"][0]["extensions"], json!({ "code": "UNAVAILABLE", "retryable": true }));
    }
    assert_eq!(shop.item("milk", "price").await["price"], "1.29");
    services.set_postgres_read_only(false).await;
    recovers(&shop).await;
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn behind_pgbouncer_in_session_mode_the_time_outs_and_planner_settings_are_in_force() {
    let mut services = Services::start(&std::env::temp_dir()).await;
    let site = Site::start_at(services.behind_pgbouncer("pool_mode = session").await, 1).await;
    let shop = Shop::open(&site, "chain", "SIMULATOR").await;
    services
        .tell_postgres(&[
            "CREATE TABLE seen (settings text)",
            "CREATE FUNCTION see() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
                 INSERT INTO seen SELECT json_object_agg(name, setting) FROM pg_settings; RETURN NULL; END $$",
            "CREATE TRIGGER see AFTER INSERT ON item EXECUTE FUNCTION see()",
        ])
        .await;
    shop.stock_milk().await;
    shop.delivered().await;
    assert_eq!(shop.esl("e1").await["image"]["hash"], shop.milk_at("1.29").await["hash"]);

    let seen: Value = services.place().value::<String>("SELECT settings FROM seen").await.parse().unwrap();
    for (name, value) in [
        ("idle_in_transaction_session_timeout", "5000"),
        ("lock_timeout", "4000"),
        ("statement_timeout", "9000"),
        ("client_connection_check_interval", "100"),
        ("enable_seqscan", "off"),
        ("enable_sort", "off"),
        ("plan_cache_mode", "force_generic_plan"),
        ("jit", "off"),
    ] {
        assert_eq!(seen[name], value, "{name}");
    }
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn a_pgbouncer_that_shares_sessions_is_refused_with_the_reason() {
    let mut services = Services::start(&std::env::temp_dir()).await;
    for settings in [
        "pool_mode = transaction",
        "pool_mode = transaction\nserver_round_robin = 1\nmin_pool_size = 4",
        "pool_mode = statement",
    ] {
        let mut process = Process::start(services.behind_pgbouncer(settings).await.serve());
        assert!(!process.ends().await.success());
        assert!(process.output().contains("set PgBouncer's pool_mode to session"), "{}", process.output());
    }
}
