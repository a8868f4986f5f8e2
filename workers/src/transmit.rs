//! The transmit worker: ends leases and waits that have run out, and is the gateway of a simulated store.

use shelfgraph_domain::delivery::Outcome;
use shelfgraph_domain::delivery::radio::{Fate, Radio};
use shelfgraph_domain::labels::pass::Lane;
use shelfgraph_domain::time::Moment;
use shelfgraph_storage::{Deliveries, Result, Storage, StoreKey, TransmissionId};

const FRAMES_AT_ONCE: usize = 512;

pub async fn transmit(storage: &Storage, store: StoreKey, lane: Lane) -> Result<()> {
    let mut deliveries = storage.deliveries(store, lane).await?;
    let expired = deliveries.expired().await?;
    if !deliveries.is_simulated() {
        deliveries.tick();
    } else if let Some((radio, free_at)) = deliveries.radio().await? {
        land(&mut deliveries, &radio, expired).await?;
        deliveries.tick();
        send(&mut deliveries, &radio, free_at).await?;
    } else {
        deliveries.tick();
        show_at_once(&mut deliveries, lane).await?;
    }
    deliveries.commit().await
}

/// Simulates a gateway that shows frames immediately. Each lease and its receipt commit in the same transaction.
async fn show_at_once(deliveries: &mut Deliveries, lane: Lane) -> Result<()> {
    let now = deliveries.now();
    let leased = deliveries.lease(lane, None, FRAMES_AT_ONCE, || now).await?;
    if leased.len() == FRAMES_AT_ONCE {
        deliveries.again(lane);
    }
    for (id, _) in leased {
        deliveries.receive(id, Outcome::Shown, None);
    }
    Ok(())
}

/// A simulated radio leases each frame until the moment at which it arrives.
async fn send(deliveries: &mut Deliveries, radio: &Radio, free_at: Moment) -> Result<()> {
    let room = radio.room(free_at, deliveries.now()).min(FRAMES_AT_ONCE);
    let mut free_at = free_at.max(deliveries.now());
    let arrival = || {
        free_at = free_at + radio.airtime();
        free_at + radio.delay()
    };
    match deliveries.lease(Lane::Bulk, None, room, arrival).await?.len() {
        0 => return Ok(()),
        FRAMES_AT_ONCE => deliveries.again(Lane::Bulk),
        _ => {}
    }
    deliveries.book_air(free_at).await
}

async fn land(deliveries: &mut Deliveries, radio: &Radio, arrived: Vec<TransmissionId>) -> Result<()> {
    let mut rebooted = Vec::new();
    for id in arrived {
        let fate = radio.fate(&id.to_string());
        match fate {
            Fate::Lost => deliveries.receive(id, Outcome::Failed, Some("the simulated radio lost the frame")),
            Fate::Shown | Fate::Reboot => deliveries.receive(id, Outcome::Shown, None),
        };
        rebooted.extend((fate == Fate::Reboot).then_some(id.esl));
    }
    deliveries.lose_images(&rebooted).await
}
