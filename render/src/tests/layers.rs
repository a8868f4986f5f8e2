//! Tests elements in combination. Each must stay within its box and its panel's colours, and none may hide or remove a
//! price without a problem being reported.

use proptest::prelude::*;
use serde_json::{Value, json};
use shelfgraph_domain::designs::upload::Uploads;
use shelfgraph_domain::labels::problem::ProblemCode;

use super::studio::{Studio, WHITE, design, orange, picture};
use super::{COLORS, a_box, element, seeded};
use crate::accept;
use crate::indexed_png::rgb;

const ART: &str = r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 10 10">
    <circle cx="5" cy="5" r="9" fill="teal"/></svg>"#;

fn studio() -> Studio {
    Studio { uploads: Uploads::new(Vec::new(), vec![picture("orange", orange())]), ..Studio::new() }
}

fn price(color: &str) -> Value {
    element("price", [0, 0, 120, 40], json!({ "value": "item.price", "size": 36, "color": color }))
}

#[test]
fn a_missing_amount_is_left_out_unless_no_price_remains() {
    let mistyped = element("price", [0, 50, 120, 40], json!({ "value": "item.prise", "size": 36 }));
    assert!(!studio().draw(&[price("black"), mistyped.clone()]).lacks_a_price);
    assert!(studio().draw(&[mistyped]).lacks_a_price);
}

#[test]
fn nothing_covers_a_price_unnoticed() {
    let rect = element("rect", [0, 0, 50, 40], json!({ "fill": "white" }));
    let in_words = element("text", [0, 0, 120, 40], json!({ "value": "string(item.price)", "size": 30 }));
    let mut turned = element("price", [0, 0, 40, 120], json!({ "value": "item.price", "size": 36 }));
    turned["rotation"] = 90.into();
    for over in [
        element("picture", [0, 0, 50, 40], json!({ "picture": "orange" })),
        element("art", [0, 0, 50, 40], json!({ "svg": ART })),
        element("ellipse", [0, 0, 50, 40], json!({ "fill": "red" })),
        element("group", [0, 0, 50, 40], json!({ "elements": [rect] })),
        element("repeat", [0, 0, 50, 120], json!({ "rows": 3, "elements": [rect] })),
    ] {
        for under in [price("black"), in_words.clone(), turned.clone()] {
            let page = studio().draw(&[under, over.clone()]);
            assert_eq!((page.codes(), page.lacks_a_price), (vec![ProblemCode::DoesNotFit], true), "{over}");
        }
    }
}

#[test]
fn no_ground_hides_a_price() {
    let mut studio = studio();
    studio.colors = COLORS[..4].to_vec();
    let alone = studio.draw(&[price("black")]).pixels();
    let figures = Vec::from_iter(alone.enumerate_pixels().filter(|it| *it.2 != WHITE).map(|(x, y, _)| (x, y)));
    for ground in [
        element("picture", [0, 0, 120, 40], json!({ "picture": "orange", "fit": "cover" })),
        element("art", [0, 0, 120, 40], json!({ "svg": ART, "fit": "stretch" })),
        element("rect", [0, 0, 120, 40], json!({ "fill": "yellow" })),
        element("rect", [0, 0, 120, 40], json!({ "fill": "red" })),
        element("rect", [0, 0, 30, 40], json!({ "fill": "black" })),
    ] {
        for color in ["black", "white", "red", "yellow"] {
            let pixels = studio.draw(&[ground.clone(), price(color)]).pixels();
            let ink = pixels[figures[0]];
            let inked = |&(x, y): &(u32, u32)| pixels[(x, y)] == ink;
            let edge = figures.iter().map(|&(x, y)| (x + 1, y)).filter(|point| alone[*point] == WHITE);
            assert!(figures.iter().all(inked) && !Vec::from_iter(edge).iter().any(inked), "{color} on {ground}");
        }
    }
}

#[test]
fn a_repeat_shows_each_item_in_its_own_cell() {
    let cell = |item: &str, y| {
        let when = format!("{item}.price < 5.0");
        [
            element("text", [0, y, 150, 30], json!({ "value": format!("{item}.name.upperAscii()"), "size": 12 })),
            element("price", [150, y, 90, 30], json!({ "value": format!("{item}.price"), "size": 20, "when": when })),
        ]
    };
    let repeat = element("repeat", [0, 0, 296, 126], json!({ "rows": 4, "gap": 2, "elements": cell("item", 0) }));
    let by_hand = [cell("items[0]", 0), cell("items[1]", 32), cell("items[2]", 64)].concat();
    assert!(studio().draw(&[repeat]).png == studio().draw(&by_hand).png);
}

#[test]
fn an_item_without_a_cell_or_a_price_is_a_problem() {
    let repeat = |first, partial| {
        [element(
            "repeat",
            [0, 0, 296, 128],
            json!({ "rows": 2, "first": first, "partial": partial, "elements": [price("black")] }),
        )]
    };
    let mut studio = studio();
    assert!(studio.draw(&repeat(0, false)).lacks_a_price);
    assert_eq!([studio.draw(&repeat(0, true)).codes(), studio.draw(&repeat(2, false)).codes()], [[], []]);
    studio.items[2]["price"] = Value::Null;
    assert!(studio.draw(&repeat(1, false)).problems[0].message.contains("\"10419\" has no price"));
}

#[test]
fn a_design_is_drawn_for_a_link_with_no_items() {
    let text = element("text", [0, 50, 99, 20], json!({ "value": "'Closed'", "size": 12 }));
    let page = Studio { items: Vec::new(), ..studio() }.draw(&[price("black"), text.clone()]);
    assert!(page.problems.is_empty() && page.png == studio().draw(&[text]).png);
}

#[test]
fn a_document_tells_its_rotation_and_the_uploads_that_it_names() {
    let mut elements = vec![element("picture", [0, 0, 9, 9], json!({ "picture": "logo" })); 2];
    elements.push(element("picture", [0, 0, 9, 9], json!({ "value": "item.photo" })));
    elements.push(element("text", [0, 0, 9, 9], json!({ "value": "'x'", "size": 9, "font": "serif" })));
    let mut json = design(128, 296, &[element("group", [0, 0, 9, 9], json!({ "elements": elements }))]);
    json["rotation"] = 270.into();
    let document = accept(json).unwrap();
    assert_eq!(
        json!([document.rotation.degrees(), document.fonts, document.pictures]),
        json!([270, ["serif"], ["logo"]])
    );
}

fn any_element() -> impl Strategy<Value = (&'static str, Value)> {
    let color = prop::sample::select(&COLORS[..]);
    let fit = prop::sample::select(&["contain", "cover", "stretch"][..]);
    (0..9_usize, color, 1..50_u32, fit).prop_map(|(kind, color, number, fit)| {
        [
            ("rect", json!({ "fill": color, "stroke": "black", "strokeWidth": number, "radius": number })),
            ("ellipse", json!({ "stroke": color, "strokeWidth": number })),
            ("line", json!({ "stroke": color, "strokeWidth": number, "slope": "rising", "dash": number })),
            ("art", json!({ "svg": ART, "fit": fit })),
            ("picture", json!({ "picture": "orange", "fit": fit })),
            ("barcode", json!({ "value": "item.itemId", "symbology": "datamatrix" })),
            ("barcode", json!({ "value": "item.gtin", "symbology": "gtin" })),
            ("text", json!({ "value": "'Ấ ' + item.name", "size": number + 3, "color": color, "strike": true })),
            ("price", json!({ "value": "item.price", "size": number + 3, "color": color, "strike": true })),
        ][kind]
            .clone()
    })
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn an_element_keeps_to_its_box_and_to_the_panels_colours(
        (kind, mut keys) in any_element(),
        area in a_box(),
        turns in 0..4_u32,
        colors in 2..=7_usize,
        ground in "white|black",
    ) {
        let studio = Studio { colors: COLORS[..colors].to_vec(), ..studio() };
        keys["rotation"] = (turns * 90).into();
        let elements = [element("rect", [0, 0, 150, 60], json!({ "fill": ground })), element(kind, area, keys)];
        let pixels = studio.pages(design(150, 60, &elements))[0].pixels();
        let [left, top, width, height] = area;
        for (x, y, pixel) in pixels.enumerate_pixels() {
            let is_inside = (left..left + width).contains(&x) && (top..top + height).contains(&y);
            prop_assert!(is_inside || (*pixel == WHITE) == (ground == "white"), "at {x}, {y}");
            prop_assert!(studio.colors.iter().any(|&color| rgb(color) == pixel.0));
        }
    }
}
