//! The starter designs for one item.

use serde_json::{Value, json};

use super::layout::Layout;
use crate::area::Area;
use crate::document::placed;

/// A reduction may only be announced if the price is below the prior price, which is the lowest of the 30 days before.
pub const IS_REDUCED: &str = "has(item.reduction)";
/// A multi-buy price must be lower than the sum of the single prices. A rule computes 3 × 0.10 inexactly, and the
/// margin keeps that result from counting as more than 0.30.
pub const IS_MULTI_BUY: &str = "item.multiBuyQuantity > 1 && double(item.multiBuyPrice) > 0.0 \
    && double(item.multiBuyPrice) + 0.00005 < double(item.multiBuyQuantity) * double(item.price)";

const ACCENT: [&str; 2] = ["red", "yellow"];

/// Each entry has a language, its words for "sold out", and its word for the "for" in "3 for".
const WORDS: [(&str, [&str; 2]); 11] = [
    ("da", ["Udsolgt", "for"]),
    ("de", ["Ausverkauft", "für"]),
    ("es", ["Agotado", "por"]),
    ("fi", ["Loppu", "kpl"]),
    ("fr", ["Épuisé", "pour"]),
    ("it", ["Esaurito", "per"]),
    ("nb", ["Utsolgt", "for"]),
    ("nl", ["Uitverkocht", "voor"]),
    ("pl", ["Wyprzedane", "za"]),
    ("pt", ["Esgotado", "por"]),
    ("sv", ["Slutsåld", "för"]),
];

/// Returns a CEL expression that gives a word in the store's language.
fn word(index: usize, english: &str) -> String {
    let choices = WORDS.map(|(language, words)| format!("'{language}': '{}'", words[index])).join(", ");
    format!("{{{choices}}}[?store.locale.split('-')[0]].orValue('{english}')")
}

pub fn regular(layout: &Layout) -> Vec<Value> {
    let rule = placed(Area { height: 1, ..layout.band }, json!({ "type": "rect", "fill": "black" }));
    let price = main_price(layout.band.inset(0, layout.margin), "item.price", "right", "black");
    around(layout, vec![rule, price])
}

pub fn promotion(layout: &Layout) -> Vec<Value> {
    let mut flag = flag(layout, "'−' + string(item.reductionPercent) + '%'");
    flag["when"] = "has(item.reductionPercent)".into();
    let earlier = aside(layout, json!({ "value": "item.priorPrice", "strike": true, "when": IS_REDUCED }));
    around(layout, [flag, earlier].into_iter().chain(on_a_plate(layout, "item.price")).collect())
}

pub fn multi_buy(layout: &Layout) -> Vec<Value> {
    let count = format!("number(item.multiBuyQuantity) + ' ' + {}", word(1, "for"));
    let elements = [flag(layout, &count)].into_iter().chain(on_a_plate(layout, "item.multiBuyPrice"));
    let offer =
        placed(layout.page, json!({ "type": "group", "when": IS_MULTI_BUY, "elements": Vec::from_iter(elements) }));
    around(layout, vec![offer, aside(layout, json!({ "value": "item.price", "prefix": "'1 × '" }))])
}

/// The sold-out label still shows the price, because some packages may still be on the shelf.
pub fn sold_out(layout: &Layout) -> Vec<Value> {
    let band = layout.band;
    let margin = layout.margin;
    let banner = Area { height: band.height * 9 / 20, ..band };
    let below = Area::between(band.x, banner.bottom() + margin, band.right(), band.bottom());
    let words = format!("has(params.soldOutText) ? params.soldOutText : {}", word(0, "Sold out"));
    around(layout, vec![badge(banner, &words, margin), main_price(below, "item.price", "right", "black")])
}

pub fn unit_price(area: Area, size: i32, align: &str) -> Value {
    let suffix = "' / ' + item.baseUnit";
    placed(area, json!({ "type": "price", "value": "item.unitPrice", "suffix": suffix, "size": size, "align": align }))
}

pub fn main_price(area: Area, value: &str, align: &str, color: &str) -> Value {
    let size = area.height * 9 / 8;
    let keys = json!({ "type": "price", "value": value, "size": size, "bold": true, "raisedCents": true,
        "align": align, "color": color });
    placed(area, keys)
}

/// Adds the elements that every label has above and below its band.
fn around(layout: &Layout, band: Vec<Value>) -> Vec<Value> {
    let Layout { name, name_size, small, .. } = *layout;
    let text = |area, value: &str, size: i32, align: &str| {
        placed(area, json!({ "type": "text", "value": value, "size": size, "align": align, "valign": "middle" }))
    };
    let name = placed(
        name,
        json!({ "type": "text", "value": "item.name", "size": name_size, "bold": true, "valign": "middle" }),
    );
    let detail = layout.detail.into_iter().flat_map(|area| {
        let brand = Area { width: area.width * 7 / 10, ..area };
        let contents = Area { x: brand.right(), width: area.width - brand.width, ..area };
        [
            text(brand, "item.brand", small, "left"),
            text(contents, "number(item.quantity) + ' ' + item.unit", small, "right"),
        ]
    });
    let barcode = layout
        .barcode
        .map(|area| placed(area, json!({ "type": "barcode", "value": "item.gtin", "symbology": "gtin" })));
    let align = if barcode.is_some() { "center" } else { "left" };
    let item_id = layout.item_id.map(|area| text(area, "item.itemId", (small * 2 / 3).max(9), align));
    let unit_price =
        unit_price(layout.unit_price, (layout.unit_price.height * 3 / 4).clamp(10, small * 13 / 10), "right");
    [name].into_iter().chain(detail).chain(band).chain([unit_price]).chain(barcode).chain(item_id).collect()
}

fn on_a_plate(layout: &Layout, value: &str) -> [Value; 2] {
    let Layout { plate, margin, .. } = *layout;
    let price = main_price(plate.inset(margin + 1, margin.min(plate.height / 8)), value, "center", "white");
    [placed(plate, json!({ "type": "rect", "fill": ACCENT, "radius": margin + 1 })), price]
}

fn flag(layout: &Layout, words: &str) -> Value {
    badge(layout.flag, words, layout.margin)
}

fn badge(area: Area, words: &str, margin: i32) -> Value {
    let whole = Area { x: 0, y: 0, ..area };
    let text = json!({ "type": "text", "value": words, "size": (area.height * 7 / 10).max(10), "minSize": 8,
        "maxLines": 1, "bold": true, "color": "white", "align": "center", "valign": "middle" });
    let plate = placed(whole, json!({ "type": "rect", "fill": "black", "radius": margin + 1 }));
    placed(area, json!({ "type": "group", "elements": [plate, placed(whole.inset(margin, 0), text)] }))
}

fn aside(layout: &Layout, mut keys: Value) -> Value {
    keys["type"] = "price".into();
    keys["size"] = (layout.aside.height * 4 / 5).max(10).into();
    keys["align"] = "center".into();
    placed(layout.aside, keys)
}
