//! Merges a caller's change into an item, field by field, and guards its price.

use std::time::Duration;

use jiff::tz::TimeZone;
use serde::{Deserialize, Serialize};

use super::checks::Before;
use super::merge::Merge;
use super::{Item, Offer, PriceChange, Properties};
use crate::Patch;
use crate::id::{ItemId, OfferId};
use crate::money::Decimal;
use crate::refusal::{At, Checked, Code, Refusal};
use crate::time::Moment;

const CLOCK_SKEW: Duration = Duration::from_mins(5);

/// In JSON it has the form of the API's `ItemInput`.
#[serde_with::apply(
    Patch => #[serde(default, skip_serializing_if = "Option::is_none", with = "serde_with::rust::double_option")],
    Option => #[serde(default, skip_serializing_if = "Option::is_none")],
    Vec => #[serde(default, skip_serializing_if = "Vec::is_empty")]
)]
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ItemPatch {
    pub item_id: ItemId,
    pub name: Patch<String>,
    pub price: Patch<Decimal>,
    pub gtin: Patch<String>,
    pub codes: Option<Vec<String>>,
    pub quantity: Patch<Decimal>,
    pub unit: Patch<String>,
    pub unit_price: Patch<Decimal>,
    pub prior_price: Patch<Decimal>,
    pub properties: Patch<Properties>,
    pub offers: Option<Vec<Offer>>,
    /// These two leave the item's other offers as they are.
    pub offers_set: Vec<Offer>,
    pub offers_remove: Vec<OfferId>,
    pub tag: Option<String>,
}

/// What holds for every row of one change.
#[derive(Clone, Copy, Debug)]
pub struct Occasion {
    pub as_of: Option<Moment>,
    pub force: bool,
}

impl Occasion {
    pub fn check(self, now: Moment) -> Checked<Self> {
        match self.as_of {
            Some(as_of) if as_of > now + CLOCK_SKEW => {
                Err(Refusal::invalid(format!("{as_of} is in the future; send a later price as an offer")).at("asOf"))
            }
            _ => Ok(self),
        }
    }
}

#[derive(Debug, Default)]
pub struct Merged {
    /// `None` if there is nothing to write.
    pub item: Option<Item>,
    /// False if the item was already as asked. It may still have to be written, to remember when it was set.
    pub changed: bool,
    pub price_changes: Vec<PriceChange>,
    /// The fields that were kept because they are newer than the change.
    pub stale: Vec<Refusal>,
    /// The change has said what the item costs, or that it is gone. That ends the item's hold after a restore.
    pub states_the_price: bool,
}

impl ItemPatch {
    /// It changes nothing.
    pub fn new(item_id: ItemId) -> Self {
        Self {
            item_id,
            name: None,
            price: None,
            gtin: None,
            codes: None,
            quantity: None,
            unit: None,
            unit_price: None,
            prior_price: None,
            properties: None,
            offers: None,
            offers_set: Vec::new(),
            offers_remove: Vec::new(),
            tag: None,
        }
    }

    pub fn apply(
        mut self,
        present: Option<&Item>,
        occasion: Occasion,
        now: Moment,
        zone: &TimeZone,
    ) -> Checked<Merged> {
        self.check(zone)?;
        let mut item = present.cloned().unwrap_or_default();
        let is_new = present.is_none_or(|present| present.deleted || present.is_unreadable);
        item.is_unreadable = false;
        item.deleted = false;
        if let Some(deleted_at) = item.deleted_at
            && occasion.as_of.is_some_and(|as_of| as_of < deleted_at)
        {
            return Err(Refusal::new(Code::Stale, format!("the item was deleted later, at {deleted_at}")));
        }
        let mut price_changes = item.catch_up(now, zone);

        let forgotten_until = item.forgotten_until;
        let Item { fields, set_at, .. } = &mut item;
        let mut merge = Merge {
            set_at,
            forgotten_until,
            is_new_item: is_new,
            as_of: occasion.as_of,
            now,
            changed: is_new,
            stale: Vec::new(),
        };
        let before = Before { price: fields.price, paid: fields.price_at(now, zone), offers: fields.offers.clone() };
        let content_before = (fields.quantity, fields.unit.clone());
        let figures_are_late = merge.is_late_for_a_price();
        merge.field("price", &mut fields.price, self.price);
        merge.offers(&mut fields.offers, &self, zone)?;
        let gives_offers = self.offers.is_some() || !self.offers_set.is_empty();
        let states_the_price =
            merge.stale.is_empty() && (self.price.is_some() || (gives_offers && fields.price.is_none()));
        merge.field("name", &mut fields.name, self.name.take());
        merge.field("gtin", &mut fields.gtin, self.gtin.take());
        merge.field("codes", &mut fields.codes, self.codes.take());
        merge.field("quantity", &mut fields.quantity, self.quantity);
        merge.field("unit", &mut fields.unit, self.unit.take());
        merge.properties(&mut fields.properties, self.properties.take())?;
        merge.existence();
        fields.check_size(present.map(|present| &present.fields))?;
        if !occasion.force {
            self.check_plausible(fields, &before)?;
        }
        if content_before != (fields.quantity, fields.unit.clone()) {
            fields.unit_price = None;
        }
        let figures_hold = !figures_are_late && self.speaks_of(fields.price_at(now, zone));
        let Merge { changed, stale, .. } = merge;

        // Figures that go with a price are set after it, or its change would make them lapse.
        price_changes.extend(item.record_price(now, occasion.as_of, zone));
        let mut merge = Merge {
            set_at: &mut item.set_at,
            forgotten_until,
            is_new_item: is_new,
            as_of: occasion.as_of,
            now,
            changed,
            stale,
        };
        if figures_hold {
            merge.field("unitPrice", &mut item.fields.unit_price, self.unit_price);
            merge.field("priorPrice", &mut item.fields.prior_price, self.prior_price);
        }
        let Merge { changed, stale, .. } = merge;
        item.forget_old_removals(now);
        if changed || self.tag.is_some() {
            // Figures lapse when an offer opens or closes, and then the same row has something to say again.
            let has_figures = self.unit_price.flatten().or(self.prior_price.flatten()).is_some();
            let lasts = !has_figures || (figures_hold && item.fields.next_change(now, zone).is_none());
            item.tag = self.tag.filter(|_| stale.is_empty() && lasts);
        }
        let is_as_stored = |present: &Item| {
            present.set_at == item.set_at && present.forgotten_until == item.forgotten_until && present.tag == item.tag
        };
        if !changed && present.is_some_and(is_as_stored) {
            return Ok(Merged { stale, states_the_price, ..Merged::default() });
        }
        Ok(Merged { item: Some(item), changed, price_changes, stale, states_the_price })
    }

    /// Whether it gives an amount of money, which means something in one currency only.
    pub fn has_amounts(&self) -> bool {
        [self.price, self.unit_price, self.prior_price].iter().any(|amount| amount.flatten().is_some())
            || self.offers.iter().flatten().chain(&self.offers_set).any(|offer| offer.price.is_some())
    }

    /// Whether the unit and prior price that it gives are those of what the shopper pays now.
    fn speaks_of(&self, paid: Option<Decimal>) -> bool {
        let mut prices =
            self.price.into_iter().chain(self.offers_set.iter().filter_map(|offer| offer.price).map(Some)).peekable();
        self.offers.is_some() || prices.peek().is_none() || prices.any(|price| price == paid)
    }
}
