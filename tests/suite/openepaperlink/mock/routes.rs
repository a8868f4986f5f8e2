//! The mock's HTTP, and two routes under `/mock` for a person who tries it by hand.

use std::collections::HashMap;
use std::io::Cursor;
use std::time::Duration;

use axum::extract::ws::{WebSocket, WebSocketUpgrade};
use axum::extract::{Multipart, Path, Query, Request, State};
use axum::http::StatusCode;
use axum::middleware::{Next, from_fn_with_state};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Json, Router};
use serde_json::{Value, json};

use super::types::{NEW, Panel};
use super::{Mock, Tag};

type Fields = HashMap<String, String>;
type Answer<T = &'static str> = Result<T, (StatusCode, &'static str)>;

const PAGE: usize = 11;

pub fn all(mock: Mock) -> Router {
    Router::new()
        .route("/get_db", get(list))
        .route("/backup_db", get(backup))
        .route("/tagtypes/{file}", get(tag_type))
        .route("/imgupload", post(upload))
        .route("/tag_cmd", post(command))
        .route("/led_flash", get(flash))
        .route("/ws", get(async |State(mock), upgrade: WebSocketUpgrade| upgrade.on_upgrade(|ws| push(mock, ws))))
        .route("/mock/glass/{mac}", get(glass))
        .route("/mock/reboot/{mac}", post(reboot))
        .layer(from_fn_with_state(mock.clone(), unless_down))
        .with_state(mock)
}

async fn unless_down(State(mock): State<Mock>, request: Request, next: Next) -> Response {
    let is_down = mock.state().is_down;
    if is_down { StatusCode::SERVICE_UNAVAILABLE.into_response() } else { next.run(request).await }
}

fn find(mock: &Mock, mac: &str) -> Answer<usize> {
    mock.state().tags.iter().position(|tag| tag.mac == mac).ok_or((StatusCode::BAD_REQUEST, "mac not found"))
}

async fn list(State(mock): State<Mock>, Query(query): Query<Fields>) -> Json<Value> {
    let tags = &mock.state().tags;
    if let Some(mac) = query.get("mac") {
        return Json(json!({ "tags": Vec::from_iter(tags.iter().filter(|tag| tag.mac == *mac).map(Tag::json)) }));
    }
    let start = query.get("pos").map_or(0, |pos| pos.parse::<usize>().unwrap() % 256);
    let mut page = json!({ "tags": Vec::from_iter(tags.iter().skip(start).take(PAGE).map(Tag::json)) });
    if start + PAGE < tags.len() {
        page["continu"] = json!(start + PAGE);
    }
    Json(page)
}

async fn backup(State(mock): State<Mock>) -> Json<Value> {
    let mut state = mock.state();
    state.backups += 1;
    state.tags.iter_mut().for_each(|tag| tag.saved = tag.record.clone());
    Json(state.tags.iter().map(|tag| json!([tag.json()])).collect())
}

async fn tag_type(State(mock): State<Mock>, Path(file): Path<String>) -> Answer<Json<Value>> {
    let code = (0..=u8::MAX).find(|code| file == format!("{code:02X}.json"));
    let code = code.filter(|&code| code != NEW || mock.state().has_new_type).ok_or((StatusCode::NOT_FOUND, ""))?;
    Ok(Json(Panel::of(code).file()))
}

/// The firmware's last word is always an empty 200, which replaces its own 400 or 409.
async fn upload(State(mock): State<Mock>, mut form: Multipart) {
    let mut fields = Fields::new();
    let mut jpeg = Vec::new();
    mock.state().uploading += 1;
    while let Ok(Some(field)) = form.next_field().await {
        if field.file_name().is_some() {
            jpeg = field.bytes().await.unwrap_or_default().into();
            break;
        }
        fields.insert(field.name().unwrap().into(), field.text().await.unwrap_or_default());
    }
    let number = find(&mock, fields.get("mac").map_or("", String::as_str));
    let mut state = mock.state();
    state.uploading -= 1;
    if state.is_paused {
        state.refusals += 1;
        return;
    } else if state.uploading > 0 || fields.get("dither").is_none_or(|dither| dither != "0") {
        state.spoilt += 1;
        jpeg.clear();
    }
    state.serial += 1;
    let serial = state.serial;
    drop(state);
    let ttl = fields.get("ttl").map_or("0", String::as_str);
    assert_eq!(ttl.parse::<i32>().unwrap() as u16, 0, "the tag would sleep for longer");
    let Ok(number) = number else { return };
    mock.change(number, |tag| {
        tag.record.lut = fields.get("lut").map_or(tag.record.lut, |lut| lut.parse().unwrap());
        tag.record.turns = fields.get("rotate").map_or(tag.record.turns, |turns| turns.parse().unwrap());
        tag.record.is_inverted = fields.get("invert").map_or(tag.record.is_inverted, |invert| invert == "1");
        tag.save_upload(jpeg, serial, ttl);
    });
}

async fn command(State(mock): State<Mock>, form: String) -> Answer {
    let Query(fields) = Query::<Fields>::try_from_uri(&format!("/?{form}").parse().unwrap()).unwrap();
    mock.change(find(&mock, &fields["mac"])?, |tag| match fields["cmd"].as_str() {
        "clear" => tag.clear(),
        "refresh" => (tag.record.hash, tag.record.next_update) = (0, 0),
        _ => {}
    });
    Ok("Ok, done")
}

async fn flash(State(mock): State<Mock>, Query(query): Query<Fields>) -> Answer {
    let pattern = query.get("pattern").filter(|pattern| pattern.len() == 24);
    let pattern = pattern.ok_or((StatusCode::BAD_REQUEST, "a pattern has 12 bytes"))?;
    mock.change(find(&mock, &query["mac"])?, |tag| tag.flash(pattern));
    // Late enough for the tag's confirmation, and the next command, to get to the gateway first.
    tokio::time::sleep(Duration::from_millis(100)).await;
    Ok("ok")
}

async fn push(mock: Mock, mut socket: WebSocket) {
    let mut pushes = mock.pushes.subscribe();
    loop {
        let text = match tokio::time::timeout(Duration::from_secs(5), pushes.recv()).await {
            Ok(Ok(Some(text))) => text,
            Ok(Ok(None)) => return,
            _ => json!({ "sys": { "runstate": 2 } }).to_string(),
        };
        if socket.send(text.into()).await.is_err() {
            return;
        }
    }
}

async fn glass(State(mock): State<Mock>, Path(mac): Path<String>) -> Answer<impl IntoResponse> {
    let glass = mock.read(find(&mock, &mac)?, |tag| tag.glass.clone()).ok_or((StatusCode::NOT_FOUND, "no image"))?;
    let mut png = Cursor::new(Vec::new());
    glass.write_to(&mut png, image::ImageFormat::Png).unwrap();
    Ok(([("content-type", "image/png")], png.into_inner()))
}

async fn reboot(State(mock): State<Mock>, Path(mac): Path<String>) -> Answer {
    mock.change(find(&mock, &mac)?, Tag::reboot);
    Ok("rebooted")
}
