//! The design format: reads a JSON document, and refuses it with the place and cause of any mistake.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use serde_path_to_error::Segment;
use shelfgraph_domain::designs::DesignDocument;
use shelfgraph_domain::esls::esl_type::Rotation;
use shelfgraph_domain::labels::Hash;
use shelfgraph_domain::refusal::{At, Checked, Code, Refusal, at_most, each};
use shelfgraph_domain::{limits, properties};

use crate::area::Area;
use crate::element::{Degrees, Element, ElementKeys, Reader};

const FORMAT: u32 = 1;

pub struct Document {
    pub width: u16,
    pub height: u16,
    pub rotation: Rotation,
    pub pages: Vec<Vec<Element>>,
}

/// What an electronic shelf label shows.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a design: an object with format, width, height and pages")]
#[schemars(title = "Shelfgraph design")]
struct Outline {
    /// Where an editor finds this schema.
    #[serde(rename = "$schema")]
    _schema: Option<String>,
    /// The version of this format.
    #[schemars(range(min = FORMAT, max = FORMAT))]
    format: u32,
    /// In pixels, as the label is read.
    #[schemars(range(min = 1))]
    width: u16,
    /// In pixels, as the label is read.
    #[schemars(range(min = 1))]
    height: u16,
    /// How far its images are turned clockwise to lie on the panel.
    #[serde(default)]
    rotation: Degrees,
    /// An ESL's pages beyond these are blank.
    #[schemars(length(min = 1, max = limits::ESL_PAGES))]
    pages: Vec<Page>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a page: an object with elements")]
struct Page {
    /// Each is painted over those before it.
    elements: Vec<ElementKeys>,
}

/// The JSON Schema of the format.
pub fn design_schema() -> Value {
    schemars::schema_for!(Outline).to_value()
}

/// Checks a document that a caller sent.
pub fn accept(mut json: Value) -> Checked<DesignDocument> {
    properties::check_depth(&json)?;
    json.sort_all_objects();
    let text = json.to_string();
    at_most(text.len(), limits::DESIGN_BYTES.get(), "bytes of design")?;
    let Document { width, height, rotation, pages } =
        Document::read(json).map_err(|refusal| match refusal.path.as_slice() {
            [] => refusal,
            path => Refusal { message: format!("{}: {}", path.join("."), refusal.message), ..refusal },
        })?;
    let elements = || pages.iter().flatten();
    let fonts = Vec::from_iter(BTreeSet::from_iter(elements().filter_map(Element::font).cloned()));
    let pictures = Vec::from_iter(BTreeSet::from_iter(elements().filter_map(Element::picture).cloned()));
    let shows_one_item = !elements().any(Element::is_repeated) && !text.contains("items");
    let digest = Hash::of(text.as_bytes());
    Ok(DesignDocument { digest, json: text, width, height, rotation, fonts, pictures, shows_one_item })
}

impl Document {
    pub fn read(json: Value) -> Checked<Self> {
        let Outline { format, width, height, rotation: Degrees(rotation), pages, .. } = read(json)?;
        if format != FORMAT {
            return Err(mistake(format!("the format {format} is not known; this server reads {FORMAT}")).at("format"));
        }
        for (field, side) in [("width", width), ("height", height)] {
            if !(1..=limits::esl_side()).contains(&side) {
                return Err(mistake(format!("{side} is not from 1 to {}", limits::esl_side())).at(field));
            }
        }
        if pages.is_empty() {
            return Err(mistake("a design needs a page").at("pages"));
        }
        at_most(pages.len(), limits::ESL_PAGES.into(), "pages").at("pages")?;
        let mut reader = Reader::new(width, height);
        let pages = each(pages, |page| reader.page(page.elements).at("elements")).at("pages")?;
        Ok(Self { width, height, rotation, pages })
    }
}

/// Sets an element's box. The box is at least one pixel wide and high even if there is no room, so that a price is
/// reported as not fitting.
pub fn placed(area: Area, mut element: Value) -> Value {
    for (key, number) in
        [("x", area.x.max(0)), ("y", area.y.max(0)), ("width", area.width.max(1)), ("height", area.height.max(1))]
    {
        element[key] = number.into();
    }
    element
}

pub fn mistake(message: impl Into<String>) -> Refusal {
    Refusal::new(Code::InvalidDesign, message)
}

pub fn read<T: DeserializeOwned>(json: impl Into<Value>) -> Checked<T> {
    serde_path_to_error::deserialize(json.into()).map_err(|error| {
        let step = |segment: &Segment| match segment {
            Segment::Seq { index } => index.to_string(),
            named => named.to_string(),
        };
        let cause = error.inner().to_string().replace("u16", "a whole number that is not negative");
        Refusal {
            path: error.path().iter().map(step).collect(),
            ..mistake(cause.chars().take(300).collect::<String>())
        }
    })
}

pub(crate) fn one_page(width: i32, height: i32, elements: Vec<Value>) -> Value {
    serde_json::json!({ "format": FORMAT, "width": width, "height": height, "pages": [{ "elements": elements }] })
}
