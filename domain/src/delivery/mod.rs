//! The transmitter's rules: for each page, what is wanted, what is known to be shown, and what is on its way.

#[cfg(test)]
mod tests;

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::esl::EslState;
use crate::esl_type::Rotation;
use crate::label::Hash;
use crate::pass::Lane;
use crate::time::Moment;

const FIRST_RETRY: Duration = Duration::from_secs(1);
const SLOWEST_RETRY: Duration = Duration::from_mins(5);

/// An image as it goes to the glass.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Frame {
    /// `None` is a white page.
    pub image: Option<Hash>,
    #[serde(default, skip_serializing_if = "Rotation::is_none")]
    pub turn: Rotation,
}

impl Frame {
    pub const BLANK: Self = Self { image: None, turn: Rotation::NONE };

    pub fn of(image: Hash, turn: Rotation) -> Self {
        Self { image: Some(image), turn }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Priority {
    Urgent,
    ChangedPrice,
    ChangedLook,
}

impl Priority {
    pub fn of(lane: Lane, price_changed: bool) -> Self {
        match lane {
            Lane::Urgent => Self::Urgent,
            Lane::Bulk if price_changed => Self::ChangedPrice,
            Lane::Bulk => Self::ChangedLook,
        }
    }
}

/// A page's place in the line for airtime.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Turn {
    pub priority: Priority,
    /// The SLA timestamp: the oldest change that the glass does not show yet.
    pub since: Moment,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    Shown,
    Failed,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct HandOut {
    pub page: u8,
    pub sequence: u32,
    pub frame: Frame,
}

/// What a receipt did.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Receipt {
    /// The page now shows the change that was made at this moment.
    Delivered(Moment),
    Noted,
    NeverSent,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Delivery {
    sequence: u32,
    pages: Vec<PageDelivery>,
    pub acknowledged_at: Option<Moment>,
    /// The receipts came from the simulator, so they say nothing of real glass.
    pub simulated: bool,
}

#[serde_with::skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
struct PageDelivery {
    wanted: Frame,
    glass: Glass,
    /// `Some` exactly while the glass is not known to show what is wanted.
    turn: Option<Turn>,
    failure: Option<Failure>,
    /// The first and last transmissions that were superseded without having been reported as shown.
    unanswered: Option<(u32, u32)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
enum Glass {
    Unknown,
    Shows(Frame),
    /// Unknown until a receipt comes. Without a lease it has failed or expired, but may still be reported as shown.
    Sent {
        sequence: u32,
        frame: Frame,
        lease: Option<Moment>,
    },
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
struct Failure {
    count: u32,
    retry_at: Option<Moment>,
    detail: Option<String>,
}

impl Delivery {
    /// For an ESL that has moved here: nothing is known of its glass, and its sequence goes on.
    #[must_use]
    pub fn moved(&self) -> Self {
        Self { sequence: self.sequence, ..Self::default() }
    }

    /// A newer frame takes the place of one that has not gone yet.
    pub fn want(&mut self, frames: &[Frame], turn: Turn) {
        let unknown =
            |&wanted| PageDelivery { wanted, glass: Glass::Unknown, turn: Some(turn), failure: None, unanswered: None };
        for (page, &frame) in self.pages.iter_mut().zip(frames).filter(|(page, frame)| page.wanted != **frame) {
            page.wanted = frame;
            page.failure.iter_mut().for_each(|failure| failure.retry_at = None);
            page.requeue(turn);
        }
        self.pages.extend(frames.iter().skip(self.pages.len()).map(unknown));
    }

    /// Gives up the pages past a type's last that cannot be blanked, since the ESL may never have had them.
    pub fn has_pages(&mut self, count: usize) {
        let is_there = |page: &PageDelivery| page.glass != Glass::Unknown && page.failure.is_none();
        let kept = self.pages.iter().rposition(is_there).map_or(0, |last| last + 1);
        self.pages.truncate(kept.max(count));
    }

    /// Leases up to `most` of the pages that are ready.
    pub fn hand_out(&mut self, most: usize, until: Moment) -> Vec<HandOut> {
        let ready = (0..).zip(&mut self.pages).filter(|(_, page)| page.ready().is_some());
        let lease = |(number, page): (u8, &mut PageDelivery)| {
            self.sequence += 1;
            page.supersede(Glass::Sent { sequence: self.sequence, frame: page.wanted, lease: Some(until) });
            HandOut { page: number, sequence: self.sequence, frame: page.wanted }
        };
        ready.take(most).map(lease).collect()
    }

    /// False if the lease is no longer held.
    pub fn renew(&mut self, page: u8, held: u32, now: Moment, until: Moment) -> bool {
        match self.pages.get_mut(usize::from(page)).map(|page| &mut page.glass) {
            Some(Glass::Sent { sequence, lease: Some(lease), .. }) if *sequence == held && now < *lease => {
                *lease = until;
                true
            }
            _ => false,
        }
    }

    pub fn receive(&mut self, page: u8, answered: u32, outcome: Outcome, detail: Option<&str>, now: Moment) -> Receipt {
        let page = self.pages.get_mut(usize::from(page)).filter(|_| (1..=self.sequence).contains(&answered));
        let Some(page) = page else { return Receipt::NeverSent };
        let was_unanswered = page.unanswered.is_some_and(|(first, last)| (first..=last).contains(&answered));
        match (page.glass, outcome) {
            (Glass::Sent { sequence, frame, .. }, Outcome::Shown) if sequence == answered => {
                self.acknowledged_at = Some(now);
                page.glass = Glass::Shows(frame);
                page.failure = None;
                if let Some(turn) = page.turn.take_if(|_| frame == page.wanted) {
                    return Receipt::Delivered(turn.since);
                }
            }
            (Glass::Sent { sequence, .. }, Outcome::Failed) if sequence == answered => page.fail(now, detail),
            // It may have reached the glass after the frame that superseded it.
            (Glass::Shows(_), Outcome::Shown) if was_unanswered => page.forget(now),
            _ => {}
        }
        Receipt::Noted
    }

    /// The ESL rebooted or shows something else: every page is unknown, and what is out is void.
    pub fn lose_images(&mut self, now: Moment) {
        self.simulated = false;
        self.pages.iter_mut().for_each(|page| page.forget(now));
    }

    /// Ends the leases and the waits that have run out.
    pub fn tick(&mut self, now: Moment) {
        for page in &mut self.pages {
            if let Some(expired) = page.lease().filter(|&until| until <= now) {
                page.fail(expired, Some("the gateway sent no receipt before its lease ran out"));
            }
            if let Some(failure) = &mut page.failure {
                failure.retry_at.take_if(|at| *at <= now);
            }
        }
    }

    /// When [`Self::tick`] next has something to do.
    pub fn next_tick(&self) -> Option<Moment> {
        self.pages.iter().filter_map(|page| page.lease().or(page.retry_at())).min()
    }

    /// The best place in line among the pages that can be handed out now.
    pub fn turn(&self) -> Option<Turn> {
        self.pages.iter().filter_map(PageDelivery::ready).min()
    }

    pub fn state(&self) -> EslState {
        if self.pages.iter().any(|page| page.failure.is_some()) {
            EslState::Failed
        } else if self.pages.iter().any(|page| page.turn.is_some()) {
            EslState::Waiting
        } else {
            EslState::Ok
        }
    }

    /// What was said of the last failure, while the state is `Failed`.
    pub fn failure_detail(&self) -> Option<&str> {
        self.pages.iter().find_map(|page| page.failure.as_ref()?.detail.as_deref())
    }
}

impl PageDelivery {
    fn lease(&self) -> Option<Moment> {
        match self.glass {
            Glass::Sent { lease, .. } => lease,
            _ => None,
        }
    }

    fn retry_at(&self) -> Option<Moment> {
        self.failure.as_ref()?.retry_at
    }

    fn ready(&self) -> Option<Turn> {
        self.turn.filter(|_| self.lease().is_none() && self.retry_at().is_none())
    }

    /// A page that is already in line keeps the better of each half of its place.
    fn requeue(&mut self, new: Turn) {
        let old = self.turn.unwrap_or(new);
        let best = Turn { priority: old.priority.min(new.priority), since: old.since.min(new.since) };
        self.turn = (self.glass != Glass::Shows(self.wanted)).then_some(best);
    }

    fn supersede(&mut self, next: Glass) {
        if let Glass::Sent { sequence, .. } = std::mem::replace(&mut self.glass, next) {
            self.unanswered = Some((self.unanswered.map_or(sequence, |(first, _)| first), sequence));
        }
    }

    fn forget(&mut self, now: Moment) {
        self.supersede(Glass::Unknown);
        self.failure = None;
        self.requeue(Turn { priority: Priority::ChangedPrice, since: now });
    }

    fn fail(&mut self, at: Moment, detail: Option<&str>) {
        let Glass::Sent { frame, lease: lease @ Some(_), .. } = &mut self.glass else { return };
        *lease = None;
        let earlier = self.failure.as_ref().map_or(0, |failure| failure.count);
        // A newer image does not wait for the failures of an older one.
        let doublings = if *frame == self.wanted { earlier } else { 0 };
        let wait = FIRST_RETRY.saturating_mul(2_u32.saturating_pow(doublings)).min(SLOWEST_RETRY);
        let detail = detail.map(|detail| detail.chars().take(200).collect());
        self.failure = Some(Failure { count: earlier.saturating_add(1), retry_at: Some(at + wait), detail });
    }
}
