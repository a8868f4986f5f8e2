//! What a change to an item may say, and which prices are suspect.

use std::collections::HashSet;

use jiff::tz::TimeZone;

use super::{Field, ItemFields, ItemPatch, Offer, Properties};
use crate::id::check_id;
use crate::money::Decimal;
use crate::refusal::{At, Checked, Code, Refusal, at_most, each, quoted, short_text};
use crate::scenarios::facts::{Fact, List, is_item_field};
use crate::{limits, properties};

const SUSPECT_FACTOR: u32 = 50;
const LARGEST_AMOUNT: i64 = 10_i64.pow(15);

/// An item's prices before a change.
pub(super) struct Before {
    pub price: Option<Decimal>,
    pub paid: Option<Decimal>,
    pub offers: Vec<Offer>,
}

/// A type that a field of an item can have.
pub(super) trait FieldValue {
    fn is_unset(&self) -> bool;

    fn check(&self) -> Checked<()>;

    /// How rules and designs see the value.
    fn fact(&self) -> Option<Fact<'_>>;
}

impl FieldValue for Option<String> {
    fn is_unset(&self) -> bool {
        self.is_none()
    }

    fn check(&self) -> Checked<()> {
        self.iter().try_for_each(|text| short_text(text))
    }

    fn fact(&self) -> Option<Fact<'_>> {
        self.as_deref().map(Fact::Text)
    }
}

impl FieldValue for Option<Decimal> {
    fn is_unset(&self) -> bool {
        self.is_none()
    }

    fn check(&self) -> Checked<()> {
        check_amount(*self)
    }

    fn fact(&self) -> Option<Fact<'_>> {
        self.map(Fact::Decimal)
    }
}

/// A list of codes.
impl FieldValue for Vec<String> {
    fn is_unset(&self) -> bool {
        self.is_empty()
    }

    fn check(&self) -> Checked<()> {
        at_most(self.len(), limits::ITEM_CODES.get(), "codes")?;
        each(self, |code| check_id(code.trim())).map(drop)
    }

    fn fact(&self) -> Option<Fact<'_>> {
        Some(Fact::List(List::Texts(self)))
    }
}

impl ItemPatch {
    pub(super) fn check(&self, zone: &TimeZone) -> Checked<()> {
        for &field in Field::ALL {
            self.check_field(field).at(field.name())?;
        }
        self.properties.iter().flatten().try_for_each(check_properties).at("properties")?;
        self.tag.iter().try_for_each(|tag| check_id(tag)).at("tag")?;
        self.offers.as_deref().map_or(Ok(()), |offers| check_offers(offers, zone)).at("offers")?;
        check_offers(&self.offers_set, zone).at("offersSet")?;
        at_most(self.offers_remove.len(), limits::ITEM_OFFERS.get(), "offers").at("offersRemove")?;
        if self.offers.is_some() && self.offers_set.len() + self.offers_remove.len() > 0 {
            let cause = "offers replaces them all, so leave out either that or offersSet and offersRemove";
            return Err(Refusal::invalid(cause).at("offers"));
        }
        match self.offers_set.iter().find(|offer| self.offers_remove.contains(&offer.id)) {
            Some(Offer { id, .. }) => {
                Err(Refusal::invalid(format!("the offer {id} is both set and removed")).at("offersRemove"))
            }
            None => Ok(()),
        }
    }

    /// Refuses prices that look like common mistakes, such as a lost decimal point, or a zero in place of an empty
    /// value.
    pub(super) fn check_plausible(&self, fields: &ItemFields, before: &Before) -> Checked<()> {
        if fields.price != before.price {
            check_price(fields.price, before.price.or(before.paid)).at("price")?;
        }
        // A prior price of zero announces no reduction, so it is not a reason to refuse the new price.
        let prior = self.prior_price.flatten().filter(|&prior| !prior.is_zero() && Some(prior) != fields.prior_price);
        let offered = || fields.offers.iter().filter_map(|offer| offer.price).max();
        check_price(prior, self.price.flatten().or(fields.price).or_else(offered)).at("priorPrice")?;
        let check = |offer: &Offer| {
            let is_in = |offers: &[Offer]| offers.iter().any(|held| held.id == offer.id && held.price == offer.price);
            let is_news = is_in(&fields.offers) && !is_in(&before.offers);
            if is_news { check_price(offer.price, fields.price.or(before.paid)).at("price") } else { Ok(()) }
        };
        each(self.offers.iter().flatten(), check).at("offers")?;
        each(&self.offers_set, check).at("offersSet")?;
        Ok(())
    }
}

impl ItemFields {
    /// Checks the item's size. An item that is already over the limit may keep its size, so that its next price is not
    /// refused.
    pub(super) fn check_size(&self, before: Option<&Self>) -> Checked<()> {
        // An item's own properties have a limit of their own, and most items have little else.
        if self.codes.is_empty() && self.offers.iter().all(|offer| offer.properties.is_empty()) {
            return Ok(());
        }
        let bytes = self.bulk();
        let what = "bytes of properties, offers' properties and codes in one item";
        match at_most(bytes, limits::ITEM_BYTES.get(), what) {
            Err(refusal) if before.is_none_or(|before| before.bulk() < bytes) => Err(refusal),
            _ => Ok(()),
        }
    }

    /// Returns the bytes of the item's properties, its offers' properties and its codes. The other parts of an item are
    /// not counted, because they are short and their number is fixed.
    fn bulk(&self) -> usize {
        let all = self.offers.iter().map(|offer| &offer.properties).chain([&self.properties]);
        let properties = all.filter(|properties| !properties.is_empty()).map(properties::size);
        properties.chain(self.codes.iter().map(String::len)).sum()
    }
}

fn check_amount(amount: Option<Decimal>) -> Checked<()> {
    match amount {
        Some(amount) if amount < Decimal::ZERO => Err(Refusal::invalid(format!("{amount} is negative"))),
        Some(amount) if amount >= LARGEST_AMOUNT.into() => Err(Refusal::invalid(format!("{amount} is too large"))),
        _ => Ok(()),
    }
}

pub(super) fn check_properties(properties: &Properties) -> Checked<()> {
    if let Some(key) = properties.keys().find(|key| is_item_field(key)) {
        return Err(Refusal::invalid(format!("{} is a field of every item; choose another key", quoted(key))).at(key));
    }
    properties::check_size(properties)
}

fn check_offers(offers: &[Offer], zone: &TimeZone) -> Checked<()> {
    at_most(offers.len(), limits::ITEM_OFFERS.get(), "offers")?;
    let mut ids = HashSet::new();
    each(offers, |offer| {
        if !ids.insert(&offer.id) {
            return Err(Refusal::invalid(format!("two offers have the id {}", offer.id)).at("id"));
        }
        check_amount(offer.price).at("price")?;
        check_properties(&offer.properties).at("properties")?;
        offer.period.check(zone).at("until")
    })?;
    Ok(())
}

fn check_price(price: Option<Decimal>, usual: Option<Decimal>) -> Checked<()> {
    let factor = Decimal::from(SUSPECT_FACTOR);
    let cause = match (price, usual.filter(|usual| !usual.is_zero())) {
        (Some(price), _) if price.is_zero() => "the price is zero".to_owned(),
        (Some(price), Some(usual)) if price >= usual * factor || usual >= price * factor => {
            format!("the price {price} differs {SUSPECT_FACTOR}-fold or more from {usual}")
        }
        _ => return Ok(()),
    };
    Err(Refusal::new(Code::PriceSuspect, format!("{cause}; force it if that is meant")))
}
