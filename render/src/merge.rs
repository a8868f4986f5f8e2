//! The merger: decides which drawing of a page goes to the glass.

use shelfgraph_domain::problem::Problem;

use crate::prepared::Drawn;

/// The Studio drawing if it shows its prices, else the built-in layout. Adds the problems of both.
pub fn merge(
    studio: Option<Drawn>,
    built_in: impl FnOnce() -> Option<Drawn>,
    problems: &mut Vec<Problem>,
) -> Option<Drawn> {
    problems.extend(studio.iter().flat_map(|drawn| drawn.image.problems.clone()));
    if let Some(studio) = studio.filter(|drawn| !drawn.lacks_a_price) {
        return Some(studio);
    }
    let built_in = built_in()?;
    let is_news = |problem: &&Problem| problems.iter().all(|known| known.code != problem.code);
    let news: Vec<_> = built_in.image.problems.iter().filter(is_news).cloned().collect();
    problems.extend(news);
    Some(built_in)
}
