//! Whether work is unfinished, and for the operator how much.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use shelfgraph_domain::labels::pass::Lane;
use shelfgraph_domain::time::Moment;

use super::status::FIRST_WITHHELD_SEND_ORDER;
use crate::database::params;
use crate::stores::subjects::StoreLabels;
use crate::{Result, Storage, StoreKey, TenantKey, TenantScope};

#[derive(Clone, Copy, Debug)]
pub struct Backlog {
    pub rendered: bool,
    pub delivered: bool,
}

/// Counts over all tenants.
#[derive(Debug)]
pub struct Census {
    /// Due ESLs, and the oldest change that one is due for.
    pub due: BTreeMap<Lane, (usize, Moment)>,
    pub fan_outs: usize,
    pub awaiting_hand_out: usize,
    pub problems: BTreeMap<String, usize>,
}

/// While a tenant has this many due marks, its fan-outs and jobs wait.
const LARGE_BACKLOG: usize = 10_000;

impl TenantScope {
    pub async fn backlog(&self) -> Result<Backlog> {
        self.storage.backlog(self.key.stores(), true).await
    }
}

impl StoreLabels<'_> {
    /// Jobs are asked first, since their work only ever moves on to the marks.
    pub async fn backlog(&self) -> Result<Backlog> {
        if self.jobs().has_unfinished().await? {
            return Ok(Backlog { rendered: false, delivered: false });
        }
        self.storage.backlog(self.key..=self.key, false).await
    }
}

impl Storage {
    pub(crate) async fn has_large_backlog(&self, tenant: TenantKey) -> Result<bool> {
        let sql = "SELECT COUNT(*) = $3 FROM (SELECT 1 FROM due WHERE store BETWEEN $1 AND $2 LIMIT $3) AS marks";
        let (first, last) = tenant.stores().into_inner();
        self.database.read().one(sql, params![first, last, LARGE_BACKLOG], |row| row.get()).await
    }

    /// One statement, so that work which moves from one stage to the next is seen in one of them. The cheapest
    /// probes come first.
    async fn backlog(&self, stores: RangeInclusive<StoreKey>, with_jobs: bool) -> Result<Backlog> {
        let sql = "SELECT CASE WHEN $5 AND EXISTS (SELECT 1 FROM job_line WHERE tenant = $3 AND NOT dry_run)
                       OR EXISTS (SELECT 1 FROM wide_change WHERE tenant = $3 AND at_store <= $2 AND last_store >= $1)
                       OR EXISTS (SELECT 1 FROM due WHERE store BETWEEN $1 AND $2)
                       OR EXISTS (SELECT 1 FROM esl_status WHERE store BETWEEN $1 AND $2 AND state = 3)
                       OR (SELECT refresh_at FROM esl_status WHERE refresh_at <= $4 AND store + 0 BETWEEN $1 AND $2
                           ORDER BY refresh_at LIMIT 1) IS NOT NULL THEN 'drawing'
                   WHEN COALESCE(
                           (SELECT turn FROM esl_status WHERE store BETWEEN $1 AND $2 AND turn IS NOT NULL
                            ORDER BY store, turn LIMIT 1),
                           (SELECT tick_at FROM esl_status WHERE store BETWEEN $1 AND $2 AND tick_at IS NOT NULL
                            ORDER BY store, tick_at LIMIT 1)) IS NOT NULL THEN 'sending' END";
        let params = params![*stores.start(), *stores.end(), stores.start().tenant(), self.now(), with_jobs];
        let stage: Option<String> = self.database.read().one(sql, params, |row| row.optional()).await?;
        Ok(Backlog { rendered: stage.as_deref() != Some("drawing"), delivered: stage.is_none() })
    }

    pub async fn census(&self) -> Result<Census> {
        let read = self.database.read();
        let sql = "SELECT lane, COUNT(*), MIN(since) FROM due GROUP BY lane";
        let due = read.all(sql, params![], |row| Ok((row.get()?, (row.get()?, row.get()?)))).await?;
        let sql = "SELECT (SELECT COUNT(*) FROM wide_change), (SELECT COUNT(*) FROM esl_status WHERE turn < $1)";
        let (fan_outs, awaiting_hand_out) =
            read.one(sql, params![FIRST_WITHHELD_SEND_ORDER], |row| Ok((row.get()?, row.get()?))).await?;
        let sql = "SELECT problems, COUNT(*) FROM esl_status WHERE problems IS NOT NULL GROUP BY problems";
        let combinations: Vec<(String, usize)> = read.all(sql, params![], |row| Ok((row.get()?, row.get()?))).await?;
        let mut problems = BTreeMap::new();
        for (codes, esls) in combinations {
            codes.split(' ').for_each(|code| *problems.entry(code.to_owned()).or_default() += esls);
        }
        Ok(Census { due, fan_outs, awaiting_hand_out, problems })
    }
}
