//! Stores, as they are read.

use async_graphql::{Context, Enum, ID, InputObject, Object, SimpleObject};
use shelfgraph_domain::access::Action;
use shelfgraph_domain::esls::barcode::Barcode;
use shelfgraph_domain::id::{AssetId, ItemId};
use shelfgraph_domain::items::scan;
use shelfgraph_storage::{ItemFilter, StoreScope};

use super::assets::Asset;
use super::counts::{Backlog, EslCounts, StalePrices};
use super::display_history::{DisplayFilter, ShowingConnection};
use super::esl_lists::{EslConnection, EslFilter};
use super::esls::{Esl, EslState};
use super::item_lists::ItemConnection;
use super::items::Item;
use super::link_history::LinkChange;
use super::links::RenderSystem;
use super::paging::{Connection, page};
use super::reports::Gateway;
use super::scalars::DateTime;
use crate::edges::{AssetsOfStore, BacklogOfStore, CountsOfStore, ItemsWithCode};
use crate::fault::{Result, nullable};
use crate::session::Session;

pub struct Store(pub StoreScope);

/// Who takes a store's frames to the glass.
#[derive(Clone, Copy, PartialEq, Eq, Enum)]
#[graphql(remote = "shelfgraph_domain::stores::GatewayKind")]
pub enum GatewayKind {
    /// A program in the store claims frames and acknowledges them.
    Remote,
    /// Virtual ESLs acknowledge every frame. No real glass changes.
    Simulator,
}

/// The radio that the simulator stands in for.
#[derive(SimpleObject, InputObject)]
#[graphql(input_name = "RadioInput")]
pub struct Radio {
    /// How many frames it can send.
    pub frames_per_hour: i32,
    /// From sending a frame to its receipt.
    #[graphql(default)]
    pub delay_milliseconds: i32,
    /// Of frames, which fail and are tried again.
    #[graphql(default)]
    pub loss_percent: i32,
    /// Of frames, after which the ESL reboots and loses its images.
    #[graphql(default)]
    pub reboot_percent: i32,
}

/// After a restore, an ESL's frames are held back until the prices of its items have been sent again.
#[derive(SimpleObject)]
struct StoreHold {
    /// When the restored database was first started.
    since: DateTime,
    /// How many items still have the backup's price. The hold ends with the last of them.
    items: usize,
    /// The first 100 of those items.
    item_ids: Vec<ID>,
}

/// A shop.
#[Object]
impl Store {
    async fn id(&self) -> ID {
        self.0.store.settings.id.as_str().into()
    }

    /// For people.
    async fn name(&self) -> &str {
        &self.0.store.settings.name
    }

    /// The BCP 47 tag by which prices and dates are written.
    async fn locale(&self) -> &str {
        &self.0.store.settings.locale
    }

    /// An ISO 4217 code.
    async fn currency(&self) -> &str {
        &self.0.store.settings.currency
    }

    /// Amounts in its histories from before this moment are in another currency. Null if it has always had this one.
    async fn currency_since(&self) -> Option<DateTime> {
        self.0.store.settings.currency_since.map(Into::into)
    }

    /// Null unless its frames are held back after a restore.
    async fn hold(&self) -> Result<Option<StoreHold>> {
        Ok(self.0.hold().await?.map(|hold| StoreHold {
            since: hold.since.into(),
            items: hold.items,
            item_ids: hold.examples.into_iter().map(Into::into).collect(),
        }))
    }

    /// An IANA name.
    async fn time_zone(&self) -> &str {
        &self.0.store.settings.time_zone
    }

    /// Who takes its frames to the glass.
    async fn gateway(&self) -> GatewayKind {
        self.0.store.settings.gateway.into()
    }

    /// The names by which bulk jobs and rules can pick it out.
    async fn groups(&self) -> &[String] {
        &self.0.store.settings.groups
    }

    /// Of its new links. Null leaves it to the tenant's settings.
    async fn system(&self) -> Option<RenderSystem> {
        self.0.store.settings.rendering.system.map(Into::into)
    }

    /// The tracks whose images an outside renderer submits.
    async fn outside_renderers(&self) -> Vec<RenderSystem> {
        self.0.store.settings.rendering.outside_renderers.iter().map(|&track| track.into()).collect()
    }

    /// Whether the merger waits for them. Null leaves it to the tenant's settings.
    async fn merger_waits(&self) -> Option<bool> {
        self.0.store.settings.rendering.merger_waits
    }

    /// How long it waits.
    async fn merger_timeout_seconds(&self) -> u32 {
        self.0.store.settings.rendering.merger_timeout_seconds
    }

    /// The simulator's. Null if it shows every frame at once.
    async fn radio(&self) -> Option<Radio> {
        self.0.store.settings.radio.map(|radio| Radio {
            frames_per_hour: radio.frames_per_hour as i32,
            delay_milliseconds: radio.delay_milliseconds as i32,
            loss_percent: radio.loss_percent.into(),
            reboot_percent: radio.reboot_percent.into(),
        })
    }

    /// Those that have called.
    async fn gateways(&self, ctx: &Context<'_>) -> Result<Vec<Gateway>> {
        Gateway::all(ctx, &self.0).await
    }

    /// One of its aisles, shelves and displays.
    async fn asset(&self, ctx: &Context<'_>, asset_id: ID) -> Option<Result<Asset>> {
        nullable(Asset::find(ctx, &self.0, AssetId::parse(asset_id).ok()?)).await
    }

    /// In the order of their ids.
    async fn assets(&self, ctx: &Context<'_>, first: Option<i32>, after: Option<String>) -> Result<Connection<Asset>> {
        let (first, after) = page(first, after)?;
        let assets =
            Session::of(ctx).edges.get(&self.0, AssetsOfStore { after: after.unwrap_or_default(), first }, ()).await?;
        Ok(Connection::of(assets, |(id, _)| id.clone(), |asset| Asset::new(&self.0, asset)))
    }

    /// Null if it has no such item, or it is deleted.
    async fn item(&self, ctx: &Context<'_>, item_id: ID) -> Option<Result<Item>> {
        nullable(Item::find(ctx, &self.0, ItemId::parse(item_id).ok()?)).await
    }

    /// In the order of their ids.
    async fn items(
        &self,
        ctx: &Context<'_>,
        first: Option<i32>,
        after: Option<String>,
        #[graphql(desc = "Only those that are on an ESL, or only those that are on none.")] linked: Option<bool>,
        #[graphql(desc = "Words of the name, in any letter case and with or without accents; or an id, or a code.")]
        search: Option<String>,
    ) -> Result<ItemConnection> {
        ItemConnection::load(ctx, &self.0, ItemFilter { linked, search }, page(first, after)?).await
    }

    /// The items with this `gtin`, or with it among their `codes`. It may be as a scanner typed it.
    async fn items_by_code(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "A GTIN or any other code.")] code: String,
    ) -> Result<Vec<Item>> {
        let ids = Session::of(ctx).edges.follow(&self.0, ItemsWithCode {}, scan::comparable(&code)).await?;
        Item::find_all(ctx, &self.0, ids.unwrap_or_default()).await
    }

    /// By its barcode, or by one of its aliases.
    async fn esl(&self, ctx: &Context<'_>, barcode: String) -> Option<Result<Esl>> {
        nullable(Esl::find(ctx, &self.0, Barcode::parse(&barcode).ok()?)).await
    }

    /// In the order in which they came to the store, or with `assetId` in the order of their positions.
    async fn esls(
        &self,
        ctx: &Context<'_>,
        first: Option<i32>,
        after: Option<String>,
        #[graphql(desc = "Only those in this state.")] state: Option<EslState>,
        #[graphql(desc = "Only those that pass all of it.")] filter: Option<EslFilter>,
    ) -> Result<EslConnection> {
        EslConnection::load(ctx, &self.0, filter.unwrap_or_default().parse(state)?, page(first, after)?).await
    }

    /// Its ESLs, by state and by problem.
    async fn counts(&self, ctx: &Context<'_>) -> Result<EslCounts> {
        Session::of(ctx).edges.get(&self.0, CountsOfStore {}, ()).await.map(EslCounts)
    }

    /// Its unfinished work.
    async fn backlog(&self, ctx: &Context<'_>) -> Result<Backlog> {
        Ok(Backlog::of(&[Session::of(ctx).edges.get(&self.0, BacklogOfStore {}, ()).await?]))
    }

    /// The ESLs whose last receipt was for a price that is no longer true, or for an item that they no longer have.
    async fn stale_prices(&self) -> Result<StalePrices> {
        Ok(StalePrices(self.0.clone(), self.0.delivery().stale_prices().await?))
    }

    /// The history of all its links, newest first.
    async fn link_changes(
        &self,
        ctx: &Context<'_>,
        first: Option<i32>,
        after: Option<String>,
        barcode: Option<String>,
        #[graphql(desc = "Only what auto-unlink has done, or only the rest.")] by_rule: Option<bool>,
    ) -> Result<Connection<LinkChange>> {
        LinkChange::of_store(ctx, &self.0, barcode, by_rule, page(first, after)?).await
    }

    /// What its ESLs showed: by ESL and page, and for each page newest first.
    async fn display_history(
        &self,
        first: Option<i32>,
        after: Option<String>,
        #[graphql(desc = "Everything that is kept, if left out.")] filter: Option<DisplayFilter>,
    ) -> Result<ShowingConnection> {
        ShowingConnection::load(&self.0, filter.unwrap_or_default(), first, after).await
    }
}

#[derive(Default)]
pub struct StoreQueries;

#[Object]
impl StoreQueries {
    /// Null if there is none with this id.
    async fn store(&self, ctx: &Context<'_>, id: ID) -> Option<Result<Store>> {
        nullable(async { Ok(Session::of(ctx).find_store(Action::Read, &id).await?.map(Store)) }).await
    }

    /// Those that the key covers, in the order of their ids.
    async fn stores(&self, ctx: &Context<'_>, first: Option<i32>, after: Option<String>) -> Result<Connection<Store>> {
        let session = Session::of(ctx);
        let tenant = session.tenant(Action::Read)?;
        let (first, after) = page::<String>(first, after)?;
        let stores =
            tenant.list_stores(session.caller.grant.stores.as_deref(), &after.unwrap_or_default(), first).await?;
        Ok(Connection::of(stores, |store| store.store.settings.id.clone(), Store))
    }
}
