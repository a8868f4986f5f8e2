//! What the access point says of one tag, and what that means.

use serde::Deserialize;

/// The `nextupdate` of a still image that has been converted for its tag, or found missing.
const NEVER: u64 = 3_216_153_600;
const UPLOADED_IMAGE: u8 = 24;
const STILL_IMAGES: [u8; 5] = [0, 22, 23, UPLOADED_IMAGE, 25];
/// The only `lut` that every tag draws. With 0, which is "automatic", the access point asks for a quick refresh after
/// the day's first image, and a tag with an EFR32xG22 chip confirms such an image without drawing it.
pub const FULL_REFRESH: u8 = 1;
/// The types under which an access point lists its own display.
const OWN_SCREENS: [u8; 4] = [0xE0, 0xE1, 0xE2, 0xE5];
const FIRST_REBOOT_REASON: u8 = 0xE0;
/// What tags without a battery gauge report.
const NO_GAUGE: [u32; 2] = [0, 1337];
const LOW_MILLIVOLTS: u32 = 2400;
/// An earlier time comes from an access point whose clock is not set.
const YEAR_2020: i64 = 1_577_836_800;

#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Record {
    pub mac: String,
    pub hw_type: u8,
    /// Of whatever the tag confirmed last, which may be a command and not an image.
    pub hash: String,
    pub pending: u32,
    #[serde(rename = "updatecount")]
    pub update_count: u64,
    #[serde(rename = "lastseen")]
    pub last_seen: i64,
    #[serde(rename = "RSSI")]
    pub signal: i32,
    /// Another access point hears it.
    #[serde(rename = "isexternal")]
    pub is_external: bool,
    /// Names the file of the last upload, so it tells one upload from another.
    #[serde(rename = "modecfgjson")]
    pub upload: String,
    /// In quarter turns.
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
    /// An upload is saved first and converted later. Till then it is not pending, and cannot be cleared.
    pub fn is_converting(&self) -> bool {
        STILL_IMAGES.contains(&self.content_mode) && self.next_update != NEVER
    }

    pub fn has_upload_on_its_way(&self) -> bool {
        self.content_mode == UPLOADED_IMAGE && (self.pending > 0 || self.is_converting())
    }

    /// Changes with every confirmation and reboot. The hash alone would not: each flash leaves the same one.
    pub fn mark(&self) -> String {
        mark(&self.hash, self.update_count)
    }

    /// The mark that it will have if the next thing that it confirms has this hash.
    pub fn next_mark(&self, hash: &str) -> String {
        mark(hash, self.update_count + 1)
    }

    pub fn has_hash(&self) -> bool {
        self.hash.bytes().any(|digit| digit != b'0')
    }

    /// The hash tells it too, but only if nothing was pending.
    pub fn has_rebooted(&self) -> bool {
        self.wakeup_reason >= FIRST_REBOOT_REASON
    }

    /// Until then `hw_type` is zero, which is also a real type.
    pub fn has_told_its_type(&self) -> bool {
        self.signal != 0
    }

    pub fn is_own_screen(&self) -> bool {
        OWN_SCREENS.contains(&self.hw_type)
    }

    /// All that a delivery changes.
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

    /// Solum's twelve digits are padded to an address. Chroma's two letters and eight digits are packed into one.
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

/// Marks of version 0.1.0 lack the ending and so match no tag. Their images may have been confirmed and never drawn.
fn mark(hash: &str, count: u64) -> String {
    format!("{hash}/{count}/full")
}
