//! Units of net content, and the price per kilogram, litre, metre or piece.

use rust_decimal::RoundingStrategy;

use crate::money::Decimal;

/// Returns the base unit in which a unit price is stated, and how many of `unit` make one base unit.
pub(super) fn base_of(unit: &str) -> Option<(&'static str, u32)> {
    Some(match unit.trim().to_lowercase().as_str() {
        "mg" => ("kg", 1_000_000),
        "g" => ("kg", 1_000),
        "kg" => ("kg", 1),
        "ml" => ("l", 1_000),
        "cl" => ("l", 100),
        "dl" => ("l", 10),
        "l" => ("l", 1),
        "mm" => ("m", 1_000),
        "cm" => ("m", 100),
        "m" => ("m", 1),
        "m2" | "m²" => ("m²", 1),
        "m3" | "m³" => ("m³", 1),
        "piece" | "pieces" | "pc" | "pcs" => ("piece", 1),
        _ => return None,
    })
}

/// Returns the unit price without rounding, or `None` if the unit is not known.
pub fn exact_unit_price(price: Decimal, quantity: Decimal, unit: &str) -> Option<Decimal> {
    price.checked_mul(base_of(unit)?.1.into())?.checked_div(quantity)
}

pub(super) fn unit_price(price: Decimal, quantity: Decimal, unit: &str, decimals: u32) -> Option<Decimal> {
    let exact = exact_unit_price(price, quantity, unit)?;
    let mut rounded = exact.round_dp_with_strategy(decimals, RoundingStrategy::MidpointAwayFromZero);
    rounded.rescale(decimals);
    Some(rounded)
}
