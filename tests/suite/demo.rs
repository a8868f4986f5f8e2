//! `shelfgraph demo`.

use std::io::Write;

use serde_json::json;

use crate::harness::{Api, Process, Shop, shelfgraph, until};

async fn demo(args: &[&str]) -> (Process, Shop) {
    let mut process = Process::start(shelfgraph(&[&["demo", "--listen", "127.0.0.1:0"], args].concat()));
    let key = process.says("  Key").await;
    let wall = process.says("  Console").await;
    (process, Shop { api: Api::new(wall.split("/#").next().unwrap().into(), &key), store: "demo" })
}

#[tokio::test]
async fn the_sample_store_comes_alive_without_a_problem_and_keeps_changing() {
    let (mut process, shop) = demo(&[]).await;
    let esls = async || {
        shop.read(
            "esls { nodes { problems { message } image { source revision } link { studio { scenario { id } } } } }",
        )
        .await["nodes"]
            .as_array()
            .unwrap()
            .clone()
    };
    let first = esls().await;
    assert!(
        first.len() == 33 && first.iter().all(|esl| esl["problems"] == json!([]) && esl["image"]["source"] == "STUDIO"),
        "{first:?}"
    );
    assert!(first.iter().any(|esl| esl["link"]["studio"]["scenario"]["id"].as_str().unwrap().contains("promotion")));
    until("a price to change", async || esls().await.iter().any(|esl| esl["image"]["revision"] == 2).then_some(()))
        .await;
    assert!(process.stop("INT").await.success());
}

#[tokio::test]
async fn a_files_bad_rows_are_named_and_its_others_are_shown() {
    let mut file = tempfile::NamedTempFile::new().unwrap();
    write!(file, "Nr;Vara;Kostar\n007;Te;24,90\n008;Salt;gratis\n009;Luft;0\n").unwrap();
    let path = file.path().to_str().unwrap();
    let mut unnamed = Process::start(shelfgraph(&["demo", path]));
    assert!(!unnamed.ends().await.success() && unnamed.output().contains(r#"its columns are "Nr", "Vara", "Kostar""#));

    let (process, shop) = demo(&[path, "--id", "Nr", "--name", "Vara", "--price", "Kostar", "--currency", "SEK"]).await;
    assert!(
        process.output().contains("row 3: the price \"gratis\"")
            && process.output().contains("row 4: the price is zero")
    );
    let esls = shop.read("esls { nodes { state link { items { item { itemId price } } } } }").await;
    assert_eq!(
        esls["nodes"],
        json!([{ "state": "OK", "link": { "items": [{ "item": { "itemId": "007", "price": "24.90" } }] } }])
    );
}
