//! The numbers under a product's barcode.

/// Whether `code` is a GTIN-8, -12, -13 or -14 with the right check digit.
pub fn is_valid(code: &str) -> bool {
    let weighted = code.bytes().rev().zip([1, 3].into_iter().cycle());
    has_gtin_form(code) && weighted.map(|(digit, weight)| u32::from(digit - b'0') * weight).sum::<u32>() % 10 == 0
}

/// Pads a GTIN to 14 digits, and returns any other code unchanged.
pub fn padded(code: &str) -> String {
    if has_gtin_form(code) { format!("{code:0>14}") } else { code.to_owned() }
}

fn has_gtin_form(code: &str) -> bool {
    matches!(code.len(), 8 | 12..=14) && code.bytes().all(|byte| byte.is_ascii_digit())
}
