use std::time::Duration;

use proptest::prelude::*;

use super::*;
use crate::labels::ImageSource;

const SEND_ORDER: SendOrder = SendOrder { priority: Priority::ChangedLook, since: Moment(0) };

fn frame(number: u8) -> Frame {
    Frame::of(Hash(number.into()), Rotation::NONE)
}

fn wanted(number: u8) -> (Frame, Content) {
    (frame(number), Content { image: Some((ImageSource::Studio, Hash(number.into()))), ..Content::default() })
}

fn second(number: u64) -> Moment {
    Moment(0) + Duration::from_secs(number)
}

fn send(delivery: &mut Delivery, number: u8) -> u32 {
    delivery.want([wanted(number)], SEND_ORDER);
    delivery.hand_out(1, || second(60))[0].sequence
}

fn answer(sequence: u32, outcome: Outcome) -> Answer<'static> {
    Answer { page: 0, sequence, outcome, detail: None, simulated: false }
}

fn shown(delivery: &mut Delivery, sequence: u32) -> Receipt {
    delivery.receive(answer(sequence, Outcome::Shown), second(1))
}

/// Hands the frame out, and lets its lease run out.
fn send_unanswered(delivery: &mut Delivery, number: u8) -> u32 {
    let sequence = send(delivery, number);
    delivery.tick(second(1_000));
    sequence
}

#[test]
fn a_late_receipt_costs_one_refresh_however_often_it_comes() {
    for unanswered in [1, 9] {
        let mut delivery = Delivery::default();
        let late = Vec::from_iter((0..unanswered).map(|_| send_unanswered(&mut delivery, 1)))[0];
        for state in [EslState::Waiting, EslState::Ok] {
            if delivery.state() != EslState::Ok {
                let sequence = send(&mut delivery, 2);
                shown(&mut delivery, sequence);
            }
            shown(&mut delivery, late);
            assert_eq!(delivery.state(), state);
        }
    }
}

#[test]
fn a_repeated_receipt_between_two_unanswered_frames_costs_no_refresh() {
    let mut delivery = Delivery::default();
    send_unanswered(&mut delivery, 1);
    let answered = send(&mut delivery, 2);
    shown(&mut delivery, answered);
    send_unanswered(&mut delivery, 3);
    let last = send(&mut delivery, 4);
    shown(&mut delivery, last);
    shown(&mut delivery, answered);
    assert_eq!(delivery.state(), EslState::Ok);
}

#[test]
fn a_late_receipt_for_the_frame_that_is_shown_costs_no_refresh() {
    let mut delivery = Delivery::default();
    let late = send_unanswered(&mut delivery, 1);
    let again = send(&mut delivery, 1);
    shown(&mut delivery, again);
    shown(&mut delivery, late);
    assert_eq!(delivery.state(), EslState::Ok);
}

#[test]
fn a_repeated_real_receipt_in_a_simulated_store_casts_no_doubt() {
    let mut delivery = Delivery::default();
    let sequence = send(&mut delivery, 1);
    shown(&mut delivery, sequence);
    delivery.receive(Answer { simulated: true, ..answer(sequence, Outcome::Shown) }, second(2));
    assert!(!delivery.simulated);
}

#[test]
fn a_repeated_receipt_changes_nothing_however_late() {
    let mut delivery = Delivery::default();
    for number in [1, 2] {
        let sequence = send(&mut delivery, number);
        assert_eq!(shown(&mut delivery, sequence), Receipt::Delivered(SEND_ORDER.since));
    }
    let before = delivery.clone();
    assert_eq!(
        [1, 2, 3].map(|sequence| shown(&mut delivery, sequence)),
        [Receipt::Noted, Receipt::Noted, Receipt::NeverSent]
    );
    assert_eq!(delivery, before);
}

#[test]
fn a_receipt_counts_after_its_lease_if_nothing_went_since() {
    let mut delivery = Delivery::default();
    let sequence = send(&mut delivery, 1);
    delivery.tick(second(90));
    assert_eq!(delivery.state(), EslState::Failed);
    shown(&mut delivery, sequence);
    assert_eq!((delivery.state(), delivery.send_order()), (EslState::Ok, None));
}

#[test]
fn retries_come_after_a_second_and_then_ever_more_slowly() {
    let mut delivery = Delivery::default();
    let waits = [(); 11].map(|()| {
        let sequence = send(&mut delivery, 1);
        delivery.receive(answer(sequence, Outcome::Failed), second(0));
        let retry = delivery.next_tick().unwrap();
        assert_eq!(delivery.send_order(), None);
        delivery.tick(retry);
        retry.since(second(0)).as_secs()
    });
    assert_eq!(waits, [1, 2, 4, 8, 16, 32, 64, 128, 256, 300, 300]);
}

#[derive(Clone, Debug)]
enum Event {
    Want(u8),
    Claim,
    /// The frame that is on its way reaches the glass.
    Land,
    /// One of the receipts so far arrives, perhaps not for the first time.
    Receive(prop::sample::Index),
    Fail,
    Wait(u64),
    Reboot,
}

fn event() -> impl Strategy<Value = Event> {
    prop_oneof![
        3 => (0..3_u8).prop_map(Event::Want),
        4 => Just(Event::Claim),
        4 => Just(Event::Land),
        4 => any::<prop::sample::Index>().prop_map(Event::Receive),
        1 => Just(Event::Fail),
        2 => (1..20_u64).prop_map(Event::Wait),
        1 => Just(Event::Reboot),
    ]
}

/// A model of one page of real glass. Its gateway follows the protocol, but the network is unreliable.
#[derive(Default)]
struct World {
    delivery: Delivery,
    now: Moment,
    wanted: Option<Frame>,
    glass: Option<Frame>,
    held: Option<(HandOut, Moment)>,
    receipts: Vec<u32>,
    last_sequence: u32,
}

impl World {
    fn step(&mut self, event: Event) {
        self.held.take_if(|(_, until)| *until <= self.now);
        match event {
            Event::Want(number) => {
                self.wanted = Some(frame(number));
                self.delivery.want([wanted(number)], SEND_ORDER);
            }
            Event::Claim => {
                let until = self.now + Duration::from_secs(10);
                for out in self.delivery.hand_out(1, || until) {
                    assert!(self.held.is_none(), "two transmissions of one page are out");
                    assert!(out.sequence > self.last_sequence && Some(out.frame) == self.wanted);
                    self.held = Some((out, until));
                    self.last_sequence = out.sequence;
                }
            }
            Event::Land => {
                if let Some((out, _)) = self.held.take() {
                    self.glass = Some(out.frame);
                    self.receipts.push(out.sequence);
                }
            }
            Event::Receive(which) if !self.receipts.is_empty() => {
                self.delivery.receive(answer(*which.get(&self.receipts), Outcome::Shown), self.now);
            }
            Event::Receive(_) => {}
            Event::Fail => {
                if let Some((out, _)) = self.held.take() {
                    self.delivery.receive(answer(out.sequence, Outcome::Failed), self.now);
                }
            }
            Event::Wait(seconds) => {
                self.now = self.now + Duration::from_secs(seconds);
                self.delivery.tick(self.now);
            }
            Event::Reboot => {
                self.glass = None;
                self.held = None;
                self.delivery.lose_images(self.now);
            }
        }
        let is_ok = self.delivery.state() == EslState::Ok;
        assert!(!is_ok || self.glass == self.wanted, "OK, but not shown");
        assert_eq!(is_ok, self.delivery.send_order().is_none() && self.delivery.next_tick().is_none(), "forgotten");
        let recorded =
            self.delivery.showings().find_map(|interval| interval.showing.content?.image).map(|(_, hash)| hash);
        assert!(!is_ok || recorded == self.glass.and_then(|frame| frame.image), "the history has another image");
    }
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn ok_means_shown_and_the_glass_converges(events in prop::collection::vec(event(), 0..80)) {
        let mut world = World::default();
        for event in events.into_iter().chain([Event::Wait(1000), Event::Claim, Event::Land]) {
            world.step(event);
        }
        world.delivery.receive(answer(world.last_sequence, Outcome::Shown), world.now);
        prop_assert_eq!((world.delivery.state(), world.glass), (EslState::Ok, world.wanted));
    }
}
