//! The starter design for several items: a list, whose rows are as large as their number allows.

use serde_json::{Value, json};

use super::layout::{Layout, line};
use super::single_item::{main_price, unit_price};
use crate::area::Area;
use crate::document::placed;

const LOWEST_ROW: i32 = 24;

pub fn list(layout: &Layout) -> Vec<Value> {
    let page = layout.page;
    let counts = Vec::from_iter([2, 3, 4, 6, 8].into_iter().filter(|rows| page.height / rows >= LOWEST_ROW));
    let repeat = |(index, &rows): (usize, &i32)| {
        let more_than = index.checked_sub(1).map(|fewer| format!("has(items[{}].itemId)", counts[fewer]));
        // The longest list accepts any number of items, so that too many items cause a problem and never a blank label.
        let at_most = (index + 1 < counts.len()).then(|| format!("!has(items[{rows}].itemId)"));
        let when = Vec::from_iter(more_than.into_iter().chain(at_most)).join(" && ");
        let elements = row(Area { height: page.height / rows, ..page }, layout);
        placed(page, json!({ "type": "repeat", "rows": rows, "when": when, "elements": elements }))
    };
    counts.iter().enumerate().map(repeat).collect()
}

fn row(cell: Area, layout: &Layout) -> Vec<Value> {
    let inner = Area { height: cell.height - 1, ..cell }.inset(layout.margin, cell.height / 16);
    let small = (cell.height / 5).clamp(9, layout.small);
    let left = Area { width: inner.width * 3 / 5, ..inner };
    let name = Area { height: left.height - line(small).min(left.height / 2), ..left };
    let below = Area::between(left.x, name.bottom(), left.right(), left.bottom());
    let price = Area::between(left.right() + layout.margin, inner.y, inner.right(), inner.bottom());
    let size = (name.height * 2 / 3).clamp(10, layout.name_size);
    vec![
        placed(name, json!({ "type": "text", "value": "item.name", "size": size, "bold": true, "valign": "middle" })),
        unit_price(below, small, "left"),
        main_price(price.inset(0, cell.height / 8), "item.price", "right", "black"),
        placed(Area { y: cell.height - 1, height: 1, ..cell }, json!({ "type": "rect", "fill": "black" })),
    ]
}
