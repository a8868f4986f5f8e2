//! The first start after a restore. Frames have gone out since the backup, so the database does not know what any ESL
//! shows, and any price in it may be out of date.

use std::collections::BTreeMap;

use sea_orm::{ColumnTrait, EntityTrait, QueryFilter, QuerySelect, Set};
use shelfgraph_domain::id::EslTypeId;
use shelfgraph_domain::labels::pass::Lane;
use shelfgraph_domain::time::Moment;

use crate::database::entities::deployment;
use crate::database::lists::CHUNK;
use crate::database::{rows, statements};
use crate::storage::read_deployment;
use crate::stores::entities::store;
use crate::{Deliveries, EslKey, Result, Storage, StoreKey};

rows! {
    struct RestoredEsl { esl: EslKey, esl_type: EslTypeId, removed: bool }
}

statements! {
    fn last_display_change(store: StoreKey) -> Moment =
        format!("SELECT until FROM showing WHERE store = {store} ORDER BY until DESC LIMIT 1");

    fn esls_to_recover(store: StoreKey) -> RestoredEsl =
        format!("SELECT esl, esl_type, removed FROM esl WHERE store = {store} AND moved = FALSE");
}

/// The start of 2026. Since then, no store's clock and no ESL's sequence number has risen faster than [`Floors`].
const EPOCH: Moment = Moment(1_767_225_600_000_000);

/// Numbers that are higher than any that gateways and subscribers can have seen up to a given moment.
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
    /// Returns the numbers from which a new ESL or store starts counting. The ESL or store may have existed before the
    /// last restore without being in the backup.
    pub(crate) fn floors(&self) -> Floors {
        self.floors.get().copied().unwrap_or_default()
    }

    pub(crate) async fn recover_from_restore(&self) -> Result<()> {
        let read = self.database.read();
        let deployment = read_deployment(&read).await?;
        if deployment.restored {
            tracing::warn!(
                "this database is a restored one, so its keys and frames are held; run shelfgraph review-keys, and \
                 then shelfgraph status"
            );
            self.hold_restored_keys().await?;
            let stores = store::Entity::find().select_only().column(store::Column::Store);
            for store in read.selected(stores).await? {
                self.recover_store(store, deployment.copied_at.map(Moment)).await?;
            }
            let write = self.database.write_deployment(Lane::Urgent).await?;
            let recovered = deployment::ActiveModel {
                restored: Set(false),
                keys_held: Set(false),
                copied_at: Set(None),
                restored_at: Set(Some(self.now().0)),
                ..Default::default()
            };
            write.change(deployment::Entity::update_many().set(recovered)).await?;
            write.commit().await?;
        }
        let restored_at = read_deployment(&read).await?.restored_at.map(Moment);
        self.floors.get_or_init(|| restored_at.map(Floors::at).unwrap_or_default());
        Ok(())
    }

    async fn recover_store(&self, store: StoreKey, copied_at: Option<Moment>) -> Result<()> {
        let write = self.write(store, Lane::Bulk).await?;
        let floors = Floors::at(write.now);
        let raise_clock = store::Entity::update_many()
            .set(store::ActiveModel { clock: Set(floors.store_clock), ..Default::default() })
            .filter(store::Column::Store.eq(store.0))
            .filter(store::Column::Clock.lt(floors.store_clock));
        write.sql.change(raise_clock).await?;
        write.begin_hold().await?;
        write.commit().await?;

        let read = self.database.read();
        // A dump does not record when it was made, but it cannot be older than its last change.
        let last_change = read.fetch_first(last_display_change(store)).await?;
        let copied_at = copied_at.or(last_change).unwrap_or(Moment(0));
        let library = self.library(store.tenant()).await?;
        let found = read.fetch_all(esls_to_recover(store)).await?;
        let found = BTreeMap::from_iter(found.into_iter().map(|row| (row.esl, row)));
        for esls in Vec::from_iter(found.keys().copied()).chunks(CHUNK) {
            let mut write = self.write(store, Lane::Bulk).await?;
            // Another process may have finished first, and have released some of these ESLs by now.
            if !read_deployment(&write.sql).await?.restored {
                return Ok(());
            }
            write.stamp(esls).await?;
            let now = write.now;
            let mut deliveries = Deliveries::within(write);
            for (esl, delivery) in deliveries.each(esls).await? {
                let RestoredEsl { esl_type, removed: retired, .. } = &found[&esl];
                let pages = library.esl_type(esl_type).map_or(0, |it| it.pages.into());
                delivery.recover(copied_at, pages, *retired, now);
                delivery.skip_to_sequence(floors.sequence);
            }
            deliveries.commit().await?;
        }
        Ok(())
    }
}
