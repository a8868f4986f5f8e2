//! The gateway's side of the protocol: claims, renewals, receipts and reports.

use std::collections::{BTreeSet, HashMap};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use jiff::Timestamp;
use parking_lot::Mutex;
use serde::Deserialize;
use serde_json::{Value, json};

use super::access_point::Pattern;
use super::tag::{Flash, Frame};
use super::tags::Tags;
use super::{Outage, Settings};
use crate::Client;

/// The claim does not ask for `SEND_AGAIN` commands. The server hands the frames out again, and this gateway never
/// skips a frame.
const CLAIM: &str = "mutation($store: ID!, $gateway: ID, $max: Int!, $wait: Int!, $lease: Int!) {
    transmissionsClaim(storeId: $store, gatewayId: $gateway, max: $max, waitSeconds: $wait, leaseSeconds: $lease,
        commands: [FLASH]) {
    transmissions { id barcode page png } commands { barcode seconds expiresAt } userErrors { message path } } }";
const RENEW: &str = "mutation($store: ID!, $rows: [ID!]!, $lease: Int!) {
    transmissionsRenew(storeId: $store, ids: $rows, leaseSeconds: $lease) { userErrors { message path } } }";
const ACKNOWLEDGE: &str = "mutation($store: ID!, $rows: [ReceiptInput!]!) {
    transmissionsAcknowledge(storeId: $store, receipts: $rows) { userErrors { message path } } }";
const REPORT: &str = "mutation($store: ID!, $gateway: ID, $rows: [EslReport!]!) {
    eslsReport(storeId: $store, gatewayId: $gateway, esls: $rows) { userErrors { message path } } }";

const WAIT: Duration = Duration::from_secs(20);
const LONGEST_CALL: Duration = Duration::from_secs(30);

pub struct Uplink<'a> {
    pub client: Client,
    pub settings: &'a Settings,
    pub tags: &'a Mutex<Tags>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Payload {
    transmissions: Vec<Transmission>,
    commands: Vec<Command>,
    user_errors: Vec<UserError>,
}

#[derive(Deserialize)]
struct Transmission {
    id: String,
    barcode: String,
    page: u8,
    png: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Command {
    barcode: String,
    seconds: u32,
    expires_at: Timestamp,
}

#[derive(Deserialize)]
struct UserError {
    message: String,
    path: Vec<String>,
}

impl UserError {
    /// Returns the index of the refused row, or `None` if the whole call is refused.
    fn row(&self) -> Option<usize> {
        self.path.get(1)?.parse().ok()
    }
}

impl Uplink<'_> {
    /// Makes one claim at a time, so that a page's frames arrive in the order of their sequence numbers.
    pub async fn claim(&self) {
        let mut outage = Outage::default();
        let timing = self.settings.timing;
        loop {
            let room = self.tags.lock().room();
            match room {
                0 => timing.tick().await,
                _ => outage.note("claiming frames", self.claim_some(room).await, timing).await,
            }
        }
    }

    async fn claim_some(&self, most: usize) -> Result<()> {
        let claimed = self.call(CLAIM, json!({ "max": most, "wait": WAIT.as_secs() })).await?;
        let mut tags = self.tags.lock();
        for Transmission { id, barcode, page, png } in claimed.transmissions {
            let claimed_at = Instant::now();
            tags.give_frame(&barcode, page, Frame { id, png, claimed_at, withdraw_at: self.withdrawal(claimed_at) });
        }
        for Command { barcode, seconds, expires_at } in claimed.commands {
            let left = Duration::try_from(Timestamp::now().duration_until(expires_at)).unwrap_or_default();
            tags.give_flash(&barcode, Flash { pattern: Pattern::lasting(seconds), expires_at: Instant::now() + left });
        }
        Ok(())
    }

    pub async fn tell(&self) {
        let mut outage = Outage::default();
        let timing = self.settings.timing;
        let mut renewed_at = Instant::now();
        let mut reported_at = Instant::now();
        let mut refusals = BTreeSet::new();
        loop {
            timing.tick().await;
            let round = async {
                if renewed_at.elapsed() > timing.lease / 4 {
                    renewed_at = self.renew().await?;
                }
                self.tell_losses().await?;
                if self.tags.lock().outbox.is_urgent || reported_at.elapsed() > timing.round() {
                    self.report(&mut refusals).await?;
                    reported_at = Instant::now();
                }
                self.acknowledge().await
            };
            outage.note("telling the server", round.await, timing).await;
        }
    }

    /// Returns when to withdraw a frame. The last quarter of the lease is left for withdrawing it.
    fn withdrawal(&self, leased_at: Instant) -> Instant {
        leased_at + self.settings.timing.lease * 3 / 4
    }

    /// Renews the leases of all frames, and returns the time at which the new leases began.
    async fn renew(&self) -> Result<Instant> {
        let ids = Vec::from_iter(self.tags.lock().frames().map(|frame| frame.id.clone()));
        let asked_at = Instant::now();
        let refusals = self.send_rows(RENEW, &ids).await?;
        let mut ends: HashMap<_, _> = ids.iter().map(|id| (id, self.withdrawal(asked_at))).collect();
        ends.extend(refusals.iter().filter_map(|refusal| Some((ids.get(refusal.row()?)?, asked_at))));
        for frame in self.tags.lock().frames() {
            frame.withdraw_at = ends.get(&frame.id).copied().unwrap_or(frame.withdraw_at);
        }
        Ok(asked_at)
    }

    /// Reports lost images in rows of their own, so that no other field can cause such a row to be refused. A refusal
    /// is ignored, because an ESL that the server does not know has no image to lose.
    async fn tell_losses(&self) -> Result<()> {
        let rows = self.tags.lock().outbox.lost.clone();
        self.send_rows(REPORT, &rows).await?;
        self.tags.lock().outbox.lost.drain(..rows.len());
        Ok(())
    }

    async fn acknowledge(&self) -> Result<()> {
        let rows = self.tags.lock().outbox.receipts.clone();
        for refusal in self.send_rows(ACKNOWLEDGE, &rows).await? {
            tracing::warn!("a receipt is refused: {}", refusal.message);
        }
        self.tags.lock().outbox.receipts.drain(..rows.len());
        Ok(())
    }

    async fn report(&self, logged: &mut BTreeSet<String>) -> Result<()> {
        let (heard, rows) = {
            let mut tags = self.tags.lock();
            tags.outbox.is_urgent = false;
            let heard = std::mem::take(&mut tags.outbox.heard);
            let rows = Vec::from_iter(heard.iter().filter_map(|mac| tags.report(mac)));
            (heard, rows)
        };
        let refusals = self.send_rows(REPORT, &rows).await.inspect_err(|_| {
            let outbox = &mut self.tags.lock().outbox;
            outbox.heard.extend(heard);
            outbox.is_urgent = true;
        })?;
        for refusal in refusals.into_iter().filter(|refusal| logged.insert(refusal.message.clone())) {
            tracing::warn!("a tag's report is refused: {}", refusal.message);
        }
        Ok(())
    }

    async fn send_rows(&self, mutation: &str, rows: &[impl serde::Serialize]) -> Result<Vec<UserError>> {
        if rows.is_empty() {
            return Ok(Vec::new());
        }
        Ok(self.call(mutation, json!({ "rows": rows })).await?.user_errors)
    }

    async fn call(&self, mutation: &str, mut variables: Value) -> Result<Payload> {
        variables["store"] = json!(self.settings.store);
        variables["gateway"] = json!(self.settings.gateway_id);
        variables["lease"] = json!(self.settings.timing.lease.as_secs());
        let answer = tokio::time::timeout(LONGEST_CALL, self.client.ask_for(mutation, variables)).await;
        let payload: Payload = answer.with_context(|| format!("{} does not answer", self.client.url))??;
        match payload.user_errors.iter().find(|refusal| refusal.row().is_none()) {
            Some(refusal) => bail!("{}", refusal.message),
            None => Ok(payload),
        }
    }
}
