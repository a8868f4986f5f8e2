//! Gathers an item's barcodes from its rows. A bad barcode never stops the item's price from being imported.

use csv::StringRecord;
use shelfgraph_domain::id::ItemId;
use shelfgraph_domain::items::{ItemPatch, gtin};
use shelfgraph_domain::refusal::quoted;

use super::columns::CODES;
use crate::table::Shape;
use crate::{Remark, Role, cell};

/// The first GTIN becomes the one that is printed. Other GTINs and a store's own numbers become the item's `codes`, by
/// which a scanner finds it.
pub fn merge(
    patch: &mut ItemPatch,
    shape: &Shape,
    rows: &[(u64, StringRecord)],
    file_repeats_ids: bool,
    warnings: &mut Vec<Remark>,
) {
    let mut codes = Vec::new();
    let warned = warnings.len();
    for (number, row) in rows {
        for code in [Role::Gtin, CODES].into_iter().flat_map(|role| listed(shape, row, role)) {
            let cause = if cell::is_exponential(&code) {
                format!("a spreadsheet has turned the barcode into {code}; it is left out, so save that column as text")
            } else if !is_plausible(&code) && !shape.is_export {
                format!("{} is not a barcode; it is left out", quoted(&code))
            } else {
                codes.extend((!codes.contains(&code)).then_some(code));
                continue;
            };
            warnings.push(Remark { row: *number, message: cause });
        }
    }
    // The store's barcodes are kept, because they are better than the remains of a damaged list.
    if warnings.len() > warned && (codes.is_empty() || shape.is_export) {
        return;
    }
    let has = |role| shape.heading.at(role).is_some();
    if shape.is_export {
        let [gtin, codes] = [Role::Gtin, CODES].map(|role| has(role).then(|| listed(shape, &rows[0].1, role)));
        patch.gtin = gtin.map(|mut gtin| gtin.pop());
        patch.codes = codes;
    } else if has(Role::Gtin) || has(CODES) {
        let first_gtin = codes.iter().position(|code| gtin::is_valid(code));
        patch.gtin = has(Role::Gtin).then(|| first_gtin.map(|at| codes.remove(at)));
        // A file with one barcode for each item says nothing about the codes that the item has from other sources, so
        // those are kept.
        patch.codes = (file_repeats_ids || has(CODES) || !codes.is_empty()).then_some(codes);
    }
}

fn listed(shape: &Shape, row: &StringRecord, role: Role) -> Vec<String> {
    let Some(text) = shape.text(row, role) else { return Vec::new() };
    if shape.is_export {
        return serde_json::from_str(&text).ok().filter(|_| role == CODES).unwrap_or_else(|| vec![text.into()]);
    }
    let code = cell::code(&text);
    let whole = cell::without_zero_fraction(&code).unwrap_or(&code);
    let spaced = Some(whole.replace([' ', '-'], "")).filter(|digits| gtin::is_valid(digits));
    match spaced.or_else(|| cell::ungrouped(whole, &[',', '.', ' ', '\u{202f}', '\'', '’'])) {
        Some(digits) => vec![with_lost_zero(digits)],
        None if cell::is_exponential(&code) => vec![code.into()],
        None => {
            let parts = whole.split([',', ';', '|', ' ']).filter(|part| !part.trim_matches(['0', '-']).is_empty());
            parts.map(|part| with_lost_zero(part.to_owned())).collect()
        }
    }
}

fn is_plausible(code: &str) -> bool {
    code.contains(|c: char| c.is_ascii_digit()) && !cell::is_failure(code) && ItemId::parse(code).is_ok()
}

/// A UPC-A that was saved as a number has lost its leading zero.
fn with_lost_zero(code: String) -> String {
    Some(format!("0{code}")).filter(|padded| padded.len() == 12 && gtin::is_valid(padded)).unwrap_or(code)
}
