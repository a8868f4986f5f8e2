//! Puts a few of the first items on offer, and keeps ending and restarting those offers.

use std::time::Duration;

use anyhow::Result;
use serde_json::json;
use shelfgraph_domain::id::ItemId;
use shelfgraph_domain::money::Decimal;

use super::{Item, STORE};
use crate::Client;

const PROMOTED: usize = 9;
const PACE: Duration = Duration::from_secs(2);

/// Each entry has an item, its regular price, and whether it is on offer now.
pub struct Promotions<'a>(Vec<(&'a ItemId, Decimal, bool)>);

impl<'a> Promotions<'a> {
    /// The first item gets no offer, because the user is invited to change its price.
    pub async fn start(client: &Client, items: &'a [Item]) -> Result<Self> {
        let regular = items.iter().filter_map(|item| Some((&item.id, item.price?, false)));
        let mut promotions = Self(regular.skip(1).step_by(3).take(PROMOTED).collect());
        for promotion in
            promotions.0.iter_mut().enumerate().filter(|(number, _)| number % 4 != 2).map(|(_, promotion)| promotion)
        {
            switch(client, promotion).await?;
        }
        Ok(promotions)
    }

    pub async fn keep_changing(&mut self, client: &Client) -> Result<()> {
        for round in 0.. {
            tokio::time::sleep(PACE).await;
            // Each item is switched and then switched back before the next one, so that most items stay as they were.
            if let Some(promotion) = (round / 2_usize).checked_rem(self.0.len()).map(|index| &mut self.0[index]) {
                switch(client, promotion).await?;
            }
        }
        Ok(())
    }
}

async fn switch(client: &Client, (id, price, on_offer): &mut (&ItemId, Decimal, bool)) -> Result<()> {
    *on_offer = !*on_offer;
    let reduced = (*price * Decimal::new(75, 2)).round_dp(if *price < Decimal::TEN { 2 } else { price.scale() });
    // A store that is a minute old has no 30 days of history, so the prior price is given.
    let change = match on_offer {
        true => json!({ "itemId": id, "offers": [{ "id": "demo", "price": reduced }], "priorPrice": price }),
        false => json!({ "itemId": id, "offers": [] }),
    };
    let mutation = "mutation($store: ID!, $item: ItemInput!) { itemsSet(storeId: $store, items: [$item]) { changed } }";
    client.ask(mutation, json!({ "store": STORE, "item": change })).await.map(drop)
}
