//! Takes a change to an item back, field by field.

use std::collections::BTreeSet;

use super::{Item, ItemFields, ItemPatch, Properties, SetAt};
use crate::id::ItemId;
use crate::jobs::rollback::back;
use crate::time::Moment;

impl Item {
    pub fn set_at(&self) -> &SetAt {
        &self.set_at
    }

    /// Dates what was set as of `undone` as it was `before`, so that the change before it can be undone in its turn.
    pub fn redate(&mut self, undone: Moment, before: &SetAt) {
        self.set_at.retain(|_, at| *at != undone);
        for (key, &at) in before {
            self.set_at.entry(key.clone()).and_modify(|held| *held = at.max(*held)).or_insert(at);
        }
    }
}

impl ItemFields {
    /// Whether something that went from `before` to `after` is not as it was before.
    pub fn keeps_part_of(&self, before: &Self, after: &Self) -> bool {
        fn is_kept<T: PartialEq>([present, before, after]: [T; 3]) -> bool {
            before != after && present != before
        }
        let all = [self, before, after];
        let mut keys = before.properties.keys().chain(after.properties.keys());
        let mut offers = before.offers.iter().chain(&after.offers);
        is_kept(all.map(|fields| &fields.name))
            || is_kept(all.map(|fields| fields.price))
            || is_kept(all.map(|fields| &fields.gtin))
            || is_kept(all.map(|fields| &fields.codes))
            || is_kept(all.map(|fields| (fields.quantity, &fields.unit)))
            || keys.any(|key| is_kept(all.map(|fields| fields.properties.get(key))))
            || offers.any(|offer| is_kept(all.map(|fields| fields.offers.iter().find(|it| it.id == offer.id))))
    }

    /// Undoes what went from `before` to `after`, but not in a field that has been changed again since.
    pub fn undoing(&self, item_id: ItemId, before: &Self, after: &Self) -> ItemPatch {
        let all = [self, before, after];
        let property = |key: &String| {
            Some((key.clone(), back(all.map(|fields| fields.properties.get(key)))?.cloned().unwrap_or_default()))
        };
        let properties: Properties =
            before.properties.keys().chain(after.properties.keys()).filter_map(property).collect();
        let prices = all.map(|it| it.price);
        let contents = all.map(|it| (it.quantity, it.unit.clone()));
        // Or the unit price would be that of one pack's price and another's content.
        let is_new_pack = prices[1] != prices[2] && contents[1] != contents[2];
        let may_go_back = !is_new_pack || (prices[0] == prices[2] && contents[0] == contents[2]);
        let (quantity, unit) = back(contents).filter(|_| may_go_back).unzip();
        let mut offers_set = Vec::new();
        let mut offers_remove = Vec::new();
        for id in BTreeSet::from_iter(before.offers.iter().chain(&after.offers).map(|offer| &offer.id)) {
            match back(all.map(|fields| fields.offers.iter().find(|offer| offer.id == *id))) {
                Some(Some(offer)) => offers_set.push(offer.clone()),
                Some(None) => offers_remove.push(id.clone()),
                None => {}
            }
        }
        ItemPatch {
            name: back(all.map(|fields| fields.name.clone())),
            price: back(prices).filter(|_| may_go_back),
            gtin: back(all.map(|fields| fields.gtin.clone())),
            codes: back(all.map(|fields| fields.codes.clone())),
            quantity,
            unit,
            offers_set,
            offers_remove,
            properties: Some(Some(properties)),
            // A unit price holds again with its price and content. A prior price does not, for there has been
            // another price since.
            unit_price: back(
                all.map(|fields| (fields.price, &fields.offers, fields.quantity, &fields.unit, fields.unit_price)),
            )
            .map(|(.., unit_price)| unit_price),
            prior_price: back(all.map(|fields| fields.prior_price))
                .filter(|_| (before.price, &before.offers) == (after.price, &after.offers)),
            ..ItemPatch::new(item_id)
        }
    }
}
