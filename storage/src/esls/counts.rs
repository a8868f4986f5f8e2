//! Counts ESLs by state and problem. It costs as much as there is unfinished, however many are at rest.

use std::collections::{BTreeMap, HashMap};
use std::ops::RangeInclusive;

use shelfgraph_domain::esls::EslState;

use super::read::{UNDER_A_FAN_OUT, state};
use crate::database::params;
use crate::stores::subjects::StoreEsls;
use crate::{Result, Storage, StoreKey, TenantScope};

#[derive(Clone, Debug, Default)]
pub struct Counts {
    pub total: usize,
    /// Of all states but `Ok`.
    unsettled: HashMap<EslState, usize>,
    pub with_problems: usize,
    pub problems: BTreeMap<String, usize>,
}

impl Counts {
    pub fn of(&self, state: EslState) -> usize {
        match state {
            EslState::Ok => self.total.saturating_sub(self.unsettled.values().sum()),
            _ => self.unsettled.get(&state).copied().unwrap_or(0),
        }
    }

    #[must_use]
    pub fn plus(mut self, other: Self) -> Self {
        self.total = self.total + other.total;
        self.with_problems = self.with_problems + other.with_problems;
        other.unsettled.into_iter().for_each(|(state, esls)| *self.unsettled.entry(state).or_default() += esls);
        other.problems.into_iter().for_each(|(code, esls)| *self.problems.entry(code).or_default() += esls);
        self
    }
}

/// The ESLs of the stores `$2` to `$3` that may not be `Ok` at `$1`, but for those under a fan-out.
/// For a plain `UNION`, SQLite reads every row in key order and passes over the partial indexes.
pub(crate) const UNSETTLED: &str = "SELECT DISTINCT store, esl FROM (
    SELECT store, esl FROM due WHERE store BETWEEN $2 AND $3
    UNION ALL SELECT store, esl FROM esl_status WHERE store BETWEEN $2 AND $3 AND turn IS NOT NULL
    UNION ALL SELECT store, esl FROM esl_status WHERE store BETWEEN $2 AND $3 AND tick_at IS NOT NULL
    UNION ALL SELECT store, esl FROM esl_status WHERE store BETWEEN $2 AND $3 AND state = 3
    UNION ALL SELECT store, esl FROM esl_status WHERE store + 0 BETWEEN $2 AND $3 AND refresh_at <= $1) AS reasons";

impl Storage {
    pub(crate) async fn counts(&self, stores: RangeInclusive<StoreKey>) -> Result<Counts> {
        let snapshot = self.database.snapshot().await?;
        let (first, last) = stores.into_inner();
        let params = || params![self.now(), first, last];
        let sql = "SELECT (SELECT CAST(COALESCE(SUM(esls), 0) AS BIGINT) FROM store WHERE store BETWEEN $1 AND $2),
                   EXISTS (SELECT 1 FROM wide_change WHERE tenant = $3 AND at_store <= $2 AND last_store >= $1)";
        let (total, is_spreading) =
            snapshot.one(sql, params![first, last, first.tenant()], |row| Ok((row.get()?, row.get()?))).await?;
        let sql = format!(
            "SELECT state, COUNT(*) FROM (SELECT {} AS state FROM ({UNSETTLED}) AS few
             LEFT JOIN esl e ON (e.store = few.store AND e.esl = few.esl)
             LEFT JOIN esl_status s ON (s.store = few.store AND s.esl = few.esl)
             WHERE (e.removed OR {UNDER_A_FAN_OUT}) = FALSE) AS states WHERE state <> 0 GROUP BY state",
            state()
        );
        let unsettled = snapshot.all(&sql, params(), |row| Ok((row.get()?, row.get()?))).await?;
        let mut counts = Counts { total, unsettled, ..Counts::default() };
        if is_spreading {
            let sql = format!(
                "SELECT COUNT(*) FROM esl e WHERE store BETWEEN $2 AND $3 AND removed = FALSE AND {UNDER_A_FAN_OUT}"
            );
            *counts.unsettled.entry(EslState::Updating).or_default() +=
                snapshot.one(&sql, params(), |row| row.get::<usize>()).await?;
        }
        let sql = "SELECT problems, COUNT(*) FROM esl_status WHERE store BETWEEN $1 AND $2 AND problems IS NOT NULL GROUP BY problems";
        let combinations: Vec<(String, usize)> =
            snapshot.all(sql, params![first, last], |row| Ok((row.get()?, row.get()?))).await?;
        for (codes, esls) in combinations {
            counts.with_problems += esls;
            codes.split(' ').for_each(|code| *counts.problems.entry(code.to_owned()).or_default() += esls);
        }
        snapshot.commit().await.map(|()| counts)
    }
}

impl TenantScope {
    pub async fn counts(&self) -> Result<Counts> {
        self.storage.counts(self.key.stores()).await
    }
}

impl StoreEsls<'_> {
    pub async fn counts(&self) -> Result<Counts> {
        self.storage.counts(self.key..=self.key).await
    }
}
