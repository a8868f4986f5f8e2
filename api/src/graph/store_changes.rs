//! Creating, changing and deleting stores.

use async_graphql::{Context, ID, InputObject, MaybeUndefined, Object, SimpleObject};
use shelfgraph_domain::access::Action;
use shelfgraph_domain::delivery::radio;
use shelfgraph_domain::id::StoreId;
use shelfgraph_domain::refusal::{At, Checked};
use shelfgraph_domain::stores::StorePatch;

use super::links::RenderSystem;
use super::payloads::{BatchPayload, UserError, attempt, single};
use super::scalars::patch;
use super::stores::{GatewayKind, Radio, Store};
use crate::fault::{Result, in_input};
use crate::session::Session;

/// A new store, or a change to one.
#[derive(InputObject)]
struct StoreInput {
    id: ID,
    /// A new store has its id for a name unless it says.
    name: Option<String>,
    /// A BCP 47 tag such as de-DE. A new store needs it, and `currency` and `timeZone`.
    locale: Option<String>,
    /// An ISO 4217 code such as EUR. No price is converted, so a change is refused as IN_USE while the store has items.
    currency: Option<String>,
    /// Lets `currency` change in a store that has items, because their amounts are in the new currency already.
    #[graphql(default)]
    keep_amounts: bool,
    /// An IANA name such as Europe/Berlin.
    time_zone: Option<String>,
    /// A new store has REMOTE unless it asks.
    gateway: Option<GatewayKind>,
    /// Replaces the names by which bulk jobs and rules can pick it out.
    groups: Option<Vec<String>>,
    /// Of its new links. Null leaves it to the tenant's settings.
    system: MaybeUndefined<RenderSystem>,
    /// The tracks whose images an outside renderer submits. The server then draws none for them.
    outside_renderers: Option<Vec<RenderSystem>>,
    /// Whether the merger waits for them. Null leaves it to the tenant's settings.
    merger_waits: MaybeUndefined<bool>,
    /// How long it waits: 30 at first, and at most 3,600.
    merger_timeout_seconds: Option<i32>,
    /// For the simulator. Null shows every frame at once.
    radio: MaybeUndefined<Radio>,
}

#[derive(SimpleObject)]
struct StorePayload {
    /// Null if the change was refused.
    store: Option<Store>,
    user_errors: Vec<UserError>,
}

impl StoreInput {
    fn parse(self) -> Checked<StorePatch> {
        let radio = |it: Radio| {
            radio::Radio::new(it.frames_per_hour, it.delay_milliseconds, it.loss_percent, it.reboot_percent)
        };
        Ok(StorePatch {
            id: StoreId::parse(self.id).at("id")?,
            name: self.name,
            locale: self.locale,
            currency: self.currency,
            keep_amounts: self.keep_amounts,
            time_zone: self.time_zone,
            gateway: self.gateway.map(Into::into),
            groups: self.groups,
            system: self.system.map_value(Into::into).into(),
            outside_renderers: self.outside_renderers.map(|tracks| tracks.into_iter().map(Into::into).collect()),
            merger_waits: self.merger_waits.into(),
            merger_timeout_seconds: self.merger_timeout_seconds,
            radio: patch(self.radio.map_value(radio)).at("radio")?,
        })
    }
}

#[derive(Default)]
pub struct StoreMutations;

#[Object]
impl StoreMutations {
    /// Creates a store, or changes its settings.
    async fn store_set(&self, ctx: &Context<'_>, input: StoreInput) -> Result<StorePayload> {
        let session = Session::of(ctx);
        let tenant = session.tenant(Action::EditStore)?;
        session.check_covers(&input.id)?;
        let set = in_input(async { Ok(Store(tenant.set_store(input.parse()?).await??)) });
        attempt(set).await.map(|(store, user_errors)| StorePayload { store, user_errors })
    }

    /// Ends a store's hold after a restore. Its ESLs then get the stored prices, also those that come from the backup.
    async fn store_release(&self, ctx: &Context<'_>, store_id: ID) -> Result<BatchPayload> {
        single(async { Ok(Session::of(ctx).store(Action::EditStore, &store_id).await?.release().await?) }).await
    }

    /// Deletes a store with all its history. One that has an ESL, an item or an asset is refused as IN_USE.
    async fn store_delete(&self, ctx: &Context<'_>, id: ID) -> Result<BatchPayload> {
        single(async {
            Ok(Session::of(ctx).store(Action::Administer, &id).await?.delete().await?.at("id").map(|()| true)?)
        })
        .await
    }
}
