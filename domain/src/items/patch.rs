//! Merges a caller's change into an item, field by field, and guards its price.

use std::time::Duration;

use jiff::tz::TimeZone;

use super::checks::Before;
use super::fields::FieldKind;
use super::merge::{Merge, offer_key};
use super::{Field, Item, ItemPatch, Offer, PriceChange};
use crate::money::Decimal;
use crate::refusal::{At, Checked, Code, Refusal};
use crate::stores::StoreSettings;
use crate::time::Moment;

const CLOCK_SKEW: Duration = Duration::from_mins(5);

/// The options that apply to every row of one change.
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
    /// The item to save, or `None` if there is nothing to write.
    pub item: Option<Item>,
    /// This is false if the item already had the requested values. The item may still have to be written, to record
    /// when they were set.
    pub changed: bool,
    pub price_changes: Vec<PriceChange>,
    /// The fields that were kept because they are newer than the change.
    pub stale: Vec<Refusal>,
    /// Whether the change sets the item's price or offers, or deletes the item.
    pub states_the_price: bool,
    /// The oldest time at which a part of the price was set, among the parts that the change leaves out. The parts are
    /// the regular price, and the offers that have a price and have not ended.
    pub rest_of_price_set_at: Option<Moment>,
}

impl Merged {
    /// Whether the change ends the item's hold. It does if nothing that decides the price is older than the restore.
    pub fn ends_hold(&self, held_since: Moment) -> bool {
        self.states_the_price && self.rest_of_price_set_at.is_none_or(|set_at| held_since <= set_at)
    }
}

impl ItemPatch {
    /// Refuses amounts that are dated before the store's last change of currency, because they are in the old currency.
    pub fn check_currency(self, occasion: Occasion, store: &StoreSettings) -> Checked<Self> {
        match occasion.as_of.zip(store.currency_since) {
            Some((as_of, since)) if as_of < since && self.has_amounts() => {
                let currency = &store.currency;
                let cause =
                    format!("the store changed to {currency} later, at {since}; send the amounts in {currency}");
                Err(Refusal::new(Code::Stale, cause))
            }
            _ => Ok(self),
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
        let figures_are_late = merge.is_late_for_a_price();
        fields.merge(Field::Price, &self, &mut merge);
        merge.offers(&mut fields.offers, &self, zone)?;
        let speaks_of_offers = self.offers.is_some() || !self.offers_set.is_empty() || !self.offers_remove.is_empty();
        let states_the_price = merge.stale.is_empty() && (self.price.is_some() || speaks_of_offers);
        for field in Field::of_kind(|kind| !kind.is_money()) {
            if fields.merge(field, &self, &mut merge) && field.kind() == FieldKind::Content {
                fields.clear(Field::UnitPrice);
            }
        }
        merge.properties(&mut fields.properties, self.properties.take())?;
        merge.existence();
        fields.check_size(present.map(|present| &present.fields))?;
        if !occasion.force {
            self.check_plausible(fields, &before)?;
        }

        let figures_hold = !figures_are_late && self.speaks_of(fields.price_at(now, zone));
        let Merge { changed, stale, .. } = merge;

        // The unit price and prior price are set after the price. Otherwise, the change of price would clear them.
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
        for field in Field::of_kind(FieldKind::goes_with_the_price).filter(|_| figures_hold) {
            item.fields.merge(field, &self, &mut merge);
        }
        let Merge { changed, stale, .. } = merge;
        item.forget_old_removals(now);
        let rest_of_price_set_at = self.rest_of_price_set_at(&item, now, zone);
        if changed || self.tag.is_some() {
            // The unit price and prior price are cleared when an offer opens or closes. The same row would then change
            // the item again, so its tag must not be kept.
            let has_figures = Field::of_kind(FieldKind::goes_with_the_price).any(|field| self.gives(field));
            let lasts = !has_figures || (figures_hold && item.fields.next_change(now, zone).is_none());
            item.tag = self.tag.filter(|_| stale.is_empty() && lasts);
        }
        let is_as_stored = |present: &Item| {
            present.set_at == item.set_at && present.forgotten_until == item.forgotten_until && present.tag == item.tag
        };
        if !changed && present.is_some_and(is_as_stored) {
            return Ok(Merged { stale, states_the_price, rest_of_price_set_at, ..Merged::default() });
        }
        Ok(Merged { item: Some(item), changed, price_changes, stale, states_the_price, rest_of_price_set_at })
    }

    fn rest_of_price_set_at(&self, item: &Item, now: Moment, zone: &TimeZone) -> Option<Moment> {
        let set_at = |key: &str| item.set_at.get(key).copied().unwrap_or(Moment(0));
        let is_left_out = |offer: &&Offer| {
            self.offers.is_none()
                && self.offers_set.iter().all(|given| given.id != offer.id)
                && offer.price.is_some()
                && offer.period.until.is_none_or(|until| now < until.in_zone(zone))
        };
        let offers = item.fields.offers.iter().filter(is_left_out);
        let regular = (self.price.is_none() && item.fields.price.is_some()).then(|| set_at("price"));
        offers.map(|offer| set_at(&offer_key(&offer.id)).max(set_at("offers"))).chain(regular).min()
    }

    /// Whether the patch contains an amount of money. An amount is valid in one currency only.
    pub fn has_amounts(&self) -> bool {
        Field::of_kind(FieldKind::is_money).any(|field| self.gives(field))
            || self.offers.iter().flatten().chain(&self.offers_set).any(|offer| offer.price.is_some())
    }

    /// Whether the patch's unit price and prior price belong to `paid`, the price that the shopper pays now.
    fn speaks_of(&self, paid: Option<Decimal>) -> bool {
        let mut prices =
            self.price.into_iter().chain(self.offers_set.iter().filter_map(|offer| offer.price).map(Some)).peekable();
        self.offers.is_some() || prices.peek().is_none() || prices.any(|price| price == paid)
    }
}
