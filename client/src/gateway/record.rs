//! The record that the access point keeps for one tag, and what its fields mean.

use serde::Deserialize;

/// A still image has this `nextupdate` once the access point has converted it for its tag, or has found it missing.
const NEVER: u64 = 3_216_153_600;
const UPLOADED_IMAGE: u8 = 24;
const STILL_IMAGES: [u8; 5] = [0, 22, 23, UPLOADED_IMAGE, 25];
/// This is the only `lut` that every tag draws. With 0, which means "automatic", the access point asks for a quick
/// refresh after the day's first image. A tag with an EFR32xG22 chip confirms such an image without drawing it.
pub const FULL_REFRESH: u8 = 1;
/// The types under which an access point lists its own display.
const OWN_SCREENS: [u8; 4] = [0xE0, 0xE1, 0xE2, 0xE5];
const FIRST_REBOOT_REASON: u8 = 0xE0;
/// Tags that cannot measure their battery report one of these voltages.
const NO_GAUGE: [u32; 2] = [0, 1337];
const LOW_MILLIVOLTS: u32 = 2400;
/// An earlier time comes from an access point whose clock is not set.
const YEAR_2020: i64 = 1_577_836_800;

#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Record {
    pub mac: String,
    pub hw_type: u8,
    /// The hash of whatever the tag confirmed last, which may be a command and not an image.
    pub hash: String,
    pub pending: u32,
    #[serde(rename = "updatecount")]
    pub update_count: u64,
    #[serde(rename = "lastseen")]
    pub last_seen: i64,
    #[serde(rename = "RSSI")]
    pub signal: i32,
    /// This is true if another access point hears the tag.
    #[serde(rename = "isexternal")]
    pub is_external: bool,
    /// This text names the file of the last upload, so it is different for each upload.
    #[serde(rename = "modecfgjson")]
    pub upload: String,
    /// The tag's rotation, in steps of 90 degrees.
    pub rotate: u8,
    /// The kind of refresh that the tag is asked for.
    pub lut: u8,
    #[serde(rename = "nextupdate")]
    next_update: u64,
    content_mode: u8,
    wakeup_reason: u8,
    battery_mv: u32,
}

impl Record {
    /// The access point saves an upload first and converts it later. Until then the upload is not pending, and cannot
    /// be cleared.
    pub fn is_converting(&self) -> bool {
        STILL_IMAGES.contains(&self.content_mode) && self.next_update != NEVER
    }

    pub fn has_upload_on_its_way(&self) -> bool {
        self.content_mode == UPLOADED_IMAGE && (self.pending > 0 || self.is_converting())
    }

    /// Returns the tag's mark, a text that changes with every confirmation and reboot. The hash alone is not enough,
    /// because each LED flash leaves the same hash.
    pub fn mark(&self) -> String {
        mark(&self.hash, self.update_count)
    }

    /// Returns the mark that the tag will have if the next thing that it confirms has this hash.
    pub fn next_mark(&self, hash: &str) -> String {
        mark(hash, self.update_count + 1)
    }

    pub fn has_hash(&self) -> bool {
        self.hash.bytes().any(|digit| digit != b'0')
    }

    /// Checks the wake-up reason. The hash also shows a reboot, but only if nothing was pending.
    pub fn has_rebooted(&self) -> bool {
        self.wakeup_reason >= FIRST_REBOOT_REASON
    }

    /// Until a tag has reported its type, `hw_type` is zero. Zero is also a real type, so the signal is checked
    /// instead.
    pub fn has_told_its_type(&self) -> bool {
        self.signal != 0
    }

    pub fn is_own_screen(&self) -> bool {
        OWN_SCREENS.contains(&self.hw_type)
    }

    /// Returns all the fields that a delivery changes.
    pub fn progress(&self) -> impl PartialEq {
        (&self.hash, self.pending, self.update_count, self.next_update, &self.upload, self.is_external)
    }

    pub fn millivolts(&self) -> Option<u32> {
        Some(self.battery_mv).filter(|millivolts| !NO_GAUGE.contains(millivolts))
    }

    pub fn is_battery_low(&self) -> bool {
        self.millivolts().is_some_and(|millivolts| millivolts < LOW_MILLIVOLTS)
    }

    pub fn last_seen_at(&self) -> Option<jiff::Timestamp> {
        jiff::Timestamp::from_second(self.last_seen).ok().filter(|_| self.last_seen > YEAR_2020)
    }

    /// Returns the number that is printed on the tag. A Solum tag's MAC address is its twelve digits, padded with
    /// zeros. A Chroma tag's address has its two letters and eight digits in packed form.
    pub fn printed_number(&self) -> Option<String> {
        if let Some(number) = self.mac.strip_prefix("0000") {
            return Some(number.to_owned());
        }
        let packed = self.mac.strip_prefix("4467")?;
        let letter = |at: usize| {
            let code = u8::from_str_radix(packed.get(at..at + 2)?, 16).ok()?;
            Some(char::from(b'A' + code % 32)).filter(char::is_ascii_uppercase)
        };
        Some(format!("{}{}{}", letter(0)?, letter(2)?, packed.get(4..)?))
    }
}

/// The marks of version 0.1.0 lack the ending `/full`, and so match no tag. This is intended, because their images may
/// have been confirmed and never drawn.
fn mark(hash: &str, count: u64) -> String {
    format!("{hash}/{count}/full")
}
