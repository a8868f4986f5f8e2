//! A database that is damaged, or that fails in a way that trying again cannot mend.

use std::fs::File;
use std::os::unix::fs::FileExt;
use std::path::Path;

use serde_json::{Value, json};

use crate::harness::{Place, Process, Shop, Site, shelfgraph};

const PAGE: usize = 8192;

fn file_of(place: &Place) -> String {
    place.database.strip_prefix("sqlite://").unwrap().to_owned()
}

async fn stopped_with_milk() -> (Site, Shop) {
    let mut site = Site::start_at(Place::sqlite_in(&std::env::temp_dir()), 0).await;
    let shop = Shop::open(&site, "chain", "SIMULATOR").await;
    shop.stock_milk().await;
    shop.delivered().await;
    site.stop("TERM").await;
    (site, shop)
}

async fn first_error(shop: &Shop, query: &str) -> Value {
    shop.api.raw(query, json!({})).await["errors"][0].take()
}

#[tokio::test]
async fn a_damaged_or_empty_file_is_refused_by_every_command_and_left_as_it_is() {
    let (site, _) = stopped_with_milk().await;
    let file = file_of(&site.place);
    let whole = std::fs::read(&file).unwrap();
    let copy = format!("{file}.copy");
    for content in [&[][..], &whole[..1], &whole[..whole.len() / 2], &vec![b'x'; whole.len()]] {
        std::fs::write(&file, content).unwrap();
        for command in [
            site.place.serve(),
            site.place.command(&["backup", &copy]),
            site.place.command(&["operator-key"]),
            shelfgraph(&["restore", &file, "--database", &format!("sqlite://{copy}")]),
        ] {
            let mut process = Process::start(command);
            assert!(!process.ends().await.success());
            assert!(process.output().contains(&format!("the database {file} is damaged")), "{}", process.output());
            assert!(std::fs::read(&file).unwrap() == content && !Path::new(&copy).exists());
        }
    }
}

#[tokio::test]
async fn a_file_that_is_lost_beside_its_log_does_not_become_a_new_installation() {
    let mut site = Site::start_at(Place::sqlite_in(&std::env::temp_dir()), 0).await;
    site.stop("KILL").await;
    std::fs::remove_file(file_of(&site.place)).unwrap();
    let mut process = Process::start(site.place.serve());
    assert!(!process.ends().await.success());
    assert!(process.output().contains("is damaged: it is missing, but its -wal file is still there"));
}

#[tokio::test]
async fn a_crash_during_the_first_start_leaves_nothing_that_is_called_damaged() {
    for sign in [".lock", "-draft", "-draft-journal", "", "-wal"] {
        let place = Place::sqlite_in(&std::env::temp_dir());
        let file = file_of(&place);
        let mut first = Process::start(place.serve());
        // It does not sleep, since some of these files exist only for a moment.
        while !Path::new(&format!("{file}{sign}")).exists() && !first.output().contains("listening on") {
            assert!(!first.has_ended());
        }
        drop(first);
        let site = Site::start_at(place, 0).await;
        assert_eq!(site.operator.ask("{ viewer { isOperator } }", json!({})).await["isOperator"], true);
        assert!(!Path::new(&format!("{file}-draft")).exists());
    }
}

#[tokio::test]
async fn damage_that_a_request_meets_is_named_and_ends_readiness() {
    let (mut site, shop) = stopped_with_milk().await;
    let file = file_of(&site.place);
    let whole = std::fs::read(&file).unwrap();
    let writable = File::options().write(true).open(&file).unwrap();
    for (number, page) in whole.chunks(PAGE).enumerate() {
        if page.windows(10).any(|bytes| bytes == b"whole milk") {
            writable.write_all_at(&[0xff; PAGE], (number * PAGE) as u64).unwrap();
        }
    }
    site.start_again(0).await;
    let error = first_error(&shop, r#"{ store(id: "s") { item(itemId: "milk") { name } } }"#).await;
    assert_eq!(error["message"], "the server's database is damaged; its operator must restore a backup");
    assert_eq!(error["extensions"], json!({ "code": "INTERNAL" }));
    let readiness = shop.api.fetch("/readyz").await;
    assert_eq!(readiness.status(), 503);
    assert_eq!(readiness.text().await.unwrap(), "the database is damaged\n");
}

#[tokio::test]
async fn a_file_that_is_emptied_under_the_server_ends_readiness() {
    let (mut site, shop) = stopped_with_milk().await;
    site.start_again(0).await;
    assert_eq!(shop.api.fetch("/readyz").await.status(), 200);
    File::options().write(true).open(file_of(&site.place)).unwrap().set_len(0).unwrap();
    assert_eq!(shop.api.fetch("/readyz").await.text().await.unwrap(), "the database is damaged\n");
}

#[tokio::test]
async fn a_statement_that_can_never_work_is_not_called_retryable() {
    let (site, shop) = Shop::with_milk().await;
    site.place.execute("ALTER TABLE item RENAME TO lost").await;
    let error = first_error(&shop, r#"{ store(id: "s") { item(itemId: "milk") { name } } }"#).await;
    assert_eq!(error["extensions"], json!({ "code": "INTERNAL" }));
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn an_error_of_postgres_is_retryable_or_not_by_its_code() {
    let (site, shop) = Shop::with_milk().await;
    site.place
        .execute(
            "CREATE FUNCTION fail() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RAISE USING ERRCODE = NEW.item_id; END $$;
             CREATE TRIGGER fail BEFORE INSERT ON item FOR EACH ROW EXECUTE FUNCTION fail()",
        )
        .await;
    for (code, words) in [
        ("53100", "send the same request again"),
        ("55P03", "send the same request again"),
        ("57014", "send the same request again"),
        ("42601", "its log has the cause"),
        ("22003", "its log has the cause"),
        ("XX001", "database is damaged"),
    ] {
        let set = format!(r#"mutation {{ itemsSet(storeId: "s", items: [{{ itemId: "{code}" }}]) {{ changed }} }}"#);
        let error = first_error(&shop, &set).await;
        assert!(error["message"].as_str().unwrap().contains(words), "{code}: {error}");
        assert_eq!(error["extensions"]["retryable"] == true, code.starts_with('5'), "{code}");
    }
}
