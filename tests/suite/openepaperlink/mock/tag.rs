//! One tag: the access point's record and queue for it, the radio's slot, and the glass itself.

use std::collections::VecDeque;
use std::hash::{DefaultHasher, Hash, Hasher};

use image::RgbImage;
use serde_json::{Value, json};

use super::types::Panel;

const NEVER: u64 = 3_216_153_600;

/// The part that the access point saves, and so the part that a crash can set back.
#[derive(Clone, Default)]
pub struct Record {
    pub hash: u64,
    pub count: u64,
    pub last_seen: i64,
    pub next_update: u64,
    pub mode: u8,
    pub upload: String,
    pub turns: u8,
    pub is_inverted: bool,
    /// 0 is automatic, 1 is a full refresh, and 2 and 3 are quick ones.
    pub lut: u8,
    pub wakeup_reason: u8,
}

#[derive(Clone)]
pub struct Item {
    version: u64,
    /// A command has none.
    image: Option<RgbImage>,
    is_quick_refresh: bool,
}

#[derive(Default)]
pub struct Tag {
    pub mac: String,
    pub code: u8,
    pub record: Record,
    pub saved: Record,
    pub millivolts: u32,
    pub is_external: bool,
    pub is_asleep: bool,
    pub file: Option<Vec<u8>>,
    pub queue: VecDeque<Item>,
    /// A timeout empties the queue and leaves this as it was.
    pub pending: usize,
    /// `clear` does not reach it.
    pub slot: Option<Item>,
    pub glass: Option<RgbImage>,
    /// The tag keeps these, and can show one again without fetching it.
    pub stored: Vec<u64>,
    pub flashes: Vec<String>,
    pub uploads: usize,
    /// The day's first image gets a full refresh, whatever the `lut`.
    pub had_image_today: bool,
    /// Happens once, before the next upload is answered.
    pub after_upload: Option<fn(&mut Self)>,
}

impl Tag {
    pub fn new(number: usize, code: u8) -> Self {
        let record = Record { last_seen: now(), ..Record::default() };
        let mac = format!("0000{:012X}", 0x0218_C3A5_0000 + number);
        Self { mac, code, saved: record.clone(), record, millivolts: 2900, ..Self::default() }
    }

    pub fn json(&self) -> Value {
        let it = &self.record;
        json!({ "mac": self.mac, "hwType": self.code, "hash": format!("{:016x}{:016x}", it.hash, 0),
            "pending": self.pending, "updatecount": it.count, "lastseen": it.last_seen,
            "nextcheckin": it.last_seen + 60, "nextupdate": it.next_update, "contentMode": it.mode,
            "modecfgjson": it.upload, "batteryMv": self.millivolts, "RSSI": -61, "temperature": 19, "alias": "",
            "wakeupReason": it.wakeup_reason, "rotate": it.turns, "invert": u8::from(it.is_inverted),
            "lut": it.lut, "isexternal": self.is_external })
    }

    pub fn save_upload(&mut self, jpeg: Vec<u8>, serial: usize, ttl: &str) {
        let file = format!("/temp/{}_{serial}.jpg", self.mac);
        self.record.upload = json!({ "filename": file, "timetolive": ttl }).to_string();
        self.file = Some(jpeg);
        self.record.mode = 24;
        self.record.next_update = 0;
        self.uploads += 1;
        if let Some(mishap) = self.after_upload.take() {
            mishap(self);
        }
    }

    /// An image equal to the last confirmed one is skipped, whatever is pending. Others queue up behind.
    pub fn convert(&mut self) {
        self.record.next_update = NEVER;
        self.record.wakeup_reason = 0;
        let draw = |jpeg: Vec<u8>| Panel::of(self.code).draw(&jpeg, self.record.turns, self.record.is_inverted);
        let Some(image) = self.file.take().and_then(draw) else { return };
        let mut hasher = DefaultHasher::new();
        image.as_raw().hash(&mut hasher);
        let is_quick_refresh = std::mem::replace(&mut self.had_image_today, true) && self.record.lut != 1;
        if hasher.finish() != self.record.hash {
            self.enqueue(Item { version: hasher.finish(), image: Some(image), is_quick_refresh });
        }
    }

    pub fn flash(&mut self, pattern: &str) {
        self.enqueue(Item {
            version: u64::from_str_radix(&pattern[..16], 16).unwrap(),
            image: None,
            is_quick_refresh: false,
        });
        self.flashes.push(pattern.into());
    }

    fn enqueue(&mut self, item: Item) {
        self.queue.push_back(item);
        self.pending = self.queue.len();
        self.slot = self.queue.front().cloned();
    }

    /// The image that it would fetch if it checked in now.
    pub fn offered(&self) -> Option<&RgbImage> {
        self.slot.as_ref()?.image.as_ref()
    }

    pub fn clear(&mut self) {
        self.queue.clear();
        self.pending = 0;
    }

    pub fn time_out(&mut self) {
        self.queue.clear();
        self.slot = None;
    }

    /// The confirmation names nothing, so the access point puts it down to the head of the queue, or to garbage.
    pub fn check_in(&mut self) {
        self.record.last_seen = now();
        let Some(item) = self.slot.take() else { return };
        let head = self.queue.pop_front();
        if head.is_some() || item.image.is_none() || self.stored.contains(&item.version) {
            // As on an EFR32xG22 chip, an image for a quick refresh is confirmed without being fetched.
            if !item.is_quick_refresh || self.stored.contains(&item.version) {
                self.stored.push(item.version);
                self.glass = item.image.or(self.glass.take());
            }
            self.record.hash = head.map_or(0xBAD + self.record.count, |head| head.version);
            self.record.count += 1;
            self.record.wakeup_reason = 0;
        }
        self.pending = self.queue.len();
        self.slot = self.queue.front().cloned();
    }

    pub fn reboot(&mut self) {
        self.glass = None;
        self.record.wakeup_reason = 0xFC;
        self.record.last_seen = now();
        if self.pending == 0 {
            self.record.hash = 0;
            self.record.next_update = 0;
        }
    }
}

pub fn now() -> i64 {
    jiff::Timestamp::now().as_second()
}
