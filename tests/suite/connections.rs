//! Clients that are idle, slow or too many.

use serde_json::json;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;

use crate::harness::{Api, PATIENCE, Place, Shop, Site, Socket, until};

const UPGRADE: &str = "GET /graphql HTTP/1.1\r\nHost: x\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n\
    Sec-WebSocket-Version: 13\r\nSec-WebSocket-Key: dGhlIHNhbXBsZSBub25jZQ==\r\n\
    Sec-WebSocket-Protocol: graphql-transport-ws\r\n\r\n";
const UPLOAD: &str = "multipart/form-data; boundary=b";

async fn site_with(limits: &str) -> Site {
    Site::start_with(Place::new().await, 1, &[("SHELFGRAPH_LIMIT", limits)]).await
}

async fn send(api: &Api, bytes: impl AsRef<[u8]>) -> TcpStream {
    let mut stream = TcpStream::connect(api.url("").trim_start_matches("http://")).await.unwrap();
    stream.write_all(bytes.as_ref()).await.unwrap();
    stream
}

fn head(api: &Api, kind: &str, length: usize) -> String {
    format!(
        "POST /graphql HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer {}\r\nContent-Type: {kind}\r\n\
         Content-Length: {length}\r\n\r\n",
        api.key
    )
}

fn request(api: &Api, query: &str) -> String {
    let body = json!({ "query": query }).to_string();
    head(api, "application/json", body.len()) + &body
}

/// What the server sends, until that holds `words` or the server closes the connection.
async fn read_until(stream: &mut TcpStream, words: &str) -> String {
    let mut bytes = Vec::new();
    while words.is_empty() || !String::from_utf8_lossy(&bytes).contains(words) {
        if tokio::time::timeout(PATIENCE, stream.read_buf(&mut bytes)).await.unwrap().unwrap_or(0) == 0 {
            break;
        }
    }
    String::from_utf8_lossy(&bytes).into_owned()
}

async fn read_to_end(stream: &mut TcpStream) -> String {
    read_until(stream, "").await
}

#[tokio::test]
async fn stalled_and_idle_clients_are_closed_and_waiting_ones_are_not() {
    let site = site_with("client-seconds=2,idle-seconds=2").await;
    let shop = Shop::open(&site, "chain", "REMOTE").await;
    let api = &shop.api;
    let mut subscriber = shop.watch(json!("s"), shop.cursor().await).await;
    let claim = r#"mutation { transmissionsClaim(storeId: "s", waitSeconds: 80) { transmissions { barcode } } }"#;
    let mut gateway = send(api, request(api, claim)).await;

    let mut silent = send(api, "").await;
    let mut slow_head = send(api, "GET /healthz HTTP/1.1\r\nHo").await;
    let mut slow_body = send(api, head(api, "application/json", 100) + "{").await;
    let mut kept_alive = send(api, request(api, "{ viewer { role } }").repeat(2)).await;
    assert_eq!(read_to_end(&mut silent).await, "");
    assert_eq!(read_to_end(&mut slow_head).await, "");
    let refusal = read_to_end(&mut slow_body).await;
    assert!(refusal.starts_with("HTTP/1.1 408") && refusal.contains("limit of 2 seconds"), "{refusal}");
    assert_eq!(read_to_end(&mut kept_alive).await.matches("ADMIN").count(), 2);

    // The pool of the first client may hold a connection that the server is just closing.
    Shop { api: Api::new(api.url(""), &api.key), ..shop }.stock_milk().await;
    assert_eq!(subscriber.event().await["barcode"], "e1");
    assert!(read_until(&mut gateway, "}]").await.contains(r#"[{"barcode":"e1"}]"#));
}

#[tokio::test]
async fn idle_connections_make_room_for_a_real_client_and_the_log_says_so() {
    let mut site = site_with("connections=40").await;
    let shop = Shop::open(&site, "chain", "SIMULATOR").await;
    let mut subscriber = shop.watch(json!("s"), shop.cursor().await).await;
    let mut idle = Vec::new();
    for _ in 0..100 {
        idle.push(send(&shop.api, "").await);
    }
    Shop { api: Api::new(shop.api.url(""), &shop.api.key), ..shop }.stock_milk().await;
    assert_eq!(subscriber.event().await["barcode"], "e1");
    assert_eq!(read_to_end(&mut idle[0]).await, "");
    assert!(site.processes[0].says("at the limit of 40 connections").await.contains("idle ones are closed"));
}

#[tokio::test]
async fn one_tenant_cannot_take_every_connection() {
    let site = site_with("connections=16").await;
    let shop = Shop::open(&site, "chain", "SIMULATOR").await;
    let mut sockets = Vec::new();
    for _ in 0..14 {
        sockets.push(Socket::subscribe(&shop.api, "subscription { eslUpdated { cursor } }", json!({})).await);
    }
    let refusal = &shop.api.raw("{ __typename }", json!({})).await["errors"][0];
    assert_eq!(refusal["message"], "this tenant is at its limit of 14 connections; send the request again shortly");
    assert_eq!(site.operator.error("{ __typename }").await, None);
}

#[tokio::test]
async fn a_socket_takes_large_messages_only_after_its_key() {
    let (_site, shop) = Shop::with_milk().await;
    let mut stranger = send(&shop.api, UPGRADE).await;
    read_until(&mut stranger, "\r\n\r\n").await;
    let header_of_16_mib = [0x81, 0xff, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0, 0];
    stranger.write_all(&header_of_16_mib).await.unwrap();
    assert!(read_to_end(&mut stranger).await.ends_with("A message before connection_ack may have at most 32768 bytes"));

    let text = "ü".repeat(30_000);
    let items = Vec::from_iter((0..20).map(|n| json!({ "itemId": n, "properties": { "text": text } })));
    let mutation = r#"mutation($items: [ItemInput!]!) { itemsSet(storeId: "s", items: $items) { changed } }"#;
    let mut socket = Socket::subscribe(&shop.api, mutation, json!({ "items": items })).await;
    assert_eq!(socket.event().await["changed"], 20);
    assert_eq!(socket.receive().await.unwrap()["type"], "complete");
    let query = r#"{ store(id: "s") { items { nodes { properties } } } }"#;
    socket.send(&json!({ "type": "subscribe", "id": "2", "payload": { "query": query } })).await;
    assert_eq!(socket.event().await["items"]["nodes"][19]["properties"]["text"], text);
}

#[tokio::test]
async fn stalled_uploads_hold_up_only_the_large_requests_of_their_own_tenant() {
    let site = Site::start().await;
    let shop = Shop::open(&site, "chain", "SIMULATOR").await;
    let other = Shop::open(&site, "other", "SIMULATOR").await;
    let mut uploads = Vec::new();
    for _ in 0..40 {
        uploads.push(send(&shop.api, head(&shop.api, UPLOAD, 20 << 20)).await);
    }
    let import = r#"priceFileImport(storeId: "s", file: $file, columns: { ignore: ["note"] }) { summary { new } }"#;
    let lines = (0..1_000).map(|n| format!("{n},Tea,1.99,{}\n", "x".repeat(3_000)));
    let file = format!("id,name,price,note\n{}", String::from_iter(lines)).into_bytes();
    // Which of them find room depends on the order in which the server reads their heads.
    let answers = uploads.iter_mut().map(|upload| Box::pin(read_until(upload, "}]}")));
    let (refusal, ..) = futures_util::future::select_all(answers).await;
    assert!(refusal.starts_with("HTTP/1.1 429"), "{refusal}");
    assert!(refusal.contains("limit of 83886080 bytes of requests that are arriving"), "{refusal}");
    shop.stock_milk().await;
    assert_eq!(other.api.upload(import, file.clone()).await["summary"]["new"], 1_000);

    drop(uploads);
    assert_eq!(shop.api.upload(import, file).await["summary"]["new"], 1_000);
}

#[tokio::test]
async fn an_answer_that_is_never_read_is_given_up() {
    let site = site_with("client-seconds=3,tenant-memory-bytes=50000000").await;
    let shop = Shop::open(&site, "chain", "SIMULATOR").await;
    shop.items(json!([{ "itemId": "x", "properties": { "text": "x".repeat(60_000) } }])).await;
    let aliases = String::from_iter((0..390).map(|n| format!("a{n}: properties ")));
    let query = format!(r#"{{ store(id: "s") {{ item(itemId: "x") {{ {aliases} }} }} }}"#);
    let mut deaf = send(&shop.api, request(&shop.api, &query)).await;
    assert!(read_until(&mut deaf, "\r\n").await.starts_with("HTTP/1.1 200"));

    // There is no room for a second such answer while the first is held.
    until("room for an answer", async || shop.api.error(&query).await.is_none().then_some(())).await;
    assert!(!read_to_end(&mut deaf).await.ends_with("}}}}"));
}
