//! Works out what an SVG would cost before it is paid: a few hundred bytes can ask for hours or gigabytes.

use foldhash::HashMap;
use resvg::usvg::roxmltree::{Document, Node, NodeId};
use resvg::usvg::{self, ClipPath, Group, Tree};
use shelfgraph_domain::refusal::{Checked, Refusal, at_most};
use tiny_skia::{Rect, Transform};

use super::picture;
use super::svg::href;
use crate::area::Area;

const DEPTH: usize = 48;
const CLIP_PATHS: usize = 100;
const TAG_ATTRIBUTES: usize = 1_000;
/// Of an attribute that children may inherit, and so copy.
const ATTRIBUTE_BYTES: usize = 4 << 10;
const STYLE_SHEET_BYTES: usize = 16 << 10;
/// Matching backtracks over the ancestors for each part.
const SELECTOR_PARTS: usize = 3;
/// With every `<use>` replaced by what it shows.
const EXPANDED_BYTES: usize = 8 << 20;
/// What an element, and a character of text, count for.
const ELEMENT_BYTES: usize = 400;
const PIXELS_TOUCHED: usize = 200_000_000;
const PIXELS_IN_LAYERS: usize = 32_000_000;

fn limit(count: usize, most: usize, what: &str) -> Checked<()> {
    at_most(count, most, what).map_err(|refusal| Refusal { message: format!("{refusal}; simplify the SVG"), ..refusal })
}

/// The XML parser compares each of a tag's attributes with all the others.
pub(super) fn check_tags(source: &str) -> Checked<()> {
    let attributes = source.split('<').map(|tag| tag.matches('=').count()).max();
    limit(attributes.unwrap_or(0), TAG_ATTRIBUTES, "attributes of one element")?;
    limit(source.matches("xmlns:").count(), TAG_ATTRIBUTES, "namespaces")
}

pub(super) fn check_xml(xml: &Document) -> Checked<()> {
    let named = |name| xml.descendants().filter(move |node| node.tag_name().name() == name);
    limit(named("clipPath").count(), CLIP_PATHS, "clip paths")?;
    let sheets: String = named("style").filter_map(|style| style.text()).collect();
    limit(sheets.len(), STYLE_SHEET_BYTES, "bytes of style sheet")?;
    let after_comments = sheets.split("/*").skip(1).filter_map(|part| Some(part.split_once("*/")?.1));
    let rules = Vec::from_iter(sheets.split("/*").take(1).chain(after_comments)).join(" ");
    let selectors = rules.split('}').filter_map(|rule| rule.rsplit_once('{')).flat_map(|(list, _)| list.split(','));
    let parts = selectors.map(|selector| selector.split_whitespace().count());
    limit(parts.max().unwrap_or(0), SELECTOR_PARTS, "parts of a selector")?;

    let mut ids: HashMap<&str, Vec<Node>> = HashMap::default();
    for node in xml.descendants() {
        node.attributes()
            .filter(|each| each.name() == "id")
            .for_each(|id| ids.entry(id.value()).or_default().push(node));
    }
    Expansion { ids, sizes: HashMap::default(), per_element: ELEMENT_BYTES + sheets.len() / 8 }
        .of(xml.root(), 0)
        .map(drop)
}

struct Expansion<'a, 'input> {
    ids: HashMap<&'a str, Vec<Node<'a, 'input>>>,
    /// Bytes and levels.
    sizes: HashMap<NodeId, (usize, usize)>,
    per_element: usize,
}

impl<'a, 'input> Expansion<'a, 'input> {
    fn of(&mut self, node: Node<'a, 'input>, depth: usize) -> Checked<(usize, usize)> {
        let known = self.sizes.get(&node.id()).copied();
        limit(depth + known.map_or(0, |(_, levels)| levels), DEPTH, "levels of elements and references")?;
        if let Some(known) = known {
            return Ok(known);
        }
        let is_lettering = node.is_text() && node.ancestors().any(|above| above.tag_name().name() == "text");
        let characters = node.text().filter(|_| is_lettering).map_or(0, |text| text.trim().len());
        let (mut bytes, mut levels) =
            (usize::from(node.is_element()) * self.per_element + characters * ELEMENT_BYTES, 0);
        for attribute in node.attributes() {
            if attribute.namespace().is_none() && !matches!(attribute.name(), "d" | "points" | "href") {
                limit(attribute.value().len(), ATTRIBUTE_BYTES, "bytes in an attribute")?;
            }
            bytes += attribute.value().len();
        }
        let hrefs = href(node).into_iter().chain(node.attribute(("http://www.w3.org/1999/xlink", "href")));
        let ids = hrefs.filter_map(|href| href.trim().strip_prefix('#')?.split(' ').next());
        let mut shown: Vec<_> = ids.filter_map(|id| self.ids.get(id)).flatten().copied().collect();
        shown.dedup();
        for part in node.children().chain(shown) {
            let (more, below) = self.of(part, depth + 1)?;
            (bytes, levels) = (bytes + more, levels.max(below + 1));
            limit(bytes, EXPANDED_BYTES, "bytes of drawing, with each <use> expanded,")?;
        }
        self.sizes.insert(node.id(), (bytes, levels));
        Ok((bytes, levels))
    }
}

pub(super) fn of_drawing(tree: &Tree, placement: Transform, area: Area) -> Checked<usize> {
    let mut bill = Bill { placement, area, touched: 0, decoded: 0 };
    bill.group(tree.root(), 1).map(|()| bill.touched)
}

struct Bill {
    placement: Transform,
    area: Area,
    touched: usize,
    decoded: usize,
}

impl Bill {
    fn add(&mut self, pixels: usize) -> Checked<()> {
        self.touched = self.touched.saturating_add(pixels);
        limit(self.touched, PIXELS_TOUCHED, "pixels of drawing work")
    }

    fn size(&self, bounds: Option<Rect>) -> [usize; 2] {
        let bounds = bounds.and_then(|bounds| bounds.transform(self.placement));
        let [width, height] = bounds.map_or([0.0; 2], |bounds| [bounds.width(), bounds.height()]);
        [(width as usize).min(self.area.width as usize) + 1, (height as usize).min(self.area.height as usize) + 1]
    }

    fn group(&mut self, group: &Group, layers: usize) -> Checked<()> {
        let layers = layers + usize::from(group.should_isolate());
        limit(layers * self.area.size(), PIXELS_IN_LAYERS, "pixels in layers at once")?;
        let [width, height] = self.size(group.abs_stroke_bounding_box());
        self.add(100 + if group.should_isolate() { 2 * width * height } else { 0 })?;
        for clip in std::iter::successors(group.clip_path(), |clip| ClipPath::clip_path(clip)) {
            self.add(width * height * (1 + clip.root().children().len()))?;
            self.group(clip.root(), layers + 1)?;
        }
        group.children().iter().try_for_each(|node| self.node(node, layers))
    }

    fn node(&mut self, node: &usvg::Node, layers: usize) -> Checked<()> {
        let [width, height] = self.size(node.abs_stroke_bounding_box());
        match node {
            usvg::Node::Group(group) => self.group(group, layers),
            usvg::Node::Text(text) => self.group(text.flattened(), layers),
            usvg::Node::Image(image) => {
                self.decoded += (image.size().width() * image.size().height()) as usize;
                limit(self.decoded, picture::PIXELS, "pixels in embedded images")?;
                self.add(4 * width * height + (image.size().width() * image.size().height()) as usize)
            }
            usvg::Node::Path(path) => {
                let points = path.data().points();
                let length: f32 = points.windows(2).map(|ends| ends[0].distance(ends[1])).sum();
                let pattern = path.stroke().and_then(|stroke| stroke.dasharray());
                let dashes =
                    pattern.map_or(0.0, |dashes| 8.0 * length * dashes.len() as f32 / dashes.iter().sum::<f32>());
                self.add(((points.len() as f32 + dashes) * (100 + height) as f32) as usize)?;
                self.add(width * height)
            }
        }
    }
}
