//! The end of a pass: commits its labels behind the fence.

use std::collections::HashMap;

use shelfgraph_domain::delivery::history::Content;
use shelfgraph_domain::delivery::{Delivery, Frame, Priority, SendOrder};
use shelfgraph_domain::labels::notice::{Provenance, Subject, notices};
use shelfgraph_domain::labels::pass::{EslInputs, Fence, Lane, Verdict};
use shelfgraph_domain::labels::{Hash, Refreshed};
use shelfgraph_domain::links::auto_unlink::PendingUnlink;
use shelfgraph_domain::time::Moment;

use super::due::label_task;
use super::load::{Batch, DueEsl};
use super::status::{LabelColumns, Status};
use crate::database::unreadable::if_readable;
use crate::database::{Json, Param, params};
use crate::events::trace;
use crate::links::history::auto_unlink;
use crate::stores::transaction::StoreWrite;
use crate::{EslKey, Result, Storage, library};

pub struct Passed {
    key: EslKey,
    fence: Fence,
    since: Moment,
    /// `None` if the pass has ended as the one before did.
    news: Option<News>,
    /// Those whose grace has ended.
    unlinks: Vec<PendingUnlink>,
}

struct News {
    /// Made here, since the commit holds the store.
    label: LabelColumns,
    images: Vec<(usize, Option<Vec<u8>>)>,
    /// `None` while the merger waits.
    frames: Option<Vec<(Frame, Content)>>,
    /// Of the ESL's type.
    pages: usize,
    price_changed: bool,
    retired: bool,
    withheld: bool,
    notices: Vec<(Subject, Option<String>)>,
}

/// An ESL's mark and status as a commit finds them.
struct Present {
    fence: Fence,
    lane: Lane,
    since: Moment,
    /// Read only if some pass has news.
    delivery: Delivery,
}

impl DueEsl {
    pub fn passed(&self, inputs: &EslInputs, batch: &Batch, mut refreshed: Refreshed) -> Passed {
        let esl_type = inputs.esl_type;
        let retired = inputs.details.retired;
        let epoch = batch.store.settings.delivery_epoch;
        let delivery_digest =
            (esl_type.display_rotation, esl_type.pages, retired, refreshed.waits, epoch, self.withheld);
        refreshed.label.problems.extend(self.esl_snapshot.unreadable_records());
        refreshed.label.delivery_digest = Hash::of_value(&delivery_digest).0 as u32;
        let label = &refreshed.label;
        let unlinks = label.unlinks.iter().filter(|unlink| unlink.at <= batch.now).cloned().collect();
        let news =
            (*label != self.previous || !refreshed.images.is_empty() || label.next_change != self.timer).then(|| {
                News {
                    label: LabelColumns::of(label),
                    frames: (!refreshed.waits).then(|| refreshed.frames(esl_type)),
                    pages: esl_type.pages.into(),
                    price_changed: label.prices != self.previous.prices,
                    retired,
                    withheld: self.withheld,
                    notices: notices(inputs, label, &batch.library),
                    images: Vec::new(),
                }
            });
        Passed {
            key: self.key,
            fence: self.fence,
            since: self.since,
            news: news.map(|news| News { images: refreshed.images, ..news }),
            unlinks,
        }
    }
}

impl Storage {
    /// Returns how many passes the fence let through.
    pub async fn commit_passes(&self, batch: &Batch, passes: Vec<Passed>) -> Result<usize> {
        let mut write = self.write(batch.key, batch.lane).await?;
        let mut found = present(&write, batch, &passes).await?;
        let mut statuses = Vec::with_capacity(passes.len());
        let mut images = Vec::new();
        let mut notices = Vec::new();
        let mut verdicts = HashMap::<_, Vec<_>>::new();
        let mut unlinks = Vec::new();
        let mut changes = Vec::new();
        let mut unchanged = Vec::new();
        for passed @ Passed { key, .. } in passes {
            // Without a mark, another pass has finished this ESL.
            let Some(Present { fence, lane, since, mut delivery }) = found.remove(&key) else { continue };
            let verdict = passed.fence.judge(fence, write.now.since(since));
            verdicts.entry(verdict).or_default().push(key);
            if verdict != Verdict::Commit {
                write.then_offer(label_task(batch.key, lane, key));
            }
            if verdict == Verdict::Drop {
                continue;
            }
            unlinks
                .extend(passed.unlinks.into_iter().filter(|_| verdict == Verdict::Commit).map(|unlink| (key, unlink)));
            let Some(news) = passed.news else {
                unchanged.push(key);
                changes.push(since);
                continue;
            };
            let send_order = SendOrder { priority: Priority::of(lane, news.price_changed), since };
            if delivery.simulated && !write.simulated {
                delivery.lose_images(write.now);
            }
            delivery.withheld = news.withheld;
            delivery.set_retiring(news.retired, send_order);
            let since = match news.frames {
                Some(frames) => delivery.want(frames, send_order),
                None => delivery.hold(send_order),
            };
            delivery.has_pages(news.pages);
            images.extend(news.images.into_iter().map(|(slot, png)| (key, slot, png)));
            for (subject, origin) in news.notices {
                notices.push(params![
                    batch.key,
                    key,
                    subject as i64,
                    write.clock(),
                    Json(Provenance { origin, sla: Some(since) })
                ]);
            }
            changes.push(since);
            statuses.push(Status { store: batch.key, esl: key, pass: fence.pass + 1, label: news.label, delivery });
        }
        write.count_pass(unchanged).await?;
        write.save_statuses(statuses).await?;
        save_images(&write, images).await?;
        let sql = "INSERT INTO notice (store, esl, subject, stamp, record) {rows}
                   ON CONFLICT (store, esl, subject) DO UPDATE SET stamp = excluded.stamp, record = excluded.record";
        write.sql.insert(sql, notices).await?;
        for (verdict, esls) in verdicts {
            settle_marks(&write, verdict, esls, batch.now).await?;
        }
        if !unlinks.is_empty() {
            // The rule may have been taken away since.
            if library::version(&write.sql, batch.key.tenant()).await? == batch.library.version {
                write = auto_unlink(write, &unlinks, &batch.library).await?;
            } else {
                write.mark_due(unlinks.iter().map(|&(esl, _)| esl).collect(), Lane::Bulk, batch.now).await?;
            }
        }
        write.commit().await?;
        trace::step(trace::Step::Passed, batch.key, &changes, batch.now);
        Ok(changes.len())
    }
}

async fn present(write: &StoreWrite, batch: &Batch, passes: &[Passed]) -> Result<HashMap<EslKey, Present>> {
    let has_news = passes.iter().any(|pass| pass.news.is_some());
    // Nobody else has held the store since the snapshot.
    if !has_news && write.clock() == batch.clock + 1 {
        let as_read = |&Passed { key, fence, since, .. }| {
            (key, Present { fence, lane: batch.lane, since, delivery: Delivery::default() })
        };
        return Ok(passes.iter().map(as_read).collect());
    }
    let sql = "SELECT d.esl, d.generation, s.pass, d.lane, d.since, CASE WHEN $3 THEN s.delivery END
               FROM due d LEFT JOIN esl_status s ON (s.store = d.store AND s.esl = d.esl)
               WHERE d.store = $1 AND d.esl = EACH($2)";
    let keys: Param = passes.iter().map(|pass| pass.key).collect();
    let found = write.sql.all(sql, params![write.store, keys, has_news], |row| {
        let key = row.get()?;
        let fence = Fence { generation: row.get()?, pass: row.get()? };
        Ok((
            key,
            Present {
                fence,
                lane: row.get()?,
                since: row.get()?,
                delivery: if_readable(row.optional_packed())?
                    .map_or_else(|| write.new_delivery(), Option::unwrap_or_default),
            },
        ))
    });
    found.await
}

async fn settle_marks(write: &StoreWrite, verdict: Verdict, esls: Vec<EslKey>, read_at: Moment) -> Result<()> {
    let mut params = params![write.store, Param::from_iter(esls)];
    let sql = match verdict {
        Verdict::Commit => "DELETE FROM due WHERE store = $1 AND esl = EACH($2)",
        Verdict::Drop => "UPDATE due SET attempts = 0 WHERE store = $1 AND esl = EACH($2) AND attempts > 0",
        Verdict::CommitAndStayDue => {
            params.push(read_at.into());
            "UPDATE due SET attempts = 0, since = $3 WHERE store = $1 AND esl = EACH($2)"
        }
    };
    write.sql.run(sql, params).await.map(drop)
}

async fn save_images(write: &StoreWrite, images: Vec<(EslKey, usize, Option<Vec<u8>>)>) -> Result<()> {
    let mut drawn = Vec::with_capacity(images.len());
    let mut blanked = HashMap::<usize, Vec<EslKey>>::new();
    for (esl, slot, png) in images {
        match png {
            Some(png) => drawn.push(params![write.store, esl, slot, png]),
            None => blanked.entry(slot).or_default().push(esl),
        }
    }
    for (slot, esls) in blanked {
        let sql = "DELETE FROM image WHERE store = $1 AND esl = EACH($2) AND slot = $3";
        write.sql.run(sql, params![write.store, Param::from_iter(esls), slot]).await?;
    }
    let sql = "INSERT INTO image (store, esl, slot, png) {rows}
               ON CONFLICT (store, esl, slot) DO UPDATE SET png = excluded.png";
    write.sql.insert(sql, drawn).await
}
