//! The design format: reads a JSON document, and refuses it with the place and cause of any mistake.

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};
use serde_path_to_error::Segment;
use shelfgraph_domain::label::Hash;
use shelfgraph_domain::library::DesignDocument;
use shelfgraph_domain::limits;
use shelfgraph_domain::refusal::{At, Checked, Code, Refusal, at_most, each};

use crate::element::Element;

const FORMAT: u32 = 1;

pub struct Document {
    pub width: u16,
    pub height: u16,
    pub pages: Vec<Vec<Element>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a design: an object with format, width, height and pages")]
struct Outline {
    format: u32,
    width: u16,
    height: u16,
    pages: Vec<PageOutline>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a page: an object with elements")]
struct PageOutline {
    elements: Vec<Map<String, Value>>,
}

/// Checks a document that a caller sent.
pub fn accept(mut json: Value) -> Checked<DesignDocument> {
    json.sort_all_objects();
    let text = json.to_string();
    at_most(text.len(), limits::DESIGN_BYTES.get(), "bytes of design")?;
    let Document { width, height, .. } = Document::read(json).map_err(|refusal| match refusal.path.as_slice() {
        [] => refusal,
        path => Refusal { message: format!("{}: {}", path.join("."), refusal.message), ..refusal },
    })?;
    Ok(DesignDocument {
        digest: Hash::of(text.as_bytes()),
        json: text,
        width,
        height,
        rotation: Default::default(),
        fonts: Vec::new(),
        pictures: Vec::new(),
    })
}

impl Document {
    pub fn read(json: Value) -> Checked<Self> {
        let Outline { format, width, height, pages } = read(json)?;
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
        at_most(pages.iter().map(|page| page.elements.len()).sum(), limits::DESIGN_ELEMENTS.get(), "elements")
            .at("pages")?;
        let page = |page: PageOutline| each(page.elements, |keys| Element::read(keys, width, height)).at("elements");
        Ok(Self { width, height, pages: each(pages, page).at("pages")? })
    }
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
