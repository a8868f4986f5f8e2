//! The second step of a pass: draws an ESL's pages.

use std::sync::Arc;

use shelfgraph_compute::Work;
use shelfgraph_domain::labels::pass::Lane;
use shelfgraph_domain::refusal::Checked;
use shelfgraph_render::{Attempt, Evaluated, Rendered, Renderer};
use shelfgraph_storage::{Batch, DueEsl, Error, Result};

use super::PassOutcome;

/// Draws each page on the Studio track and on the ECC track. A page whose inputs are as before is not drawn again.
pub fn render(attempt: &Attempt, renderer: &Renderer, evaluated: &Evaluated) -> Checked<Rendered> {
    attempt.render(renderer, evaluated)
}

/// Drawing keeps a core busy. So `steps` runs for each ESL on the threads for such work, within the tenant's share.
pub async fn on_pool(
    renderer: Arc<Renderer>,
    batch: Arc<Batch>,
    esls: Vec<DueEsl>,
    steps: fn(&Renderer, &Batch, &DueEsl) -> Result<PassOutcome>,
) -> Result<Vec<PassOutcome>> {
    let work = match batch.lane {
        Lane::Urgent => Work::Urgent,
        Lane::Bulk => Work::Bulk,
    };
    let tenant = batch.key.tenant();
    let draw = move || esls.iter().map(|esl| steps(&renderer, &batch, esl)).collect();
    work.run(tenant, draw).await.map_err(Error::unreadable)?
}
