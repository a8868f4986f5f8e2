//! Deletes an item, so that the outcome is the same in whatever order the messages about it arrive.

use jiff::tz::TimeZone;

use super::merge::offer_key;
use super::{Field, Item, ItemFields, Merged};
use crate::id::ItemId;
use crate::refusal::{Checked, Code, Refusal, quoted};
use crate::time::Moment;

impl Item {
    /// Forgets everything that was set up to `as_of`. The price history is kept, and continues if the item returns. If
    /// `as_of` is given, the item does not have to exist yet.
    pub fn delete(
        id: &ItemId,
        present: Option<&Self>,
        as_of: Option<Moment>,
        now: Moment,
        zone: &TimeZone,
    ) -> Checked<Merged> {
        let mut item = match (present, as_of) {
            (None, None) => {
                return Err(Refusal::new(
                    Code::ItemNotFound,
                    format!("this store has no item {}", quoted(id.as_str())),
                ));
            }
            (Some(item), None) if item.deleted => return Ok(Merged::default()),
            (Some(item), _) => item.clone(),
            (None, _) => Self { deleted: true, ..Self::default() },
        };
        let mut price_changes = item.catch_up(now, zone);
        let before = (item.deleted, item.fields.clone());
        item.is_unreadable = false;
        item.deleted_at = item.deleted_at.max(as_of.or(Some(now)));
        item.set_at.retain(|_, set_at| as_of.is_some_and(|as_of| as_of < *set_at));
        item.fields.retain(|key| item.set_at.contains_key(key));
        item.deleted = item.set_at.is_empty();
        item.tag = None;
        let changed = before.0 != item.deleted || before.1 != item.fields;
        price_changes.extend(item.record_price(now, as_of, zone));
        let kept = |set_at| format!("the item was set later, as of {set_at}; what is newer than the deletion is kept");
        let stale = Vec::from_iter(item.set_at.values().max().map(|set_at| Refusal::new(Code::Stale, kept(set_at))));
        let states_the_price = item.deleted;
        Ok(Merged { item: Some(item), changed, price_changes, stale, states_the_price, rest_of_price_set_at: None })
    }
}

impl ItemFields {
    fn retain(&mut self, is_kept: impl Fn(&str) -> bool) {
        for &field in Field::ALL.iter().filter(|field| !is_kept(field.name())) {
            self.clear(field);
        }
        self.properties.retain(|key, _| is_kept(key));
        self.offers.retain(|offer| is_kept("offers") || is_kept(&offer_key(&offer.id)));
    }
}
