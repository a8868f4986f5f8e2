//! Claims, renews and acknowledges transmissions, sends commands, and removes gateways.

use std::time::Duration;

use async_graphql::{Context, ID, Object, SimpleObject};
use shelfgraph_domain::access::Action;
use shelfgraph_domain::esls::barcode::Barcode;
use shelfgraph_domain::id::{GatewayId, ItemId};
use shelfgraph_domain::limits;
use shelfgraph_domain::refusal::{At, Checked, each, within};
use shelfgraph_storage::{Claim, TransmissionId};

use super::inputs::{CommandInput, ReceiptInput};
use super::presence::calling;
use super::types::{Command, CommandKind, Transmission};
use crate::fault::{Fault, Result};
use crate::schema::payloads::{BatchPayload, UserError, attempt, batch, rows, single};
use crate::session::Session;

#[derive(Default)]
pub struct DeliveryMutations;

#[Object]
impl DeliveryMutations {
    /// Removes a gateway that no longer exists. Any other gateway may then claim the frames of its ESLs.
    async fn gateway_delete(
        &self,
        ctx: &Context<'_>,
        store_id: ID,
        #[graphql(desc = "The gateway to remove, as in `Gateway.gatewayId`.")] gateway_id: ID,
    ) -> Result<BatchPayload> {
        single(async {
            let store = Session::of(ctx).store(Action::EditStore, &store_id).await?;
            Ok(store
                .delivery()
                .delete_gateway(&GatewayId::parse(gateway_id).at("gatewayId")?)
                .await?
                .at("gatewayId")
                .map(|()| true)?)
        })
        .await
    }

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
            // Stored frames need no thread. Many claims end together, and each thread would keep its own memory.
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

    /// Asks the gateways to perform an action, such as flashing the LED, on some ESLs. `changed` counts the ESLs.
    async fn esls_command(
        &self,
        ctx: &Context<'_>,
        store_id: ID,
        #[graphql(desc = "The action to perform.")] command: CommandInput,
        #[graphql(default, desc = "The ESLs that get the command.")] barcodes: Vec<String>,
        #[graphql(default, desc = "Every ESL that shows one of these items also gets the command.")] item_ids: Vec<ID>,
    ) -> Result<BatchPayload> {
        let send = async {
            let store = Session::of(ctx).store(Action::Link, &store_id).await?;
            let items = each(rows("itemIds", item_ids, ItemId::parse)?, |id| id).at("itemIds")?;
            let barcodes = rows("barcodes", barcodes, |barcode| Barcode::parse(&barcode))?;
            Ok(store.delivery().send_command(command.parse(store.now()).at("command")?, barcodes, &items).await?)
        };
        batch("barcodes", send).await
    }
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

fn lease(seconds: i32) -> Checked<Duration> {
    within(seconds, 1..=limits::LEASE_SECONDS).map(Duration::from_secs).at("leaseSeconds")
}
