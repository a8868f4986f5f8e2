//! The built-in layout: each linked item's name and price, on any panel.

use serde_json::{Value, json};
use shelfgraph_domain::esls::esl_type::Panel;

use crate::area::Area;
use crate::document::{one_page, placed};

pub fn layout(panel: &Panel, items: usize) -> Value {
    let width = i32::from(panel.width);
    let height = i32::from(panel.height);
    let count = items.max(1) as i32;
    let rows_for = |columns: i32| (count + columns - 1) / columns;
    let room = |columns: &i32| (height / rows_for(*columns)).min(width / columns / 6);
    let columns = (1..=count).rev().max_by_key(room).unwrap_or(1);
    let cell_width = width / columns;
    let cell_height = height / rows_for(columns);
    let mut elements = Vec::new();
    for index in 0..items as i32 {
        let cell = Area {
            x: index % columns * cell_width,
            y: index / columns * cell_height,
            width: cell_width,
            height: cell_height,
        };
        // Lines are drawn between items and nowhere else, so that no price seems to belong to the item beside it.
        let rules =
            [(cell.y > 0).then_some(Area { height: 1, ..cell }), (cell.x > 0).then_some(Area { width: 1, ..cell })];
        elements.extend(rules.into_iter().flatten().map(|rule| placed(rule, json!({ "type": "rect" }))));
        elements.extend(name_and_price(index, cell));
    }
    one_page(width, height, elements)
}

fn name_and_price(index: i32, cell: Area) -> [Value; 2] {
    let margin = |side: i32, least: i32| (cell.width.min(cell.height) / 20).max(least).min(side / 5);
    let across = margin(cell.width, 4);
    let down = margin(cell.height, 2);
    let inner = cell.inset(across, down);
    let (name, price) = if cell.width >= 4 * cell.height || cell.height < 28 {
        let price_width = (inner.width / 2).max(56).min(inner.width - 1).max(1);
        (
            Area { width: inner.width - price_width - across, ..inner },
            Area { x: inner.right() - price_width, width: price_width, ..inner },
        )
    } else {
        let name = Area { height: inner.height * 2 / 5, ..inner };
        (name, Area { y: name.bottom(), height: inner.height - name.height, ..inner })
    };
    let name_size = (name.height * 2 / 5).min(inner.width / 14).clamp(11, 200);
    let price_size = (price.height * 9 / 10).clamp(8, 400);
    let [name_value, price_value] = ["name", "price"].map(|field| format!("items[{index}].{field}"));
    [
        placed(
            name,
            json!({ "type": "text", "value": name_value, "size": name_size, "bold": true, "valign": "middle" }),
        ),
        placed(
            price,
            json!({ "type": "price", "value": price_value, "size": price_size, "bold": true, "align": "right" }),
        ),
    ]
}
