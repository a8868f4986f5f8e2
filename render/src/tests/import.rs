//! Tests the import of templates from Inkscape and from fabric.js.

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::Config;
use serde_json::{Value, json};

use super::seeded;
use super::studio::{Studio, WHITE};
use crate::{Imported, Mapping, import_design};

const LABEL: &str = r##"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 148 64"
    xmlns:inkscape="http://www.inkscape.org/namespaces/inkscape">
  <rect x="74" y="24" width="74" height="40" fill="#e30613"/>
  <path id="region" d="M0 0H144V20H0z" fill="none"/>
  <flowRoot id="title" style="font-size:7px;font-family:Roboto" transform="translate(2,0)">
    <flowRegion><use href="#region" transform="translate(0,2)"/></flowRegion>
    <flowPara style="font-weight:bold">Name &amp; more</flowPara>
  </flowRoot>
  <text x="144" y="52" font-size="20" fill="white" text-anchor="end">0.00</text>
  <image inkscape:label="Bars" x="2" y="44" width="62" height="16" href="bars.png"/>
</svg>"##;

fn canvas() -> Value {
    json!({
        "objects": [
            { "type": "Group", "left": 100, "top": 100, "originX": "center", "originY": "center", "width": 40,
              "height": 20, "angle": 90,
              "objects": [{ "type": "Rect", "left": -20, "top": -10, "width": 40, "height": 20 }] },
            { "type": "polygon", "left": 200, "top": 100, "width": 10, "height": 10, "scaleX": 2, "fill": "red",
              "points": [{ "x": 50, "y": 50 }, { "x": 60, "y": 50 }, { "x": 60, "y": 60 }, { "x": 50, "y": 60 }] },
            { "type": "textbox", "name": "a \"<name>\"", "left": 4, "top": 4, "width": 100, "height": 16, "scaleX": 2,
              "scaleY": 2, "fontSize": 7, "text": "</text>", "shadow": { "blur": 5 } },
            { "type": "i-text", "left": 4, "top": 50, "width": 60, "height": 20, "fontSize": 18, "text": "0",
              "propertyMappings": { "text": "price" } },
            { "type": "sticker" },
        ],
        "propertyMappings": [{ "objectId": "a \"<name>\"", "property": "name" }],
    })
}

fn mapping(object: &str, value: &str) -> Mapping {
    Mapping { object: object.into(), value: value.into(), element: None }
}

/// Returns the values of the named keys for each live element.
fn keys(imported: &Imported, names: &[&str]) -> Value {
    let live = &imported.document["pages"][0]["elements"].as_array().unwrap()[1..];
    live.iter().map(|element| Value::from_iter(names.iter().map(|&name| element[name].clone()))).collect()
}

#[test]
fn mapped_objects_of_an_svg_become_live_and_the_rest_art() {
    let mappings = [mapping("title", "item.name"), mapping("0.00", "item.price"), mapping("Bars", "item.gtin")];
    let imported = import_design(LABEL, (296, 128), &mappings).unwrap();
    assert_eq!(
        keys(&imported, &["type", "x", "width", "size", "color", "align", "bold"]),
        json!([
            ["text", 4, 288, 14, "black", "left", true],
            ["price", 150, 138, 40, "white", "right", false],
            ["barcode", 4, 124, null, null, null, null]
        ])
    );
    assert!(imported.objects.contains(&("title".into(), Some("Name & more".into()))));
    let left_out = ["a link to \"bars.png\"", "the font Roboto", "the shape of the region of title"];
    assert_eq!(Vec::from_iter(imported.left_out.iter().filter_map(|what| what.split(',').next())), left_out);
    assert_eq!(Studio::new().pages(imported.document.clone())[0].problems, []);

    let art = Studio { items: Vec::new(), ..Studio::new() }.pages(imported.document)[0].pixels();
    let is_as_it_should_be =
        |(x, y, pixel): (_, _, &image::Rgb<u8>)| pixel.0 == if x >= 148 && y >= 48 { [255, 0, 0] } else { WHITE.0 };
    assert!(art.enumerate_pixels().all(is_as_it_should_be));
}

#[test]
fn a_wrong_mapping_is_refused_at_its_place() {
    let refusal = |wrong| import_design(LABEL, (296, 128), &[mapping("title", "item.name"), wrong]).unwrap_err();
    let unknown = refusal(mapping("cost", "item.price"));
    assert!(unknown.path == ["mappings", "1", "object"] && unknown.message.contains("it has \"title\""), "{unknown}");
    assert_eq!(refusal(mapping("Bars", "itme.gtin")).path, ["mappings", "1", "value"]);
    assert_eq!(refusal(Mapping { element: Some("qr".into()), ..mapping("Bars", "item.gtin") }).path[2], "element");
}

#[test]
fn a_fabric_canvas_keeps_its_geometry_and_brings_its_own_mappings() {
    let imported = import_design(&canvas().to_string(), (296, 128), &[]).unwrap();
    assert_eq!(
        keys(&imported, &["type", "value", "x", "y", "width", "height", "size"]),
        json!([["text", "item.name", 4, 4, 200, 32, 14], ["price", "item.price", 4, 50, 60, 20, 18]])
    );
    assert_eq!(imported.left_out, ["\"sticker-6\", of the type \"sticker\"", r#"the shadow of "a \"<name>\"""#]);
    let art = Studio { items: Vec::new(), ..Studio::new() }.pages(imported.document)[0].pixels();
    for (x, y, pixel) in art.enumerate_pixels() {
        let expected = match (x, y) {
            (90..110, 80..120) => [0; 3],
            (200..220, 100..110) => [255, 0, 0],
            _ => WHITE.0,
        };
        assert_eq!(pixel.0, expected, "at {x}, {y}");
    }
}

const ODD_WORDS: [&str; 14] =
    ["0", "-1", "1e30", "-1e30", "1e-30", "99999", "null", "[]", "{}", "true", "é", "region", "Group", ""];

/// Returns the template with some of its words and numbers replaced.
fn damaged(template: &str, damage: Vec<(Index, &str)>) -> String {
    let ends_word = |letter: char| !letter.is_alphanumeric();
    let mut words = Vec::from_iter(template.split_inclusive(ends_word).map(str::to_owned));
    let is_value = |word: &String| word.starts_with(|letter: char| letter.is_ascii_digit()) || word.len() > 6;
    let places = Vec::from_iter((0..words.len()).filter(|&at| is_value(&words[at])));
    for (place, odd) in damage {
        let word = &mut words[*place.get(&places)];
        *word = format!("{odd}{}", word.trim_start_matches(char::is_alphanumeric));
    }
    words.concat()
}

proptest! {
    #![proptest_config(Config { cases: 600, ..seeded() })]

    #[test]
    fn a_damaged_template_is_refused_or_gives_a_design_that_draws(
        is_svg: bool,
        damage in prop::collection::vec((any::<Index>(), select(&ODD_WORDS[..])), 1..4),
    ) {
        let mappings = [mapping("title", "item.name"), mapping("Bars", "item.gtin")];
        let (template, mappings) = if is_svg { (LABEL.into(), &mappings[..]) } else { (canvas().to_string(), &[][..]) };
        if let Ok(imported) = import_design(&damaged(&template, damage), (296, 128), mappings) {
            prop_assert_eq!(Studio::new().pages(imported.document)[0].pixels().dimensions(), (296, 128));
        }
    }
}
