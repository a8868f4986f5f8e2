//! Undoes a change to an item, field by field.

use std::collections::BTreeSet;

use super::fields::FieldKind;
use super::{Field, Item, ItemFields, ItemPatch, Properties, SetAt};
use crate::id::ItemId;
use crate::jobs::rollback::back;
use crate::time::Moment;

impl Item {
    pub fn set_at(&self) -> &SetAt {
        &self.set_at
    }

    /// Gives the values that were set at `undone` their times from `before`, so that the previous change can be undone
    /// too.
    pub fn redate(&mut self, undone: Moment, before: &SetAt) {
        self.set_at.retain(|_, at| *at != undone);
        for (key, &at) in before {
            self.set_at.entry(key.clone()).and_modify(|held| *held = at.max(*held)).or_insert(at);
        }
    }
}

impl ItemFields {
    /// Returns the parts of `self` and `after` that an undo needs. A property that is the same in both is left out,
    /// because it may be large.
    pub fn for_undo(&self, after: &Self) -> [Self; 2] {
        [(self, after), (after, self)].map(|(fields, other)| {
            let mut kept = fields.clone();
            kept.properties.retain(|key, value| other.properties.get(key) != Some(value));
            kept
        })
    }

    /// Whether any value that changed from `before` to `after` still differs from `before`.
    pub fn keeps_part_of(&self, before: &Self, after: &Self) -> bool {
        fn is_kept<T: PartialEq>([present, before, after]: [T; 3]) -> bool {
            before != after && present != before
        }
        let all = [self, before, after];
        let mut keys = before.properties.keys().chain(after.properties.keys());
        let mut offers = before.offers.iter().chain(&after.offers);
        let is_field_kept = |&field: &Field| match field.kind() {
            FieldKind::Independent | FieldKind::Price => before.differs(after, field) && self.differs(before, field),
            FieldKind::Content => {
                before.differs_in(after, FieldKind::Content) && self.differs_in(before, FieldKind::Content)
            }
            FieldKind::UnitPrice | FieldKind::PriorPrice => false,
        };
        Field::ALL.iter().any(is_field_kept)
            || keys.any(|key| is_kept(all.map(|fields| fields.properties.get(key))))
            || offers.any(|offer| is_kept(all.map(|fields| fields.offers.iter().find(|it| it.id == offer.id))))
    }

    /// Returns the patch that undoes the change from `before` to `after`. It skips fields that have changed again
    /// since.
    pub fn undoing(&self, item_id: ItemId, before: &Self, after: &Self) -> ItemPatch {
        let all = [self, before, after];
        let property = |key: &String| {
            Some((key.clone(), back(all.map(|fields| fields.properties.get(key)))?.cloned().unwrap_or_default()))
        };
        let properties: Properties =
            before.properties.keys().chain(after.properties.keys()).filter_map(property).collect();

        let mut offers_set = Vec::new();
        let mut offers_remove = Vec::new();
        for id in BTreeSet::from_iter(before.offers.iter().chain(&after.offers).map(|offer| &offer.id)) {
            match back(all.map(|fields| fields.offers.iter().find(|offer| offer.id == *id))) {
                Some(Some(offer)) => offers_set.push(offer.clone()),
                Some(None) => offers_remove.push(id.clone()),
                None => {}
            }
        }
        let mut patch =
            ItemPatch { offers_set, offers_remove, properties: Some(Some(properties)), ..ItemPatch::new(item_id) };
        for &field in Field::ALL.iter().filter(|&&field| self.may_go_back(field, before, after)) {
            patch.set_as_in(before, field);
        }
        patch
    }

    fn may_go_back(&self, field: Field, before: &Self, after: &Self) -> bool {
        let is_last_change = |differs: &dyn Fn(&Self, &Self) -> bool| differs(before, after) && !differs(self, after);
        let pack = [FieldKind::Price, FieldKind::Content];
        let packs_differ = |a: &Self, b: &Self| pack.iter().any(|&kind| a.differs_in(b, kind));
        match field.kind() {
            FieldKind::Independent => is_last_change(&|a, b| a.differs(b, field)),
            // The price and content of a new package are undone together. Otherwise, the unit price would be computed
            // from the price of one package and the content of another.
            _ if pack.contains(&field.kind()) && pack.iter().all(|&kind| before.differs_in(after, kind)) => {
                is_last_change(&packs_differ)
            }
            kind @ (FieldKind::Price | FieldKind::Content) => is_last_change(&|a, b| a.differs_in(b, kind)),
            // A unit price becomes valid again when its price and content are restored.
            FieldKind::UnitPrice => {
                is_last_change(&|a, b| a.differs(b, field) || packs_differ(a, b) || a.offers != b.offers)
            }
            // A prior price does not become valid again after a change of price, because the item has had another price
            // since.
            FieldKind::PriorPrice => {
                is_last_change(&|a, b| a.differs(b, field))
                    && (before.price, &before.offers) == (after.price, &after.offers)
            }
        }
    }

    fn differs_in(&self, other: &Self, kind: FieldKind) -> bool {
        Field::of_kind(|its_kind| its_kind == kind).any(|field| self.differs(other, field))
    }
}
