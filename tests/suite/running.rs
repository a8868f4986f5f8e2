//! Starting, stopping and watching the server.

use serde_json::json;

use crate::harness::{Api, Place, Process, Shop, Site, shelfgraph, until};

async fn refusal(command: std::process::Command) -> String {
    let mut process = Process::start(command);
    assert!(!process.ends().await.success());
    process.output()
}

#[tokio::test]
async fn the_first_start_shows_the_operators_key_and_no_later_one_does() {
    let place = Place::new().await;
    let mut command = place.serve();
    command.env_remove("SHELFGRAPH_KEY");
    let mut server = Process::start(command);
    let key = server.says("shown only this once:").await;
    server.stop("TERM").await;
    server.start_again();
    let api = Api::new(server.says("listening on").await, &key);
    assert!(!server.output().contains("key"));
    assert_eq!(api.error("{ backlog { rendered } }").await, None);
    for path in ["/healthz", "/readyz", "/", "/graphiql"] {
        assert_eq!(api.with_key("none").fetch(path).await.status(), 200, "{path}");
    }
    let explorer = api.fetch("/graphiql").await;
    assert!(explorer.headers()["content-security-policy"].to_str().unwrap().contains("script-src 'self';"));
    assert!(!explorer.text().await.unwrap().contains("//"), "it names another origin");
}

#[tokio::test]
async fn sigterm_ends_waiting_clients_and_loses_nothing() {
    let mut site = Site::start().await;
    let shop = Shop::open(&site, "chain", "SIMULATOR").await;
    let idle = Shop::open(&site, "idle", "REMOTE").await;
    let mut feed = idle.watch(json!(null), idle.cursor().await).await;
    let stop = async {
        until("the claim", async || idle.read("gateways { gatewayId }").await.get(0).cloned()).await;
        shop.stock(1500).await;
        for process in &mut site.processes {
            assert!(
                process.stop("TERM").await.success() && !process.output().contains("unfinished"),
                "{}",
                process.output()
            );
        }
    };
    let (claimed, ()) = tokio::join!(idle.claim(1, 300, 60), stop);
    assert_eq!((claimed, feed.receive().await), (vec![], Err(1001)));
    site.start_all_again().await;
    shop.delivered().await;
    assert_eq!(shop.read("esls(state: OK) { totalCount }").await["totalCount"], 1500);
}

#[tokio::test]
async fn options_that_cannot_work_together_are_refused_with_the_reason() {
    let postgres = "postgres://user:secret@127.0.0.1:1/x";
    let redis = "redis://127.0.0.1:1";
    for (args, reason) in [
        (&["serve", "--no-workers"][..], "--no-workers needs --database postgres://"),
        (&["work"], "work needs --database postgres://"),
        (&["serve", "--redis", redis], "--redis needs a postgres:// database"),
        (&["serve", "--database", postgres], "needs --redis"),
        (&["serve", "--database", "mysql://user:secret@127.0.0.1:1/x"], "must start with sqlite:// or postgres://"),
        (&["work", "--only", "everything"], "possible values: label, transmit, fan-out, bulk"),
        (&["serve", "--database", "sqlite://no/such/folder.db"], "cannot open the database no/such/folder.db"),
    ] {
        let said = refusal(shelfgraph(args)).await;
        assert!(said.contains(reason) && !said.contains("secret"), "{said}");
    }
}

#[tokio::test]
async fn a_second_process_on_one_sqlite_file_is_refused() {
    let site = Site::start_at(Place::sqlite_in(&std::env::temp_dir()), 0).await;
    assert!(refusal(site.place.serve()).await.contains("another Shelfgraph is using"));
}

#[tokio::test]
async fn a_database_from_a_newer_version_is_refused() {
    let mut site = Site::start().await;
    site.stop("TERM").await;
    site.place.execute("INSERT INTO seaql_migrations VALUES ('m9999_later', 0)").await;
    assert!(refusal(site.place.serve()).await.contains("written by a newer Shelfgraph"));
}

#[tokio::test]
async fn a_change_can_be_followed_to_its_receipt_in_the_log_and_the_metrics() {
    let place = Place::new().await;
    let mut command = place.command(&["serve", "--listen", "127.0.0.1:0"]);
    command.env("SHELFGRAPH_LOG", "shelfgraph=debug");
    let mut server = Process::start(command);
    let operator = Api::new(server.says("listening on").await, crate::harness::KEY);
    let mut site = Site { processes: vec![server], operator, place };
    let shop = Shop::open(&site, "chain", "SIMULATOR").await;
    shop.rendered().await;
    shop.items(json!([{ "itemId": "unpriced" }])).await;
    shop.link("e1", "unpriced").await;

    let since = |line: String| line.split_once("since=").unwrap().1.split(' ').next().unwrap().to_owned();
    let log = &mut site.processes[0];
    let marked = since(log.says("marked due").await);
    assert_eq!([since(log.says(": passed").await), since(log.says(": shown").await)], [marked.clone(), marked]);
    for (series, value) in [
        ("shelfgraph_change_to_receipt_seconds_count", 1.0),
        ("shelfgraph_stage_seconds_count{stage=\"render\"}", 1.0),
        ("shelfgraph_request_seconds_count{operation=\"mutation\"}", 7.0),
        ("shelfgraph_problems{code=\"PRICE_MISSING\"}", 1.0),
        ("shelfgraph_backlog_esls{lane=\"urgent\"}", 0.0),
    ] {
        until(series, async || (site.operator.metric(series).await == Some(value)).then_some(())).await;
    }
}
