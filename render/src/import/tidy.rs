//! Rewrites an SVG without what cannot be drawn, and with an id on each object that could be mapped.

use std::fmt::Write;

use foldhash::{HashMap, HashSet};
use resvg::usvg::roxmltree::{Document, Node, NodeId};

use super::flow::Flow;
use super::{bounds, escaped};
use crate::raster::svg::{href, unsupported};

const SVG: &str = "http://www.w3.org/2000/svg";
const GEOMETRY: [&str; 12] = ["x", "y", "width", "height", "d", "points", "cx", "cy", "r", "rx", "ry", "transform"];

pub struct Object {
    /// The object's id in the rewritten SVG.
    pub id: String,
    pub name: String,
    pub text: Option<String>,
    pub is_image: bool,
    /// The left edge, top edge, width and height of the box in which the object's text wraps, and the text's font size.
    pub frame: Option<([f64; 4], f64)>,
    node: NodeId,
}

impl Object {
    pub fn is_called(&self, name: &str) -> bool {
        self.name == name || self.id == name || self.text.as_deref() == Some(name)
    }
}

pub struct Tidy<'a> {
    root: Node<'a, 'a>,
    by_id: HashMap<&'a str, Node<'a, 'a>>,
    /// The ids that this module has made for the nodes that had none.
    ids: HashMap<NodeId, String>,
    dropped: HashSet<NodeId>,
    pub objects: Vec<Object>,
    pub left_out: Vec<String>,
}

impl<'a> Tidy<'a> {
    pub fn of(xml: &'a Document<'a>) -> Self {
        let by_id = xml.descendants().filter_map(|node| Some((node.attribute("id")?, node))).collect();
        let root = xml.root_element();
        let ids = HashMap::default();
        let dropped = HashSet::default();
        let mut tidy = Self { root, by_id, ids, dropped, objects: Vec::new(), left_out: Vec::new() };
        tidy.survey(root);
        tidy
    }

    fn survey(&mut self, node: Node<'a, 'a>) {
        let tag = node.tag_name().name();
        if node.tag_name().namespace().is_some_and(|space| space != SVG) || tag == "metadata" {
            self.dropped.insert(node.id());
            return;
        }
        if let Some(what) = unsupported(node) {
            self.left_out.push(what);
            self.dropped.insert(node.id());
        }
        let is_text = matches!(tag, "text" | "flowRoot");
        if is_text {
            let families = node.descendants().filter_map(|part| style(part, "font-family"));
            let names = families.map(|family| family.trim_matches(['\'', '"']).chars().take(60).collect::<String>());
            let others = names.filter(|name| !matches!(&**name, "sans-serif" | "DejaVu Sans"));
            self.left_out.extend(others.map(|name| format!("the font {name}, in place of which DejaVu Sans is used")));
        }
        let label =
            node.attributes().find(|each| matches!(each.name(), "label" | "data-name")).map(|each| each.value());
        if is_text
            || matches!(tag, "image" | "rect")
            || (tag != "svg" && label.is_some())
            || (tag == "g" && node.has_attribute("id"))
        {
            let made = || self.ids.entry(node.id()).or_insert(format!("{tag}-{}", self.objects.len() + 1)).clone();
            let id = node.attribute("id").map_or_else(made, Into::into);
            let text = is_text.then(|| text_of(node));
            let name = label.unwrap_or(&id).to_owned();
            let frame = self.frame(node);
            if tag == "flowRoot" && frame.is_none() {
                self.left_out.push(format!("the flowed text {name}, whose region has no size"));
            } else if self.region(node).is_some_and(|(_, shape)| !shape.has_tag_name("rect")) {
                self.left_out.push(format!("the shape of the region of {name}, which is set in the box around it"));
            }
            self.objects.push(Object { id, name, text, is_image: tag == "image", frame, node: node.id() });
        }
        if !is_text && !self.dropped.contains(&node.id()) {
            node.children().filter(Node::is_element).for_each(|child| self.survey(child));
        }
    }

    /// Returns a text's frame and font size. Inkscape's flowed text has a region for that. A text that came from
    /// fabric.js has them in `data-frame` and `data-size`.
    fn frame(&self, node: Node<'a, 'a>) -> Option<([f64; 4], f64)> {
        if let Some(frame) = node.attribute("data-frame") {
            return Some((numbers(frame).try_into().ok()?, *numbers(node.attribute("data-size")?).first()?));
        }
        let (region, shape) = self.region(node)?;
        let transform = region.attribute("transform").filter(|_| region != shape).unwrap_or("");
        let geometry = shape.attributes().filter(|each| GEOMETRY.contains(&each.name()));
        let geometry =
            String::from_iter(geometry.map(|each| format!(" {}=\"{}\"", each.name(), escaped(each.value()))));
        let frame =
            bounds(&format!("<g transform=\"{}\"><{}{geometry}/></g>", escaped(transform), shape.tag_name().name()))?;
        Some((frame, numbers(style(first_paragraph(node), "font-size").unwrap_or("12")).first().copied()?))
    }

    /// Returns the element inside a flowed text's region, and its shape. The shape is either that element or the one
    /// that it refers to.
    fn region(&self, node: Node<'a, 'a>) -> Option<(Node<'a, 'a>, Node<'a, 'a>)> {
        let region = node.children().find(|child| child.has_tag_name("flowRegion"))?.first_element_child()?;
        Some((region, href(region).and_then(|href| self.by_id.get(href.strip_prefix('#')?)).copied().unwrap_or(region)))
    }

    pub fn write(&self, without: &[&Object]) -> String {
        let mut svg = String::new();
        self.write_node(self.root, &without.iter().map(|object| object.node).collect(), &mut svg);
        svg
    }

    fn write_node(&self, node: Node<'a, 'a>, without: &HashSet<NodeId>, svg: &mut String) {
        let mut tag = node.tag_name().name();
        let is_dropped = self.dropped.contains(&node.id());
        if node.is_text() {
            return svg.push_str(&escaped(node.text().unwrap_or("")));
        } else if !node.is_element() || without.contains(&node.id()) || (is_dropped && tag != "image") {
            return;
        }
        let mut attributes = self.ids.get(&node.id()).map_or(String::new(), |id| format!(" id=\"{id}\""));
        if tag == "flowRoot" {
            return self.write_flowed(node, attributes, svg);
        } else if is_dropped {
            // An image that is left out keeps its place, since it may be mapped.
            tag = "rect";
            attributes += " visibility=\"hidden\"";
        } else if node == self.root {
            _ = write!(attributes, " xmlns=\"{SVG}\"");
        }
        _ = write!(
            attributes,
            "{}",
            href(node).filter(|_| !is_dropped).map_or(String::new(), |href| format!(" href=\"{}\"", escaped(href)))
        );
        for attribute in node.attributes().filter(|each| each.namespace().is_none() && each.name() != "href") {
            let value = match attribute.name() {
                // These attributes are removed, because an element whose filter is missing is not drawn at all.
                "filter" | "mask" => continue,
                "visibility" if is_dropped => continue,
                "style" => without_effects(attribute.value()),
                _ => attribute.value().to_owned(),
            };
            _ = write!(attributes, " {}=\"{}\"", attribute.name(), escaped(&value));
        }
        _ = write!(svg, "<{tag}{attributes}>");
        node.children().filter(|_| !is_dropped).for_each(|child| self.write_node(child, without, svg));
        _ = write!(svg, "</{tag}>");
    }

    fn write_flowed(&self, node: Node<'a, 'a>, mut attributes: String, svg: &mut String) {
        let (Some((frame, size)), paragraph) = (self.frame(node), first_paragraph(node)) else { return };
        let kept = [
            ("id", node.attribute("id")),
            ("transform", node.attribute("transform")),
            ("fill", style(paragraph, "fill")),
        ];
        for (name, value) in kept {
            value.into_iter().for_each(|value| _ = write!(attributes, " {name}=\"{}\"", escaped(value)));
        }
        let bold = style(paragraph, "font-weight")
            .is_some_and(|weight| matches!(weight, "bold" | "600" | "700" | "800" | "900"));
        let align = style(paragraph, "text-align").unwrap_or("start");
        svg.push_str(&Flow { text: &text_of(node), frame, size, line_height: 1.2, bold, align }.svg(&attributes));
    }
}

fn first_paragraph<'a, 'input>(node: Node<'a, 'input>) -> Node<'a, 'input> {
    node.children().find(|child| child.has_tag_name("flowPara")).unwrap_or(node)
}

/// Returns the node's text, with a space between its lines.
fn text_of(node: Node) -> String {
    let pieces = node.descendants().map(|part| match part.text().filter(|_| part.is_text()) {
        Some(text) => text,
        None if part.has_attribute("y") || part.has_tag_name("flowPara") => " ",
        None => "",
    });
    Vec::from_iter(String::from_iter(pieces).split_whitespace()).join(" ")
}

/// Returns a style property that the element has or inherits.
fn style<'a>(node: Node<'a, '_>, name: &str) -> Option<&'a str> {
    node.ancestors().find_map(|node| {
        let mut declared = node.attribute("style").unwrap_or("").split(';').filter_map(|part| part.split_once(':'));
        declared.find(|(key, _)| key.trim() == name).map(|(_, value)| value.trim()).or(node.attribute(name))
    })
}

fn without_effects(style: &str) -> String {
    let is_effect = |part: &&str| ["filter", "mask", "-inkscape"].iter().any(|name| part.trim().starts_with(name));
    Vec::from_iter(style.split(';').filter(|part| !is_effect(part))).join(";")
}

fn numbers(text: &str) -> Vec<f64> {
    text.split(|c: char| !c.is_ascii_digit() && !matches!(c, '.' | '-')).filter_map(|part| part.parse().ok()).collect()
}
