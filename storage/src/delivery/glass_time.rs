//! Records for each minute how long changes took to reach the glass.

use std::time::Duration;

use shelfgraph_domain::id::StoreId;
use shelfgraph_domain::time::Moment;

use crate::database::{List, rows, statements};
use crate::stores::transaction::StoreWrite;
use crate::{Result, StoreKey, TenantKey, TenantScope};

const MICROS_PER_MINUTE: i64 = 60_000_000;
const MINUTES_PER_DAY: i64 = 24 * 60;

rows! {
    struct MinuteRow { minute: i64, receipts: usize, total_millis: usize, longest_millis: usize }
}

statements! {
    /// Each minute of the day has one row. If that row is from an earlier day, its figures are replaced.
    fn add_receipts(
        tenant: TenantKey,
        minute_of_day: i64,
        store: StoreKey,
        minute: i64,
        receipts: usize,
        total: i64,
        longest: i64,
    ) = format!(
        "INSERT INTO glass_time AS t (tenant, minute_of_day, store, minute, receipts, total, longest)
         VALUES ({tenant}, {minute_of_day}, {store}, {minute}, {receipts}, {total}, {longest})
         ON CONFLICT (tenant, minute_of_day, store) DO UPDATE SET minute = {minute},
             receipts = {receipts} + CASE WHEN t.minute = {minute} THEN t.receipts ELSE 0 END,
             total = {total} + CASE WHEN t.minute = {minute} THEN t.total ELSE 0 END,
             longest = CASE WHEN t.minute = {minute} AND t.longest > {longest} THEN t.longest ELSE {longest} END"
    );

    fn receipts_by_minute(
        tenant: TenantKey,
        minutes_of_day: List<i64>,
        first_minute: i64,
        in_every_store: bool,
        stores: List<StoreId>,
    ) -> MinuteRow = |db| db.for_each(&minutes_of_day, |each| format!(
        "SELECT minute, CAST(SUM(receipts) AS BIGINT) AS receipts, CAST(SUM(total) AS BIGINT) AS total_millis,
                MAX(longest) AS longest_millis
         FROM glass_time g WHERE tenant = {tenant} AND minute_of_day {each} AND minute >= {first_minute}
         AND ({in_every_store} OR (SELECT id FROM store t WHERE t.store = g.store) {}) GROUP BY minute",
        db.is_in(&stores)
    ));
}

pub struct GlassTime {
    pub minute: Moment,
    pub receipts: usize,
    pub mean: Duration,
    pub longest: Duration,
}

impl From<MinuteRow> for GlassTime {
    fn from(row: MinuteRow) -> Self {
        Self {
            minute: Moment(row.minute * MICROS_PER_MINUTE),
            receipts: row.receipts,
            mean: Duration::from_millis((row.total_millis / row.receipts.max(1)) as u64),
            longest: Duration::from_millis(row.longest_millis as u64),
        }
    }
}

/// `changes` are the SLA timestamps of the pages that this transaction has delivered.
pub(super) async fn record(write: &StoreWrite, changes: &[Moment]) -> Result<()> {
    let millis = changes.iter().map(|&since| write.now.since(since).as_millis() as i64);
    let Some(longest) = millis.clone().max() else { return Ok(()) };
    let store = write.store;
    let minute = write.now.0 / MICROS_PER_MINUTE;
    let add =
        add_receipts(store.tenant(), minute % MINUTES_PER_DAY, store, minute, changes.len(), millis.sum(), longest);
    write.sql.execute(add).await.map(drop)
}

impl TenantScope {
    /// Returns the figures for each of the last `minutes` that had a receipt, oldest first. If `among` is given, only
    /// those stores count.
    pub async fn glass_times(&self, among: Option<&[StoreId]>, minutes: i64) -> Result<Vec<GlassTime>> {
        let now = self.storage.now().0 / MICROS_PER_MINUTE;
        let minutes_of_day = (0..minutes).map(|ago| (now - ago) % MINUTES_PER_DAY).collect();
        let stores = among.unwrap_or_default().iter().collect();
        let select = receipts_by_minute(self.key, minutes_of_day, now - minutes + 1, among.is_none(), stores);
        let mut rows = self.storage.database.read().fetch_all(select).await?;
        rows.sort_by_key(|row| row.minute);
        Ok(rows.into_iter().map(GlassTime::from).collect())
    }
}
