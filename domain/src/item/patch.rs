//! Merges a caller's change into an item, field by field, and guards its price.

use std::collections::{BTreeMap, HashSet};
use std::time::Duration;

use jiff::tz::TimeZone;
use serde::{Deserialize, Serialize};

use super::{Item, ItemFields, Offer, PriceChange, Properties};
use crate::Patch;
use crate::facts::ITEM_FIELDS;
use crate::id::{ItemId, check_id};
use crate::limits;
use crate::money::Decimal;
use crate::refusal::{At, Checked, Code, Refusal, at_most, each, quoted, short_text};
use crate::time::Moment;

const SUSPECT_FACTOR: u32 = 50;
const CLOCK_SKEW: Duration = Duration::from_mins(5);
const LARGEST_AMOUNT: i64 = 10_i64.pow(15);

#[serde_with::apply(
    Patch => #[serde(default, skip_serializing_if = "Option::is_none", with = "serde_with::rust::double_option")]
)]
#[derive(Clone, Debug, Serialize, Deserialize)]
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
    /// False if the item was already as asked. It may still have to be written, to remember `asOf`.
    pub changed: bool,
    pub price_changes: Vec<PriceChange>,
    /// The fields that were kept because they are newer than the change.
    pub stale: Vec<Refusal>,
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
        }
    }

    pub fn apply(self, present: Option<&Item>, occasion: Occasion, now: Moment, zone: &TimeZone) -> Checked<Merged> {
        self.check(zone)?;
        let mut item = present.cloned().unwrap_or_default();
        let is_new = present.is_none_or(Item::is_deleted);
        item.deleted = false;
        if let Some(deleted_at) = item.deleted_at
            && occasion.as_of.is_some_and(|as_of| as_of < deleted_at)
        {
            return Err(Refusal::new(Code::Stale, format!("the item was deleted later, at {deleted_at}")));
        }
        let mut price_changes = item.catch_up(now, zone);

        let Item { fields, set_at, .. } = &mut item;
        let mut merge = Merge { set_at, as_of: occasion.as_of, now, changed: is_new, stale: Vec::new() };
        let (price_before, offers_before) = (fields.price, fields.offers.clone());
        let content_before = (fields.quantity, fields.unit.clone());
        // Figures that come with a regular price are not those of an offer that lies over it.
        let is_for_regular_price = self.price.is_some() && self.offers.is_none();
        let figures_are_late =
            |field| merge.set_at.get(field).zip(occasion.as_of).is_some_and(|(&set_at, as_of)| as_of < set_at);
        let figures_are_late = figures_are_late("price") || figures_are_late("offers");
        merge.field("price", &mut fields.price, self.price);
        merge.field("offers", &mut fields.offers, self.offers);
        merge.field("name", &mut fields.name, self.name);
        merge.field("gtin", &mut fields.gtin, self.gtin);
        merge.field("codes", &mut fields.codes, self.codes);
        merge.field("quantity", &mut fields.quantity, self.quantity);
        merge.field("unit", &mut fields.unit, self.unit);
        merge.properties(&mut fields.properties, self.properties)?;
        if !occasion.force {
            check_plausible(fields, price_before, &offers_before)?;
        }
        if content_before != (fields.quantity, fields.unit.clone()) {
            fields.unit_price = None;
        }
        let figures_hold = !figures_are_late && (!is_for_regular_price || fields.price_at(now, zone) == fields.price);
        let Merge { changed, stale, .. } = merge;

        // Figures that go with a price are set after it, or its change would make them lapse.
        price_changes.extend(item.record_price(now, zone));
        let mut merge = Merge { set_at: &mut item.set_at, as_of: occasion.as_of, now, changed, stale };
        if figures_hold {
            merge.field("unitPrice", &mut item.fields.unit_price, self.unit_price);
            merge.field("priorPrice", &mut item.fields.prior_price, self.prior_price);
        }
        let Merge { changed, stale, .. } = merge;
        if !changed && present.is_some_and(|present| present.set_at == item.set_at) {
            return Ok(Merged { stale, ..Merged::default() });
        }
        Ok(Merged { item: Some(item), changed, price_changes, stale })
    }

    fn check(&self, zone: &TimeZone) -> Checked<()> {
        let amounts = [
            ("price", self.price),
            ("unitPrice", self.unit_price),
            ("priorPrice", self.prior_price),
            ("quantity", self.quantity),
        ];
        for (field, amount) in amounts {
            check_amount(amount.flatten()).at(field)?;
        }
        for (field, text) in [("name", &self.name), ("gtin", &self.gtin), ("unit", &self.unit)] {
            text.iter().flatten().try_for_each(|text| short_text(text)).at(field)?;
        }
        if let Some(codes) = &self.codes {
            at_most(codes.len(), limits::ITEM_CODES.get(), "codes").at("codes")?;
            each(codes, |code| check_id(code.trim())).at("codes")?;
        }
        self.properties.iter().flatten().try_for_each(check_properties).at("properties")?;
        self.offers.as_deref().map_or(Ok(()), |offers| check_offers(offers, zone)).at("offers")
    }
}

struct Merge<'a> {
    set_at: &'a mut BTreeMap<String, Moment>,
    as_of: Option<Moment>,
    now: Moment,
    changed: bool,
    stale: Vec<Refusal>,
}

impl Merge<'_> {
    fn field<T: PartialEq>(&mut self, name: &str, field: &mut T, given: Option<T>) {
        let Some(given) = given else { return };
        let differs = *field != given;
        if let (Some(as_of), Some(&set_at)) = (self.as_of, self.set_at.get(name))
            && as_of < set_at
        {
            let refusal = || Refusal::new(Code::Stale, format!("{name} was set later, as of {set_at}, and is kept"));
            self.stale.extend(differs.then(|| refusal().at(name)));
            return;
        }
        if let Some(moment) = self.as_of.or(differs.then_some(self.now)) {
            self.set_at.insert(name.to_owned(), moment);
        }
        if differs {
            *field = given;
            self.changed = true;
        }
    }

    /// Properties share `set_at` with the fields, whose names they cannot have.
    fn properties(&mut self, properties: &mut Properties, given: Patch<Properties>) -> Checked<()> {
        let Some(given) = given else { return Ok(()) };
        let all_null = || properties.keys().map(|key| (key.clone(), serde_json::Value::Null)).collect();
        let first_stale = self.stale.len();
        for (key, value) in given.unwrap_or_else(all_null) {
            let mut held = properties.remove(&key);
            self.field(&key, &mut held, Some(Some(value).filter(|value| !value.is_null())));
            properties.extend(held.map(|held| (key, held)));
        }
        self.stale[first_stale..].iter_mut().for_each(|refusal| refusal.path.insert(0, "properties".into()));
        check_properties(properties).at("properties")
    }
}

fn check_amount(amount: Option<Decimal>) -> Checked<()> {
    match amount {
        Some(amount) if amount < Decimal::ZERO => Err(Refusal::invalid(format!("{amount} is negative"))),
        Some(amount) if amount >= LARGEST_AMOUNT.into() => Err(Refusal::invalid(format!("{amount} is too large"))),
        _ => Ok(()),
    }
}

fn check_properties(properties: &Properties) -> Checked<()> {
    if let Some(key) = properties.keys().find(|key| ITEM_FIELDS.contains(&key.as_str())) {
        return Err(Refusal::invalid(format!("{} is a field of every item; choose another key", quoted(key))).at(key));
    }
    let bytes = serde_json::to_vec(properties).map_or(0, |json| json.len());
    at_most(bytes, limits::PROPERTIES_BYTES.get(), "bytes of properties")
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

/// Catches the slips that files and people make: a lost decimal point, or a zero for a blank.
fn check_plausible(fields: &ItemFields, price_before: Option<Decimal>, offers_before: &[Offer]) -> Checked<()> {
    let check = |price: Option<Decimal>, usual: Option<Decimal>| {
        let factor = Decimal::from(SUSPECT_FACTOR);
        let cause = match (price, usual.filter(|usual| !usual.is_zero())) {
            (Some(price), _) if price.is_zero() => "the price is zero".to_owned(),
            (Some(price), Some(usual)) if price >= usual * factor || usual >= price * factor => {
                format!("the price {price} differs {SUSPECT_FACTOR}-fold or more from {usual}")
            }
            _ => return Ok(()),
        };
        Err(Refusal::new(Code::PriceSuspect, format!("{cause}; send it with force if that is meant")).at("price"))
    };
    if fields.price != price_before {
        check(fields.price, price_before)?;
    }
    let was_accepted = |offer: &Offer| offers_before.iter().any(|old| old.id == offer.id && old.price == offer.price);
    each(&fields.offers, |offer| if was_accepted(offer) { Ok(()) } else { check(offer.price, fields.price) })
        .at("offers")?;
    Ok(())
}
