//! Tests that mistakes in a design are refused, and so is SVG that needs too much work or memory.

use serde_json::{Value, json};

use super::element;
use super::studio::{design, encoded};
use crate::{accept, import_design};

fn refusal(element: Value) -> String {
    accept(design(296, 128, &[element])).unwrap_err().message
}

#[test]
fn a_mistake_is_refused_with_its_path_and_its_cure() {
    let at = |kind, keys| element(kind, [0, 0, 40, 40], keys);
    let repeat = |inner| at("repeat", json!({ "elements": [inner] }));
    for (element, expected) in [
        (at("rect", json!({ "fill": "pink" })), "fill: unknown variant `pink`, expected one of `white`"),
        (at("line", json!({ "colour": "red" })), "colour: unknown field `colour`, expected one of `stroke`"),
        (at("rect", json!({ "rotation": 45 })), "rotation: 45 is not 0, 90, 180 or 270"),
        (at("group", json!({ "rotation": 90, "elements": [] })), "rotation: a group cannot be turned; turn its"),
        (repeat(at("text", json!({ "value": "item.name", "size": 2 }))), "elements.0.size: 2 is not from 4 to"),
        (repeat(element("rect", [9, 0, 40, 9], json!({}))), "elements.0.width: the element ends at 49, past the group"),
        (repeat(repeat(at("rect", json!({})))), "elements: a repeat cannot hold another; give it rows"),
        (at("art", json!({ "svg": "<svg" })), "svg: the SVG cannot be read"),
    ] {
        let message = refusal(element);
        assert!(message.starts_with(&format!("pages.0.elements.0.{expected}")), "{message}");
    }
    assert!(refusal(at("picture", json!({}))).contains("either a picture"));
}

#[test]
fn a_design_that_multiplies_its_work_is_refused() {
    let grid = |inner| element("repeat", [0, 0, 255, 128], json!({ "rows": 128, "columns": 255, "elements": [inner] }));
    assert!(refusal(grid(element("rect", [0, 0, 1, 1], json!({})))).contains("elements, with those of each cell"));
    let discs = vec![element("ellipse", [0, 0, 4096, 4096], json!({})); 99];
    assert!(accept(design(4096, 4096, &discs)).unwrap_err().message.contains("use fewer or smaller"));
}

fn svg(body: &str) -> String {
    format!(r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 99 99">{body}</svg>"#)
}

/// Builds nine levels of markup. In these tests, each level refers to the level below it ten times.
fn tower(level: impl Fn(u32, u32) -> String) -> String {
    (1..10).map(|n| level(n, n - 1)).collect()
}

#[test]
fn an_svg_bomb_is_refused_as_art_and_as_a_template() {
    let entities = tower(|n, below| format!("<!ENTITY e{n} \"{}\">", format!("&e{below};").repeat(10)));
    let uses = tower(|n, below| format!("<g id='g{n}'>{}</g>", format!("<use href='#g{below}'/>").repeat(10)));
    let clips = tower(|n, below| {
        format!("<clipPath id='c{n}'>{}</clipPath>", format!("<circle r='99' clip-path='url(#c{below})'/>").repeat(10))
    });
    let attributes: String = (0..5000).map(|n| format!(" a{n}=''")).collect();
    for (bomb, cause) in [
        (format!("<!DOCTYPE svg [<!ENTITY e0 \"x\">{entities}]>{}", svg("<text>&e9;</text>")), "entities"),
        (svg(&format!("<circle id='g0' r='9'/>{uses}")), "expanded"),
        (svg("<g id='a'><use href='#a'/><use href='#a'/></g>"), "levels"),
        (svg(&format!("{}{}", "<g>".repeat(50_000), "</g>".repeat(50_000))), "levels"),
        (
            svg(&format!("<clipPath id='c0'><circle r='9'/></clipPath>{clips}<circle r='99' clip-path='url(#c9)'/>")),
            "expanded",
        ),
        (svg("<path d='M0 0H9000000' stroke='red' stroke-dasharray='0.01'/>"), "work"),
        (svg(&"<rect width='99' height='99' opacity='.5'/>".repeat(9000)), "work"),
        (svg(&format!("<style>{}a {{ fill: red }}</style>", "g ".repeat(30))), "selector"),
        (svg(&format!("<text>{}</text>", "x".repeat(99_000))), "characters"),
        (svg("<style>.a { clip-path: url(#c) }</style><clipPath id='c'><path class='b a'/></clipPath>"), "levels"),
        (svg("<style>path { clip-path: url(#c) }</style>"), "clip-path indirectly"),
        (svg(&format!("<linearGradient>{}</linearGradient>", "<stop/>".repeat(9000))), "stops"),
        (svg(&format!("<g{attributes}/>")), "attributes"),
    ] {
        let as_art = refusal(element("art", [0, 0, 296, 128], json!({ "svg": bomb })));
        let as_template = import_design(&bomb, (296, 128), &[]).unwrap_err().message;
        assert!(as_art.contains(cause) && as_template.contains(cause), "{cause}: {as_art} / {as_template}");
    }
}

#[test]
fn what_art_cannot_have_is_refused_there_and_listed_by_an_import() {
    use base64::prelude::{BASE64_STANDARD, Engine};
    let wide = BASE64_STANDARD.encode(encoded(image::GrayImage::new(20_000, 1), image::ImageFormat::Png));
    for (body, what) in [
        ("<filter id='f'><feMorphology radius='9999'/></filter><circle r='9' filter='url(#f)'/>", "a <filter>"),
        ("<pattern id='p' width='.001' height='.001'/>", "a <pattern>"),
        ("<image width='9' height='9' href='logo.png'/>", "a link to \"logo.png\""),
        (
            &format!("<image width='9' height='9' href='data:image/png;base64,{wide}'/>"),
            "an embedded image (20000 pixels",
        ),
    ] {
        assert!(refusal(element("art", [0, 0, 9, 9], json!({ "svg": svg(body) }))).contains(what), "{what}");
        assert!(import_design(&svg(body), (296, 128), &[]).unwrap().left_out[0].starts_with(what), "{what}");
    }
}
