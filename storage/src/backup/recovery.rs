//! The first start after a restore. Frames have gone out since the backup, so no glass is known and no price is sure.

use std::collections::BTreeMap;

use shelfgraph_domain::id::EslTypeId;
use shelfgraph_domain::labels::pass::Lane;
use shelfgraph_domain::time::Moment;

use crate::database::lists::CHUNK;
use crate::database::params;
use crate::{Deliveries, EslKey, Result, Storage, StoreKey, TenantKey};

/// The start of 2026. No store's clock and no ESL's sequence has counted faster than [`Floors`] has since.
const EPOCH: Moment = Moment(1_767_225_600_000_000);

/// Numbers above all that gateways and subscribers can have seen by some moment.
#[derive(Clone, Copy, Default)]
pub(crate) struct Floors {
    pub sequence: u32,
    pub store_clock: i64,
}

impl Floors {
    pub fn at(moment: Moment) -> Self {
        let elapsed = moment.since(EPOCH);
        Self { sequence: elapsed.as_secs().try_into().unwrap_or(0), store_clock: (elapsed.as_micros() / 100) as i64 }
    }
}

impl Storage {
    /// Where a new ESL or store starts counting. It may have existed before the last restore, and not in the backup.
    pub(crate) fn floors(&self) -> Floors {
        self.floors.get().copied().unwrap_or_default()
    }

    pub(crate) async fn recover_from_restore(&self) -> Result<()> {
        let read = self.database.read();
        let sql = "SELECT restored, copied_at FROM deployment";
        let (restored, copied_at) = read.one(sql, params![], |row| Ok((row.get()?, row.optional()?))).await?;
        if restored {
            tracing::warn!(
                "this database is a restored one, so its keys and frames are held; run shelfgraph review-keys, and \
                 then shelfgraph status"
            );
            self.hold_restored_keys().await?;
            let stores: Vec<StoreKey> = read.all("SELECT store FROM store", params![], |row| row.get()).await?;
            for store in stores {
                self.recover_store(store, copied_at).await?;
            }
            let write = self.database.write(TenantKey(0), Lane::Urgent).await?;
            let sql = "UPDATE deployment SET restored = FALSE, keys_held = FALSE, copied_at = NULL, restored_at = $1";
            write.run(sql, params![self.now()]).await?;
            write.commit().await?;
        }
        let restored_at = read.one("SELECT restored_at FROM deployment", params![], |row| row.optional()).await?;
        self.floors.get_or_init(|| restored_at.map(Floors::at).unwrap_or_default());
        Ok(())
    }

    async fn recover_store(&self, store: StoreKey, copied_at: Option<Moment>) -> Result<()> {
        let write = self.write(store, Lane::Bulk).await?;
        let floors = Floors::at(write.now);
        let sql = "UPDATE store SET clock = $2 WHERE store = $1 AND clock < $2";
        write.sql.run(sql, params![store, floors.store_clock]).await?;
        write.begin_hold().await?;
        write.commit().await?;

        let read = self.database.read();
        // A dump has no time of its own, but is no older than the last thing in it.
        let sql = "SELECT until FROM showing WHERE store = $1 ORDER BY until DESC LIMIT 1";
        let last_change = read.first(sql, params![store], |row| row.get()).await?;
        let copied_at = copied_at.or(last_change).unwrap_or(Moment(0));
        let library = self.library(store.tenant()).await?;
        let sql = "SELECT esl, esl_type, removed FROM esl WHERE store = $1 AND moved = FALSE";
        let found: BTreeMap<EslKey, (EslTypeId, bool)> =
            read.all(sql, params![store], |row| Ok((row.get()?, (row.get()?, row.get()?)))).await?;
        for esls in Vec::from_iter(found.keys().copied()).chunks(CHUNK) {
            let mut write = self.write(store, Lane::Bulk).await?;
            // Another process may have finished first, and have released some of these ESLs by now.
            if !write.sql.one("SELECT restored FROM deployment", params![], |row| row.get()).await? {
                return Ok(());
            }
            write.stamp(esls).await?;
            let now = write.now;
            let mut deliveries = Deliveries::within(write);
            for (esl, delivery) in deliveries.each(esls).await? {
                let (esl_type, retired) = &found[&esl];
                let pages = library.esl_type(esl_type).map_or(0, |it| it.pages.into());
                delivery.recover(copied_at, pages, *retired, now);
                delivery.skip_to_sequence(floors.sequence);
            }
            deliveries.commit().await?;
        }
        Ok(())
    }
}
