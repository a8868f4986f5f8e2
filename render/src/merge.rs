//! The merger: decides which drawing of a page goes to the glass.

use shelfgraph_domain::labels::Layer;
use shelfgraph_domain::labels::problem::Problem;

use crate::prepared::Drawn;

#[derive(Default)]
pub struct Merged {
    pub top: Option<Drawn>,
    /// The ECC drawing, if the Studio one has won.
    pub beneath: Option<Drawn>,
}

/// The Studio drawing, else the ECC one, else the built-in layout. One that lacks a price does not count.
///
/// `ecc` is told the layer in which its drawing will be kept. The problems of all that were tried are added.
pub fn merge(
    studio: Option<Drawn>,
    ecc: impl FnOnce(Layer) -> Option<Drawn>,
    built_in: impl FnOnce() -> Option<Drawn>,
    problems: &mut Vec<Problem>,
) -> Merged {
    problems.extend(studio.iter().flat_map(|drawn| drawn.image.problems.clone()));
    if let Some(studio) = studio.filter(|drawn| !drawn.lacks_a_price) {
        let beneath = ecc(Layer::Beneath).filter(|drawn| !drawn.lacks_a_price);
        return Merged { top: Some(studio), beneath };
    }
    let ecc = ecc(Layer::Merged);
    let mut add_news = |drawn: &Drawn| {
        let is_news = |problem: &&Problem| problems.iter().all(|known| known.code != problem.code);
        let news: Vec<_> = drawn.image.problems.iter().filter(is_news).cloned().collect();
        problems.extend(news);
    };
    let ecc = ecc.inspect(&mut add_news).filter(|drawn| !drawn.lacks_a_price);
    Merged { top: ecc.or_else(|| built_in().inspect(add_news)), beneath: None }
}
