//! The rules for one tag: what to do next, and when its image counts as lost.
//!
//! The access point never says which image a tag has confirmed. So a tag is sent one thing at a time, and only when
//! nothing else is on its way. The next confirmation must then be for that thing.

use std::time::Instant;

use super::Timing;
use super::access_point::Pattern;
use super::record::Record;
use super::upload::{Fate, Signature, Upload};

pub struct Frame {
    pub id: String,
    pub png: String,
    pub claimed_at: Instant,
    /// The time at which the frame is withdrawn, which is a little before its lease ends.
    pub withdraw_at: Instant,
}

#[derive(Clone, Copy, PartialEq)]
pub struct Flash {
    pub pattern: Pattern,
    pub expires_at: Instant,
}

enum Phase {
    Idle,
    Uploaded(Upload),
    Flashing { mark: String, at: Instant },
}

pub enum Step {
    Rest,
    Clear,
    ForgetHash,
    Upload(Signature),
    Flash(Flash),
    Shown,
    Fail(&'static str),
}

pub struct Tag {
    /// The record as it was last read or pushed. Only a fresh read leads to a step, because a push may arrive late.
    pub record: Record,
    pub frame: Option<Frame>,
    pub flash: Option<Flash>,
    /// The mark that the tag keeps for as long as its glass shows what the server believes.
    pub shown: Option<String>,
    /// The tag has lost its image, and the server has not yet been told.
    pub is_lost: bool,
    pub read_at: Option<Instant>,
    /// The tag is ready to be sent something. It waits only for the time between uploads, or for a free slot in the
    /// radio.
    pub is_ready: bool,
    /// The tag's record has changed since its last read began.
    pub is_stirred: bool,
    phase: Phase,
    /// The name of the last upload that was seen pending.
    last_queued: String,
    cleared_at: Option<Instant>,
}

impl Tag {
    pub fn new(record: Record, remembered: Option<String>) -> Self {
        let shown = remembered.filter(|mark| *mark == record.mark() && !record.has_rebooted() && !record.is_external);
        Self {
            is_lost: shown.is_none() && !record.is_external,
            read_at: record.has_upload_on_its_way().then(Instant::now),
            record,
            shown,
            frame: None,
            flash: None,
            is_ready: false,
            is_stirred: false,
            phase: Phase::Idle,
            last_queued: String::new(),
            cleared_at: None,
        }
    }

    pub fn hear(&mut self, record: Record) {
        // A reboot or an unexpected confirmation is handled at once, because a crash of the access point could erase
        // the signs of either before the next read.
        let has_rebooted = record.has_rebooted() && record.update_count >= self.record.update_count;
        let has_moved_on =
            record.update_count > self.record.update_count && self.shown.as_ref() != Some(&record.mark());
        if has_rebooted || (has_moved_on && matches!(self.phase, Phase::Idle)) {
            self.lose();
        }
        if record.pending > 0 {
            self.last_queued.clone_from(&record.upload);
        }
        if record.progress() != self.record.progress() {
            self.is_stirred = true;
            self.read_soon();
        }
        self.record = record;
    }

    /// Call this when pushes may have been missed. An LED flash replaces the hash, so a reboot just before the flash is
    /// visible only in a push. A flashing tag therefore counts as having lost its image.
    pub fn miss_pushes(&mut self) {
        if matches!(self.phase, Phase::Flashing { .. }) {
            self.lose();
        }
    }

    pub fn read_soon(&mut self) {
        let now = Instant::now();
        self.read_at = Some(self.read_at.map_or(now, |at| at.min(now)));
    }

    pub fn lose(&mut self) {
        self.is_lost |= self.shown.take().is_some();
    }

    pub fn give(&mut self, frame: Frame) {
        self.take_frame();
        self.frame = Some(frame);
        self.shown = None;
    }

    /// Removes the tag's frame. If its upload is still on its way, the next step clears it.
    pub fn take_frame(&mut self) -> Option<Frame> {
        if matches!(self.phase, Phase::Uploaded(_)) {
            self.phase = Phase::Idle;
        }
        self.read_soon();
        self.frame.take()
    }

    pub fn fills_a_slot(&self) -> bool {
        !self.record.is_external && (self.record.pending > 0 || !matches!(self.phase, Phase::Idle))
    }

    /// Returns whether the tag has a frame that has not yet reached the radio.
    pub fn is_queued(&self) -> bool {
        self.frame.is_some() && self.record.pending == 0
    }

    /// Decides the next step for the tag. `record` must have been read just now.
    pub fn step(&mut self, record: Record, may_send: bool, timing: Timing) -> Step {
        let is_stirred = self.is_stirred;
        self.hear(record);
        self.is_stirred = is_stirred;
        self.is_ready = false;
        self.read_at = Some(Instant::now() + timing.poll());
        if self.record.is_external {
            self.lose();
            self.phase = Phase::Idle;
            self.flash = None;
            self.read_at = None;
            let cause = "another access point hears this tag; run a gateway for each, with --gateway-id";
            return if self.frame.is_some() { Step::Fail(cause) } else { Step::Rest };
        }
        match std::mem::replace(&mut self.phase, Phase::Idle) {
            Phase::Idle => self.prepare(may_send, timing),
            Phase::Uploaded(upload) => self.follow(upload, timing),
            Phase::Flashing { mark, at } if self.record.pending > 0 && at.elapsed() < timing.patience => {
                self.phase = Phase::Flashing { mark, at };
                Step::Rest
            }
            Phase::Flashing { .. } if self.record.pending > 0 => self.clear(),
            Phase::Flashing { mark, .. } => {
                if self.shown.is_some() && self.record.mark() == mark {
                    self.shown = Some(mark);
                }
                self.prepare(may_send, timing)
            }
        }
    }

    /// Records that the access point has carried out the step.
    pub fn took(&mut self, step: &Step, before: Record) {
        match step {
            Step::Upload(signature) => self.phase = Phase::Uploaded(Upload::after(before, *signature)),
            // The tag may have been given another flash during the call, and that one must stay.
            Step::Flash(sent) => _ = self.flash.take_if(|flash| flash == sent),
            Step::Clear => self.cleared_at = Some(Instant::now()),
            _ => {}
        }
        self.read_soon();
    }

    fn prepare(&mut self, may_send: bool, timing: Timing) -> Step {
        if self.shown.as_ref() != Some(&self.record.mark()) {
            self.lose();
        }
        self.flash.take_if(|flash| flash.expires_at <= Instant::now());
        let has_work = self.frame.is_some() || self.flash.is_some();
        if !has_work && !self.record.has_upload_on_its_way() {
            self.read_at = None;
            return Step::Rest;
        }
        if self.record.pending > 0 {
            return self.clear();
        }
        // The gateway waits after a clear. If the clear came too late, the end of the old transfer could otherwise be
        // mistaken for the end of the next one.
        let is_settling = self.cleared_at.is_some_and(|at| at.elapsed() < timing.settling());
        if is_settling || self.record.is_converting() {
            return self.wait(timing);
        }
        self.is_ready = !may_send;
        match self.flash {
            _ if !may_send => Step::Rest,
            Some(flash) if self.frame.is_none() => {
                // The phase is set before the call, because the push with the tag's confirmation can arrive before the
                // call's answer.
                self.phase = Phase::Flashing { mark: self.record.next_mark(&flash.pattern.hash()), at: Instant::now() };
                Step::Flash(flash)
            }
            _ => Step::Upload(Signature::new()),
        }
    }

    fn follow(&mut self, mut upload: Upload, timing: Timing) -> Step {
        let step = match upload.fate(&self.record, &self.last_queued) {
            Fate::Shown => return Step::Shown,
            Fate::Lost(cause) => return Step::Fail(cause),
            Fate::Unconfirmed if upload.at.elapsed() > timing.settling() => return Step::ForgetHash,
            Fate::Unconfirmed | Fate::Converting => self.wait(timing),
            Fate::Pending => Step::Rest,
        };
        self.phase = Phase::Uploaded(upload);
        step
    }

    /// The image counts as lost, because a reboot does not change the hash while anything is pending.
    fn clear(&mut self) -> Step {
        self.lose();
        Step::Clear
    }

    fn wait(&mut self, timing: Timing) -> Step {
        self.read_at = Some(Instant::now() + timing.settling());
        Step::Rest
    }
}
