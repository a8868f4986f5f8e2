//! When an upload counts as shown.

use std::time::Instant;

use super::record::{FULL_REFRESH, Record};

/// Tells an upload from anyone else's. It goes as the `ttl`, which the access point repeats in the tag's record, and
/// of which it uses only the low 16 bits.
#[derive(Clone, Copy)]
pub struct Signature(pub i64);

impl Signature {
    pub fn new() -> Self {
        Self((jiff::Timestamp::now().as_microsecond().rem_euclid(0x7FFF) + 1) << 16)
    }
}

pub struct Upload {
    pub at: Instant,
    /// The tag as it last was while the image could not have reached it.
    before: Record,
    signature: Signature,
    /// An image is skipped if it has the tag's hash, and none has a hash of zero.
    may_be_skipped: bool,
}

pub enum Fate {
    Converting,
    Pending,
    Shown,
    /// Nothing is on its way, and nothing proves that it arrived: it was skipped as equal to the last, or dropped.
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
            // A confirmation that comes while the image still waits is of something else.
            self.before = now.clone();
            return if now.is_converting() { Fate::Converting } else { Fate::Pending };
        }
        if !now.has_hash() {
            return Fate::Lost("the tag rebooted, or the access point lost the image");
        }
        // After a skip the radio still offers a cleared image, whose confirmation looks just the same.
        let was_queued = !self.may_be_skipped || now.upload == last_queued;
        let has_confirmed = now.update_count > self.before.update_count && now.hash != self.before.hash;
        if was_queued && has_confirmed { Fate::Shown } else { Fate::Unconfirmed }
    }
}
