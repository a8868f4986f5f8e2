//! The transmit worker: ends leases and waits that have run out, and is the gateway of a simulated store.

use shelfgraph_domain::delivery::Outcome;
use shelfgraph_domain::pass::Lane;
use shelfgraph_storage::{Deliveries, Result, Storage, StoreKey};

const FRAMES_AT_ONCE: usize = 512;

pub async fn transmit(storage: &Storage, store: StoreKey, lane: Lane) -> Result<()> {
    let mut deliveries = storage.deliveries(store, lane).await?;
    deliveries.tick().await?;
    if deliveries.is_simulated() {
        simulate(&mut deliveries, lane).await?;
    }
    deliveries.commit().await
}

/// Virtual ESLs show a frame the moment that they get it, so the hand-out and its receipt commit together.
async fn simulate(deliveries: &mut Deliveries, lane: Lane) -> Result<()> {
    let transmissions = deliveries.hand_out(lane, FRAMES_AT_ONCE, deliveries.now()).await?;
    if transmissions.len() == FRAMES_AT_ONCE {
        deliveries.again(lane);
    }
    for transmission in transmissions {
        deliveries.receive(transmission.id, Outcome::Shown, None);
    }
    Ok(())
}
