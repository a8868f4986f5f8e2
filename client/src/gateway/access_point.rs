//! The calls that the gateway makes to an OpenEPaperLink access point.

use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use futures_util::StreamExt;
use reqwest::multipart::{Form, Part};
use reqwest::{RequestBuilder, Response, StatusCode, Url};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use tokio::net::TcpStream;
use tokio::time::timeout;
use tokio_tungstenite::{MaybeTlsStream, WebSocketStream};

use super::record::{FULL_REFRESH, Record};
use super::tag_type::TagType;
use super::upload::Signature;

/// The timeout of each call. It also ends a silent WebSocket, because a working access point sends its status there
/// every five seconds.
const LONGEST_WAIT: Duration = Duration::from_secs(30);

pub struct AccessPoint {
    http: reqwest::Client,
    pub url: String,
}

pub struct Pushes(WebSocketStream<MaybeTlsStream<TcpStream>>);

#[derive(Default, Deserialize)]
struct Listed {
    tags: Vec<Record>,
    #[serde(rename = "continu")]
    next_position: Option<usize>,
}

/// The tags that can be read through the result pages of `/get_db`.
pub struct Listing {
    pub records: Vec<Record>,
    pub is_complete: bool,
}

/// An LED pattern, in the twelve bytes that a tag expects.
#[derive(Clone, Copy, PartialEq)]
pub struct Pattern(u128);

impl Pattern {
    /// Makes a pattern that repeats a round of two green flashes, half a second apart. It has at most 254 rounds,
    /// because a count of 255 would never end.
    pub fn lasting(seconds: u32) -> Self {
        const ROUNDS: u32 = 254;
        // The high four bits are a flash's length in milliseconds, but 15 keeps the LED on and drains the battery.
        const SHORT_FLASHES: u128 = 0x81;
        const GREEN_TWICE: u128 = 0x1C_52;
        let round = seconds.div_ceil(ROUNDS).clamp(1, 16);
        let pause_tenths = (round - 1) * 10;
        let repeats = seconds.div_ceil(round).clamp(1, ROUNDS) - 1;
        Self(SHORT_FLASHES << 88 | GREEN_TWICE << 72 | u128::from(pause_tenths) << 64 | u128::from(repeats) << 8)
    }

    /// Returns the hash that a tag has once it has received this command. The pattern's first eight bytes replace the
    /// hash of the image.
    pub fn hash(self) -> String {
        format!("{:016x}{:016x}", self.0 >> 32, 0)
    }
}

impl AccessPoint {
    pub fn new(url: &Url) -> Result<Self> {
        ensure!(url.scheme() == "http", "an access point speaks plain HTTP; give its address as http://HOST");
        // The access point is on the store's own network, so no proxy is used. It has few sockets, so no idle
        // connection is kept.
        let http = reqwest::Client::builder().no_proxy().pool_max_idle_per_host(0).timeout(LONGEST_WAIT).build()?;
        Ok(Self { http, url: url.as_str().trim_end_matches('/').to_owned() })
    }

    /// Lists the tags. The list may be incomplete: a result page's position has eight bits, so no page can start after
    /// the 256th tag.
    pub async fn list_tags(&self) -> Result<Listing> {
        let mut records = Vec::new();
        let mut position = 0_u8;
        loop {
            let page: Listed = self.json(self.send(self.get("get_db").query(&[("pos", position)])).await?).await?;
            records.extend(page.tags);
            match page.next_position.map(u8::try_from) {
                Some(Ok(next)) if next > position => position = next,
                rest => return Ok(Listing { records, is_complete: rest.is_none() }),
            }
        }
    }

    /// Returns every tag. Use it rarely: each call writes the whole list to the access point's flash memory, which
    /// wears that memory out.
    pub async fn back_up_tags(&self) -> Result<Vec<Record>> {
        let rows: Vec<Vec<Record>> = self.json(self.send(self.get("backup_db")).await?).await?;
        Ok(rows.into_iter().flatten().collect())
    }

    pub async fn tag(&self, mac: &str) -> Result<Option<Record>> {
        let listed: Listed = self.json(self.send(self.get("get_db").query(&[("mac", mac)])).await?).await?;
        Ok(listed.tags.into_iter().find(|record| record.mac == mac))
    }

    /// Returns `None` if the type's file is missing or broken, or if the type cannot show an image.
    pub async fn tag_type(&self, code: u8) -> Result<Option<TagType>> {
        let response = self.send(self.get(&format!("tagtypes/{code:02X}.json"))).await?;
        if response.status() == StatusCode::NOT_FOUND {
            return Ok(None);
        }
        let file = accepted(response).await?.bytes().await?;
        Ok(serde_json::from_slice(&file).ok().filter(TagType::has_pixels))
    }

    /// Uploads an image. Success means that the access point has saved it, and not that the tag shows it. `before` is
    /// the tag's record as it was read just now.
    pub async fn upload(&self, before: &Record, signature: Signature, rotation: u8, jpeg: Vec<u8>) -> Result<()> {
        let file = Part::bytes(jpeg).file_name("frame.jpg").mime_str("image/jpeg")?;
        // The access point reads only the fields that come before the file.
        let form = Form::new()
            .text("mac", before.mac.clone())
            .text("ttl", signature.0.to_string())
            .text("dither", "0")
            .text("rotate", rotation.to_string())
            .text("invert", "0")
            .text("lut", FULL_REFRESH.to_string())
            .part("file", file);
        self.order(self.post("imgupload").multipart(form)).await?;
        // The access point also answers 200 when it has refused the file, so only the tag's record shows the result.
        let is_ignored = self.tag(&before.mac).await?.is_some_and(|now| now.upload == before.upload);
        ensure!(!is_ignored, "the access point ignored an upload; if it is paused, resume it on its web page");
        Ok(())
    }

    pub async fn clear_pending(&self, mac: &str) -> Result<()> {
        self.order(self.post("tag_cmd").form(&[("mac", mac), ("cmd", "clear")])).await
    }

    /// Makes the access point forget the tag's hash, so that it does not skip the next upload as equal to what the tag
    /// shows.
    pub async fn forget_hash(&self, mac: &str) -> Result<()> {
        self.order(self.post("tag_cmd").form(&[("mac", mac), ("cmd", "refresh")])).await
    }

    pub async fn flash(&self, mac: &str, pattern: Pattern) -> Result<()> {
        self.order(self.get("led_flash").query(&[("mac", mac), ("pattern", &format!("{:024x}", pattern.0))])).await
    }

    pub async fn pushes(&self) -> Result<Pushes> {
        let url = format!("{}/ws", self.url.replacen("http", "ws", 1));
        let connected = async { anyhow::Ok(timeout(LONGEST_WAIT, tokio_tungstenite::connect_async(&url)).await??) };
        Ok(Pushes(connected.await.with_context(|| format!("cannot reach {url}"))?.0))
    }

    fn get(&self, path: &str) -> RequestBuilder {
        self.http.get(format!("{}/{path}", self.url))
    }

    fn post(&self, path: &str) -> RequestBuilder {
        self.http.post(format!("{}/{path}", self.url))
    }

    async fn send(&self, request: RequestBuilder) -> Result<Response> {
        request.send().await.map_err(reqwest::Error::without_url).with_context(|| format!("cannot reach {}", self.url))
    }

    async fn order(&self, request: RequestBuilder) -> Result<()> {
        accepted(self.send(request).await?).await.map(drop)
    }

    async fn json<T: DeserializeOwned>(&self, response: Response) -> Result<T> {
        serde_json::from_slice(&accepted(response).await?.bytes().await?)
            .with_context(|| format!("{} does not list tags as current OpenEPaperLink firmware does", self.url))
    }
}

impl Pushes {
    /// Waits for the next message, and returns the tags that have changed. Log and status messages arrive on the same
    /// socket, and give an empty list.
    pub async fn next(&mut self) -> Result<Vec<Record>> {
        let message = timeout(LONGEST_WAIT, self.0.next()).await.context("its socket has gone silent")?;
        let data = message.context("it closed its socket")??.into_data();
        Ok(serde_json::from_slice::<Listed>(&data).unwrap_or_default().tags)
    }
}

async fn accepted(response: Response) -> Result<Response> {
    let status = response.status();
    let path = response.url().path().to_owned();
    if !status.is_success() {
        bail!("{path} answered {status}: {:?}", response.text().await?.chars().take(80).collect::<String>());
    }
    Ok(response)
}
