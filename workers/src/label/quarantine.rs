//! Finds the ESL that crashes its process. Attempts are counted before a pass, and a suspected ESL is drawn alone.

use std::collections::HashSet;

use shelfgraph_domain::labels::pass::Caution;
use shelfgraph_domain::time::Moment;
use shelfgraph_storage::{DueEsl, EslKey};
use tokio::sync::RwLock;

pub struct Quarantine {
    started: Moment,
    /// Ordinary passes share this lock. The pass for a suspected ESL holds it exclusively, so that a crash is not
    /// counted against any other ESL.
    company: RwLock<()>,
}

/// What one task knows about possible crashes: whether it was reclaimed, and which ESLs it has counted.
pub struct Suspicion {
    reclaimed: bool,
    /// A task counts each ESL once. Otherwise, a database that keeps failing would make every ESL a suspect.
    counted: HashSet<EslKey>,
}

impl Suspicion {
    pub fn new(reclaimed: bool) -> Self {
        Self { reclaimed, counted: HashSet::new() }
    }
}

fn is_suspect(esl: &DueEsl) -> bool {
    Caution::after(esl.attempts) != Caution::None
}

/// Splits the due ESLs into groups. The ordinary ESLs form the first group, and each suspected ESL forms its own group.
pub fn groups(due: Vec<DueEsl>) -> impl Iterator<Item = Vec<DueEsl>> {
    let (suspects, others): (Vec<_>, Vec<_>) = due.into_iter().partition(is_suspect);
    Some(others).filter(|others| !others.is_empty()).into_iter().chain(suspects.into_iter().map(|esl| vec![esl]))
}

impl Quarantine {
    pub fn new(started: Moment) -> Self {
        Self { started, company: RwLock::default() }
    }

    /// Waits until the group's pass may run. The caller must hold the result during the pass.
    pub async fn admit(&self, group: &[DueEsl]) -> impl Send + use<'_> {
        match group.iter().any(is_suspect) {
            true => (None, Some(self.company.write().await)),
            false => (Some(self.company.read().await), None),
        }
    }

    /// Counting an attempt costs a commit, so it is done only for work that a dead process may have touched.
    pub fn must_count(&self, group: &[DueEsl], suspicion: &mut Suspicion) -> bool {
        let is_touched = |esl: &DueEsl| suspicion.reclaimed || esl.attempts > 0 || esl.since < self.started;
        let must_count = group.iter().any(|esl| is_touched(esl) && !suspicion.counted.contains(&esl.key));
        if must_count {
            suspicion.counted.extend(group.iter().map(|esl| esl.key));
        }
        must_count
    }
}
