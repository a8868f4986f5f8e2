//! The label worker: takes a block of due ESLs through evaluate, render and merge, and commits once.

use std::sync::Arc;

use shelfgraph_compute::Work;
use shelfgraph_domain::labels::pass::{Caution, Lane};
use shelfgraph_render::{DesignChoice, Renderer};
use shelfgraph_storage::{Batch, DueEsl, Error, Passed, Result, StoreKey};

use crate::quarantine::Suspicion;
use crate::{Worker, quarantine, timed};

impl Worker {
    pub(crate) async fn label(&self, store: StoreKey, lane: Lane, block: i64, suspicion: &mut Suspicion) -> Result<()> {
        let Some((batch, due)) = timed("load", self.storage.due_esls(store, lane, block)).await? else { return Ok(()) };
        let batch = Arc::new(batch);
        for esls in quarantine::groups(due) {
            let _place = self.quarantine.admit(&esls).await;
            if self.quarantine.must_count(&esls, suspicion) {
                self.storage.count_attempt(&batch, &esls).await?;
            }
            self.pass(&batch, esls).await?;
        }
        Ok(())
    }

    async fn pass(&self, batch: &Arc<Batch>, esls: Vec<DueEsl>) -> Result<()> {
        let count = esls.len();
        let renderer = self.renderer.clone();
        let shared = batch.clone();
        let draw = move || esls.iter().map(|esl| refresh(&renderer, &shared, esl)).collect::<Result<Vec<_>>>();
        let work = match batch.lane {
            Lane::Urgent => Work::Urgent,
            Lane::Bulk => Work::Bulk,
        };
        let passes = timed("render", work.run(batch.key.tenant(), draw)).await.map_err(Error::unreadable)??;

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
