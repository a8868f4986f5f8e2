//! The radio that the simulator stands in for: its rate, delay, losses and reboots.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::labels::Hash;
use crate::refusal::{At, Checked, within};
use crate::time::Moment;

/// How far ahead airtime is booked, in addition to the delay. It is long enough that the radio is never idle, and short
/// enough that the change from a scan never waits long.
const BOOKED_AHEAD: Duration = Duration::from_millis(500);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Radio {
    pub frames_per_hour: u32,
    pub delay_milliseconds: u32,
    pub loss_percent: u8,
    pub reboot_percent: u8,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fate {
    Shown,
    Lost,
    /// The ESL shows the frame, and then reboots.
    Reboot,
}

impl Radio {
    pub fn new(frames_per_hour: i32, delay_milliseconds: i32, loss_percent: i32, reboot_percent: i32) -> Checked<Self> {
        Ok(Self {
            frames_per_hour: within(frames_per_hour, 1..=100_000_000).at("framesPerHour")?,
            delay_milliseconds: within(delay_milliseconds, 0..=600_000).at("delayMilliseconds")?,
            loss_percent: within(loss_percent, 0..=100).at("lossPercent")?,
            reboot_percent: within(reboot_percent, 0..=99).at("rebootPercent")?,
        })
    }

    pub fn airtime(&self) -> Duration {
        Duration::from_hours(1) / self.frames_per_hour
    }

    pub fn delay(&self) -> Duration {
        Duration::from_millis(self.delay_milliseconds.into())
    }

    /// Returns how many more frames may be booked, if the radio is free from `free_at`.
    pub fn room(&self, free_at: Moment, now: Moment) -> usize {
        let unbooked = (now + self.delay() + BOOKED_AHEAD).since(free_at.max(now));
        unbooked.as_nanos().div_ceil(self.airtime().as_nanos()) as usize
    }

    /// Decides what happens to a transmission. The same transmission always gets the same result.
    pub fn fate(&self, transmission: &str) -> Fate {
        let dice = Hash::of(transmission.as_bytes()).0;
        match (dice % 100, dice / 100 % 100) {
            (loss, _) if loss < self.loss_percent.into() => Fate::Lost,
            (_, reboot) if reboot < self.reboot_percent.into() => Fate::Reboot,
            _ => Fate::Shown,
        }
    }
}
