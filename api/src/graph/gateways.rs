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

/// One attempt to deliver a frame, which is the image for one page of an ESL. The frame is reserved for the gateway
/// until the lease ends. If the ESL does not show it by then, the gateway must stop sending it.
#[derive(SimpleObject)]
struct Transmission {
    /// Identifies this attempt in `transmissionsRenew` and `transmissionsAcknowledge`.
    id: ID,
    barcode: String,
    page: u8,
    /// Rises with each frame that is claimed for this ESL. Drop a frame whose number is lower than that of the last
    /// frame for the same page.
    sequence: u32,
    /// The frame, as a PNG in base64. It is already rotated for the screen. An all-white image blanks the page.
    png: String,
}

/// The work that a gateway has claimed.
#[derive(SimpleObject)]
struct TransmissionsPayload {
    /// The claimed frames, in the order in which the gateway should send them.
    transmissions: Vec<Transmission>,
    /// The waiting commands of the kinds that the gateway asked for. Each is given out only once, and needs no receipt.
    commands: Vec<Command>,
    user_errors: Vec<UserError>,
}

/// The result of a transmission.
#[derive(Clone, Copy, PartialEq, Eq, Enum)]
#[graphql(remote = "shelfgraph_domain::delivery::Outcome")]
enum Outcome {
    /// The ESL itself has confirmed that it shows the frame.
    Shown,
    /// The gateway has stopped trying to send the frame. The server will offer it again.
    Failed,
}

/// A gateway's report of the result of one transmission.
#[derive(InputObject)]
struct ReceiptInput {
    /// The id that `transmissionsClaim` gave for the transmission.
    transmission_id: ID,
    /// Whether the ESL shows the frame.
    outcome: Outcome,
    /// Why the transmission failed. The text appears as `Esl.failure`.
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
    /// Gives a gateway frames to send, and reserves them for the time of a lease. Urgent frames come first, then
    /// changed prices, then the rest. If no frame is ready, it can wait for one.
    #[expect(clippy::too_many_arguments, reason = "they are the field's own")]
    async fn transmissions_claim(
        &self,
        ctx: &Context<'_>,
        store_id: ID,
        #[graphql(default = 100, desc = "The largest number of frames to return. The same limit applies to commands.")]
        max: i32,
        #[graphql(default, desc = "How long to wait if there is nothing to send. At most 300.")] wait_seconds: i32,
        #[graphql(default = 120)] lease_seconds: i32,
        #[graphql(
            desc = "The gateway's own id, for a store with several gateways. With it, the gateway gets no frames for \
                    ESLs that another gateway heard last."
        )]
        gateway_id: Option<ID>,
        #[graphql(default, desc = "The kinds of command that this gateway can perform.")] commands: Vec<CommandKind>,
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

    /// Extends leases, so that each ends `leaseSeconds` from now. A lease that has already ended is refused with
    /// LEASE_LOST.
    async fn transmissions_renew(
        &self,
        ctx: &Context<'_>,
        store_id: ID,
        #[graphql(desc = "The transmissions whose leases are extended.")] ids: Vec<ID>,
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

    /// Reports the results of transmissions. A receipt may arrive late, and it is safe to send one twice.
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
