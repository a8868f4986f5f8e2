//! Converts an SVG or a fabric.js canvas to a design. Mapped objects become live elements, and the rest becomes art.

mod fabric;
mod flow;
mod live;
mod mappings;
mod tidy;

use serde_json::{Value, json};
use shelfgraph_domain::limits;
use shelfgraph_domain::refusal::{At, Checked, Refusal, at_most, each, quoted, within};

use self::live::Stage;
use self::tidy::{Object, Tidy};
use crate::area::Area;
use crate::document::{accept, mistake, one_page, placed};
use crate::raster::svg;

/// Makes one of a template's objects show a value.
#[derive(Clone, Debug)]
pub struct Mapping {
    /// The object's id, its name or label, or its whole text.
    pub object: String,
    /// The value to show, as a CEL expression.
    pub value: String,
    /// The kind of element: `text`, `price`, `barcode` or `picture`. If this is `None`, the kind is guessed from the
    /// object and the value.
    pub element: Option<String>,
}

#[derive(Debug)]
pub struct Imported {
    pub document: Value,
    /// The name and the text of each object that can be mapped.
    pub objects: Vec<(String, Option<String>)>,
    /// The parts of the template that could not be imported.
    pub left_out: Vec<String>,
}

/// A refusal's path starts with `source`, `width`, `height` or `mappings`.
pub fn import_design(source: &str, (width, height): (u16, u16), mappings: &[Mapping]) -> Checked<Imported> {
    let side = |side: u16| within(side.into(), 1..=limits::esl_side()).map(i32::from);
    let page = Area::new(0, 0, side(width).at("width")?, side(height).at("height")?);
    at_most(mappings.len(), limits::DESIGN_ELEMENTS.get(), "mappings").at("mappings")?;
    let Template { svg: source, mappings: own_mappings, mut left_out } = Template::read(source, page).at("source")?;
    let (xml, _) = svg::read_xml(&source).at("source")?;
    let mut tidy = Tidy::of(&xml);
    left_out.append(&mut tidy.left_out);
    let (tree, _) = svg::read(&tidy.write(&[])).at("source")?;
    let stage = Stage::new(&tree, page);
    tidy.objects.retain(|object| stage.has_room_for(object));

    let named =
        |mapping: &Mapping| Vec::from_iter(tidy.objects.iter().filter(|object| object.is_called(&mapping.object)));
    let mut live: Vec<(&Object, Value)> = Vec::new();
    let mut bind = |mapping: &Mapping| {
        let objects = Some(named(mapping)).filter(|objects| !objects.is_empty());
        for object in objects.ok_or_else(|| no_such_object(mapping, &tidy.objects))? {
            if live.iter().all(|(taken, _)| taken.id != object.id) {
                at_most(live.len() + 1, limits::DESIGN_ELEMENTS.get(), "mapped objects")?;
                live.push((object, stage.element(object, mapping, &tidy.objects)?));
            }
        }
        Ok(())
    };
    each(mappings, &mut bind).at("mappings")?;
    for mapping in &own_mappings {
        left_out
            .extend(bind(mapping).err().map(|cause| format!("the mapping of {}: {cause}", quoted(&mapping.object))));
    }

    let (taken, elements): (Vec<_>, Vec<_>) = live.into_iter().unzip();
    left_out.extend(
        taken.iter().filter(|object| stage.is_slanted(object)).map(|object| format!("the slant of {}", object.name)),
    );
    let art = placed(page, json!({ "type": "art", "svg": tidy.write(&taken) }));
    let elements = Vec::from_iter([art].into_iter().chain(elements));
    let document = one_page(width.into(), height.into(), elements);
    accept(document.clone()).map_err(|refusal| Refusal { path: vec!["source".into()], ..refusal })?;
    left_out.sort();
    left_out.dedup();
    let objects = tidy.objects.iter().map(|object| (object.name.clone(), object.text.clone())).collect();
    Ok(Imported { document, objects, left_out })
}

/// A source that has been converted to SVG, with the mappings that the source itself contains.
#[derive(Default)]
struct Template {
    svg: String,
    mappings: Vec<Mapping>,
    left_out: Vec<String>,
}

impl Template {
    fn read(source: &str, page: Area) -> Checked<Self> {
        at_most(source.len(), limits::DESIGN_BYTES.get(), "bytes of template")?;
        let source = source.trim_start_matches('\u{feff}').trim_start();
        match source.chars().next() {
            Some('<') => Ok(Self { svg: source.to_owned(), ..Self::default() }),
            Some('{') => fabric::convert(source, page),
            _ => Err(mistake("the template is neither SVG nor the JSON of a fabric.js canvas")),
        }
    }
}

fn no_such_object(mapping: &Mapping, objects: &[Object]) -> Refusal {
    let (texts, others): (Vec<_>, Vec<_>) = objects.iter().partition(|object| object.text.is_some());
    let names = Vec::from_iter(texts.iter().chain(&others).take(12).map(|object| quoted(&object.name))).join(", ");
    Refusal::invalid(format!("the template has no object {}; it has {names}", quoted(&mapping.object))).at("object")
}

/// Returns the left edge, top edge, width and height of the box around some SVG elements.
fn bounds(elements: &str) -> Option<[f64; 4]> {
    let (tree, _) = svg::read(&format!("<svg xmlns=\"http://www.w3.org/2000/svg\">{elements}</svg>")).ok()?;
    let bounds = tree.root().bounding_box()?;
    Some([bounds.x(), bounds.y(), bounds.width(), bounds.height()].map(f64::from))
}

/// Escapes a text for use in the content or an attribute of an XML element.
fn escaped(text: &str) -> String {
    let text = text.replace(|c: char| c.is_control() && !matches!(c, '\n' | '\t'), "");
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}
