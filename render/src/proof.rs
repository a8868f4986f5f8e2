//! Draws a design for made-up items, with no ESL, link or library.

use serde::Deserialize;
use shelfgraph_domain::designs::DesignDocument;
use shelfgraph_domain::designs::upload::Uploads;
use shelfgraph_domain::esls::esl_type::{Color, EslType, Panel, Rotation};
use shelfgraph_domain::id::{EslTypeId, ItemId};
use shelfgraph_domain::items::{Field, Item, Properties};
use shelfgraph_domain::labels::ImageSource;
use shelfgraph_domain::labels::problem::Problem;
use shelfgraph_domain::refusal::Checked;
use shelfgraph_domain::scenarios::expression::Scope;
use shelfgraph_domain::scenarios::facts::{Facts, ItemFacts};
use shelfgraph_domain::stores::Store;
use shelfgraph_domain::time::Moment;

use crate::renderer::{Renderer, Subject};

pub struct Proof<'a> {
    pub store: &'a Store,
    /// The colours must start with white and black, as the colours of a panel do.
    pub colors: &'a [Color],
    pub uploads: &'a Uploads,
    pub items: &'a [SampleItem],
    pub params: &'a Properties,
}

pub struct ProofPage {
    pub png: Vec<u8>,
    pub problems: Vec<Problem>,
    /// The page lacks a price, so an ESL would get the built-in layout instead.
    pub lacks_a_price: bool,
}

/// A made-up item. It is read from JSON with the field names of `ItemInput`, and has no offers.
#[derive(Deserialize)]
#[serde(try_from = "SampleFields")]
pub struct SampleItem(ItemId, Item);

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct SampleFields {
    #[serde(default)]
    item_id: String,
    #[serde(flatten)]
    fields: Properties,
}

impl TryFrom<SampleFields> for SampleItem {
    type Error = String;

    fn try_from(SampleFields { item_id, fields }: SampleFields) -> Result<Self, String> {
        if let Some(unknown) = fields.keys().find(|&key| key != "properties" && Field::named(key).is_none()) {
            let known = Vec::from_iter(Field::ALL.iter().map(|field| field.name())).join(", ");
            return Err(format!("unknown field `{unknown}`, expected one of itemId, {known}, properties"));
        }
        let mut item = Item::default();
        item.fields = serde_json::from_value(fields.into()).map_err(|error| error.to_string())?;
        Ok(Self(ItemId::known(item_id), item))
    }
}

impl Renderer {
    /// Returns each page as the design draws it, before any rotation and with no fallback.
    pub fn proof(&self, document: &DesignDocument, proof: &Proof) -> Checked<Vec<ProofPage>> {
        let &Proof { store, colors, uploads, items, params } = proof;
        let (width, height) = document.rotation.size((document.width, document.height));
        let panel = Panel { width, height, colors: colors.to_vec() };
        let items = items.iter().map(|SampleItem(id, item)| ItemFacts {
            id,
            facings: 1,
            view: Some(item.view(Moment(0), store)),
        });
        let facts = Facts {
            items: items.collect(),
            location: None,
            department: None,
            asset: None,
            hints: &Properties::new(),
            device: &EslType { id: EslTypeId::known("proof"), panel, display_rotation: Rotation::NONE, pages: 1 },
            unseen_days: None,
            params,
            store: &store.settings,
        };
        let scope = Scope::new(&facts);
        let subject = Subject { scope: &scope, store, uploads };
        let design = self.designed(document, ImageSource::Studio, subject)?;
        let pages = (0..).map_while(|number| design.draw(number, subject, None)).map(|drawn| ProofPage {
            png: drawn.png.unwrap_or_default(),
            problems: drawn.image.problems,
            lacks_a_price: drawn.lacks_a_price,
        });
        Ok(pages.collect())
    }
}
