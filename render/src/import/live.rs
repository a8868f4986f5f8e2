//! Makes a live element, which shows a value, with the position and the appearance of a template's object.

use foldhash::HashMap;
use resvg::usvg::{Group, Node, Paint, Text, TextAnchor, Tree};
use serde_json::{Value, json};
use shelfgraph_domain::refusal::{At, Checked, Refusal, quoted};
use shelfgraph_domain::scenarios::expression::{Amount, Expression};
use tiny_skia::{Rect, Transform};

use super::Mapping;
use super::tidy::Object;
use crate::area::Area;
use crate::document::placed;
use crate::raster::{Fit, svg};

/// The template, with its position and scale on the page.
pub struct Stage<'a> {
    nodes: HashMap<&'a str, &'a Node>,
    /// The boxes of the template's filled shapes, and the box of the template's own page.
    grounds: Vec<Area>,
    placement: Transform,
    page: Area,
}

impl<'a> Stage<'a> {
    pub fn new(tree: &'a Tree, page: Area) -> Self {
        let placement = svg::placement(tree, page, Fit::Contain);
        let grounds = vec![page.inset(placement.tx as i32, placement.ty as i32)];
        let mut stage = Self { nodes: HashMap::default(), grounds, placement, page };
        stage.survey(tree.root());
        stage
    }

    fn survey(&mut self, group: &'a Group) {
        for node in group.children() {
            self.nodes.entry(node.id()).or_insert(node);
            match node {
                Node::Group(group) => self.survey(group),
                Node::Path(path) if path.fill().is_some() => self.grounds.extend(self.on_page(path.abs_bounding_box())),
                _ => {}
            }
        }
    }

    /// Returns whether the object is large enough to be mapped. For example, a single bar of a drawn barcode is not.
    pub fn has_room_for(&self, object: &Object) -> bool {
        self.area(object).is_some_and(|area| object.text.is_some() || area.width.min(area.height) >= 8)
    }

    pub fn is_slanted(&self, object: &Object) -> bool {
        self.text(object).is_some_and(|text| quarter_turn(text.abs_transform()).is_none())
    }

    pub fn element(&self, object: &Object, mapping: &Mapping, all: &[Object]) -> Checked<Value> {
        let area = self.area(object).unwrap_or(self.page);
        let text = self.text(object);
        let value = &mapping.value;
        let refusal = |error| Refusal::invalid(format!("{} is refused: {error}", quoted(value))).at("value");
        let kind = mapping.element.as_deref().map_or_else(|| guess(object, value).into(), str::to_lowercase);
        if kind == "price" { Amount::compile(value).map(drop) } else { Expression::compile(value).map(drop) }
            .map_err(refusal)?;
        let mut keys = json!({ "type": kind, "value": value, "note": object.name });
        match &*kind {
            "picture" => {}
            "barcode" => {
                let is_square = area.width < area.height * 3 / 2;
                let is_gtin = value.ends_with("gtin");
                let symbologies = if is_square { ["qr", "digitallink"] } else { ["code128", "gtin"] };
                keys["symbology"] = symbologies[usize::from(is_gtin)].into();
            }
            "text" | "price" => {
                keys["size"] = (area.height * 4 / 5).clamp(8, 1000).into();
                if let Some(text) = text {
                    self.copy_style(text, object, &mut keys);
                    let is_upright = keys.get("rotation").is_none();
                    return Ok(placed(
                        if object.frame.is_none() && is_upright { self.room(area, text, all) } else { area },
                        keys,
                    ));
                }
            }
            _ => {
                return Err(
                    Refusal::invalid(format!("{} is not text, price, barcode or picture", quoted(&kind))).at("element")
                );
            }
        }
        Ok(placed(area, keys))
    }

    fn copy_style(&self, text: &Text, object: &Object, keys: &mut Value) {
        let Some((chunk, span)) = text.chunks().iter().find_map(|chunk| Some((chunk, chunk.spans().first()?))) else {
            return;
        };
        let Transform { kx, sy, .. } = self.placement.pre_concat(text.abs_transform());
        let size = object.frame.map_or(span.font_size().get(), |(_, size)| size as f32) * (kx * kx + sy * sy).sqrt();
        keys["size"] = (size.round() as i32).clamp(9, 1000).into();
        keys["bold"] = (span.font().weight() >= 600).into();
        keys["valign"] = "top".into();
        keys["align"] = ["left", "center", "right"][anchor(chunk.anchor())].into();
        if span.decoration().line_through().is_some() {
            keys["strike"] = true.into();
        }
        if let Some(degrees @ 1..) = quarter_turn(text.abs_transform()) {
            keys["rotation"] = degrees.into();
        }
        if let Some(Paint::Color(color)) = span.fill().map(|fill| fill.paint()) {
            keys["color"] = match [color.red, color.green, color.blue].map(|part| part >= 140) {
                [true, true, true] => "white",
                [true, false, _] => "red",
                [true, true, false] => "yellow",
                [false, true, false] => "green",
                [false, _, true] => "blue",
                [false, false, false] => "black",
            }
            .into();
        }
    }

    /// Widens the box of a text, because a sample text does not show how long real values are. The box grows along its
    /// background, up to the next object.
    fn room(&self, area: Area, text: &Text, all: &[Object]) -> Area {
        let middle = Area::new(area.x + area.width / 2, area.y + area.height / 2, 1, 1);
        let grounds = self.grounds.iter().filter(|ground| ground.contains(middle) && ground.width >= area.width);
        let ground = grounds.min_by_key(|ground| ground.size()).unwrap_or(&self.page).inset(2, 0);
        let row = Area::new(ground.x, middle.y, ground.width, 1);
        let beside =
            Vec::from_iter(all.iter().filter_map(|object| self.area(object)).filter(|other| other.overlaps(row)));
        let left = beside.iter().map(|other| other.right()).filter(|&edge| edge <= area.x).fold(ground.x, i32::max);
        let right =
            beside.iter().map(|other| other.x).filter(|&edge| edge >= area.right()).fold(ground.right(), i32::min);
        let before = (area.x - left).max(0);
        let after = (right - area.right()).max(0);
        let choices = [(0, after), (before.min(after), before.min(after)), (before, 0)];
        let (before, after) = choices[text.chunks().first().map_or(0, |chunk| anchor(chunk.anchor()))];
        Area::between(area.x - before, area.y, area.right() + after, area.bottom()).within(self.page)
    }

    /// Finds the object's text node. A text with a transform or an opacity is wrapped in a group, which gets the text's
    /// id.
    fn text(&self, object: &Object) -> Option<&'a Text> {
        let inside = |node: &&'a Node| if let Node::Group(group) = *node { group.children().first() } else { None };
        std::iter::successors(self.nodes.get(&*object.id).copied(), inside)
            .find_map(|node| if let Node::Text(text) = node { Some(&**text) } else { None })
    }

    fn area(&self, object: &Object) -> Option<Area> {
        let framed = object.frame.zip(self.text(object)).and_then(|((frame, _), text)| {
            let [left, top, width, height] = frame.map(|number| number as f32);
            Rect::from_xywh(left, top, width, height)?.transform(text.abs_transform())
        });
        self.on_page(framed.or(self.nodes.get(&*object.id)?.abs_bounding_box()))
    }

    fn on_page(&self, bounds: Option<Rect>) -> Option<Area> {
        let bounds = bounds?.transform(self.placement)?;
        let [left, top, right, bottom] = [bounds.left(), bounds.top(), bounds.right(), bounds.bottom()]
            .map(|edge| edge.round().clamp(-1e6, 1e6) as i32);
        Some(Area::between(left, top, right, bottom).within(self.page)).filter(|area| !area.is_empty())
    }
}

fn anchor(anchor: TextAnchor) -> usize {
    match anchor {
        TextAnchor::Start => 0,
        TextAnchor::Middle => 1,
        TextAnchor::End => 2,
    }
}

fn quarter_turn(transform: Transform) -> Option<i32> {
    let degrees = transform.ky.atan2(transform.sx).to_degrees().round().rem_euclid(360.0) as i32;
    (degrees % 90 == 0).then_some(degrees)
}

fn guess(object: &Object, value: &str) -> &'static str {
    let name = format!("{} {value}", object.name).to_lowercase();
    if object.text.is_none() && ["gtin", "code", "qr", "url"].iter().any(|word| name.contains(word)) {
        "barcode"
    } else if object.is_image {
        "picture"
    } else if value.to_lowercase().contains("price") && Amount::compile(value).is_ok() {
        "price"
    } else {
        "text"
    }
}
