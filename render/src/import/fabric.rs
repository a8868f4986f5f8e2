//! Writes a fabric.js canvas as SVG.

use std::fmt::Write;

use serde_json::Value;
use shelfgraph_domain::refusal::{Checked, at_most, quoted};

use super::flow::Flow;
use super::{Template, bounds, escaped, mappings};
use crate::area::Area;
use crate::document::mistake;

const OBJECTS: usize = 2_000;
/// fabric.js multiplies a font's size by this factor, before it applies `lineHeight`.
const LINE: f64 = 1.13;

pub(super) fn convert(source: &str, page: Area) -> Checked<Template> {
    let canvas: Value =
        serde_json::from_str(source).map_err(|error| mistake(format!("the template is not sound JSON: {error}")))?;
    if !canvas["objects"].is_array() {
        return Err(mistake("the JSON has no objects; export it with the canvas's toJSON()"));
    }
    // A canvas does not always state its size. Editors clip it to their page, so the clip path is used if there is one.
    let whole = Thing(&canvas);
    let clip = Thing(&canvas["clipPath"]);
    let [left, top, width, height] = if clip.0.is_object() {
        clip.bounds()
    } else {
        [0.0, 0.0, whole.number("width", page.width.into()), whole.number("height", page.height.into())]
    };
    let mut writer = Writer::default();
    writer.add(format_args!("<svg xmlns=\"http://www.w3.org/2000/svg\" viewBox=\"{left} {top} {width} {height}\">"));
    if canvas["background"].is_string() {
        let fill = escaped(whole.text("background"));
        writer.add(format_args!("<path d=\"M{left} {top}h{width}v{height}H{left}z\" fill=\"{fill}\"/>"));
    }
    writer.note_mappings(&canvas["propertyMappings"], None);
    let background = Some(&canvas["backgroundImage"]).filter(|image| image.is_object());
    background.into_iter().chain(whole.list("objects")).try_for_each(|object| writer.object(Thing(object)))?;
    writer.add(format_args!("</svg>"));
    Ok(writer.template)
}

#[derive(Clone, Copy)]
struct Thing<'a>(&'a Value);

impl<'a> Thing<'a> {
    fn number(self, key: &str, default: f64) -> f64 {
        self.0[key].as_f64().unwrap_or(default)
    }

    fn text(self, key: &str) -> &'a str {
        self.0[key].as_str().unwrap_or("")
    }

    fn list(self, key: &str) -> &'a [Value] {
        self.0[key].as_array().map_or(&[], Vec::as_slice)
    }

    fn size(self) -> [f64; 2] {
        ["width", "height"].map(|side| self.number(side, 2.0 * self.number("radius", 0.0)))
    }

    fn scale(self) -> [f64; 2] {
        ["scaleX", "scaleY"].map(|key| self.number(key, 1.0))
    }

    /// Returns the offset from the point that `left` and `top` give to the object's centre, before rotation. The
    /// object's size includes its stroke.
    fn to_centre(self) -> [f64; 2] {
        [0, 1].map(|axis| {
            let share = match self.text(["originX", "originY"][axis]) {
                "center" => 0.0,
                "right" | "bottom" => -0.5,
                _ => 0.5,
            };
            share * (self.size()[axis] + self.number("strokeWidth", 0.0)) * self.scale()[axis]
        })
    }

    fn bounds(self) -> [f64; 4] {
        let [x, y] = self.to_centre();
        let [width, height] = [0, 1].map(|axis| self.size()[axis] * self.scale()[axis]);
        [self.number("left", 0.0) + x - width / 2.0, self.number("top", 0.0) + y - height / 2.0, width, height]
    }

    fn transform(self) -> String {
        let [left, top, angle, skew_x, skew_y] =
            ["left", "top", "angle", "skewX", "skewY"].map(|key| self.number(key, 0.0));
        let flip = |key| if self.0[key] == true { -1.0 } else { 1.0 };
        let [x, y] = self.to_centre();
        let across = self.scale()[0] * flip("flipX");
        let down = self.scale()[1] * flip("flipY");
        format!(
            "translate({left} {top}) rotate({angle}) translate({x} {y}) scale({across} {down}) \
             skewX({skew_x}) skewY({skew_y})"
        )
    }

    /// Returns the start of an SVG element that draws the object's outline around its centre.
    fn shape(self, kind: &str) -> Option<String> {
        let [width, height] = self.size();
        let x = width / 2.0;
        let y = height / 2.0;
        let frame = format!("x=\"{}\" y=\"{}\" width=\"{width}\" height=\"{height}\"", -x, -y);
        Some(match kind {
            "rect" => format!("<rect {frame} rx=\"{}\"", self.number("rx", 0.0)),
            "image" => format!("<image {frame} preserveAspectRatio=\"none\" href=\"{}\"", escaped(self.text("src"))),
            "circle" | "ellipse" => format!("<ellipse rx=\"{x}\" ry=\"{y}\""),
            "triangle" => format!("<path d=\"M{} {y}L0 {}L{x} {y}z\"", -x, -y),
            "line" => {
                let [x1, y1, x2, y2] = ["x1", "y1", "x2", "y2"].map(|key| self.number(key, 0.0));
                format!("<path d=\"M{0} {1}l{2} {3}\"", (x1 - x2) / 2.0, (y1 - y2) / 2.0, x2 - x1, y2 - y1)
            }
            "polygon" | "polyline" => {
                let point = |point| format!("{} {}", Thing(point).number("x", 0.0), Thing(point).number("y", 0.0));
                let points = Vec::from_iter(self.list("points").iter().map(point)).join("L");
                centred(&format!("M{points}{}", if kind == "polygon" { "z" } else { "" }))?
            }
            "path" => {
                let parts = self.list("path").iter().filter_map(Value::as_array).flatten();
                let parts = parts.map(|part| part.as_str().map_or_else(|| part.to_string(), Into::into));
                centred(&escaped(&Vec::from_iter(parts).join(" ")))?
            }
            _ => return None,
        })
    }
}

/// fabric.js keeps a path's own coordinates, and draws it around the middle of its bounds.
fn centred(data: &str) -> Option<String> {
    let path = format!("<path d=\"{data}\"");
    let [left, top, width, height] = bounds(&format!("{path}/>"))?;
    let x = left + width / 2.0;
    let y = top + height / 2.0;
    Some(format!("{path} transform=\"translate({} {})\"", -x, -y))
}

#[derive(Default)]
struct Writer {
    template: Template,
    objects: usize,
}

impl Writer {
    fn add(&mut self, svg: std::fmt::Arguments) {
        _ = self.template.svg.write_fmt(svg);
    }

    fn note_mappings(&mut self, json: &Value, owner: Option<&str>) {
        for mapping in mappings::read(json, owner) {
            self.template.left_out.extend(mapping.is_none().then(|| "a mapping without an object and a value".into()));
            self.template.mappings.extend(mapping);
        }
    }

    fn object(&mut self, thing: Thing) -> Checked<()> {
        self.objects += 1;
        at_most(self.objects.max(self.template.mappings.len()), OBJECTS, "objects or mappings in a canvas")?;
        if thing.0["visible"] == false {
            return Ok(());
        }
        let kind = thing.text("type").to_lowercase().replace('-', "");
        let name = ["name", "id"].map(|key| thing.text(key)).into_iter().find(|name| !name.is_empty());
        let name = name.map_or_else(|| format!("{kind}-{}", self.objects), Into::into);
        let id = Some(thing.text("id"))
            .filter(|id| !id.is_empty())
            .map_or_else(|| format!("object-{}", self.objects), Into::into);
        self.note_mappings(&thing.0["propertyMappings"], Some(&id));
        for (key, what) in
            [("shadow", "shadow"), ("clipPath", "clip path"), ("filters", "filters"), ("styles", "mixed styles")]
        {
            let is_set = thing.0[key].as_object().is_some_and(|map| !map.is_empty()) || !thing.list(key).is_empty();
            self.template.left_out.extend(is_set.then(|| format!("the {what} of {}", quoted(&name))));
        }

        let attributes =
            format!("id=\"{}\" data-name=\"{}\" {}", escaped(&id), escaped(&name), self.paints(thing, &name));
        self.add(format_args!("<g transform=\"{}\" opacity=\"{}\">", thing.transform(), thing.number("opacity", 1.0)));
        match (&*kind, thing.shape(&kind)) {
            (_, Some(shape)) => self.add(format_args!("{shape} {attributes}/>")),
            ("group", _) => {
                self.add(format_args!("<g id=\"{}\" data-name=\"{}\">", escaped(&id), escaped(&name)));
                thing.list("objects").iter().try_for_each(|inner| self.object(Thing(inner)))?;
                self.add(format_args!("</g>"));
            }
            ("text" | "itext" | "textbox", _) => self.add(format_args!("{}", text(thing, attributes))),
            _ => self.template.left_out.push(format!("{}, of the type {}", quoted(&name), quoted(&kind))),
        }
        self.add(format_args!("</g>"));
        Ok(())
    }

    fn paints(&mut self, thing: Thing, name: &str) -> String {
        let [fill, stroke] = [("fill", "black"), ("stroke", "none")].map(|(key, default)| match thing.0.get(key) {
            None => default.into(),
            Some(Value::String(color)) if !color.is_empty() => escaped(color),
            Some(Value::Object(paint)) => {
                self.template.left_out.push(format!("the gradient or pattern of {}", quoted(name)));
                escaped(paint.get("colorStops").and_then(|stops| stops[0]["color"].as_str()).unwrap_or("none"))
            }
            Some(_) => "none".into(),
        });
        let dashes =
            Vec::from_iter(thing.list("strokeDashArray").iter().filter_map(|dash| Some(dash.as_f64()?.to_string())));
        let width = thing.number("strokeWidth", 1.0);
        let dashes = dashes.join(" ");
        let rule = escaped(thing.text("fillRule"));
        format!(
            "fill=\"{fill}\" fill-rule=\"{rule}\" stroke=\"{stroke}\" stroke-width=\"{width}\" \
             stroke-dasharray=\"{dashes}\""
        )
    }
}

fn text(thing: Thing, mut attributes: String) -> String {
    let [width, height] = thing.size();
    let weight = &thing.0["fontWeight"];
    let lines = [("linethrough", "line-through"), ("underline", "underline")];
    if let Some((_, line)) = lines.into_iter().find(|(key, _)| thing.0[key] == true) {
        _ = write!(attributes, " text-decoration=\"{line}\"");
    }
    _ = write!(attributes, " font-family=\"{}\"", escaped(thing.0["fontFamily"].as_str().unwrap_or("sans-serif")));
    let flow = Flow {
        text: thing.text("text"),
        frame: [-width / 2.0, -height / 2.0, width, height],
        size: thing.number("fontSize", 40.0),
        line_height: LINE * thing.number("lineHeight", 1.16),
        bold: weight == "bold" || weight.as_f64().or_else(|| weight.as_str()?.parse().ok()) >= Some(600.0),
        align: thing.text("textAlign"),
    };
    flow.svg(&attributes)
}
