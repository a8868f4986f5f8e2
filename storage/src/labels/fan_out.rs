//! Changes that may alter many ESLs: each is spread into due marks a chunk at a time.

use shelfgraph_domain::id::EslTypeId;
use shelfgraph_domain::labels::pass::Lane;
use shelfgraph_domain::time::Moment;

use super::due::BLOCK;
use crate::database::{Connection, Param, params};
use crate::{EslKey, Progress, Result, Storage, StoreKey, TenantKey};

pub(crate) const CHUNK: i64 = 4 * BLOCK;

/// Lies over the ESLs after `at`, to the end of `last_store`.
pub(crate) struct FanOut {
    at: (StoreKey, EslKey),
    last_store: StoreKey,
    /// Empty for every type.
    esl_type: String,
    since: Moment,
}

impl FanOut {
    pub fn over_store(store: StoreKey, since: Moment) -> Self {
        Self { at: (store, EslKey(0)), last_store: store, esl_type: String::new(), since }
    }

    pub fn over_type(tenant: TenantKey, esl_type: Option<EslTypeId>, since: Moment) -> Self {
        let (first, last_store) = tenant.stores().into_inner();
        Self {
            last_store,
            esl_type: esl_type.map(|id| id.to_string()).unwrap_or_default(),
            ..Self::over_store(first, since)
        }
    }

    /// Restarts the same change if it is under way.
    pub async fn mark(&self, write: &Connection) -> Result<()> {
        let sql = "INSERT INTO wide_change (tenant, last_store, esl_type, at_store, at_esl, since)
                   VALUES ($1, $2, $3, $4, $5, $6)
                   ON CONFLICT (tenant, last_store, esl_type) DO UPDATE SET at_store = $4, at_esl = $5";
        write.run(sql, self.params_with(params![self.since])).await.map(drop)
    }

    fn params_with(&self, more: Vec<Param>) -> Vec<Param> {
        let mut params =
            params![self.last_store.tenant(), self.last_store, self.esl_type.as_str(), self.at.0, self.at.1];
        params.extend(more);
        params
    }

    /// False if it was restarted or advanced since it was read. `None` ends it.
    async fn advance(&self, write: &Connection, to: Option<(StoreKey, EslKey)>) -> Result<bool> {
        let fence = "tenant = $1 AND last_store = $2 AND esl_type = $3 AND at_store = $4 AND at_esl = $5";
        let (sql, more) = match to {
            Some((store, esl)) => {
                (format!("UPDATE wide_change SET at_store = $6, at_esl = $7 WHERE {fence}"), params![store, esl])
            }
            None => (format!("DELETE FROM wide_change WHERE {fence}"), params![]),
        };
        Ok(write.run(&sql, self.params_with(more)).await? == 1)
    }

    /// The first ESL after `after` that it lies over, whatever its type.
    async fn next(&self, sql: &Connection, after: (StoreKey, EslKey)) -> Result<Option<(StoreKey, EslKey)>> {
        let select = "SELECT store, esl FROM esl WHERE (store, esl) > ($1, $2) ORDER BY store, esl LIMIT 1";
        let next = sql.first(select, params![after.0, after.1], |row| Ok((row.get()?, row.get()?))).await?;
        Ok(next.filter(|&(store, _)| store <= self.last_store))
    }
}

impl Storage {
    /// Marks one chunk of the fan-out that is furthest behind, so that changes made together travel together.
    pub async fn advance_fan_out(&self, tenant: TenantKey) -> Result<Progress> {
        let read = self.database.read();
        let sql = "SELECT at_store, at_esl, last_store, esl_type, since FROM wide_change WHERE tenant = $1
                   ORDER BY at_store, at_esl LIMIT 1";
        let behind = read.first(sql, params![tenant], |row| {
            Ok(FanOut { at: (row.get()?, row.get()?), last_store: row.get()?, esl_type: row.get()?, since: row.get()? })
        });
        let Some(change) = behind.await? else { return Ok(Progress::Done) };
        if self.has_large_backlog(tenant).await? {
            return Ok(Progress::Paused);
        }
        let Some((store, start)) = change.next(&read, change.at).await? else {
            // Nothing may be under it by now, or its end would pass that ESL over.
            let write = self.database.write(tenant, Lane::Bulk).await?;
            if change.advance(&write, None).await? && change.next(&write, change.at).await?.is_none() {
                write.commit().await?;
            }
            return Ok(Progress::More);
        };

        let mut write = self.write(store, Lane::Bulk).await?;
        let end = EslKey((start.0 / CHUNK + 1) * CHUNK - 1);
        let sql = "SELECT esl FROM esl WHERE store = $1 AND esl BETWEEN $2 AND $3 AND removed = FALSE
                   AND $4 IN ('', esl_type)";
        let esls = write.sql.all(sql, params![store, start, end, change.esl_type.as_str()], |row| row.get()).await?;
        write.mark_due(esls, Lane::Bulk, change.since).await?;
        let next = change.next(&write.sql, (store, end)).await?;
        let advanced = change.advance(&write.sql, next.map(|(store, esl)| (store, EslKey(esl.0 - 1)))).await?;
        // It may have been restarted at the same place, after an ESL was added before the one that this chunk began at.
        if advanced
            && change.next(&write.sql, change.at).await? == Some((store, start))
            && change.next(&write.sql, (store, end)).await? == next
        {
            write.commit().await?;
        }
        Ok(Progress::More)
    }
}
