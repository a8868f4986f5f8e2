//! The state of all the access point's tags: which tag is served next, and what the server has not yet been told.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::time::Instant;

use serde_json::{Value, json};

use super::memory::Marks;
use super::record::Record;
use super::tag::{Flash, Frame, Tag};
use super::tag_type::TagType;
use super::{Timing, tag_type};

/// The radio has room for this many pending tags. It refuses any more, and the access point does not report that.
const SLOTS: usize = 250;
/// The gateway queues only a few frames. The others wait at the server, which hands out urgent frames first.
const QUEUE: usize = 12;

pub struct Tags {
    by_mac: BTreeMap<String, Tag>,
    /// A value of `None` means that the access point was asked for the type, and had no usable description of it.
    types: HashMap<u8, Option<TagType>>,
    /// The saved marks of the tags that the access point has not reported since the gateway started.
    remembered: Marks,
    pub is_on_air: bool,
    pub wants_survey: bool,
    pub outbox: Outbox,
    timing: Timing,
}

/// The messages for the server. Each entry stays until the server has answered.
#[derive(Default)]
pub struct Outbox {
    pub lost: Vec<Value>,
    pub receipts: Vec<Value>,
    pub heard: BTreeSet<String>,
    /// The report should be sent at once, because a tag in `heard` is new and cannot be linked until it is reported.
    pub is_urgent: bool,
}

impl Outbox {
    fn answer(&mut self, id: &str, mac: &str, failure: Option<&str>) {
        match failure {
            Some(detail) => tracing::warn!(tag = mac, "a frame failed: {detail}"),
            None => tracing::debug!(tag = mac, "a frame is shown"),
        }
        let outcome = if failure.is_some() { "FAILED" } else { "SHOWN" };
        self.receipts.push(json!({ "transmissionId": id, "outcome": outcome, "detail": failure }));
    }

    fn fail(&mut self, tag: &mut Tag, detail: &str) {
        if let Some(frame) = tag.take_frame() {
            self.answer(&frame.id, &tag.record.mac, Some(detail));
        }
    }

    fn note_loss(&mut self, tag: &mut Tag) {
        if std::mem::take(&mut tag.is_lost) {
            self.lost.push(json!({ "barcode": tag.record.mac, "imageLost": true }));
        }
    }
}

impl Tags {
    pub fn new(remembered: Marks, timing: Timing) -> Self {
        let (by_mac, types, outbox) = Default::default();
        Self { by_mac, types, remembered, is_on_air: false, wants_survey: true, outbox, timing }
    }

    /// Every change to a tag goes through this method, so that every lost image is reported to the server.
    pub fn change<T>(&mut self, mac: &str, change: impl FnOnce(&mut Tag) -> T) -> Option<T> {
        let tag = self.by_mac.get_mut(mac)?;
        let outcome = change(tag);
        self.outbox.note_loss(tag);
        Some(outcome)
    }

    pub fn hear(&mut self, record: Record) {
        if record.is_own_screen() {
            return;
        }
        let mac = record.mac.clone();
        let known = self.by_mac.get(&mac).map(|tag| &tag.record);
        let identity = |record: &Record| (record.hw_type, record.has_told_its_type(), record.is_external);
        self.outbox.is_urgent |= known.is_none_or(|known| identity(known) != identity(&record));
        self.outbox.heard.insert(mac.clone());
        self.by_mac.entry(mac.clone()).or_insert_with(|| Tag::new(record.clone(), self.remembered.remove(&mac)));
        self.change(&mac, |tag| tag.hear(record));
    }

    /// Takes in the list of tags. A known tag that is not in the list is read separately, because the list may be
    /// incomplete.
    pub fn survey(&mut self, records: Vec<Record>) {
        let listed = BTreeSet::from_iter(records.iter().map(|record| &record.mac));
        self.by_mac.iter_mut().filter(|(mac, _)| !listed.contains(mac)).for_each(|(_, tag)| tag.read_soon());
        records.into_iter().for_each(|record| self.hear(record));
        self.types.retain(|_, tag_type| tag_type.is_some());
        self.outbox.is_urgent = true;
    }

    pub fn miss_pushes(&mut self) {
        for tag in self.by_mac.values_mut() {
            tag.miss_pushes();
            self.outbox.note_loss(tag);
        }
    }

    pub fn remove(&mut self, mac: &str) {
        self.change(mac, Tag::lose);
        self.fail(mac, "the tag was deleted from the access point");
        self.by_mac.remove(mac);
    }

    pub fn type_to_learn(&self) -> Option<u8> {
        let told = self.by_mac.values().map(|tag| &tag.record).filter(|record| record.has_told_its_type());
        told.map(|record| record.hw_type).find(|code| !self.types.contains_key(code))
    }

    pub fn learn_type(&mut self, code: u8, tag_type: Option<TagType>) {
        let its_tags = self.by_mac.iter().filter(|(_, tag)| tag.record.hw_type == code);
        self.outbox.heard.extend(its_tags.map(|(mac, _)| mac.clone()));
        self.outbox.is_urgent = true;
        self.types.insert(code, tag_type);
    }

    pub fn type_of(&self, record: &Record) -> Option<&TagType> {
        self.types.get(&record.hw_type)?.as_ref().filter(|_| record.has_told_its_type())
    }

    /// Gives a frame to its tag, or fails it. A tag that has been silent for long gets no slot. The access point's
    /// clock may be wrong, so the latest check-in of any tag is used as the current time.
    pub fn give_frame(&mut self, mac: &str, page: u8, frame: Frame) {
        let latest = self.by_mac.values().map(|tag| tag.record.last_seen).max().unwrap_or(0);
        let now = latest.min(jiff::Timestamp::now().as_second());
        let refusal = match self.by_mac.get_mut(mac) {
            None => "the access point has never heard this tag, or it is the access point's own screen",
            Some(_) if page > 0 => "an OpenEPaperLink tag has one page; give its type `pages: 1`",
            Some(tag) if now.saturating_sub(tag.record.last_seen) > self.timing.patience.as_secs().cast_signed() => {
                "the tag has stopped checking in; look at its battery, and at its distance from the access point"
            }
            Some(tag) if matches!(self.types.get(&tag.record.hw_type), Some(None)) => {
                &tag_type::unknown(tag.record.hw_type)
            }
            Some(tag) => return tag.give(frame),
        };
        self.outbox.answer(&frame.id, mac, Some(refusal));
    }

    pub fn give_flash(&mut self, mac: &str, flash: Flash) {
        if self.by_mac.get(mac).and_then(|tag| self.type_of(&tag.record)).is_some_and(TagType::has_led) {
            self.change(mac, |tag| {
                tag.flash = Some(flash);
                tag.read_soon();
            });
        } else {
            tracing::warn!(tag = mac, "the access point knows of no LED to flash");
        }
    }

    pub fn show(&mut self, mac: &str) {
        if let Some(tag) = self.by_mac.get_mut(mac)
            && let Some(frame) = tag.frame.take()
        {
            tag.shown = Some(tag.record.mark());
            tag.read_at = tag.flash.is_some().then(Instant::now);
            self.outbox.answer(&frame.id, mac, None);
        }
    }

    pub fn fail(&mut self, mac: &str, detail: &str) {
        if let Some(tag) = self.by_mac.get_mut(mac) {
            self.outbox.fail(tag, detail);
        }
    }

    pub fn give_up_all(&mut self, detail: &str) {
        for tag in self.by_mac.values_mut().filter(|tag| tag.frame.is_some() || tag.flash.is_some()) {
            tag.flash = None;
            self.outbox.fail(tag, detail);
        }
    }

    pub fn give_up_overdue(&mut self) {
        let now = Instant::now();
        for tag in self.by_mac.values_mut() {
            let detail = match &tag.frame {
                Some(frame) if frame.withdraw_at <= now => "the gateway could not renew its lease",
                Some(frame) if frame.claimed_at + self.timing.patience > now => continue,
                Some(_) if tag.record.pending > 0 => "the tag did not fetch its image in time",
                Some(_) => "the access point did not take the image in time; is it stopped, asleep or full?",
                None => continue,
            };
            self.outbox.fail(tag, detail);
        }
    }

    pub fn frames(&mut self) -> impl Iterator<Item = &mut Frame> {
        self.by_mac.values_mut().filter_map(|tag| tag.frame.as_mut())
    }

    /// Returns the tag to read next, and whether it may be sent something. LED flashes go first, and then frames in the
    /// order in which they were claimed.
    pub fn next(&self, is_pace_kept: bool) -> Option<(String, bool)> {
        let tags = self.by_mac.values();
        let now = Instant::now();
        let may_send = is_pace_kept && tags.clone().filter(|tag| tag.fills_a_slot()).count() < SLOTS;
        let ready = tags.clone().filter(|tag| may_send && tag.is_ready);
        let sender = ready.min_by_key(|tag| tag.frame.as_ref().map(|frame| frame.claimed_at));
        let due = || tags.filter(|tag| tag.read_at.is_some_and(|at| at <= now)).min_by_key(|tag| tag.read_at);
        sender.or_else(due).map(|tag| (tag.record.mac.clone(), sender.is_some()))
    }

    /// Returns how many frames to claim. It is zero until every lost image is reported, because such a report would
    /// make the claimed frames invalid.
    pub fn room(&self) -> usize {
        let queued = self.by_mac.values().filter(|tag| tag.is_queued()).count();
        let is_open = self.is_on_air && self.outbox.lost.is_empty() && queued <= QUEUE / 2;
        if is_open { QUEUE - queued } else { 0 }
    }

    pub fn is_at_rest(&self) -> bool {
        let is_busy = |tag: &Tag| tag.read_at.is_some() && tag.shown.is_none();
        self.outbox.receipts.is_empty() && !self.by_mac.values().any(is_busy)
    }

    pub fn marks(&self) -> Marks {
        let shown = self.by_mac.iter().filter_map(|(mac, tag)| Some((mac.clone(), tag.shown.clone()?)));
        shown.chain(self.remembered.clone()).collect()
    }

    /// Returns the tag's `EslReport`, or `None` if the tag belongs to another gateway or cannot be an ESL.
    pub fn report(&self, mac: &str) -> Option<Value> {
        let record = &self.by_mac.get(mac).filter(|tag| !tag.record.is_external)?.record;
        Some(json!({
            "barcode": mac,
            "type": self.type_of(record)?.input(record.hw_type),
            "aliases": Vec::from_iter(record.printed_number()),
            "batteryLow": record.is_battery_low(),
            "batteryMillivolts": record.millivolts(),
            "signalDbm": record.signal,
            "lastSeenAt": record.last_seen_at(),
        }))
    }
}
