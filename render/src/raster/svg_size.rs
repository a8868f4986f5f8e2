//! Works out what parsing an SVG would cost, before it is parsed: a few hundred bytes can ask for hours or gigabytes.

use foldhash::HashMap;
use resvg::usvg::roxmltree::{Document, Node, NodeId};
use shelfgraph_domain::refusal::{Checked, Refusal, at_most};

use crate::document::mistake;

const DEPTH: usize = 48;
const CLIP_PATHS: usize = 100;
const STOPS: usize = 64;
const TEXT_CHARACTERS: usize = 1_000;
const TAG_ATTRIBUTES: usize = 1_000;
/// The size limit for an attribute that children may inherit, because each child then copies it.
const ATTRIBUTE_BYTES: usize = 4 << 10;
const STYLE_SHEET_BYTES: usize = 16 << 10;
/// The parts of a CSS selector are limited, because matching backtracks over the ancestors for each part.
const SELECTOR_PARTS: usize = 3;
const EXPANDED_BYTES: usize = 8 << 20;
/// Each element counts as this many bytes.
const ELEMENT_BYTES: usize = 400;

pub(super) fn limit(count: usize, most: usize, what: &str) -> Checked<()> {
    at_most(count, most, what).map_err(|refusal| refusal.cured("simplify the SVG"))
}

/// Limits the number of attributes, because the XML parser compares each of a tag's attributes with all the others.
pub(super) fn check_tags(source: &str) -> Checked<()> {
    let attributes = source.split('<').map(|tag| tag.matches('=').count()).max();
    limit(attributes.unwrap_or(0), TAG_ATTRIBUTES, "attributes of one element")?;
    limit(source.matches("xmlns:").count(), TAG_ATTRIBUTES, "namespaces")
}

/// Returns the document's size in bytes, with every reference replaced by what it refers to.
pub(super) fn expanded_size(xml: &Document) -> Checked<usize> {
    let named = |name| xml.descendants().filter(move |node| node.tag_name().name() == name);
    limit(named("clipPath").count(), CLIP_PATHS, "clip paths")?;
    let sheet: String = named("style").filter_map(|style| style.text()).collect();
    limit(sheet.len(), STYLE_SHEET_BYTES, "bytes of style sheet")?;
    let after_comments = sheet.split("/*").skip(1).filter_map(|part| Some(part.split_once("*/")?.1));
    let sheet = Vec::from_iter(sheet.split("/*").take(1).chain(after_comments)).join(" ");

    let per_element = ELEMENT_BYTES + sheet.len() / 8;
    let mut expansion = Expansion { per_element, class_styles: clipping_classes(&sheet)?, ..Expansion::default() };
    for node in xml.descendants() {
        for id in node.attributes().filter(|attribute| attribute.name() == "id") {
            expansion.ids.entry(id.value()).or_default().push(node);
        }
    }
    expansion.of(xml.root(), 0).map(|(bytes, _)| bytes)
}

/// Returns the classes to which a style sheet gives a clip path, each with its declarations.
fn clipping_classes(sheet: &str) -> Checked<Vec<(&str, &str)>> {
    let mut classes = Vec::new();
    for (selectors, style) in sheet.split('}').filter_map(|rule| rule.rsplit_once('{')) {
        for selector in selectors.split(',').map(str::trim) {
            limit(selector.split_whitespace().count(), SELECTOR_PARTS, "parts of a selector")?;
            let is_name = |name: &&str| name.chars().all(|c| c.is_alphanumeric() || matches!(c, '-' | '_'));
            if style.contains("clip-path") {
                classes.push((selector.strip_prefix('.').filter(is_name).ok_or_else(hidden_clip)?, style));
            }
        }
    }
    let seen =
        sheet.split('}').filter_map(|rule| rule.rsplit_once('{')).map(|rule| rule.1.matches("clip-path").count());
    if seen.sum::<usize>() == sheet.matches("clip-path").count() { Ok(classes) } else { Err(hidden_clip()) }
}

fn hidden_clip() -> Refusal {
    mistake("the SVG sets a clip-path indirectly; give it as url(#id), on the element or on a class of it")
}

#[derive(Default)]
struct Expansion<'a, 'input> {
    ids: HashMap<&'a str, Vec<Node<'a, 'input>>>,
    class_styles: Vec<(&'a str, &'a str)>,
    /// The expanded size in bytes, and the number of levels, of each node that has been measured.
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
        let mut bytes = self.own_size(node)?;
        let mut levels = 0;
        // A `textPath` costs more, because the position of each character is searched along the whole path.
        let times = if node.tag_name().name() == "textPath" { 100 } else { 1 };
        for part in node.children().chain(self.referred_to(node)?) {
            let (more, below) = self.of(part, depth + 1)?;
            bytes += times * more;
            levels = levels.max(below + 1);
            limit(bytes, EXPANDED_BYTES, "bytes of drawing, with each reference expanded,")?;
        }
        self.sizes.insert(node.id(), (bytes, levels));
        Ok((bytes, levels))
    }

    fn own_size(&self, node: Node) -> Checked<usize> {
        let mut bytes = if node.is_element() { self.per_element } else { 0 };
        for attribute in node.attributes() {
            let is_inert = attribute.namespace().is_some_and(|space| !space.ends_with("/2000/svg"));
            if !is_inert && !matches!(attribute.name(), "d" | "points" | "href") {
                limit(attribute.value().len(), ATTRIBUTE_BYTES, "bytes in an attribute")?;
            }
            bytes += attribute.value().len();
        }
        limit(node.children().filter(|child| child.tag_name().name() == "stop").count(), STOPS, "stops in a gradient")?;
        if matches!(node.tag_name().name(), "text" | "flowRoot") {
            let pieces = || node.descendants().filter(Node::is_text).filter_map(|piece| piece.text());
            let characters = pieces().map(|piece| piece.trim().chars().count() + 1).sum();
            limit(characters, TEXT_CHARACTERS, "characters in a text")?;
            // The whole text is shaped once for each of its pieces.
            bytes += characters * (2 * ELEMENT_BYTES + characters + 50 * pieces().count());
        }
        Ok(bytes)
    }

    /// Returns the nodes that this node shows through `href`, and the nodes that clip it.
    fn referred_to(&self, node: Node<'a, 'input>) -> Checked<Vec<Node<'a, 'input>>> {
        let values = |name| node.attributes().filter(move |each| each.name() == name).map(|each| each.value());
        let is_its = |class| values("class").flat_map(str::split_whitespace).any(|own| own == class);
        let styles = self.class_styles.iter().filter(|(class, _)| is_its(*class)).map(|(_, style)| *style);
        let declared = styles.chain(values("style")).flat_map(|style| style.split(';'));
        let clips = Vec::from_iter(declared.filter(|part| part.contains("clip-path")).chain(values("clip-path")));
        if clips.iter().any(|clip| clip.contains("inherit") || !(clip.contains(')') || clip.trim().ends_with("none"))) {
            return Err(hidden_clip());
        }
        let clip_ids = clips.into_iter().flat_map(|clip| clip.split('#').skip(1));
        let clip_ids = clip_ids.filter_map(|rest| rest.split([')', ' ', '\'', '"']).next());
        let href_ids = values("href").filter_map(|href| href.trim().strip_prefix('#')?.split(' ').next());
        let mut nodes: Vec<_> = href_ids.chain(clip_ids).filter_map(|id| self.ids.get(id)).flatten().copied().collect();
        nodes.dedup();
        Ok(nodes)
    }
}
