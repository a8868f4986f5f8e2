//! The first step of a pass: decides what an ESL is to show.

use shelfgraph_domain::labels::pass::Caution;
use shelfgraph_render::{Attempt, DesignChoice, Evaluated};
use shelfgraph_storage::DueEsl;

/// Lets the tenant's rules choose the design, unless processes have repeatedly died while drawing this ESL.
pub fn design_choice(esl: &DueEsl) -> DesignChoice<'static> {
    match Caution::after(esl.attempts) {
        Caution::BuiltInLayoutOnly => DesignChoice::BuiltInOnly,
        Caution::None | Caution::RunAlone => DesignChoice::ByRules,
    }
}

/// Finds the Studio design by the scenarios, the ECC model by the ESL's type, and what outside renderers must draw.
pub fn evaluate<'a>(attempt: &Attempt<'a>) -> Evaluated<'a> {
    attempt.evaluate()
}
