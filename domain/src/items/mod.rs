//! What a store sells, and at what price.

mod checks;
mod delete;
mod fields;
pub mod gtin;
mod merge;
mod offer;
mod patch;
mod price_record;
mod removals;
pub mod scan;
pub mod search;
#[cfg(test)]
mod tests;
mod undo;
mod unit;
mod view;

use std::cmp::Reverse;
use std::collections::BTreeMap;

use compact_str::CompactString;
use jiff::tz::TimeZone;
use serde::{Deserialize, Serialize};

use self::fields::FieldKind;
pub use self::fields::{Field, ItemFields, ItemPatch};
pub use self::offer::Offer;
pub use self::patch::{Merged, Occasion};
pub use self::price_record::PriceChange;
use self::price_record::PriceRecord;
pub use self::unit::exact_unit_price;
pub use self::view::ItemView;
use crate::id::check_id;
use crate::money::Decimal;
use crate::scenarios::facts::Fact;
use crate::time::Moment;

pub type Properties = serde_json::Map<String, serde_json::Value>;
/// When each field or property was last set. The times show whether a message is late or new.
pub type SetAt = BTreeMap<CompactString, Moment>;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Item {
    pub fields: ItemFields,
    set_at: SetAt,
    /// Properties and offers that were removed up to this moment may be missing from `set_at`.
    #[serde(skip_serializing_if = "Option::is_none")]
    forgotten_until: Option<Moment>,
    #[serde(skip_serializing_if = "Option::is_none")]
    deleted_at: Option<Moment>,
    /// Whether the item is deleted now. `deleted_at` is kept after the item returns, because a message that is older
    /// than the deletion is still late then.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    deleted: bool,
    prices: PriceRecord,
    /// The tag that the caller sent with the last change. While the tag is set, the same row would change nothing
    /// again.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tag: Option<String>,
    /// Whether this item is a stand-in for a stored record that cannot be read. The next change replaces that record.
    #[serde(skip)]
    pub is_unreadable: bool,
}

impl Item {
    pub fn unreadable() -> Self {
        Self { is_unreadable: true, ..Self::default() }
    }

    /// Returns every code of the item that a scanner may read, in the form in which codes are compared.
    pub fn scannable_codes(&self) -> Vec<String> {
        let mut codes: Vec<_> =
            self.fields.gtin.iter().chain(&self.fields.codes).map(|code| scan::comparable(code)).collect();
        // A GTIN is stored as it was sent, so that a bad GTIN does not block a price. So the codes are checked here.
        codes.retain(|code| check_id(code).is_ok());
        codes.sort();
        codes.dedup();
        codes
    }

    pub fn is_deleted(&self) -> bool {
        self.deleted
    }

    /// When the newest entry of the price history began.
    pub fn last_price_change(&self) -> Option<Moment> {
        self.prices.since()
    }

    /// Records the changes of price that offers have made by themselves since the item was last written.
    pub fn catch_up(&mut self, now: Moment, zone: &TimeZone) -> Vec<PriceChange> {
        let mut changes = Vec::new();
        while let Some(moment) = self.fields.next_change(self.prices.checked_at(), zone).filter(|&next| next <= now) {
            changes.extend(self.record_price(moment, None, zone));
        }
        changes
    }

    fn record_price(&mut self, now: Moment, as_of: Option<Moment>, zone: &TimeZone) -> Option<PriceChange> {
        let change = self.prices.record(self.fields.price_at(now, zone), now)?;
        // The given unit price and prior price belong to the price that has just ended. They are kept only if they are
        // newer than every part of the new price.
        let prices = self.set_at.iter().filter(|(key, _)| merge::bears_on_price(key)).map(|(_, &at)| at);
        let priced_at = as_of.map(|as_of| prices.fold(as_of, Moment::max));
        self.drop_figures(|set_at| priced_at.is_none_or(|priced_at| set_at <= Some(priced_at)));
        Some(change)
    }

    /// Clears the given unit price and prior price. For each, `lapses` decides this from the time at which it was set.
    pub fn drop_figures(&mut self, lapses: impl Fn(Option<Moment>) -> bool) {
        for field in Field::of_kind(FieldKind::goes_with_the_price) {
            if lapses(self.set_at.get(field.name()).copied()) {
                self.fields.clear(field);
            }
        }
    }
}

impl ItemFields {
    /// The length of all its plain fields that are texts.
    pub fn text_bytes(&self) -> usize {
        let length = |&field: &Field| if let Some(Fact::Text(text)) = self.fact(field) { text.len() } else { 0 };
        Field::ALL.iter().map(length).sum()
    }
    /// Returns the open offers in the order in which they are applied. The offer with the latest start is last, so it
    /// wins. Among offers with the same start, the one with the lowest price is last.
    fn open_offers(&self, now: Moment, zone: &TimeZone) -> Vec<&Offer> {
        let mut open: Vec<_> = self.offers.iter().filter(|offer| offer.period.is_open(now, zone)).collect();
        open.sort_by_key(|&offer| (offer.period.start(zone), Reverse(offer.price), &offer.id));
        open
    }

    fn price_at(&self, now: Moment, zone: &TimeZone) -> Option<Decimal> {
        self.open_offers(now, zone).iter().rev().find_map(|offer| offer.price).or(self.price)
    }

    fn next_change(&self, now: Moment, zone: &TimeZone) -> Option<Moment> {
        self.offers.iter().filter_map(|offer| offer.period.next_change(now, zone)).min()
    }
}
