//! Gateways, and what they report.

use std::collections::BTreeSet;

use async_graphql::{Context, ID, InputObject, Object, SimpleObject};
use shelfgraph_domain::access::Action;
use shelfgraph_domain::esls::barcode::Barcode;
use shelfgraph_domain::esls::health;
use shelfgraph_domain::id::GatewayId;
use shelfgraph_domain::refusal::{At, Checked, at_most, each};
use shelfgraph_storage::StoreScope;

use super::esl_types::EslTypeInput;
use super::payloads::{BatchPayload, batch, rows, single};
use super::scalars::{DateTime, optional};
use crate::edges::GatewaysOfStore;
use crate::fault::Result;
use crate::session::Session;

const ALIASES: usize = 8;

/// A program in the store that claims frames from the server, and sends them to the ESLs by radio.
#[derive(SimpleObject)]
pub struct Gateway {
    /// The id that the gateway gives for itself, or else the name of its key.
    gateway_id: ID,
    /// When the gateway last claimed frames or reported ESLs. It is accurate to 15 seconds.
    last_seen_at: DateTime,
    /// True if the gateway has been silent for longer than the tenant's `gatewayQuietSeconds`. Its ESLs then have the
    /// problem GATEWAY_QUIET.
    is_quiet: bool,
}

/// What a gateway knows about one ESL from its radio.
#[derive(InputObject)]
struct EslReport {
    barcode: String,
    /// The type of an ESL that is new to the server. The server creates the type if its id is unknown, and never
    /// changes an existing type.
    #[graphql(name = "type")]
    esl_type: Option<EslTypeInput>,
    /// Replaces the other numbers that are printed on the ESL. There may be at most 8, and none may belong to another
    /// ESL.
    aliases: Option<Vec<String>>,
    /// True if the ESL has restarted or shows something else. The server then sends all its pages again.
    image_lost: Option<bool>,
    /// True if the battery is low. The ESL then has the problem BATTERY_LOW.
    battery_low: Option<bool>,
    /// The voltage of the ESL's battery.
    battery_millivolts: Option<i32>,
    /// The strength of the ESL's radio signal at the gateway.
    signal_dbm: Option<i32>,
    /// When the gateway last heard the ESL. If this is earlier than in the last report, the server uses only
    /// `imageLost` and `aliases`.
    last_seen_at: Option<DateTime>,
}

impl Gateway {
    pub async fn all(ctx: &Context<'_>, store: &StoreScope) -> Result<Vec<Self>> {
        let edges = &Session::of(ctx).edges;
        let gateways = edges.get(store, GatewaysOfStore {}, ()).await?;
        let library = edges.library().await?;
        let gateway = |it: health::Gateway| Self {
            is_quiet: it.is_quiet(&library.settings, store.now()),
            gateway_id: it.id.into(),
            last_seen_at: it.last_seen_at.into(),
        };
        Ok(gateways.into_iter().map(gateway).collect())
    }
}

impl EslReport {
    fn parse(self) -> Checked<health::EslReport> {
        let aliases = |names: Vec<String>| {
            at_most(names.len(), ALIASES, "aliases")?;
            Ok(Vec::from_iter(BTreeSet::from_iter(each(names, |name| Barcode::parse(&name))?)))
        };
        Ok(health::EslReport {
            barcode: Barcode::parse(&self.barcode).at("barcode")?,
            esl_type: self.esl_type.map(EslTypeInput::parse).transpose().at("type")?,
            aliases: self.aliases.map(aliases).transpose().at("aliases")?,
            image_lost: self.image_lost.unwrap_or(false),
            battery_low: self.battery_low,
            battery_millivolts: self.battery_millivolts,
            signal_dbm: self.signal_dbm,
            last_seen_at: optional(self.last_seen_at).at("lastSeenAt")?,
        })
    }
}

/// Notes that a gateway has called, under its key's name if it gives none.
pub async fn calling(
    session: &Session,
    store_id: &ID,
    gateway_id: Option<ID>,
) -> Result<(StoreScope, Option<GatewayId>)> {
    let store = session.store(Action::Transmit, store_id).await?;
    let named = gateway_id.map(GatewayId::parse).transpose().at("gatewayId")?;
    let unnamed =
        || GatewayId::parse(session.caller.grant.name.as_str()).unwrap_or_else(|_| GatewayId::known("gateway"));
    store.delivery().note_call(&named.clone().unwrap_or_else(unnamed)).await?.at("gatewayId")?;
    Ok((store, named))
}

#[derive(Default)]
pub struct ReportMutations;

#[Object]
impl ReportMutations {
    /// Lets a gateway report the ESLs that it hears by radio. The server registers new ESLs, and sends them nothing
    /// until they are linked.
    async fn esls_report(
        &self,
        ctx: &Context<'_>,
        store_id: ID,
        #[graphql(desc = "One row for each ESL.")] esls: Vec<EslReport>,
        #[graphql(
            desc = "The gateway's own id, for a store with several gateways. With it, this gateway gets the frames \
                    of the ESLs that it heard last."
        )]
        gateway_id: Option<ID>,
    ) -> Result<BatchPayload> {
        let session = Session::of(ctx);
        let report = async {
            let (store, gateway) = calling(session, &store_id, gateway_id).await?;
            Ok(store
                .esls()
                .report(rows("esls", esls, EslReport::parse)?, &session.caller.grant, gateway.as_ref())
                .await?)
        };
        batch("esls", report).await
    }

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
}
