//! Takes a change to an item back, field by field.

use super::{ItemFields, ItemPatch, Properties};
use crate::id::ItemId;

impl ItemFields {
    /// Undoes what went from `before` to `after`, but not in a field that has been changed again since.
    pub fn undoing(&self, item_id: ItemId, before: &Self, after: &Self) -> ItemPatch {
        fn back<T: PartialEq + Clone>([present, before, after]: [T; 3]) -> Option<T> {
            (before != after && present == after).then_some(before)
        }
        let all = [self, before, after];
        let property = |key: &String| {
            Some((key.clone(), back(all.map(|fields| fields.properties.get(key)))?.cloned().unwrap_or_default()))
        };
        let properties: Properties =
            before.properties.keys().chain(after.properties.keys()).filter_map(property).collect();
        let (quantity, unit) = back(all.map(|fields| (fields.quantity, fields.unit.clone()))).unzip();
        ItemPatch {
            name: back(all.map(|fields| fields.name.clone())),
            price: back(all.map(|fields| fields.price)),
            gtin: back(all.map(|fields| fields.gtin.clone())),
            codes: back(all.map(|fields| fields.codes.clone())),
            quantity,
            unit,
            offers: back(all.map(|fields| fields.offers.clone())),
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
