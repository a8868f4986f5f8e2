//! What a store's gateway calls.

use std::time::Duration;

use async_graphql::{Context, Enum, ID, InputObject, Object, SimpleObject};
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use shelfgraph_domain::access::Action;
use shelfgraph_domain::barcode::Barcode;
use shelfgraph_domain::library::Library;
use shelfgraph_domain::limits;
use shelfgraph_domain::refusal::{At, Checked, within};
use shelfgraph_render::{blank_png, turned_png};
use shelfgraph_storage::{self as storage, TransmissionId};

use super::esl_types::EslTypeInput;
use super::payloads::{BatchPayload, UserError, attempt, batch, rows};
use super::scalars::{DateTime, optional};
use crate::fault::{Fault, Result};
use crate::session::Session;

/// A frame on lease. The gateway must withdraw it if the lease ends before the frame is on the glass.
#[derive(SimpleObject)]
struct Transmission {
    id: ID,
    barcode: String,
    page: u8,
    /// Higher with each frame that is handed out for this ESL. Drop one that is lower than the page's last.
    sequence: u32,
    /// In base64, and already turned for the panel. An all-white one blanks the page.
    png: String,
}

#[derive(SimpleObject)]
struct TransmissionsPayload {
    transmissions: Vec<Transmission>,
    user_errors: Vec<UserError>,
}

#[derive(Clone, Copy, PartialEq, Eq, Enum)]
#[graphql(remote = "shelfgraph_domain::delivery::Outcome")]
enum Outcome {
    /// The ESL itself has confirmed the frame.
    Shown,
    Failed,
}

#[derive(InputObject)]
struct ReceiptInput {
    transmission_id: ID,
    outcome: Outcome,
    /// Why it failed. It is shown as `Esl.failure`.
    detail: Option<String>,
}

#[derive(InputObject)]
struct EslReport {
    barcode: String,
    /// The type of an ESL that is new. If no type has this id it is created; one that exists is never changed.
    #[graphql(name = "type")]
    esl_type: Option<EslTypeInput>,
    /// It has rebooted or shows something else, so all its pages are sent again.
    image_lost: Option<bool>,
    battery_low: Option<bool>,
    last_seen_at: Option<DateTime>,
}

impl Transmission {
    fn of(transmission: storage::Transmission, library: &Library) -> Result<Self> {
        let storage::Transmission { id, barcode, esl_type, png, turn } = transmission;
        let esl_type = library.esl_type(&esl_type).map_err(Fault::internal)?;
        let png = match png {
            Some(png) => turned_png(png, turn).map_err(Fault::internal)?,
            None => blank_png(&esl_type.panel, esl_type.display_rotation),
        };
        Ok(Self {
            id: id.into(),
            barcode: barcode.to_string(),
            page: id.page,
            sequence: id.sequence,
            png: STANDARD.encode(png),
        })
    }
}

impl EslReport {
    fn parse(self) -> Checked<storage::EslReport> {
        Ok(storage::EslReport {
            barcode: Barcode::parse(&self.barcode).at("barcode")?,
            esl_type: self.esl_type.map(EslTypeInput::parse).transpose().at("type")?,
            image_lost: self.image_lost.unwrap_or(false),
            battery_low: self.battery_low,
            last_seen_at: optional(self.last_seen_at).at("lastSeenAt")?,
        })
    }
}

fn lease(seconds: i32) -> Checked<Duration> {
    within(seconds, 1..=limits::LEASE_SECONDS).map(Duration::from_secs).at("leaseSeconds")
}

#[derive(Default)]
pub struct GatewayMutations;

#[Object]
impl GatewayMutations {
    /// Leases frames: urgent ones first, then changed prices, then the rest. With none ready, it waits for some.
    async fn transmissions_claim(
        &self,
        ctx: &Context<'_>,
        store_id: ID,
        #[graphql(default = 100)] max: i32,
        #[graphql(default)] wait_seconds: i32,
        #[graphql(default = 120)] lease_seconds: i32,
    ) -> Result<TransmissionsPayload> {
        let session = Session::of(ctx);
        let claim = async {
            let store = session.store(Action::Transmit, &store_id).await?;
            let most = within(max, 1..=limits::PAGE_ROWS.get()).at("max")?;
            let wait = within(wait_seconds, 0..=limits::WAIT_SECONDS).map(Duration::from_secs).at("waitSeconds")?;
            let claimed = store
                .claim(most, lease(lease_seconds)?, tokio::time::timeout(wait, session.abandoned.cancelled()))
                .await??;
            let library = session.edges.library().await?;
            let turn =
                move || claimed.into_iter().map(|transmission| Transmission::of(transmission, &library)).collect();
            tokio::task::spawn_blocking(turn).await.map_err(Fault::internal)?
        };
        attempt(claim).await.map(|(claimed, user_errors)| TransmissionsPayload {
            transmissions: claimed.unwrap_or_default(),
            user_errors,
        })
    }

    /// Makes each lease end `leaseSeconds` from now. One that has ended already is LEASE_LOST.
    async fn transmissions_renew(
        &self,
        ctx: &Context<'_>,
        store_id: ID,
        ids: Vec<ID>,
        #[graphql(default = 120)] lease_seconds: i32,
    ) -> Result<BatchPayload> {
        let renew = async {
            let store = Session::of(ctx).store(Action::Transmit, &store_id).await?;
            Ok(store.renew(rows("ids", ids, |id| TransmissionId::parse(&id))?, lease(lease_seconds)?).await?)
        };
        batch("ids", renew).await
    }

    /// A receipt may be late, and may be sent twice.
    async fn transmissions_acknowledge(
        &self,
        ctx: &Context<'_>,
        store_id: ID,
        receipts: Vec<ReceiptInput>,
    ) -> Result<BatchPayload> {
        let parse = |receipt: ReceiptInput| {
            Ok((
                TransmissionId::parse(&receipt.transmission_id).at("transmissionId")?,
                receipt.outcome.into(),
                receipt.detail,
            ))
        };
        let acknowledge = async {
            let store = Session::of(ctx).store(Action::Transmit, &store_id).await?;
            Ok(store.acknowledge(rows("receipts", receipts, parse)?).await?)
        };
        batch("receipts", acknowledge).await
    }

    /// Tells what the gateway sees on the air. New ESLs are registered, and are sent nothing until they are linked.
    async fn esls_report(&self, ctx: &Context<'_>, store_id: ID, esls: Vec<EslReport>) -> Result<BatchPayload> {
        let session = Session::of(ctx);
        let report = async {
            let store = session.store(Action::Transmit, &store_id).await?;
            Ok(store.report_esls(rows("esls", esls, EslReport::parse)?, &session.caller.grant).await?)
        };
        batch("esls", report).await
    }
}
