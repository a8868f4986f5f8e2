//! The label worker: takes a block of due ESLs through evaluate, render and merge, and commits once.

use std::collections::HashSet;
use std::sync::Arc;

use shelfgraph_domain::pass::{Caution, Lane};
use shelfgraph_render::{DesignChoice, Renderer};
use shelfgraph_storage::{Batch, DueEsl, Error, EslKey, Passed, Result, StoreKey};

use crate::{Worker, easel, timed};

/// Counting an attempt costs a commit, so it is done only for work that a dead process may have touched.
pub struct Suspicion {
    reclaimed: bool,
    /// Once for each task, or a database that keeps failing would make every ESL look deadly.
    counted: HashSet<EslKey>,
}

impl Suspicion {
    pub fn new(reclaimed: bool) -> Self {
        Self { reclaimed, counted: HashSet::new() }
    }
}

impl Worker {
    pub(crate) async fn label(&self, store: StoreKey, lane: Lane, block: i64, suspicion: &mut Suspicion) -> Result<()> {
        let Some((batch, due)) = timed("load", self.storage.due_esls(store, lane, block)).await? else { return Ok(()) };
        let batch = Arc::new(batch);
        let (together, alone): (Vec<_>, Vec<_>) =
            due.into_iter().partition(|esl| Caution::after(esl.attempts) == Caution::None);
        for esls in
            std::iter::once(together).filter(|esls| !esls.is_empty()).chain(alone.into_iter().map(|esl| vec![esl]))
        {
            let is_alone = esls.iter().any(|esl| Caution::after(esl.attempts) != Caution::None);
            let _company = if is_alone {
                (None, Some(self.company.write().await))
            } else {
                (Some(self.company.read().await), None)
            };
            let is_suspect = |esl: &DueEsl| suspicion.reclaimed || esl.attempts > 0 || esl.since < self.started;
            if esls.iter().any(|esl| is_suspect(esl) && !suspicion.counted.contains(&esl.key)) {
                suspicion.counted.extend(esls.iter().map(|esl| esl.key));
                self.storage.count_attempt(&batch, &esls).await?;
            }
            self.pass(&batch, esls).await?;
        }
        Ok(())
    }

    async fn pass(&self, batch: &Arc<Batch>, esls: Vec<DueEsl>) -> Result<()> {
        let count = esls.len();
        let (renderer, shared) = (self.renderer.clone(), batch.clone());
        let draw = move || esls.iter().map(|esl| refresh(&renderer, &shared, esl)).collect::<Result<Vec<_>>>();
        let passes = timed("render", easel::draw(batch.lane, draw)).await.map_err(Error::unreadable)??;

        let committed = timed("commit", self.storage.commit_passes(batch, passes)).await?;
        metrics::counter!("shelfgraph_passes_total", "outcome" => "committed").increment(committed as u64);
        metrics::counter!("shelfgraph_passes_total", "outcome" => "dropped").increment((count - committed) as u64);
        Ok(())
    }
}

fn refresh(renderer: &Renderer, batch: &Batch, esl: &DueEsl) -> Result<Passed> {
    let inputs = esl.inputs(batch)?;
    let choice = match Caution::after(esl.attempts) {
        Caution::BuiltInLayoutOnly => DesignChoice::BuiltInOnly,
        Caution::None | Caution::RunAlone => DesignChoice::ByRules,
    };
    Ok(esl.passed(&inputs, batch, renderer.refresh(&inputs, &batch.library, choice)))
}
