//! The two ends of a pass: reads due ESLs in one snapshot, and commits their labels behind the fence.

use std::collections::HashMap;
use std::sync::Arc;

use shelfgraph_domain::delivery::{Delivery, Frame, Priority, Turn};
use shelfgraph_domain::label::{Label, Refreshed};
use shelfgraph_domain::library::Library;
use shelfgraph_domain::pass::{Fence, Lane, Specimen, Verdict};
use shelfgraph_domain::store::Store;
use shelfgraph_domain::time::Moment;

use crate::database::{Param, params};
use crate::due::{BLOCK, label_task};
use crate::status::Status;
use crate::stores::read_store;
use crate::write::StoreWrite;
use crate::{EslKey, Result, Storage, StoreKey, assets, items};

/// What the ESLs of one pass share.
pub struct Batch {
    pub key: StoreKey,
    pub lane: Lane,
    pub store: Store,
    pub library: Arc<Library>,
    pub now: Moment,
}

pub struct DueEsl {
    pub key: EslKey,
    pub fence: Fence,
    /// The oldest change that it is due for.
    pub since: Moment,
    /// Passes that were begun over it and never ended.
    pub attempts: i64,
    pub specimen: Specimen,
    pub previous: Label,
}

pub struct Passed {
    pub key: EslKey,
    pub fence: Fence,
    pub refreshed: Refreshed,
    pub frames: Vec<Frame>,
    /// Of the ESL's type.
    pub pages: usize,
    pub price_changed: bool,
}

/// An ESL's mark and status as a commit finds them.
struct Present {
    fence: Fence,
    lane: Lane,
    since: Moment,
    delivery: Delivery,
}

impl Storage {
    /// `None` if nothing in the block is due in this lane.
    pub async fn due_esls(&self, store: StoreKey, lane: Lane, block: i64) -> Result<Option<(Batch, Vec<DueEsl>)>> {
        let snapshot = self.database.snapshot().await?;
        let sql = "SELECT d.esl, d.generation, s.pass, d.since, d.attempts, e.esl_type, e.record, l.record, s.label
                   FROM due d
                   LEFT JOIN esl e ON (e.store = d.store AND e.esl = d.esl)
                   LEFT JOIN esl_status s ON (s.store = d.store AND s.esl = d.esl)
                   LEFT JOIN link l ON (l.store = d.store AND l.link = e.link)
                   WHERE d.store = $1 AND d.esl >= $2 AND d.esl < $3 AND d.lane = $4 ORDER BY d.esl";
        let due = snapshot.all(sql, params![store, block * BLOCK, (block + 1) * BLOCK, lane], |row| {
            let (key, fence) = (row.get()?, Fence { generation: row.get()?, pass: row.get()? });
            let (since, attempts, esl_type) = (row.get()?, row.get()?, row.get()?);
            let specimen =
                Specimen { esl_type, details: row.json()?, asset: None, link: row.optional_json()?, items: Vec::new() };
            Ok(DueEsl { key, fence, since, attempts, specimen, previous: row.json()? })
        });
        let mut due: Vec<DueEsl> = due.await?;
        if due.is_empty() {
            return snapshot.commit().await.map(|()| None);
        }
        let ids = due.iter().flat_map(|esl| esl.specimen.item_ids()).collect();
        let items = items::load(&snapshot, store, ids).await?;
        assets::tell_specimens(&snapshot, store, due.iter_mut().map(|esl| &mut esl.specimen).collect()).await?;
        let sql = "SELECT s.record, (SELECT library_version FROM tenant t WHERE t.tenant = s.tenant) FROM store s
                   WHERE store = $1";
        let (settings, version) = snapshot.one(sql, params![store], |row| Ok((read_store(row)?, row.get()?))).await?;
        let library = self.libraries.at(&snapshot, store.tenant(), version).await?;
        snapshot.commit().await?;
        due.iter_mut().for_each(|esl| esl.specimen.take_items_from(&items));
        Ok(Some((Batch { key: store, lane, store: settings, library, now: Moment::now() }, due)))
    }

    /// Committed before a pass, so that it is still counted if the pass kills the process.
    pub async fn count_attempt(&self, batch: &Batch, esls: &[DueEsl]) -> Result<()> {
        let write = self.write(batch.key, batch.lane).await?;
        let sql = "UPDATE due SET attempts = attempts + 1 WHERE store = $1 AND esl = EACH($2)";
        write.sql.run(sql, params![batch.key, Param::from_iter(esls.iter().map(|esl| esl.key))]).await?;
        write.commit().await
    }

    /// Returns how many passes the fence let through.
    pub async fn commit_passes(&self, batch: &Batch, passes: Vec<Passed>) -> Result<usize> {
        let mut write = self.write(batch.key, batch.lane).await?;
        let mut found = present(&write, &passes).await?;
        let (mut statuses, mut images) = (Vec::with_capacity(passes.len()), Vec::new());
        let (mut done, mut overtaken, mut dropped) = (Vec::new(), Vec::new(), Vec::new());
        for Passed { key, fence, refreshed, frames, pages, price_changed } in passes {
            // Without a mark, another pass has finished this ESL.
            let Some(Present { fence: present, lane, since, mut delivery }) = found.remove(&key) else { continue };
            let verdict = fence.judge(present, write.now.since(since));
            if verdict != Verdict::Commit {
                write.then_offer(label_task(batch.key, lane, key));
            }
            match verdict {
                Verdict::Commit => done.push(key),
                Verdict::CommitAndStayDue => overtaken.push(key),
                Verdict::Drop => {
                    dropped.push(key);
                    continue;
                }
            }
            if delivery.simulated && !write.simulated {
                delivery.lose_images(write.now);
            }
            delivery.want(&frames, Turn { priority: Priority::of(lane, price_changed), since });
            delivery.has_pages(pages);
            images.extend(refreshed.images.into_iter().map(|(page, png)| (key, usize::from(page), png)));
            statuses.push(Status {
                store: batch.key,
                esl: key,
                pass: present.pass + 1,
                label: refreshed.label,
                delivery,
            });
        }

        write.save_statuses(&statuses).await?;
        save_images(&write, images).await?;
        let marks = |esls: Vec<EslKey>| Some(esls).filter(|esls| !esls.is_empty()).map(Param::from_iter);
        if let Some(done) = marks(done) {
            write.sql.run("DELETE FROM due WHERE store = $1 AND esl = EACH($2)", params![batch.key, done]).await?;
        }
        if let Some(overtaken) = marks(overtaken) {
            let sql = "UPDATE due SET attempts = 0, since = $3 WHERE store = $1 AND esl = EACH($2)";
            write.sql.run(sql, params![batch.key, overtaken, batch.now]).await?;
        }
        if let Some(dropped) = marks(dropped) {
            let sql = "UPDATE due SET attempts = 0 WHERE store = $1 AND esl = EACH($2) AND attempts > 0";
            write.sql.run(sql, params![batch.key, dropped]).await?;
        }
        write.commit().await?;
        Ok(statuses.len())
    }
}

async fn present(write: &StoreWrite, passes: &[Passed]) -> Result<HashMap<EslKey, Present>> {
    let sql = "SELECT d.esl, d.generation, s.pass, d.lane, d.since, s.delivery
               FROM due d LEFT JOIN esl_status s ON (s.store = d.store AND s.esl = d.esl)
               WHERE d.store = $1 AND d.esl = EACH($2)";
    let keys: Param = passes.iter().map(|pass| pass.key).collect();
    let found = write.sql.all(sql, params![write.store, keys], |row| {
        let (key, fence) = (row.get()?, Fence { generation: row.get()?, pass: row.get()? });
        Ok((key, Present { fence, lane: row.get()?, since: row.get()?, delivery: row.json()? }))
    });
    found.await
}

async fn save_images(write: &StoreWrite, images: Vec<(EslKey, usize, Option<Vec<u8>>)>) -> Result<()> {
    let (mut drawn, mut blanked) = (Vec::with_capacity(images.len()), HashMap::<usize, Vec<EslKey>>::new());
    for (esl, page, png) in images {
        match png {
            Some(png) => drawn.push(params![write.store, esl, page, png]),
            None => blanked.entry(page).or_default().push(esl),
        }
    }
    for (page, esls) in blanked {
        let sql = "DELETE FROM image WHERE store = $1 AND esl = EACH($2) AND page = $3";
        write.sql.run(sql, params![write.store, Param::from_iter(esls), page]).await?;
    }
    let sql = "INSERT INTO image (store, esl, page, png)
               {rows} ON CONFLICT (store, esl, page) DO UPDATE SET png = excluded.png";
    write.sql.insert(sql, drawn).await
}
