//! The gateway between a server and an OpenEPaperLink access point.
//!
//! [`Tags`] holds all of the gateway's state. [`Radio`] makes the calls to the access point that this state requires,
//! and [`Uplink`] makes the calls to the server. Each runs at its own pace, so that an outage on one side never stalls
//! the other.

mod access_point;
mod memory;
mod radio;
mod record;
mod tag;
mod tag_type;
mod tags;
mod uplink;
mod upload;

use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use parking_lot::Mutex;
use reqwest::Url;

use self::access_point::AccessPoint;
use self::memory::Memory;
use self::radio::Radio;
use self::tags::Tags;
use self::uplink::Uplink;
use crate::Client;

const TIME_TO_STOP: Duration = Duration::from_secs(8);

pub struct Settings {
    pub store: String,
    pub gateway_id: Option<String>,
    pub access_point: Url,
    pub memory: PathBuf,
    pub timing: Timing,
}

#[derive(Clone, Copy)]
pub struct Timing {
    /// The time between two uploads. Every wait for the access point itself is a multiple of this time.
    pub pace: Duration,
    /// How long a tag may take to fetch a frame.
    pub patience: Duration,
    pub lease: Duration,
}

impl Timing {
    async fn tick(&self) {
        tokio::time::sleep(self.pace.min(Duration::from_millis(100))).await;
    }

    /// Returns a time that is long enough for the access point to convert an upload, or to hear the end of a transfer.
    fn settling(&self) -> Duration {
        self.pace * 3
    }

    /// Returns how often the tags' health is reported and the memory file is written.
    fn round(&self) -> Duration {
        self.pace * 60
    }

    /// Returns how often a busy tag's record is read, in case a push message about it was lost.
    fn poll(&self) -> Duration {
        self.patience / 15
    }
}

/// Runs the gateway until `stop` is ready, and then withdraws the frames that it still holds.
pub async fn run(client: Client, settings: Settings, stop: impl Future) -> Result<()> {
    let access_point = AccessPoint::new(&settings.access_point)?;
    let mut memory = Memory::open(settings.memory.clone())?;
    let tags = Mutex::new(Tags::new(memory.marks.clone(), settings.timing));
    let radio = Radio { access_point, tags: &tags, timing: settings.timing };
    let uplink = Uplink { client, settings: &settings, tags: &tags };
    let serve = async {
        tokio::select! {
            () = uplink.claim() => {}
            _ = stop => {}
        }
        tags.lock().give_up_all("the gateway was stopped");
        let wind_down = async {
            while !tags.lock().is_at_rest() {
                settings.timing.tick().await;
            }
        };
        if tokio::time::timeout(TIME_TO_STOP, wind_down).await.is_err() {
            tracing::warn!("stopped with work unfinished; the next start takes it up");
        }
    };
    let remember = async {
        let mut outage = Outage::default();
        loop {
            tokio::time::sleep(settings.timing.round()).await;
            let marks = tags.lock().marks();
            outage.note("keeping the memory", memory.keep(marks), settings.timing).await;
        }
    };
    tokio::select! {
        () = serve => {}
        () = remember => {}
        () = radio.listen() => {}
        () = radio.work() => {}
        () = uplink.tell() => {}
    }
    memory.keep(tags.lock().marks())
}

/// Logs a lasting fault only once, and logs again when the fault ends.
#[derive(Default)]
struct Outage(Option<String>);

impl Outage {
    /// Records an outcome. After a fault this method waits, so that the caller can try again as soon as it returns.
    async fn note(&mut self, task: &str, outcome: Result<()>, timing: Timing) {
        let fault = outcome.err().map(|error| format!("{error:#}"));
        match &fault {
            _ if fault == self.0 => {}
            Some(fault) => tracing::warn!("{task} failed, and is tried again: {fault}"),
            None => tracing::info!("{task} works again"),
        }
        self.0 = fault;
        if self.0.is_some() {
            tokio::time::sleep(timing.settling()).await;
        }
    }
}
