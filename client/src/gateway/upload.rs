//! Decides when an upload counts as shown.

use std::time::Instant;

use super::record::{FULL_REFRESH, Record};

/// A number that distinguishes this upload from those of other programs. It is sent as the `ttl`. The access point
/// repeats the `ttl` in the tag's record, and uses only its low 16 bits.
#[derive(Clone, Copy)]
pub struct Signature(pub i64);

impl Signature {
    pub fn new() -> Self {
        Self((jiff::Timestamp::now().as_microsecond().rem_euclid(0x7FFF) + 1) << 16)
    }
}

pub struct Upload {
    pub at: Instant,
    /// The last record of the tag from the time when the image could not yet have reached it.
    before: Record,
    signature: Signature,
    /// The access point skips an image whose hash equals the tag's hash. No image has a hash of zero, so this is false
    /// if the tag's hash is zero.
    may_be_skipped: bool,
}

pub enum Fate {
    Converting,
    Pending,
    Shown,
    /// Nothing is on its way, and nothing proves that the image arrived. It was either skipped as equal to the last
    /// image, or dropped.
    Unconfirmed,
    Lost(&'static str),
}

impl Upload {
    pub fn after(before: Record, signature: Signature) -> Self {
        Self { at: Instant::now(), signature, may_be_skipped: before.has_hash(), before }
    }

    /// `last_queued` names the last upload that was seen pending.
    pub fn fate(&mut self, now: &Record, last_queued: &str) -> Fate {
        if !now.upload.contains(&format!("\"{}\"", self.signature.0)) {
            return Fate::Lost("the access point lost the image, or was sent another by something else");
        }
        if now.lut != FULL_REFRESH {
            return Fate::Lost("something else set the tag to a quick refresh, which it may confirm and not draw");
        }
        if now.is_converting() || now.pending > 0 {
            // A confirmation that arrives while the image is still waiting must be for something else.
            self.before = now.clone();
            return if now.is_converting() { Fate::Converting } else { Fate::Pending };
        }
        if !now.has_hash() {
            return Fate::Lost("the tag rebooted, or the access point lost the image");
        }
        // After a skipped upload, the radio still offers an earlier image that was cleared. The confirmation of that
        // image looks the same, so this upload must be known to have been queued.
        let was_queued = !self.may_be_skipped || now.upload == last_queued;
        let has_confirmed = now.update_count > self.before.update_count && now.hash != self.before.hash;
        if was_queued && has_confirmed { Fate::Shown } else { Fate::Unconfirmed }
    }
}
