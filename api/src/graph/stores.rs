//! Stores, and how far their work has come.

use async_graphql::{Context, Enum, ID, InputObject, Object, SimpleObject};
use futures_util::future::try_join_all;
use shelfgraph_domain::access::Action;
use shelfgraph_domain::barcode::Barcode;
use shelfgraph_domain::id::{AssetId, ItemId, StoreId};
use shelfgraph_domain::refusal::At;
use shelfgraph_domain::scan;
use shelfgraph_domain::store::StorePatch;
use shelfgraph_storage::{EslFilter, StoreScope};

use super::assets::Asset;
use super::esls::{Esl, EslConnection, EslState};
use super::items::Item;
use super::paging::{Connection, page};
use super::payloads::{UserError, attempt};
use crate::edges::{AssetsOfStore, BacklogOfStore, EslByBarcode, ItemsOfStore, ItemsWithCode};
use crate::fault::{Result, nullable};
use crate::session::Session;

pub struct Store(pub StoreScope);

#[derive(Clone, Copy, PartialEq, Eq, Enum)]
#[graphql(remote = "shelfgraph_domain::store::GatewayKind")]
enum GatewayKind {
    /// A program in the store claims frames and acknowledges them.
    Remote,
    /// Virtual ESLs acknowledge every frame. No real glass changes.
    Simulator,
}

#[derive(SimpleObject)]
struct Backlog {
    /// Every accepted change that is due has become images.
    rendered: bool,
    /// And every one of those images has been acknowledged.
    delivered: bool,
}

#[Object]
impl Store {
    async fn id(&self) -> ID {
        self.0.store.settings.id.as_str().into()
    }

    async fn name(&self) -> &str {
        &self.0.store.settings.name
    }

    async fn locale(&self) -> &str {
        &self.0.store.settings.locale
    }

    async fn currency(&self) -> &str {
        &self.0.store.settings.currency
    }

    async fn time_zone(&self) -> &str {
        &self.0.store.settings.time_zone
    }

    async fn gateway(&self) -> GatewayKind {
        self.0.store.settings.gateway.into()
    }

    async fn groups(&self) -> &[String] {
        &self.0.store.settings.groups
    }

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

    async fn item(&self, ctx: &Context<'_>, item_id: ID) -> Option<Result<Item>> {
        nullable(Item::find(ctx, &self.0, ItemId::parse(item_id).ok()?)).await
    }

    /// In the order of their ids.
    async fn items(&self, ctx: &Context<'_>, first: Option<i32>, after: Option<String>) -> Result<Connection<Item>> {
        let (first, after) = page(first, after)?;
        let items =
            Session::of(ctx).edges.get(&self.0, ItemsOfStore { after: after.unwrap_or_default(), first }, ()).await?;
        Ok(Connection::of(items, |(id, _)| id.clone(), |(id, item)| Item::new(&self.0, id, item)))
    }

    /// The items with this `gtin`, or with it among their `codes`. It may be as a scanner typed it.
    async fn items_by_code(&self, ctx: &Context<'_>, code: String) -> Result<Vec<Item>> {
        let ids = Session::of(ctx).edges.follow(&self.0, ItemsWithCode {}, scan::comparable(&code)).await?;
        Item::find_all(ctx, &self.0, ids.unwrap_or_default()).await
    }

    async fn esl(&self, ctx: &Context<'_>, barcode: String) -> Option<Result<Esl>> {
        let found = Session::of(ctx).edges.follow(&self.0, EslByBarcode {}, Barcode::parse(&barcode).ok()?);
        nullable(async { Ok(found.await?.map(|record| Esl::new(&self.0, record))) }).await
    }

    /// In the order in which they came to the store.
    async fn esls(
        &self,
        ctx: &Context<'_>,
        first: Option<i32>,
        after: Option<String>,
        state: Option<EslState>,
    ) -> Result<EslConnection> {
        EslConnection::load(ctx, &self.0, EslFilter { state: state.map(Into::into), asset: None }, page(first, after)?)
            .await
    }

    async fn backlog(&self, ctx: &Context<'_>) -> Result<Backlog> {
        Ok(Backlog::of(&[Session::of(ctx).edges.get(&self.0, BacklogOfStore {}, ()).await?]))
    }
}

impl Backlog {
    fn of(parts: &[shelfgraph_storage::Backlog]) -> Self {
        Self { rendered: parts.iter().all(|part| part.rendered), delivered: parts.iter().all(|part| part.delivered) }
    }
}

#[derive(Default)]
pub struct StoreQueries;

#[Object]
impl StoreQueries {
    async fn store(&self, ctx: &Context<'_>, id: ID) -> Option<Result<Store>> {
        nullable(async { Ok(Session::of(ctx).find_store(Action::Read, &id).await?.map(Store)) }).await
    }

    /// Those that the key covers, in the order of their ids.
    async fn stores(&self, ctx: &Context<'_>, first: Option<i32>, after: Option<String>) -> Result<Connection<Store>> {
        let session = Session::of(ctx);
        let (tenant, (first, after)) = (session.tenant(Action::Read)?, page::<String>(first, after)?);
        let stores =
            tenant.list_stores(session.caller.grant.stores.as_deref(), &after.unwrap_or_default(), first).await?;
        Ok(Connection::of(stores, |store| store.store.settings.id.clone(), Store))
    }

    /// The unfinished work of all the stores that the key covers. It may be asked many times a second.
    async fn backlog(&self, ctx: &Context<'_>) -> Result<Backlog> {
        let session = Session::of(ctx);
        let tenant = session.tenant(Action::Read)?;
        Ok(Backlog::of(&match &session.caller.grant.stores {
            None => vec![tenant.backlog().await?],
            Some(ids) => try_join_all(tenant.stores(ids).await?.iter().map(StoreScope::backlog)).await?,
        }))
    }
}

#[derive(InputObject)]
struct StoreInput {
    id: ID,
    name: Option<String>,
    /// A BCP 47 tag such as de-DE. A new store needs it, and `currency` and `timeZone`.
    locale: Option<String>,
    /// An ISO 4217 code such as EUR.
    currency: Option<String>,
    /// An IANA name such as Europe/Berlin.
    time_zone: Option<String>,
    /// A new store has REMOTE unless it asks.
    gateway: Option<GatewayKind>,
    /// Replaces the names by which bulk jobs and rules can pick it out.
    groups: Option<Vec<String>>,
}

#[derive(SimpleObject)]
struct StorePayload {
    store: Option<Store>,
    user_errors: Vec<UserError>,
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
        let StoreInput { id, name, locale, currency, time_zone, gateway, groups } = input;
        let set = async {
            let id = StoreId::parse(id).at("id").at("input")?;
            let patch = StorePatch { id, name, locale, currency, time_zone, gateway: gateway.map(Into::into), groups };
            Ok(Store(tenant.set_store(patch).await?.at("input")?))
        };
        attempt(set).await.map(|(store, user_errors)| StorePayload { store, user_errors })
    }
}
