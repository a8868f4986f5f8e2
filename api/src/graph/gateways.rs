//! What a store's gateway calls.

use std::time::Duration;

use async_graphql::{Context, Enum, ID, InputObject, Object, SimpleObject};
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use shelfgraph_domain::access::Action;
use shelfgraph_domain::library::Library;
use shelfgraph_domain::limits;
use shelfgraph_domain::refusal::{At, Checked, within};
use shelfgraph_render::{blank_png, turned_png};
use shelfgraph_storage::{
    Claim, TransmissionId, {self as storage},
};

use super::commands::{Command, CommandKind};
use super::payloads::{BatchPayload, UserError, attempt, batch, rows};
use super::reports::calling;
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
    /// In the order in which they should be sent.
    transmissions: Vec<Transmission>,
    /// Of the kinds that were asked for. Each is handed out once, and needs no receipt.
    commands: Vec<Command>,
    user_errors: Vec<UserError>,
}

/// What came of a transmission.
#[derive(Clone, Copy, PartialEq, Eq, Enum)]
#[graphql(remote = "shelfgraph_domain::delivery::Outcome")]
enum Outcome {
    /// The ESL itself has confirmed the frame.
    Shown,
    /// The gateway has given up. It is tried again.
    Failed,
}

/// A gateway's word on one transmission.
#[derive(InputObject)]
struct ReceiptInput {
    /// As it was claimed.
    transmission_id: ID,
    /// What came of it.
    outcome: Outcome,
    /// Why it failed. It is shown as `Esl.failure`.
    detail: Option<String>,
}

impl Transmission {
    fn of(transmission: storage::Transmission, library: &Library) -> Result<Self> {
        let storage::Transmission { id, barcode, esl_type, png, rotation } = transmission;
        let esl_type = library.esl_type(&esl_type).map_err(Fault::internal)?;
        let png = match png {
            Some(png) => turned_png(png, rotation).map_err(Fault::internal)?,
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

fn lease(seconds: i32) -> Checked<Duration> {
    within(seconds, 1..=limits::LEASE_SECONDS).map(Duration::from_secs).at("leaseSeconds")
}

#[derive(Default)]
pub struct GatewayMutations;

#[Object]
impl GatewayMutations {
    /// Leases frames: urgent ones first, then changed prices, then the rest. With none ready, it waits for some.
    #[expect(clippy::too_many_arguments, reason = "they are the field's own")]
    async fn transmissions_claim(
        &self,
        ctx: &Context<'_>,
        store_id: ID,
        #[graphql(default = 100, desc = "How many frames at most, and as many commands.")] max: i32,
        #[graphql(default, desc = "How long to wait if there is nothing: at most 300.")] wait_seconds: i32,
        #[graphql(default = 120)] lease_seconds: i32,
        #[graphql(desc = "With it, the frames of ESLs that another gateway saw last are left to that one.")] gateway_id: Option<ID>,
        #[graphql(default, desc = "The kinds of command that this gateway can carry out.")] commands: Vec<CommandKind>,
    ) -> Result<TransmissionsPayload> {
        let session = Session::of(ctx);
        let claim = async {
            let (store, gateway) = calling(session, &store_id, gateway_id).await?;
            let most = within(max, 1..=limits::PAGE_ROWS.get()).at("max")?;
            let wait = within(wait_seconds, 0..=limits::WAIT_SECONDS).map(Duration::from_secs).at("waitSeconds")?;
            let commands = commands.into_iter().map(Into::into).collect();
            let claim = Claim { most, lease: lease(lease_seconds)?, gateway, commands };
            let mut has_lapsed = false;
            let give_up = async {
                tokio::select! {
                    biased;
                    _ = tokio::time::timeout(wait, session.abandoned.cancelled()) => {}
                    () = session.caller.lapsed() => has_lapsed = true,
                }
            };
            let claimed = store.delivery().claim(&claim, give_up).await??;
            if has_lapsed {
                return Err(Fault::Unauthenticated);
            }
            let library = session.edges.library().await?;
            let are_as_stored = claimed.transmissions.iter().all(|it| it.png.is_some() && it.rotation.is_none());
            let encode = move || {
                claimed.transmissions.into_iter().map(|it| Transmission::of(it, &library)).collect::<Result<_>>()
            };
            // Many claims end together, and a thread for each would keep memory of its own.
            let transmissions = if are_as_stored { encode() } else { session.compute(encode).await? };
            Ok((transmissions?, claimed.commands.into_iter().map(Command::of).collect()))
        };
        let (claimed, user_errors) = attempt(claim).await?;
        let (transmissions, commands) = claimed.unwrap_or_default();
        Ok(TransmissionsPayload { transmissions, commands, user_errors })
    }

    /// Makes each lease end `leaseSeconds` from now. One that has ended already is LEASE_LOST.
    async fn transmissions_renew(
        &self,
        ctx: &Context<'_>,
        store_id: ID,
        #[graphql(desc = "Of the transmissions.")] ids: Vec<ID>,
        #[graphql(default = 120)] lease_seconds: i32,
    ) -> Result<BatchPayload> {
        let renew = async {
            let store = Session::of(ctx).store(Action::Transmit, &store_id).await?;
            Ok(store
                .delivery()
                .renew(rows("ids", ids, |id| TransmissionId::parse(&id))?, lease(lease_seconds)?)
                .await?)
        };
        batch("ids", renew).await
    }

    /// A receipt may be late, and may be sent twice.
    async fn transmissions_acknowledge(
        &self,
        ctx: &Context<'_>,
        store_id: ID,
        #[graphql(desc = "One row for each transmission.")] receipts: Vec<ReceiptInput>,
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
            Ok(store.delivery().acknowledge(rows("receipts", receipts, parse)?).await?)
        };
        batch("receipts", acknowledge).await
    }
}
