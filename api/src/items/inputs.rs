//! The inputs for items and offers.

use async_graphql::{ID, InputObject, MaybeUndefined};
use shelfgraph_domain::Patch;
use shelfgraph_domain::id::{ItemId, OfferId};
use shelfgraph_domain::items::{ItemPatch, Occasion, Offer};
use shelfgraph_domain::refusal::{At, Checked, each};
use shelfgraph_domain::time::{Moment, Period};

use crate::schema::scalars::{DateTime, Decimal, Json, StoreTime, list_patch, optional, patch, properties};

/// A new item, or a change to one.
#[derive(InputObject)]
pub struct ItemInput {
    item_id: ID,
    /// The product's name, as labels must show it.
    name: MaybeUndefined<String>,
    /// The regular price, which applies when no offer with a price is open.
    price: MaybeUndefined<Decimal>,
    /// The number of the product's barcode, which labels print. An invalid GTIN is stored, and causes a problem on each
    /// ESL that would print it.
    gtin: MaybeUndefined<String>,
    /// Other codes by which a scanner can identify the item.
    codes: MaybeUndefined<Vec<String>>,
    /// The net content: the quantity in one package, measured in `unit`.
    quantity: MaybeUndefined<Decimal>,
    /// The unit of `quantity`. The server computes a unit price for mg, g, kg, ml, cl, dl, l, mm, cm, m, m2, m3 and
    /// piece. It only stores any other unit.
    unit: MaybeUndefined<String>,
    /// Your own unit price, which replaces the computed one. It ends when the shopper's price changes and you do not
    /// send it again.
    unit_price: MaybeUndefined<Decimal>,
    /// Your own prior price, which replaces the one computed from the price history. It ends when the shopper's price
    /// changes and you do not send it again.
    prior_price: MaybeUndefined<Decimal>,
    /// Named values such as `brand`, which are merged key by key. A null value removes its key. Conditions and designs
    /// read them as `item.KEY`, so a key must not be the name of an item's field.
    properties: MaybeUndefined<Json>,
    /// Replaces all the item's offers. If several offers are open, the one that started last wins.
    offers: MaybeUndefined<Vec<OfferInput>>,
    /// Adds these offers, or replaces the offers with the same ids. Other offers stay. Do not combine it with `offers`.
    offers_set: Option<Vec<OfferInput>>,
    /// Removes the offers with these ids. Other offers stay. Do not combine it with `offers`.
    offers_remove: Option<Vec<ID>>,
    /// Your own marker for this row, such as its hash. `itemTags` returns it until something else changes the item, so
    /// an import can skip unchanged rows.
    tag: Option<String>,
}

/// A price or properties that override the item's own values for a period of time.
#[derive(InputObject)]
struct OfferInput {
    /// The id of the offer, which you choose. It must be unique only within the item.
    id: ID,
    /// The price while the offer is open. Leave it out for an offer that does not change the price.
    price: Option<Decimal>,
    /// Named values that override the item's properties while the offer is open.
    properties: Option<Json>,
    /// When the offer opens. Leave it out for an offer that is open immediately.
    from: Option<StoreTime>,
    /// The first moment at which the offer is no longer open. Leave it out for an offer that never ends.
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

pub fn occasion(as_of: Option<DateTime>, force: bool, now: Moment) -> Checked<Occasion> {
    Occasion { as_of: optional(as_of).at("asOf")?, force }.check(now)
}
