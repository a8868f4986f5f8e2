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

/// A program that claims a store's frames.
#[derive(SimpleObject)]
pub struct Gateway {
    /// Its name for itself, or else that of its key.
    gateway_id: ID,
    /// When it last claimed or reported, to within 15 seconds.
    last_seen_at: DateTime,
    /// It has been silent for longer than the tenant's settings allow, so its ESLs have the problem GATEWAY_QUIET.
    is_quiet: bool,
}

/// What a gateway sees of one ESL.
#[derive(InputObject)]
struct EslReport {
    barcode: String,
    /// The type of an ESL that is new. If no type has this id it is created; one that exists is never changed.
    #[graphql(name = "type")]
    esl_type: Option<EslTypeInput>,
    /// Replaces the other numbers that are printed on it: at most 8, and no other ESL's.
    aliases: Option<Vec<String>>,
    /// It has rebooted or shows something else, so all its pages are sent again.
    image_lost: Option<bool>,
    /// True gives it the problem BATTERY_LOW.
    battery_low: Option<bool>,
    /// Its battery's voltage.
    battery_millivolts: Option<i32>,
    /// How well it is heard.
    signal_dbm: Option<i32>,
    /// When it was last heard. Of a report that is older than the last, only `imageLost` and `aliases` count.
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
    /// Tells what the gateway sees on the air. New ESLs are registered, and are sent nothing until they are linked.
    async fn esls_report(
        &self,
        ctx: &Context<'_>,
        store_id: ID,
        #[graphql(desc = "One row for each ESL.")] esls: Vec<EslReport>,
        #[graphql(desc = "With it, the ESLs that this gateway saw last become its own.")] gateway_id: Option<ID>,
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

    /// Forgets a gateway that is gone. Any other may then claim the frames of its ESLs.
    async fn gateway_delete(&self, ctx: &Context<'_>, store_id: ID, gateway_id: ID) -> Result<BatchPayload> {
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
