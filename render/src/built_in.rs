//! The built-in layout: each linked item's name and price, on any panel.

use serde_json::{Value, json};
use shelfgraph_domain::esl_type::Panel;

use crate::canvas::Area;

/// The width of a cell that holds a name beside a price, in heights of that cell.
const ROW_SHAPE: i32 = 7;

pub fn layout(panel: &Panel, items: usize) -> Value {
    let (width, height, count) = (i32::from(panel.width), i32::from(panel.height), items.max(1) as i32);
    let rows_for = |columns: i32| (count + columns - 1) / columns;
    let room = |columns: &i32| (height / rows_for(*columns)).min(width / columns / 4);
    let columns = (1..=count).rev().max_by_key(room).unwrap_or(1);
    let (cell_width, cell_height) = (width / columns, height / rows_for(columns));
    let cell = |index: i32| {
        let (x, y) = (index % columns * cell_width, index / columns * cell_height);
        elements(index, Area { x, y, width: cell_width, height: cell_height })
    };
    let elements: Vec<Value> = (0..items as i32).flat_map(cell).collect();
    json!({ "format": 1, "width": width, "height": height, "pages": [{ "elements": elements }] })
}

fn elements(index: i32, cell: Area) -> [Value; 3] {
    let margin = cell.width.min(cell.height) / 24;
    let inner = Area {
        x: cell.x + margin,
        y: cell.y + margin,
        width: cell.width - 2 * margin,
        height: cell.height - 2 * margin,
    };
    let (name, rule, price, name_size) = if cell.width >= ROW_SHAPE * cell.height * 2 / 3 || cell.height < 24 {
        let name = Area { width: inner.width / 2, ..inner };
        let price = Area { x: name.right(), width: inner.width - name.width, ..inner };
        (
            name,
            Area { y: cell.bottom() - 1, height: 1, ..inner },
            Area { height: price.height - 2, ..price },
            (inner.height * 2 / 5).max(10),
        )
    } else {
        let name = Area { height: inner.height * 2 / 5, ..inner };
        let rule = Area { y: name.bottom(), height: 1 + inner.height / 100, ..inner };
        let top = rule.bottom() + margin.max(1);
        (
            name,
            rule,
            Area { y: top, height: inner.bottom() - top, ..inner },
            (name.height * 2 / 5).min(inner.width / 14).max(11),
        )
    };
    let (name_value, price_value) = (format!("items[{index}].name"), format!("items[{index}].price"));
    let price_size = (price.height * 9 / 10).clamp(8, 400);
    [
        placed(
            name,
            json!({ "type": "text", "value": name_value, "size": name_size.min(200), "bold": true, "valign": "middle" }),
        ),
        placed(rule, json!({ "type": "rect" })),
        placed(
            price,
            json!({ "type": "price", "value": price_value, "size": price_size, "bold": true, "align": "right" }),
        ),
    ]
}

/// On a panel that is too small for its items a box keeps one pixel, so that its price is reported as not fitting.
fn placed(area: Area, mut element: Value) -> Value {
    for (key, number) in
        [("x", area.x.max(0)), ("y", area.y.max(0)), ("width", area.width.max(1)), ("height", area.height.max(1))]
    {
        element[key] = number.into();
    }
    element
}
