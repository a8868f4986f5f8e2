//! The seeded fault test: writers race and a gateway loses frames while everything around them fails.
//! Afterwards each ESL's glass must equal a fresh drawing of what the writers last said.
//!
//! `SHELFGRAPH_TEST_SEEDS=1-100` runs those seeds. A seed fixes what is done, but not how the processes interleave.

mod fault_injector;
mod simulator_switch;
mod workload;

use std::cell::Cell;
use std::path::PathBuf;

use serde_json::json;

use self::fault_injector::FaultInjector;
use self::simulator_switch::SimulatorSwitch;
use self::workload::{ESLS, Workload};
use crate::harness::{Place, Services, Site, is_shared};

/// SplitMix64.
struct Dice(Cell<u64>);

impl Dice {
    fn new(seed: u64, purpose: u64) -> Self {
        Self(Cell::new(seed << 8 | purpose))
    }

    fn below(&self, end: usize) -> usize {
        self.0.set(self.0.get().wrapping_add(0x9e37_79b9_7f4a_7c15));
        let mix = |bits: u64, shift: u32, factor: u64| (bits ^ bits >> shift).wrapping_mul(factor);
        (mix(mix(mix(self.0.get(), 30, 0xbf58_476d_1ce4_e5b9), 27, 0x94d0_49bb_1331_11eb), 31, 1) % end as u64) as usize
    }
}

#[tokio::test]
async fn the_glass_converges_on_the_truth() {
    let seeds = std::env::var("SHELFGRAPH_TEST_SEEDS").unwrap_or("1-2".into());
    let (first, last) = seeds.split_once('-').unwrap_or((&seeds, &seeds));
    for seed in first.parse().unwrap()..=last.parse().unwrap() {
        run(seed).await;
    }
}

async fn run(seed: u64) {
    let small_disk = std::env::var("SHELFGRAPH_TEST_SMALL_DISK").ok().map(PathBuf::from);
    let disk = small_disk.clone().unwrap_or_else(std::env::temp_dir);
    let mut services = if is_shared() { Some(Services::start(&disk).await) } else { None };
    let mut site = Site::start_at(services.as_ref().map_or_else(|| Place::sqlite_in(&disk), Services::place), 2).await;
    let workload = Workload::open(&site, seed).await;
    let switch = SimulatorSwitch::open(&site, seed).await;

    let faults = FaultInjector { site: &mut site, services: services.as_mut(), small_disk, dice: Dice::new(seed, 0) };
    let progress = &workload.progress;
    let ((), never_shown) = tokio::join!(workload.during(faults.run(progress)), switch.run(progress));

    assert!(site.processes.iter_mut().all(|process| !process.has_ended()), "seed {seed}: a process died by itself");
    assert_eq!(
        workload.shop.read("esls(state: OK) { totalCount }").await,
        json!({ "totalCount": ESLS }),
        "seed {seed}"
    );
    let wrong = workload.wrong_esls().await;
    println!("seed {seed}: {} of {ESLS} ESLs wrong", wrong.len());
    assert!(wrong.is_empty(), "seed {seed}: these ESLs show the wrong image: {wrong:?}");
    assert!(
        never_shown.is_empty(),
        "seed {seed}: these are OK for an image that their gateway never had: {never_shown:?}"
    );
}
