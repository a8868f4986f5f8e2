//! The gateway in `examples/gateway.py`.

use std::process::Command;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use tempfile::TempDir;

use super::floor::gateway_key;
use crate::harness::{Process, Shop, Site, until};

#[tokio::test]
async fn the_example_keeps_a_folder_up_to_date() {
    let site = Site::start().await;
    let folder = TempDir::new().unwrap();
    let shop = Shop::open(&site, "chain", "REMOTE").await;
    let mut command = Command::new("python3");
    command.args([concat!(env!("CARGO_MANIFEST_DIR"), "/examples/gateway.py"), &shop.api.url(""), shop.store]);
    command.arg(folder.path()).env("SHELFGRAPH_KEY", gateway_key(&shop).await).env("no_proxy", "127.0.0.1");
    let _gateway = Process::start(command);
    let assert_shown = async |barcode: &str, file: &str| {
        shop.delivered().await;
        let written = STANDARD.encode(std::fs::read(folder.path().join(file)).unwrap());
        assert_eq!(shop.esl(barcode).await["image"]["png"], written);
    };
    shop.stock_milk().await;
    assert_shown("e1", "e1.0.png").await;
    shop.reprice("milk", "0.99").await;
    assert_shown("e1", "e1.0.png").await;

    std::fs::remove_file(folder.path().join("e1.0.png")).unwrap();
    shop.link("e 2", "milk").await;
    until("the lost image", async || folder.path().join("e1.0.png").exists().then_some(())).await;
    assert_shown("e1", "e1.0.png").await;
    assert_shown("e 2", "e%202.0.png").await;
}
