//! Tests the starter set on every panel that it is made for.

use image::{ImageFormat, RgbImage, imageops};
use serde_json::{Value, json};
use shelfgraph_domain::esls::esl_type::Color;
use shelfgraph_domain::scenarios::pack::Pack;

use super::studio::{Studio, assert_golden, encoded, groceries, store};
use crate::{starter_designs, starter_scenarios};

fn starter(id: &str) -> Value {
    starter_designs().into_iter().find(|(known, _)| known == id).unwrap().1
}

#[test]
fn every_design_shows_awkward_items_without_a_problem() {
    let name = "Frischkäsezubereitung mit Kräutern der Provence, laktosefrei, Doppelrahmstufe";
    let awkward = json!({ "itemId": "1", "name": name, "price": "1299.99", "priorPrice": "1499.99", "quantity": "0.75",
        "unit": "l", "gtin": "036000291452", "properties": { "multiBuyQuantity": 12, "multiBuyPrice": "9999.95" } });
    for (locale, currency, item) in [("de-DE", "EUR", awkward), ("en-US", "USD", json!({ "price": "1" }))] {
        let studio = Studio { store: store(locale, currency), items: vec![item; 2], ..Studio::new() };
        for (id, document) in starter_designs() {
            assert_eq!(studio.pages(document)[0].problems, [], "{id}");
        }
    }
}

#[test]
fn no_reduction_is_announced_unless_the_price_is_below_the_prior_one() {
    let draw = |prior: Value| {
        let studio = Studio::with(json!({ "name": "Tea", "price": "1.29", "priorPrice": prior }));
        studio.pages(starter("starter-promotion-296x128")).remove(0).png
    };
    assert!(draw("1.29".into()) == draw(Value::Null) && draw("0.99".into()) == draw(Value::Null));
    assert!(draw("1.69".into()) != draw(Value::Null));
}

#[test]
fn no_multi_buy_is_announced_unless_it_saves_something() {
    let draw = |total: Value| {
        let properties = json!({ "multiBuyQuantity": 3, "multiBuyPrice": total });
        let studio = Studio::with(json!({ "name": "Tea", "price": "0.10", "properties": properties }));
        studio.pages(starter("starter-multi-buy-296x128")).remove(0).png
    };
    let without = draw(Value::Null);
    assert!([json!(0), json!("0.30"), json!(8)].into_iter().all(|total| draw(total) == without));
    assert!(draw("0.29".into()) != without && draw(0.29.into()) != without);
}

#[test]
fn its_words_are_in_the_stores_language_or_else_english() {
    let draw = |locale| {
        let studio = Studio { store: store(locale, "EUR"), items: Vec::new(), ..Studio::new() };
        studio.pages(starter("starter-sold-out-296x128")).remove(0).png
    };
    assert!(draw("de") == draw("de-AT") && draw("de") != draw("en-GB") && draw("fil-PH") == draw("en-GB"));
}

#[test]
fn a_list_that_is_too_long_gives_way_to_the_built_in_layout() {
    let lacks_a_price = |count| {
        let studio = Studio { items: vec![groceries().remove(1); count], ..Studio::new() };
        studio.pages(starter("starter-multi-item-296x128"))[0].lacks_a_price
    };
    assert_eq!([1, 2, 3, 4, 5].map(lacks_a_price), [false, false, false, false, true]);
}

#[test]
fn the_scenarios_name_every_design_once() {
    let scenarios = starter_scenarios();
    Pack::compile(1, &scenarios).unwrap();
    let mut named = Vec::from_iter(scenarios.iter().flat_map(|each| &each.designs).map(ToString::to_string));
    let mut ids = Vec::from_iter(starter_designs().into_iter().map(|(id, _)| id));
    [&mut named, &mut ids].into_iter().for_each(|ids| ids.sort());
    assert_eq!(named, ids);
}

#[test]
fn the_contact_sheet_is_the_one_in_the_docs() {
    const GAP: u32 = 12;
    let mut sheet = RgbImage::from_pixel(5 * (296 + GAP) + GAP, 128 + 152 + 112 + 300 + 5 * GAP, [214; 3].into());
    let all = ["regular", "promotion", "multi-buy", "sold-out", "multi-item"];
    let rows = [
        ("296x128", Some(Color::Red), &all[..]),
        ("152x152", None, &all),
        ("208x112", Some(Color::Yellow), &all),
        ("400x300", Some(Color::Red), &["regular", "promotion", "multi-item"]),
    ];
    let mut top = GAP;
    for (size, accent, purposes) in rows {
        let studio =
            Studio { colors: [Color::White, Color::Black].into_iter().chain(accent).collect(), ..Studio::new() };
        let draw = |purpose| studio.pages(starter(&format!("starter-{purpose}-{size}")))[0].pixels();
        let labels = Vec::from_iter(purposes.iter().map(draw));
        let pitch = (sheet.width() - GAP) / purposes.len() as u32;
        for (column, label) in (0..).zip(&labels) {
            imageops::replace(
                &mut sheet,
                label,
                (column * pitch + (pitch + GAP - label.width()) / 2).into(),
                top.into(),
            );
        }
        top += labels[0].height() + GAP;
    }
    assert_golden("docs/labels.png", &encoded(sheet, ImageFormat::Png));
}
