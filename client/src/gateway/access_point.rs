//! The calls of an OpenEPaperLink access point.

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

use super::record::Record;
use super::tag_type::TagType;
use super::upload::Signature;

/// It also ends a silent socket, on which a live access point sends its status every five seconds.
const LONGEST_WAIT: Duration = Duration::from_secs(30);

pub struct AccessPoint {
    http: reqwest::Client,
    pub url: String,
}

pub struct Pushes(WebSocketStream<MaybeTlsStream<TcpStream>>);

#[derive(Default, Deserialize)]
struct Listed {
    tags: Vec<Record>,
}

/// An LED's pattern, in the twelve bytes that a tag takes.
#[derive(Clone, Copy, PartialEq)]
pub struct Pattern(u128);

impl Pattern {
    /// Rounds of two green flashes, half a second apart. A count of 255 rounds would never end.
    pub fn lasting(seconds: u32) -> Self {
        const ROUNDS: u32 = 254;
        let round = seconds.div_ceil(ROUNDS).clamp(1, 16);
        let (pause_tenths, repeats) = ((round - 1) * 10, seconds.div_ceil(round).clamp(1, ROUNDS) - 1);
        Self(0xF1_1C_52 << 72 | u128::from(pause_tenths) << 64 | u128::from(repeats) << 8)
    }

    /// The first eight bytes take the place of the image's hash once the tag has the command.
    pub fn hash(self) -> String {
        format!("{:016x}{:016x}", self.0 >> 32, 0)
    }
}

impl AccessPoint {
    pub fn new(url: &Url) -> Result<Self> {
        ensure!(url.scheme() == "http", "an access point speaks plain HTTP; give its address as http://HOST");
        // It is on the shop's own network, and has few sockets to spare.
        let http = reqwest::Client::builder().no_proxy().pool_max_idle_per_host(0).timeout(LONGEST_WAIT).build()?;
        Ok(Self { http, url: url.as_str().trim_end_matches('/').to_owned() })
    }

    /// The pages of `/get_db` wrap round after 255 tags. This call has them all, but it writes to flash.
    pub async fn all_tags(&self) -> Result<Vec<Record>> {
        let rows: Vec<Vec<Record>> = self.json(self.send(self.get("backup_db")).await?).await?;
        Ok(rows.into_iter().flatten().collect())
    }

    pub async fn tag(&self, mac: &str) -> Result<Option<Record>> {
        let listed: Listed = self.json(self.send(self.get("get_db").query(&[("mac", mac)])).await?).await?;
        Ok(listed.tags.into_iter().find(|record| record.mac == mac))
    }

    /// `None` if its file is missing or broken, or if it shows no image.
    pub async fn tag_type(&self, code: u8) -> Result<Option<TagType>> {
        let response = self.send(self.get(&format!("tagtypes/{code:02X}.json"))).await?;
        if response.status() == StatusCode::NOT_FOUND {
            return Ok(None);
        }
        let file = accepted(response).await?.bytes().await?;
        Ok(serde_json::from_slice(&file).ok().filter(TagType::has_pixels))
    }

    /// Saved is not shown. An inverted image or a fast refresh, if the tag had them set, would spoil bars and red.
    pub async fn upload(&self, mac: &str, signature: Signature, turn: u8, jpeg: Vec<u8>) -> Result<()> {
        let (ttl, turn) = (signature.0.to_string(), turn.to_string());
        let fields = [("mac", mac), ("ttl", &ttl), ("dither", "0"), ("rotate", &turn), ("invert", "0"), ("lut", "0")];
        let form = fields.into_iter().fold(Form::new(), |form, (name, value)| form.text(name, value.to_owned()));
        let file = Part::bytes(jpeg).file_name("frame.jpg").mime_str("image/jpeg")?;
        self.order(self.post("imgupload").multipart(form.part("file", file))).await
    }

    pub async fn clear_pending(&self, mac: &str) -> Result<()> {
        self.order(self.post("tag_cmd").form(&[("mac", mac), ("cmd", "clear")])).await
    }

    /// No upload is then skipped as equal to what the tag shows.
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
    /// The tags that have changed. Logs and the status come the same way, and have none.
    pub async fn next(&mut self) -> Result<Vec<Record>> {
        let message = timeout(LONGEST_WAIT, self.0.next()).await.context("its socket has gone silent")?;
        let data = message.context("it closed its socket")??.into_data();
        Ok(serde_json::from_slice::<Listed>(&data).unwrap_or_default().tags)
    }
}

async fn accepted(response: Response) -> Result<Response> {
    let (status, path) = (response.status(), response.url().path().to_owned());
    if !status.is_success() {
        bail!("{path} answered {status}: {:?}", response.text().await?.chars().take(80).collect::<String>());
    }
    Ok(response)
}
