//! The table of an item's plain fields.
//!
//! A line in it gives a field its place in the stored record and in a change. With that it is checked, merged, deleted
//! and undone, and rules and designs can read it. The compiler then asks for it in the API's input and in the export.

use serde::{Deserialize, Deserializer, Serialize};

use super::checks::FieldValue;
use super::merge::Merge;
use super::{Offer, Properties};
use crate::Patch;
use crate::id::{ItemId, OfferId};
use crate::money::Decimal;
use crate::refusal::Checked;
use crate::scenarios::facts::Fact;

/// How a field depends on the others.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FieldKind {
    /// The field is set and undone independently of the others.
    Independent,
    /// The regular price.
    Price,
    /// The field says how much is in the package. These fields are undone together, and a change to one of them clears
    /// a unit price that a caller gave.
    Content,
    /// The field is valid only with the price and the net content for which it was given.
    UnitPrice,
    /// The field is valid only with the price for which it was given.
    PriorPrice,
}

impl FieldKind {
    /// Whether the field is cleared when the price that the shopper pays changes and the field is not sent with it.
    pub fn goes_with_the_price(self) -> bool {
        match self {
            Self::UnitPrice | Self::PriorPrice => true,
            Self::Independent | Self::Price | Self::Content => false,
        }
    }

    pub fn is_money(self) -> bool {
        self == Self::Price || self.goes_with_the_price()
    }
}

macro_rules! item_fields {
    ($($variant:ident: $name:literal, $field:ident: $type:ty, $kind:ident;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Field { $($variant),* }

        /// The values that callers have set for an item. In JSON they have the form of the API's `ItemInput`.
        #[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
        #[serde(default)]
        pub struct ItemFields {
            $(#[serde(rename = $name, skip_serializing_if = "FieldValue::is_unset")] pub $field: $type,)*
            #[serde(skip_serializing_if = "Properties::is_empty")]
            pub properties: Properties,
            #[serde(skip_serializing_if = "Vec::is_empty")]
            pub offers: Vec<Offer>,
        }

        /// A change to an item, in which `None` keeps a field. In JSON it has the form of the API's `ItemInput`.
        #[derive(Clone, Debug, Serialize, Deserialize)]
        #[serde(rename_all = "camelCase")]
        pub struct ItemPatch {
            pub item_id: ItemId,
            $(
                #[serde(rename = $name, default, skip_serializing_if = "Option::is_none", deserialize_with = "given")]
                pub $field: Option<$type>,
            )*
            #[serde(default, skip_serializing_if = "Option::is_none", deserialize_with = "given")]
            pub properties: Patch<Properties>,
            #[serde(default, skip_serializing_if = "Option::is_none")]
            pub offers: Option<Vec<Offer>>,
            /// This and `offers_remove` leave the item's other offers as they are.
            #[serde(default, skip_serializing_if = "Vec::is_empty")]
            pub offers_set: Vec<Offer>,
            #[serde(default, skip_serializing_if = "Vec::is_empty")]
            pub offers_remove: Vec<OfferId>,
            #[serde(default, skip_serializing_if = "Option::is_none")]
            pub tag: Option<String>,
        }

        impl Field {
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// Returns the field's name in the API, in rules and in the stored record.
            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => $name),* }
            }

            pub fn named(name: &str) -> Option<Self> {
                match name { $($name => Some(Self::$variant),)* _ => None }
            }

            pub fn kind(self) -> FieldKind {
                match self { $(Self::$variant => FieldKind::$kind),* }
            }
        }

        impl ItemFields {
            pub(crate) fn fact(&self, field: Field) -> Option<Fact<'_>> {
                match field { $(Field::$variant => self.$field.fact()),* }
            }

            pub(super) fn differs(&self, other: &Self, field: Field) -> bool {
                match field { $(Field::$variant => self.$field != other.$field),* }
            }

            pub(super) fn clear(&mut self, field: Field) {
                match field { $(Field::$variant => self.$field = Default::default()),* }
            }

            /// Returns whether the field has changed.
            pub(super) fn merge(&mut self, field: Field, patch: &ItemPatch, merge: &mut Merge) -> bool {
                match field { $(Field::$variant => merge.field($name, &mut self.$field, patch.$field.clone())),* }
            }
        }

        impl ItemPatch {
            /// A patch that changes nothing.
            pub fn new(item_id: ItemId) -> Self {
                Self {
                    item_id,
                    $($field: None,)*
                    properties: None,
                    offers: None,
                    offers_set: Vec::new(),
                    offers_remove: Vec::new(),
                    tag: None,
                }
            }

            pub(super) fn check_field(&self, field: Field) -> Checked<()> {
                match field { $(Field::$variant => self.$field.iter().try_for_each(FieldValue::check)),* }
            }

            /// Whether the patch gives the field a value. Clearing the field does not count.
            pub(super) fn gives(&self, field: Field) -> bool {
                match field { $(Field::$variant => self.$field.as_ref().is_some_and(|value| !value.is_unset())),* }
            }

            pub(super) fn set_as_in(&mut self, fields: &ItemFields, field: Field) {
                match field { $(Field::$variant => self.$field = Some(fields.$field.clone())),* }
            }
        }
    };
}

item_fields! {
    Name: "name", name: Option<String>, Independent;
    Price: "price", price: Option<Decimal>, Price;
    Gtin: "gtin", gtin: Option<String>, Independent;
    Codes: "codes", codes: Vec<String>, Independent;
    Quantity: "quantity", quantity: Option<Decimal>, Content;
    Unit: "unit", unit: Option<String>, Content;
    UnitPrice: "unitPrice", unit_price: Option<Decimal>, UnitPrice;
    PriorPrice: "priorPrice", prior_price: Option<Decimal>, PriorPrice;
}

impl Field {
    pub(super) fn of_kind(has_kind: impl Fn(FieldKind) -> bool) -> impl Iterator<Item = Self> {
        Self::ALL.iter().copied().filter(move |field| has_kind(field.kind()))
    }
}

/// Reads a key that is present as a change, even if its value is null.
fn given<'de, T: Deserialize<'de>, D: Deserializer<'de>>(value: D) -> Result<Option<T>, D::Error> {
    T::deserialize(value).map(Some)
}
