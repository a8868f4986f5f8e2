//! How long changes took to reach the glass, by the minute.

use std::time::Duration;

use shelfgraph_domain::id::StoreId;
use shelfgraph_domain::time::Moment;

use crate::database::{Param, params};
use crate::stores::transaction::StoreWrite;
use crate::{Result, TenantScope};

const MINUTE: i64 = 60_000_000;
const MINUTES_KEPT: i64 = 24 * 60;

pub struct GlassTime {
    pub minute: Moment,
    pub receipts: usize,
    pub mean: Duration,
    pub longest: Duration,
}

/// `changes` are the SLA timestamps of the pages that this transaction has delivered.
pub(super) async fn note(write: &StoreWrite, changes: &[Moment]) -> Result<()> {
    let took = changes.iter().map(|&since| write.now.since(since).as_millis() as i64);
    let Some(longest) = took.clone().max() else { return Ok(()) };
    let sql = "INSERT INTO glass_time AS t (tenant, minute_of_day, store, minute, receipts, total, longest)
               VALUES ($1, $2, $3, $4, $5, $6, $7) ON CONFLICT (tenant, minute_of_day, store) DO UPDATE SET minute = $4,
                   receipts = $5 + CASE WHEN t.minute = $4 THEN t.receipts ELSE 0 END,
                   total = $6 + CASE WHEN t.minute = $4 THEN t.total ELSE 0 END,
                   longest = CASE WHEN t.minute = $4 AND t.longest > $7 THEN t.longest ELSE $7 END";
    let store = write.store;
    let minute = write.now.0 / MINUTE;
    let params =
        params![store.tenant(), minute % MINUTES_KEPT, store, minute, changes.len(), took.sum::<i64>(), longest];
    write.sql.run(sql, params).await.map(drop)
}

impl TenantScope {
    /// For those of the last `minutes` that had a receipt, oldest first, in the stores `among` if that is given.
    pub async fn glass_times(&self, among: Option<&[StoreId]>, minutes: i64) -> Result<Vec<GlassTime>> {
        let sql =
            "SELECT minute, CAST(SUM(receipts) AS BIGINT), CAST(SUM(total) AS BIGINT), MAX(longest) FROM glass_time g
                   WHERE tenant = $1 AND minute_of_day = EACH($2) AND minute >= $3
                   AND ($4 OR (SELECT id FROM store t WHERE t.store = g.store) = ANY($5)) GROUP BY minute";
        let now = self.storage.now().0 / MINUTE;
        let first = now - minutes + 1;
        let slots = Param::Integers((0..minutes).map(|ago| (now - ago) % MINUTES_KEPT).collect());
        let params = params![self.key, slots, first, among.is_none(), Param::from_iter(among.unwrap_or_default())];
        let read = self.storage.database.read();
        let times = read.all(sql, params, |row| {
            let minute: i64 = row.get()?;
            let receipts: usize = row.get()?;
            let total: usize = row.get()?;
            let longest: usize = row.get()?;
            let [mean, longest] = [total / receipts.max(1), longest].map(|millis| Duration::from_millis(millis as u64));
            Ok(GlassTime { minute: Moment(minute * MINUTE), receipts, mean, longest })
        });
        let mut times: Vec<_> = times.await?;
        times.sort_by_key(|time| time.minute);
        Ok(times)
    }
}
