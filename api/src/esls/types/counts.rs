//! The numbers of ESLs in each state and with each problem.

use async_graphql::{Object, SimpleObject};
use shelfgraph_domain::esls::EslState;
use shelfgraph_storage::Counts;

pub struct EslCounts(pub Counts);

/// How many ESLs have one kind of problem.
#[derive(SimpleObject)]
pub struct ProblemCount {
    /// The code of the problem, such as PRICE_MISSING.
    pub code: String,
    /// The number of ESLs that have this problem.
    pub esls: usize,
}

/// The number of ESLs in each state and with each problem. All counts are taken at the same moment.
#[Object]
impl EslCounts {
    /// The number of all ESLs, in any state.
    fn total(&self) -> usize {
        self.0.total
    }

    /// The number of ESLs in the state OK.
    fn ok(&self) -> usize {
        self.0.of(EslState::Ok)
    }

    /// The number of ESLs in the state UPDATING.
    fn updating(&self) -> usize {
        self.0.of(EslState::Updating)
    }

    /// The number of ESLs in the state WAITING.
    fn waiting(&self) -> usize {
        self.0.of(EslState::Waiting)
    }

    /// The number of ESLs in the state FAILED.
    fn failed(&self) -> usize {
        self.0.of(EslState::Failed)
    }

    /// The number of ESLs that have a problem. GATEWAY_QUIET is not counted: see `Store.gateways` for it.
    fn with_problems(&self) -> usize {
        self.0.with_problems
    }

    /// The number of ESLs for each problem code, also without GATEWAY_QUIET.
    async fn problems(&self) -> Vec<ProblemCount> {
        self.0.problems.iter().map(|(code, &esls)| ProblemCount { code: code.clone(), esls }).collect()
    }
}
