//! Transmissions that were superseded without a receipt. One of them may still reach the glass, after the newer frame.

use super::Frame;
use super::page::{Glass, PageDelivery};

/// Only this many of the newest transmissions are kept with their frames, so that the record of an ESL that never
/// answers does not grow.
const KEPT_WITH_THEIR_FRAMES: usize = 4;

impl PageDelivery {
    pub fn note_unanswered(&mut self, sequence: u32, frame: Frame) {
        self.unanswered.push((sequence, frame));
        if self.unanswered.len() > KEPT_WITH_THEIR_FRAMES {
            let (oldest, _) = self.unanswered.remove(0);
            self.long_unanswered = Some((self.long_unanswered.map_or(oldest, |(first, _)| first), oldest));
        }
    }

    /// Whether this receipt is the first for a superseded transmission whose frame may differ from the one shown.
    pub fn note_late_receipt(&mut self, sequence: u32) -> bool {
        if let Some(place) = self.unanswered.iter().position(|&(unanswered, _)| unanswered == sequence) {
            let (_, frame) = self.unanswered.remove(place);
            return self.glass != Glass::Shows(frame);
        }
        let Some((_, last)) = self.long_unanswered.take_if(|&mut (first, last)| (first..=last).contains(&sequence))
        else {
            return false;
        };
        self.long_unanswered = (sequence < last).then_some((sequence + 1, last));
        true
    }
}
