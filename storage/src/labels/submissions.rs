//! Stores what outside renderers have drawn. The next pass merges it, if its inputs are still the present ones.

use std::collections::BTreeMap;

use shelfgraph_domain::labels::outside_renderer::Submission;
use shelfgraph_domain::labels::pass::Lane;
use shelfgraph_domain::refusal::Checked;
use shelfgraph_domain::time::Moment;

use crate::database::{Json, insertion};
use crate::stores::subjects::StoreLabels;
use crate::{Applied, EslKey, Result, StoreKey};

insertion! {
    struct SubmissionRow {
        store: StoreKey, esl: EslKey, track: i64, page: u8, record: Json<Submission>, png: Vec<u8>,
    } = |rows| format!(
        "INSERT INTO submission {rows}
         ON CONFLICT (store, esl, track, page) DO UPDATE SET record = excluded.record, png = excluded.png"
    );
}

impl StoreLabels<'_> {
    /// All rows go in one transaction, so that an ESL's pages make one change.
    /// Each row says whether it differs from the stored one.
    pub async fn submit_images(
        &self,
        rows: Vec<Checked<(EslKey, Submission, bool)>>,
        sla: Option<Moment>,
    ) -> Result<Applied<()>> {
        let mut applied = Applied::default();
        let mut last = BTreeMap::new();
        for (index, (esl, submission, differs)) in applied.admit(rows) {
            applied.note(index, Ok(((), differs)));
            last.insert((esl, submission.track as i64, submission.page), differs.then_some(submission));
        }
        let changed = Vec::from_iter(last.into_iter().filter_map(|(key, submission)| Some((key, submission?))));
        let lane = Lane::for_size(changed.len());
        let esls = changed.iter().map(|&((esl, ..), _)| esl).collect();
        let mut write = self.storage.write(self.key, lane).await?;
        let row = |((esl, track, page), mut submission): (_, Submission)| {
            let png = std::mem::take(&mut submission.png);
            SubmissionRow { store: self.key, esl, track, page, record: Json(submission), png }
        };
        write.sql.insert_rows(changed.into_iter().map(row)).await?;
        write.mark_due(esls, lane, sla.unwrap_or(write.now).min(write.now)).await?;
        write.commit().await.map(|()| applied)
    }
}
