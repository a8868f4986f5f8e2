//! A store that is switched to the simulator and back, again and again, while frames wait for its gateway.
//!
//! It has a tenant of its own, since a switch draws every ESL again and would hide what the workload has lost.

use std::cell::Cell;
use std::collections::HashMap;
use std::time::Duration;

use serde_json::{Value, json};
use tokio::time::sleep;

use super::Dice;
use crate::harness::{Shop, Site, until};

const ESLS: usize = 120;

pub struct SimulatorSwitch {
    shop: Shop,
    dice: Dice,
    glass: HashMap<Value, Value>,
}

impl SimulatorSwitch {
    pub async fn open(site: &Site, seed: u64) -> Self {
        let shop = Shop::open(site, "switched", "REMOTE").await;
        shop.stock(ESLS).await;
        Self { shop: Shop { api: shop.api.insisting(), ..shop }, dice: Dice::new(seed, 6), glass: HashMap::new() }
    }

    /// Returns the ESLs that were `OK` for an image that their gateway never had. It looks after each round, since the
    /// next would mend them.
    pub async fn run(mut self, progress: &Cell<f64>) -> Vec<String> {
        for round in 3.. {
            let reprice = |number| json!({ "itemId": format!("i{number}"), "price": format!("{round}.00") });
            self.shop.items((0..ESLS).map(reprice).collect()).await;
            self.shop.rendered().await;
            self.shop.set_store(json!({ "gateway": "SIMULATOR" })).await;
            sleep(Duration::from_millis(self.dice.below(2) as u64 * self.dice.below(100) as u64)).await;
            self.shop.set_store(json!({ "gateway": "REMOTE" })).await;
            self.deliver().await;
            let wrong = self.wrong_esls().await;
            if !wrong.is_empty() || progress.get() >= 1.0 {
                return wrong;
            }
        }
        unreachable!()
    }

    async fn deliver(&mut self) {
        until("the switched store's receipts", async || {
            let frames = self.shop.claim(200, 0, 2).await;
            self.glass.extend(frames.iter().map(|frame| (frame["barcode"].clone(), frame["png"].clone())));
            if !frames.is_empty() {
                self.shop.acknowledge(&frames, "SHOWN").await;
            }
            (self.shop.read("counts { ok }").await["ok"] == ESLS).then_some(())
        })
        .await;
    }

    async fn wrong_esls(&self) -> Vec<String> {
        let esls = self.shop.read("esls(first: 1000) { nodes { barcode image { png } } }").await;
        let is_wrong = |esl: &&Value| self.glass.get(&esl["barcode"]) != Some(&esl["image"]["png"]);
        esls["nodes"]
            .as_array()
            .unwrap()
            .iter()
            .filter(is_wrong)
            .map(|esl| esl["barcode"].as_str().unwrap().into())
            .collect()
    }
}
