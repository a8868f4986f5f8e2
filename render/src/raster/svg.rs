//! Reads and draws SVG. It reads no file and no URL, and its text is set in the built-in font.

use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use image::ImageFormat;
use resvg::usvg;
use resvg::usvg::roxmltree::{Document, Node, ParsingOptions};
use resvg::usvg::{FontData, FontKey, FontResolver, ImageHrefResolver, ImageKind, Options, Resolvers, Tree};
use shelfgraph_domain::refusal::{Checked, quoted};
use tiny_skia::{Pixmap, Transform};

use super::{Fit, picture, svg_size, svg_work};
use crate::area::Area;
use crate::document::mistake;
use crate::text::built_in_file;

const NODES: u32 = 100_000;

/// Parses the XML, and refuses an SVG that would be slow to convert before any conversion starts. It also returns the
/// SVG's size with each reference expanded.
pub fn read_xml(source: &str) -> Checked<(Document<'_>, usize)> {
    if source.contains("<!ENTITY") {
        return Err(mistake("the SVG declares entities; save it as plain SVG"));
    }
    let options = ParsingOptions { allow_dtd: true, nodes_limit: NODES, ..ParsingOptions::default() };
    svg_size::check_tags(source)?;
    let xml = Document::parse_with_options(source, options)
        .map_err(|error| mistake(format!("the SVG cannot be read: {error}; save it again as plain SVG")))?;
    svg_size::expanded_size(&xml).map(|size| (xml, size))
}

pub fn read(source: &str) -> Checked<(Tree, usize)> {
    let (xml, size) = read_xml(source)?;
    if let Some(what) = xml.descendants().find_map(unsupported) {
        return Err(mistake(format!("the SVG has {what}, which is not drawn; take it out, or import the file")));
    }
    let image_href = ImageHrefResolver {
        resolve_data: Box::new(|_, data, _, _| embedded(data)),
        resolve_string: Box::new(|_, _, _| None),
    };
    Tree::from_xmltree(&xml, &Options::default(), &Resolvers { image_href, font: &BuiltInFont })
        .map(|tree| (tree, size))
        .map_err(|error| mistake(format!("the SVG cannot be read: {error}; save it again as plain SVG")))
}

pub fn href<'a>(node: Node<'a, '_>) -> Option<&'a str> {
    node.attributes().find(|attribute| attribute.name() == "href").map(|attribute| attribute.value().trim())
}

/// Describes the element if it is not supported, because it refers to something outside the file or could multiply the
/// work of drawing.
pub fn unsupported(node: Node) -> Option<String> {
    match (node.tag_name().name(), href(node)) {
        (tag @ ("filter" | "mask" | "pattern" | "marker" | "foreignObject" | "script" | "tref"), _) => {
            Some(format!("a <{tag}>"))
        }
        ("clipPath", _) if node.attributes().any(|attribute| attribute.value().contains("objectBoundingBox")) => {
            Some("a <clipPath> in objectBoundingBox units".into())
        }
        ("image", Some(href)) if href.starts_with("data:") => {
            let text = href.split_once("base64,").map_or("", |(_, text)| text).replace(char::is_whitespace, "");
            let cause = picture::decoder(&BASE64_STANDARD.decode(text).unwrap_or_default()).err()?;
            Some(format!("an embedded image ({cause})"))
        }
        ("image" | "use", Some(href)) if !href.starts_with('#') => Some(format!("a link to {}", quoted(href))),
        _ => None,
    }
}

fn embedded(data: Arc<Vec<u8>>) -> Option<ImageKind> {
    picture::decoder(&data).ok()?;
    Some(if image::guess_format(&data).ok()? == ImageFormat::Png {
        ImageKind::PNG(data)
    } else {
        ImageKind::JPEG(data)
    })
}

/// Returns the transform from the tree's own units to the pixels of a box at the origin.
pub fn placement(tree: &Tree, area: Area, fit: Fit) -> Transform {
    let size = [tree.size().width(), tree.size().height()];
    let room = [area.width as f32, area.height as f32];
    let scale = fit.scale(size, room);
    let [left, top] = [0, 1].map(|axis| ((room[axis] - size[axis] * scale[axis]) / 2.0).round());
    Transform::from_row(scale[0], 0.0, 0.0, scale[1], left, top)
}

/// Returns the work of [`draw`], counted in pixels touched. The SVG is refused if that work is over the limits.
pub fn cost(tree: &Tree, area: Area, fit: Fit) -> Checked<usize> {
    svg_work::of_drawing(tree, placement(tree, area, fit), area)
}

/// Draws the SVG as premultiplied pixels of the area's size. Nothing is drawn outside the SVG's own page.
pub fn draw(tree: &Tree, area: Area, fit: Fit) -> Option<Pixmap> {
    let transform = placement(tree, area, fit);
    let whole = Area { x: 0, y: 0, ..area };
    let mut pixmap = Pixmap::new(area.width as u32, area.height as u32)?;
    resvg::render(tree, transform, &mut pixmap.as_mut());
    let page = whole.inset(transform.tx as i32, transform.ty as i32);
    for ((x, y), pixel) in whole.points().zip(pixmap.data_mut().chunks_mut(4)) {
        if !page.contains(Area::new(x, y, 1, 1)) {
            pixel.fill(0);
        }
    }
    Some(pixmap)
}

struct BuiltInFont;

impl FontResolver for BuiltInFont {
    fn select_font(&self, font: &usvg::Font) -> Option<FontKey> {
        Some(FontKey((font.weight() >= 600).into()))
    }

    fn select_fallback(&self, _: char, _: &usvg::Font, _: &[FontKey]) -> Option<FontKey> {
        None
    }

    fn load(&self, key: FontKey) -> Option<FontData> {
        Some(FontData::new(built_in_file(key.0 == 1), 0))
    }
}
