//! Golden images: each picture in the format's reference is drawn from the JSON above it.

use serde_json::Value;
use shelfgraph_domain::designs::upload::Uploads;

use super::COLORS;
use super::studio::{Studio, assert_golden, design, font, in_repository, is_redrawing, orange, picture};
use crate::design_schema;

#[test]
fn each_example_in_the_reference_draws_its_picture() {
    let reference = std::fs::read_to_string(in_repository("docs/designs.md")).unwrap();
    let uploads = Uploads::new(vec![font("serif", dejavu::serif::bold())], vec![picture("orange", orange())]);
    let mut studio = Studio { uploads, ..Studio::new() };
    let examples = reference.split("```json\n").skip(1).filter_map(|rest| {
        let (json, after) = rest.split_once("```\n")?;
        let (caption, path) = after.trim_start().strip_prefix("![")?.split_once(')')?.0.split_once("](")?;
        Some((serde_json::from_str::<Value>(json).unwrap(), caption, path))
    });
    let mut drawn = 0;
    for (json, caption, path) in examples {
        let palettes = [("black and white", 2), ("seven colours", 7)];
        studio.colors =
            COLORS[..palettes.iter().find(|(words, _)| caption.contains(words)).map_or(3, |it| it.1)].into();
        let bottom = |element: &Value| (element["y"].as_u64().unwrap() + element["height"].as_u64().unwrap()) as u32;
        let on_a_page = |elements: &Vec<Value>| design(296, elements.iter().map(bottom).max().unwrap() + 4, elements);
        let page = studio.pages(json.as_array().map_or(json.clone(), on_a_page)).remove(0);
        assert_eq!(page.problems, [], "{path}");
        assert_golden(&format!("docs/{path}"), &page.png);
        drawn += 1;
    }
    assert_eq!(drawn, std::fs::read_dir(in_repository("docs/designs")).unwrap().count());
}

#[test]
fn the_schema_file_is_not_stale() {
    let path = in_repository("design.schema.json");
    let schema = format!("{:#}\n", design_schema());
    if is_redrawing() {
        std::fs::write(&path, &schema).unwrap();
    }
    assert!(std::fs::read_to_string(path).unwrap() == schema, "design.schema.json is stale; test with REDRAW=1");
}

#[test]
fn every_key_is_described_in_the_schema_and_named_in_the_reference() {
    let schema = design_schema();
    let reference = std::fs::read_to_string(in_repository("docs/designs.md")).unwrap();
    for object in schema["$defs"]["Element"]["oneOf"].as_array().unwrap().iter().chain([&schema]) {
        assert_eq!(object["additionalProperties"], false);
        for (key, property) in object["properties"].as_object().unwrap() {
            assert!(property["description"].is_string() && reference.contains(&format!("`{key}`")), "{key}");
        }
    }
}
