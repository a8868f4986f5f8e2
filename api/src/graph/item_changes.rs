//! Creating, changing and deleting items.

use async_graphql::{ComplexObject, Context, ID, InputObject, MaybeUndefined, Object, SimpleObject};
use shelfgraph_domain::Patch;
use shelfgraph_domain::access::Action;
use shelfgraph_domain::id::{ItemId, OfferId};
use shelfgraph_domain::items::{ItemPatch, Occasion, Offer};
use shelfgraph_domain::refusal::{At, Checked, each};
use shelfgraph_domain::time::{Moment, Period};
use shelfgraph_storage::StoreScope;

use super::items::Item;
use super::payloads::{BatchPayload, attempt_rows, batch, rows};
use super::scalars::{DateTime, Decimal, Json, StoreTime, list_patch, optional, patch, properties};
use crate::fault::Result;
use crate::session::Session;

/// A new item, or a change to one.
#[derive(InputObject)]
pub struct ItemInput {
    item_id: ID,
    /// As labels are to show it.
    name: MaybeUndefined<String>,
    /// The regular price.
    price: MaybeUndefined<Decimal>,
    /// The code to print. A wrong one is kept, and shows as a problem on the ESLs that would print it.
    gtin: MaybeUndefined<String>,
    /// Other codes that identify it to a scanner.
    codes: MaybeUndefined<Vec<String>>,
    /// The net content, in `unit`.
    quantity: MaybeUndefined<Decimal>,
    /// mg, g, kg, ml, cl, dl, l, mm, cm, m, m2, m3 or piece give a unit price. Any other is only kept.
    unit: MaybeUndefined<String>,
    /// Stands in for the one that would be worked out, until the shopper's price changes without it.
    unit_price: MaybeUndefined<Decimal>,
    /// Stands in for the one that would be worked out, until the shopper's price changes without it.
    prior_price: MaybeUndefined<Decimal>,
    /// Merged key by key, and null removes a key. Rules read them as item.KEY, so no key may be a field's name.
    properties: MaybeUndefined<Json>,
    /// Replaces all the item's offers. Of those that are open, the one that started last wins.
    offers: MaybeUndefined<Vec<OfferInput>>,
    /// Adds these offers, or replaces those with their ids, and leaves the others. Not together with `offers`.
    offers_set: Option<Vec<OfferInput>>,
    /// Removes the offers with these ids, and leaves the others. Not together with `offers`.
    offers_remove: Option<Vec<ID>>,
    /// Your own mark for this row, such as its hash. `itemTags` gives it back until something else changes the item.
    tag: Option<String>,
}

/// A price or properties that lie over an item for a time.
#[derive(InputObject)]
struct OfferInput {
    /// Unique within the item only.
    id: ID,
    /// Leave it out to leave the price alone.
    price: Option<Decimal>,
    /// They lie over the item's.
    properties: Option<Json>,
    /// Leave it out for an offer that is open at once.
    from: Option<StoreTime>,
    /// The first moment at which it no longer holds.
    until: Option<StoreTime>,
}

impl ItemInput {
    pub fn parse(self) -> Checked<ItemPatch> {
        Ok(ItemPatch {
            item_id: ItemId::parse(self.item_id).at("itemId")?,
            name: self.name.into(),
            price: patch(self.price).at("price")?,
            gtin: self.gtin.into(),
            codes: list_patch(self.codes),
            quantity: patch(self.quantity).at("quantity")?,
            unit: self.unit.into(),
            unit_price: patch(self.unit_price).at("unitPrice")?,
            prior_price: patch(self.prior_price).at("priorPrice")?,
            properties: Patch::from(self.properties)
                .map(|json| json.map(properties).transpose())
                .transpose()
                .at("properties")?,
            offers: list_patch(self.offers).map(|offers| each(offers, OfferInput::parse)).transpose().at("offers")?,
            offers_set: each(self.offers_set.unwrap_or_default(), OfferInput::parse).at("offersSet")?,
            offers_remove: each(self.offers_remove.unwrap_or_default(), OfferId::parse).at("offersRemove")?,
            tag: self.tag,
        })
    }
}

impl OfferInput {
    fn parse(self) -> Checked<Offer> {
        Ok(Offer {
            id: OfferId::parse(self.id).at("id")?,
            price: optional(self.price).at("price")?,
            properties: self.properties.map(properties).transpose().at("properties")?.unwrap_or_default(),
            period: Period { from: optional(self.from).at("from")?, until: optional(self.until).at("until")? },
        })
    }
}

#[derive(SimpleObject)]
#[graphql(complex)]
struct ItemsPayload {
    #[graphql(flatten)]
    batch: BatchPayload,
    /// How many of the changed rows made a new item.
    created: usize,
    #[graphql(skip)]
    accepted: Option<(StoreScope, Vec<ItemId>)>,
}

#[ComplexObject]
impl ItemsPayload {
    /// Those of the rows that were accepted, in the order of the rows. A dry run has none.
    async fn items(&self, ctx: &Context<'_>) -> Result<Vec<Item>> {
        let Some((store, ids)) = &self.accepted else { return Ok(Vec::new()) };
        Item::find_all(ctx, store, ids.clone()).await
    }
}

#[derive(Default)]
pub struct ItemMutations;

#[Object]
impl ItemMutations {
    /// Creates items, or merges the given fields into them.
    async fn items_set(
        &self,
        ctx: &Context<'_>,
        store_id: ID,
        #[graphql(desc = "One row for each item.")] items: Vec<ItemInput>,
        #[graphql(
            desc = "When the rows were true. A field that was set as of a later time is kept, and reported as STALE."
        )]
        as_of: Option<DateTime>,
        #[graphql(
            default,
            desc = "Accepts a price of zero, or one that changes fifty-fold. Those are otherwise PRICE_SUSPECT."
        )]
        force: bool,
        #[graphql(default, desc = "Answers as it otherwise would, and writes nothing.")] dry_run: bool,
    ) -> Result<ItemsPayload> {
        let mut found = None;
        let set = async {
            let store = found.insert(Session::of(ctx).store(Action::EditItems, &store_id).await?);
            let occasion = occasion(as_of, force, store.now())?;
            let rows = rows("items", items, ItemInput::parse)?;
            Ok(if dry_run {
                store.items().try_set(rows, occasion).await?
            } else {
                store.items().set(rows, occasion).await?
            })
        };
        let (accepted, batch) = attempt_rows("items", set).await?;
        let created = accepted.iter().filter(|(_, created)| *created).count();
        let ids = accepted.into_iter().map(|(id, _)| id).collect();
        Ok(ItemsPayload { batch, created, accepted: found.filter(|_| !dry_run).map(|store| (store, ids)) })
    }

    /// Their ESLs stay linked and show no price, with the problem ITEM_MISSING, until the item is created again.
    async fn items_delete(
        &self,
        ctx: &Context<'_>,
        store_id: ID,
        item_ids: Vec<ID>,
        #[graphql(desc = "When they were deleted. Fields that were set as of a later time are kept, and reported as \
                          STALE. It is remembered also for an item that has not arrived yet.")]
        as_of: Option<DateTime>,
    ) -> Result<BatchPayload> {
        let delete = async {
            let store = Session::of(ctx).store(Action::EditItems, &store_id).await?;
            Ok(store
                .items()
                .delete(rows("itemIds", item_ids, ItemId::parse)?, occasion(as_of, false, store.now())?.as_of)
                .await?)
        };
        batch("itemIds", delete).await
    }
}

pub fn occasion(as_of: Option<DateTime>, force: bool, now: Moment) -> Checked<Occasion> {
    Occasion { as_of: optional(as_of).at("asOf")?, force }.check(now)
}
