//! A design made ready for one panel: what never changes is painted once, as each page's background.

use std::hash::{Hash as _, Hasher};

use shelfgraph_domain::esl_type::{Panel, Rotation};
use shelfgraph_domain::expression::Scope;
use shelfgraph_domain::label::{Hash, Image, ImageSource};
use shelfgraph_domain::money::MoneyFormat;
use shelfgraph_domain::problem::Problem;
use shelfgraph_domain::store::Store;
use xxhash_rust::xxh3::Xxh3Default;

use crate::canvas::Canvas;
use crate::document::Document;
use crate::element::{Bound, Element, Fault, Painting};
use crate::renderer::Subject;

/// Raise it when the same design and values come to give other pixels, so that no old image is reused.
const PAINTER_VERSION: u32 = 1;

pub struct PreparedDesign {
    source: ImageSource,
    digest: Hash,
    colors_merged: bool,
    pages: Vec<PreparedPage>,
}

struct PreparedPage {
    background: Canvas,
    live: Vec<Element>,
    may_cover_a_price: bool,
}

/// A page as a design draws it for one ESL.
pub struct Drawn {
    pub image: Image,
    /// `None` if the stored image is this one.
    pub png: Option<Vec<u8>>,
    /// A price that the design asks for is not on it.
    pub lacks_a_price: bool,
}

impl PreparedDesign {
    /// Any ESL's `scope` and `money` will do, since only constant elements are painted here.
    pub fn new(
        document: Document,
        digest: Hash,
        source: ImageSource,
        panel: &Panel,
        scope: &Scope,
        money: &MoneyFormat,
    ) -> Self {
        let colors_merged = document.pages.iter().flatten().any(|element| !panel.colors.contains(&element.color()));
        let prepare = |elements: Vec<Element>| {
            let mut page =
                PreparedPage { background: Canvas::white(panel), live: Vec::new(), may_cover_a_price: false };
            for element in elements {
                let beneath = || page.live.iter().filter(|earlier| earlier.area.overlaps(element.area));
                let covers_a_live_one = beneath().next().is_some();
                page.may_cover_a_price |= beneath().any(Element::is_price);
                let mut canvas = (element.is_constant() && !covers_a_live_one).then(|| page.background.clone());
                let is_painted = canvas.as_mut().is_some_and(|canvas| {
                    let painting = &mut Painting { canvas, money, colors_merged, prices: None };
                    matches!(element.bind(scope), Ok(Some(bound)) if element.paint(&bound, painting).is_ok())
                });
                match canvas.filter(|_| is_painted) {
                    Some(canvas) => page.background = canvas,
                    None => page.live.push(element),
                }
            }
            page
        };
        Self { source, digest, colors_merged, pages: document.pages.into_iter().map(prepare).collect() }
    }

    pub fn weight(&self) -> usize {
        const ELEMENT_BYTES: usize = 2_000;
        self.pages.iter().map(|page| page.background.bytes().len() + page.live.len() * ELEMENT_BYTES).sum()
    }

    /// `None` if the design has no such page. One with the fingerprint of `previous` is not painted again.
    pub fn draw(&self, number: usize, subject: Subject, previous: Option<&Image>) -> Option<Drawn> {
        let Subject { scope, store, .. } = subject;
        let page = self.pages.get(number)?;
        let values: Vec<_> = page.live.iter().map(|element| element.bind(scope)).collect();
        let fingerprint = self.fingerprint(number, page, &values, store);
        if let Some(image) = previous.filter(|image| image.fingerprint == fingerprint) {
            return Some(Drawn { image: image.clone(), png: None, lacks_a_price: false });
        }

        let mut canvas = page.background.clone();
        let mut painting = Painting {
            canvas: &mut canvas,
            money: &store.money,
            colors_merged: self.colors_merged,
            prices: page.may_cover_a_price.then(Vec::new),
        };
        let paint = |(element, value): (&Element, Result<Option<Bound>, Fault>)| {
            value.and_then(|bound| bound.map_or(Ok(()), |bound| element.paint(&bound, &mut painting))).err()
        };
        let mut faults: Vec<Fault> = page.live.iter().zip(values).filter_map(paint).collect();
        faults.extend(painting.prices.into_iter().flatten().filter_map(|price| price.check(&canvas).err()));
        let lacks_a_price = faults.iter().any(|fault| fault.loses_price);
        let problems: Vec<Problem> = faults.into_iter().map(|fault| fault.problem).collect();
        let (hash, &Panel { width, height, .. }) = (canvas.hash(), canvas.panel());
        let png = previous.is_none_or(|image| image.hash != hash).then(|| canvas.png());
        let image = Image { source: self.source, width, height, rotation: Rotation::NONE, hash, fingerprint, problems };
        Some(Drawn { image, png, lacks_a_price })
    }

    fn fingerprint(
        &self,
        number: usize,
        page: &PreparedPage,
        values: &[Result<Option<Bound>, Fault>],
        store: &Store,
    ) -> Hash {
        let mut hasher = Xxh3Default::new();
        let settings = &store.settings;
        (PAINTER_VERSION, self.digest, number, page.background.panel(), &settings.locale, &settings.currency)
            .hash(&mut hasher);
        for value in values {
            value.as_ref().map_err(|fault| &fault.problem.message).hash(&mut hasher);
        }
        hasher.write_u8(self.source as u8);
        Hash(hasher.digest128())
    }
}
