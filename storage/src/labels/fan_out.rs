//! Loads and saves fan-outs. A fan-out is one record that says which range of ESLs must be drawn again.

use shelfgraph_domain::id::EslTypeId;
use shelfgraph_domain::labels::pass::Lane;
use shelfgraph_domain::time::Moment;

use super::due::BLOCK;
use crate::database::{Connection, rows, statements};
use crate::stores::transaction::StoreWrite;
use crate::{EslKey, Result, Storage, StoreKey, TenantKey};

/// A fan-out or the timers mark at most this many ESLs in one transaction.
pub const MARKS_AT_ONCE: usize = 4 * BLOCK as usize;

/// The `esl_type` of a fan-out that is not limited to one type.
pub(crate) const EVERY_TYPE: &str = "";

/// The keys of ESLs count from 1.
const BEFORE_FIRST_ESL: EslKey = EslKey(0);

rows! {
    /// A fan-out covers the ESLs after `at_store` and `at_esl`, up to the end of `last_store`.
    pub(crate) struct FanOutRow {
        at_store: StoreKey, at_esl: EslKey, last_store: StoreKey, esl_type: String, since: Moment,
    }

    /// Identifies one ESL among the ESLs of all stores.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct StoreEsl { store: StoreKey, esl: EslKey }
}

statements! {
    fn start_fan_out(
        tenant: TenantKey, last_store: StoreKey, esl_type: &str, at_store: StoreKey, at_esl: EslKey, since: Moment,
    ) = format!(
        "INSERT INTO wide_change (tenant, last_store, esl_type, at_store, at_esl, since)
         VALUES ({tenant}, {last_store}, {esl_type}, {at_store}, {at_esl}, {since})
         ON CONFLICT (tenant, last_store, esl_type) DO UPDATE SET at_store = {at_store}, at_esl = {at_esl}"
    );

    fn move_fan_out(
        tenant: TenantKey, last_store: StoreKey, esl_type: &str, at_store: StoreKey, at_esl: EslKey,
        to_store: StoreKey, to_esl: EslKey,
    ) = format!(
        "UPDATE wide_change SET at_store = {to_store}, at_esl = {to_esl}
         WHERE tenant = {tenant} AND last_store = {last_store} AND esl_type = {esl_type}
             AND at_store = {at_store} AND at_esl = {at_esl}"
    );

    fn delete_fan_out(tenant: TenantKey, last_store: StoreKey, esl_type: &str, at_store: StoreKey, at_esl: EslKey) =
        format!(
            "DELETE FROM wide_change
             WHERE tenant = {tenant} AND last_store = {last_store} AND esl_type = {esl_type}
                 AND at_store = {at_store} AND at_esl = {at_esl}"
        );

    fn furthest_behind(tenant: TenantKey) -> FanOutRow = format!(
        "SELECT at_store, at_esl, last_store, esl_type, since FROM wide_change WHERE tenant = {tenant}
         ORDER BY at_store, at_esl LIMIT 1"
    );

    fn esl_after(store: StoreKey, esl: EslKey) -> StoreEsl =
        format!("SELECT store, esl FROM esl WHERE (store, esl) > ({store}, {esl}) ORDER BY store, esl LIMIT 1");

    fn esls_of_type(store: StoreKey, first: EslKey, last: EslKey, esl_type: &str) -> EslKey = format!(
        "SELECT esl FROM esl WHERE store = {store} AND esl BETWEEN {first} AND {last} AND removed = FALSE
             AND {esl_type} IN ('{EVERY_TYPE}', esl_type)"
    );
}

/// A fan-out as it was when it was read. Its range shrinks from the front as its ESLs are marked.
pub struct FanOut(FanOutRow);

/// The transaction that marks one chunk of a fan-out. It holds the chunk's store.
pub struct FanOutChunk {
    write: StoreWrite,
    fan_out: FanOut,
    first: StoreEsl,
    last: StoreEsl,
}

/// The transaction that deletes a fan-out whose range is empty. It holds no store.
pub struct FanOutEnd {
    sql: Connection,
    fan_out: FanOut,
}

impl FanOut {
    pub(crate) fn over_store(store: StoreKey, since: Moment) -> Self {
        Self::over(store, store, EVERY_TYPE.into(), since)
    }

    pub(crate) fn over_type(tenant: TenantKey, esl_type: Option<EslTypeId>, since: Moment) -> Self {
        let (first_store, last_store) = tenant.stores().into_inner();
        Self::over(first_store, last_store, esl_type.map_or_else(|| EVERY_TYPE.into(), |id| id.to_string()), since)
    }

    fn over(at_store: StoreKey, last_store: StoreKey, esl_type: String, since: Moment) -> Self {
        Self(FanOutRow { at_store, at_esl: BEFORE_FIRST_ESL, last_store, esl_type, since })
    }

    /// Saves the fan-out. If the same fan-out is already running, it starts again from the beginning.
    pub(crate) async fn mark(&self, write: &Connection) -> Result<()> {
        let FanOutRow { at_store, at_esl, last_store, ref esl_type, since } = self.0;
        write.execute(start_fan_out(last_store.tenant(), last_store, esl_type, at_store, at_esl, since)).await.map(drop)
    }

    async fn resume_at(&self, write: &Connection, next: Option<StoreEsl>) -> Result<bool> {
        let FanOutRow { at_store, at_esl, last_store, ref esl_type, .. } = self.0;
        let tenant = last_store.tenant();
        let statement = match next {
            Some(StoreEsl { store, esl }) => {
                move_fan_out(tenant, last_store, esl_type, at_store, at_esl, store, EslKey(esl.0 - 1))
            }
            None => delete_fan_out(tenant, last_store, esl_type, at_store, at_esl),
        };
        Ok(write.execute(statement).await? == 1)
    }

    async fn first_esl(&self, sql: &Connection) -> Result<Option<StoreEsl>> {
        self.first_esl_after(sql, StoreEsl { store: self.0.at_store, esl: self.0.at_esl }).await
    }

    async fn first_esl_after(&self, sql: &Connection, after: StoreEsl) -> Result<Option<StoreEsl>> {
        let next = sql.fetch_first(esl_after(after.store, after.esl)).await?;
        Ok(next.filter(|next| next.store <= self.0.last_store))
    }
}

impl Storage {
    pub async fn fan_out_furthest_behind(&self, tenant: TenantKey) -> Result<Option<FanOut>> {
        Ok(self.database.read().fetch_first(furthest_behind(tenant)).await?.map(FanOut))
    }

    /// The first ESL in the fan-out's range, whatever its type.
    pub async fn first_esl_of(&self, fan_out: &FanOut) -> Result<Option<StoreEsl>> {
        fan_out.first_esl(&self.database.read()).await
    }

    /// The chunk begins at `first`, and ends where a block of keys ends.
    pub async fn fan_out_chunk(&self, fan_out: FanOut, first: StoreEsl) -> Result<FanOutChunk> {
        let size = MARKS_AT_ONCE as i64;
        let last = StoreEsl { esl: EslKey((first.esl.0 / size + 1) * size - 1), ..first };
        Ok(FanOutChunk { write: self.write(first.store, Lane::Bulk).await?, fan_out, first, last })
    }

    pub async fn fan_out_end(&self, fan_out: FanOut) -> Result<FanOutEnd> {
        Ok(FanOutEnd { sql: self.database.write_tenant(fan_out.0.last_store.tenant(), Lane::Bulk).await?, fan_out })
    }
}

impl FanOutChunk {
    /// The chunk's ESLs that have the fan-out's type and are not retired.
    pub async fn esls(&self) -> Result<Vec<EslKey>> {
        let Self { write, fan_out, first, last } = self;
        write.sql.fetch_all(esls_of_type(first.store, first.esl, last.esl, &fan_out.0.esl_type)).await
    }

    pub async fn mark_due(&mut self, esls: Vec<EslKey>) -> Result<()> {
        self.write.mark_due(esls, Lane::Bulk, self.fan_out.0.since).await
    }

    /// Returns the ESL that is now first in the fan-out's range, using the range as it was when it was read.
    pub async fn first_esl(&self) -> Result<Option<StoreEsl>> {
        self.fan_out.first_esl(&self.write.sql).await
    }

    /// The first ESL in the range after this chunk.
    pub async fn next_esl(&self) -> Result<Option<StoreEsl>> {
        self.fan_out.first_esl_after(&self.write.sql, self.last).await
    }

    /// Moves the fan-out's start to `next`, or deletes the fan-out if `next` is `None`. Returns false if it was
    /// restarted or advanced since it was read.
    pub async fn resume_at(&self, next: Option<StoreEsl>) -> Result<bool> {
        self.fan_out.resume_at(&self.write.sql, next).await
    }

    pub async fn commit(self) -> Result<()> {
        self.write.commit().await
    }
}

impl FanOutEnd {
    /// Returns false if the fan-out was restarted or advanced since it was read.
    pub async fn delete(&self) -> Result<bool> {
        self.fan_out.resume_at(&self.sql, None).await
    }

    pub async fn is_range_empty(&self) -> Result<bool> {
        Ok(self.fan_out.first_esl(&self.sql).await?.is_none())
    }

    pub async fn commit(self) -> Result<()> {
        self.sql.commit().await
    }
}
