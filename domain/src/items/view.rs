//! An item as a shopper sees it at one moment, with its open offers applied.

use std::borrow::Cow;

use super::{Item, ItemFields, Properties, unit};
use crate::money::Decimal;
use crate::stores::Store;
use crate::time::Moment;

#[derive(Clone, Debug)]
pub struct ItemView<'a> {
    pub fields: &'a ItemFields,
    pub price: Option<Decimal>,
    pub prior_price: Option<Decimal>,
    pub unit_price: Option<Decimal>,
    pub base_unit: Option<&'static str>,
    pub properties: Cow<'a, Properties>,
    pub next_change: Option<Moment>,
}

impl Item {
    pub fn view(&self, now: Moment, store: &Store) -> ItemView<'_> {
        let fields = &self.fields;
        let zone = &store.zone;
        let mut present = Cow::Borrowed(self);
        if !fields.offers.is_empty() {
            present.to_mut().catch_up(now, zone);
            // A change of time zone may have moved an offer's start to before the last check.
            present.to_mut().record_price(now, None, zone);
        }
        let mut properties = Cow::Borrowed(&fields.properties);
        for offer in fields.open_offers(now, zone) {
            properties.to_mut().extend(offer.properties.clone());
        }
        let price = fields.price_at(now, zone);
        let base = fields.unit.as_deref().and_then(unit::base_of);
        let worked_out = || unit::unit_price(price?, fields.quantity?, fields.unit.as_deref()?, store.money.decimals());
        let spans_currencies = store.settings.currency_since.is_some_and(|since| present.prices.looks_back_past(since));
        ItemView {
            fields,
            price,
            prior_price: present.fields.prior_price.or(present.prices.prior_price().filter(|_| !spans_currencies)),
            unit_price: present.fields.unit_price.or_else(worked_out),
            base_unit: base.map(|(name, _)| name),
            properties,
            next_change: fields.next_change(now, zone),
        }
    }
}

impl ItemView<'_> {
    /// Returns how far the price is below the prior price. If it is not below, no reduction may be announced.
    pub fn reduction(&self) -> Option<Decimal> {
        Some(self.prior_price? - self.price?).filter(|reduction| *reduction > Decimal::ZERO)
    }

    /// Returns the reduction in percent, rounded down so that it never promises too much. Less than 1% gives `None`.
    pub fn reduction_percent(&self) -> Option<i64> {
        let percent = self.reduction()?.checked_mul(Decimal::ONE_HUNDRED)?.checked_div(self.prior_price?)?;
        i64::try_from(percent.floor()).ok().filter(|&percent| percent > 0)
    }
}
