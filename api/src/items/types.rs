//! Items, their offers and price history, and lists of items.

use std::sync::{Arc, OnceLock};

use async_graphql::{ComplexObject, Context, ID, Object, SimpleObject};
use futures_util::future::try_join_all;
use shelfgraph_domain::id::ItemId;
use shelfgraph_domain::items::{ItemView, Properties};
use shelfgraph_domain::refusal::{At, short_text};
use shelfgraph_domain::time::Moment;
use shelfgraph_domain::{items, money};
use shelfgraph_storage::{ItemFilter, StoreScope};

use crate::fault::Result;
use crate::links::types::Link;
use crate::loaders::{ItemById, ItemCount, ItemsOfStore, LinksOfItem, PriceHistory};
use crate::request::PlainPage;
use crate::schema::paging::{Connection, PageInfo, page};
use crate::schema::scalars::{DateTime, Decimal, Json, StoreTime};
use crate::session::Session;
use crate::stores::types::Store;

pub struct Item {
    store: StoreScope,
    id: ItemId,
    item: Arc<items::Item>,
    /// All the item's fields are computed for this one moment.
    now: Moment,
    /// Computing the figures copies the item, so it is done only once for all the fields that need them.
    figures: OnceLock<Figures>,
}

struct Figures {
    price: Option<money::Decimal>,
    prior_price: Option<money::Decimal>,
    reduction: Option<money::Decimal>,
    reduction_percent: Option<i64>,
    unit_price: Option<money::Decimal>,
    base_unit: Option<&'static str>,
}

/// A price or properties that override the item's own values for a period of time. The offer is open during that
/// period.
#[derive(SimpleObject)]
struct Offer {
    /// The id of the offer. It is unique only within the item.
    offer_id: ID,
    /// The price while the offer is open. Null if the offer does not change the price.
    price: Option<Decimal>,
    /// Named values that override the item's properties while the offer is open.
    properties: Json<Properties>,
    /// When the offer opens. Null if it has no start.
    from: Option<StoreTime>,
    /// The first moment at which the offer is no longer open. Null if it never ends.
    until: Option<StoreTime>,
}

/// An entry of an item's price history: the price that a shopper paid from one moment on.
#[derive(SimpleObject)]
pub struct PriceChange {
    /// When this price began to apply.
    since: DateTime,
    /// The price that a shopper paid. Null if the item had no price, or was deleted.
    price: Option<Decimal>,
}

impl Item {
    pub fn new(store: &StoreScope, id: ItemId, item: Arc<items::Item>) -> Self {
        Self { store: store.clone(), id, item, now: store.now(), figures: OnceLock::new() }
    }

    pub async fn find(ctx: &Context<'_>, store: &StoreScope, id: ItemId) -> Result<Option<Self>> {
        let Some(item) = Session::of(ctx).edges.follow(store, ItemById {}, id.clone()).await? else { return Ok(None) };
        PlainPage::count_text(ctx, item.fields.text_bytes())?;
        Ok(Some(Self::new(store, id, item)))
    }

    pub async fn find_all(ctx: &Context<'_>, store: &StoreScope, ids: Vec<ItemId>) -> Result<Vec<Self>> {
        Ok(try_join_all(ids.into_iter().map(|id| Self::find(ctx, store, id))).await?.into_iter().flatten().collect())
    }

    fn view(&self) -> ItemView<'_> {
        self.item.view(self.now, &self.store.store)
    }

    fn figures(&self) -> &Figures {
        self.figures.get_or_init(|| {
            let view = self.view();
            Figures {
                price: view.price,
                prior_price: view.prior_price,
                reduction: view.reduction(),
                reduction_percent: view.reduction_percent(),
                unit_price: view.unit_price,
                base_unit: view.base_unit,
            }
        })
    }
}

/// A product that a store sells, with its name, price, codes and properties.
#[Object]
impl Item {
    /// The global id, in the form `t/{tenant}/s/{store}/items/{itemId}`.
    fn id(&self, ctx: &Context<'_>) -> ID {
        Session::of(ctx).id(&self.store, "items", &self.id)
    }

    fn item_id(&self) -> ID {
        self.id.as_str().into()
    }

    async fn store(&self) -> Store {
        Store(self.store.clone())
    }

    /// The product's name, as labels show it.
    fn name(&self) -> Option<&str> {
        self.item.fields.name.as_deref()
    }

    /// The price that a shopper pays now: the price of an open offer, or else the regular price.
    fn price(&self) -> Option<Decimal> {
        self.figures().price.map(Into::into)
    }

    /// The price without any offer.
    fn regular_price(&self) -> Option<Decimal> {
        self.item.fields.price.map(Into::into)
    }

    /// The lowest price in the 30 days before the current price began. In the EU, a reduction must be measured from it.
    /// The server can compute it only when the price history covers those days.
    fn prior_price(&self) -> Option<Decimal> {
        self.figures().prior_price.map(Into::into)
    }

    /// The amount by which `price` is below `priorPrice`. Null if no reduction may be announced.
    fn reduction(&self) -> Option<Decimal> {
        self.figures().reduction.map(Into::into)
    }

    /// The reduction as a percentage of `priorPrice`, rounded down to a whole number.
    fn reduction_percent(&self) -> Option<i64> {
        self.figures().reduction_percent
    }

    /// The price of one `baseUnit`, rounded half up to the currency's decimals.
    fn unit_price(&self) -> Option<Decimal> {
        self.figures().unit_price.map(Into::into)
    }

    /// The unit that `unitPrice` refers to: kg, l, m, m², m³ or piece. Null if the server does not know `unit`.
    fn base_unit(&self) -> Option<&str> {
        self.figures().base_unit
    }

    /// The net content: the quantity in one package, measured in `unit`.
    fn quantity(&self) -> Option<Decimal> {
        self.item.fields.quantity.map(Into::into)
    }

    /// The unit of `quantity`, such as g or ml.
    fn unit(&self) -> Option<&str> {
        self.item.fields.unit.as_deref()
    }

    /// The number of the product's barcode, which labels print.
    fn gtin(&self) -> Option<&str> {
        self.item.fields.gtin.as_deref()
    }

    /// Other codes by which a scanner can identify the item.
    fn codes(&self) -> &[String] {
        &self.item.fields.codes
    }

    /// The item's named values, such as `brand`. The properties of open offers override the item's own.
    fn properties(&self) -> Json<Properties> {
        self.view().properties.into_owned().into()
    }

    /// All the item's offers, including those that are not open now.
    async fn offers(&self) -> Vec<Offer> {
        let offer = |offer: &items::Offer| Offer {
            offer_id: offer.id.as_str().into(),
            price: offer.price.map(Into::into),
            properties: offer.properties.clone().into(),
            from: offer.period.from.map(Into::into),
            until: offer.period.until.map(Into::into),
        };
        self.item.fields.offers.iter().map(offer).collect()
    }

    /// Every change of `price`, newest first.
    async fn price_history(
        &self,
        ctx: &Context<'_>,
        first: Option<i32>,
        after: Option<String>,
    ) -> Result<Connection<PriceChange>> {
        let (first, from) = page(first, after)?;
        let edge = PriceHistory { from: Moment(from.unwrap_or(i64::MAX)), first };
        let history = Session::of(ctx).edges.follow(&self.store, edge, self.id.clone()).await?.unwrap_or_default();
        let node = |change: items::PriceChange| PriceChange {
            since: change.since.into(),
            price: change.price.map(Into::into),
        };
        Ok(Connection::of(history, |change| change.previous.unwrap_or_default().0, node))
    }

    /// True if any link in the store has this item, whether or not that link is active.
    async fn is_linked(&self, ctx: &Context<'_>) -> Result<bool> {
        Ok(Session::of(ctx)
            .edges
            .follow(&self.store, LinksOfItem { after: None, first: 0 }, self.id.clone())
            .await?
            .is_some())
    }

    /// The links that have this item, whether or not they are active.
    async fn links(&self, ctx: &Context<'_>, first: Option<i32>, after: Option<String>) -> Result<Connection<Link>> {
        let (first, after) = page(first, after)?;
        let links = Session::of(ctx).edges.follow(&self.store, LinksOfItem { after, first }, self.id.clone()).await?;
        Ok(Connection::of(links.unwrap_or_default(), |link| link.esl, |link| Link::new(&self.store, link, None)))
    }
}

#[derive(SimpleObject)]
#[graphql(complex)]
pub struct ItemConnection {
    nodes: Vec<Item>,
    page_info: PageInfo,
    #[graphql(skip)]
    of: (StoreScope, ItemFilter),
}

impl ItemConnection {
    pub async fn load(
        ctx: &Context<'_>,
        store: &StoreScope,
        filter: ItemFilter,
        (first, after): (usize, Option<String>),
    ) -> Result<Self> {
        filter.search.as_deref().map_or(Ok(()), short_text).at("search")?;
        let edge = ItemsOfStore { filter: filter.clone(), after: after.unwrap_or_default(), first };
        let items = Session::of(ctx).edges.get(store, edge, ()).await?;
        let Connection { nodes, page_info } =
            Connection::of(items, |(id, _)| id.clone(), |(id, item)| Item::new(store, id, item));
        Ok(Self { nodes, page_info, of: (store.clone(), filter) })
    }
}

#[ComplexObject]
impl ItemConnection {
    async fn total_count(&self, ctx: &Context<'_>) -> Result<usize> {
        Session::of(ctx).edges.get(&self.of.0, ItemCount { filter: self.of.1.clone() }, ()).await
    }
}
