//! The problems of an ESL.

use async_graphql::SimpleObject;
use shelfgraph_domain::labels::problem;

/// Something about an ESL that a person must correct, such as a missing price or a low battery.
#[derive(SimpleObject)]
pub struct Problem {
    /// A stable name for the problem, such as NO_DESIGN, PRICE_MISSING or DOES_NOT_FIT.
    code: &'static str,
    /// Tells a person the cause of the problem, and how to correct it.
    message: String,
}

impl From<&problem::Problem> for Problem {
    fn from(problem: &problem::Problem) -> Self {
        Self { code: problem.code.into(), message: problem.message.clone() }
    }
}
