//! Follows changes to ESLs by reading the database at the subscriber's own pace.

mod cursor;
mod pace;
mod shared_reads;
pub(crate) mod signals;
mod topic;
pub(crate) mod trace;

use std::collections::{HashSet, VecDeque};
use std::sync::Arc;

use shelfgraph_domain::access::Grant;
use shelfgraph_domain::esls::barcode::Barcode;
use tokio::sync::watch;

pub use self::cursor::{Cursor, Position};
pub(crate) use self::pace::Pace;
pub(crate) use self::shared_reads::SharedReads;
pub use self::topic::{Row, Topic};
use crate::database::{rows, statements};
use crate::{Result, StoreKey, StoreScope, TenantKey, TenantScope};

/// A subscriber that has fallen behind reads this many rows at a time, and waits for the [`Pace`] before each read.
const PAGE: usize = 125;

/// A subscriber that is up to date reads this many rows without waiting.
const SMALL_PAGE: usize = 16;

/// No commit has this stamp, because a store's clock is raised before its first write.
const UNKNOWN_CLOCK: i64 = 0;

rows! {
    struct StoreClock { store: StoreKey, clock: i64 }
    struct PrunedStore { store: StoreKey, pruned_stamp: i64 }
}

statements! {
    fn store_clocks(first: StoreKey, last: StoreKey) -> StoreClock =
        format!("SELECT store, clock FROM store WHERE store BETWEEN {first} AND {last}");

    fn pruned_stores(tenant: TenantKey) -> PrunedStore =
        format!("SELECT store, pruned_stamp FROM store WHERE tenant = {tenant} AND pruned_stamp > 0");
}

#[derive(Clone, Default)]
pub struct FeedFilter {
    pub topic: Topic,
    /// The store to follow. `None` means every store that the key covers.
    pub store: Option<StoreScope>,
    pub barcode: Option<Barcode>,
}

pub struct Event {
    pub store: StoreScope,
    pub row: Row,
    before: Arc<Cursor>,
}

impl Event {
    pub fn cursor(&self) -> Cursor {
        Cursor::clone(&self.before).moved(self.store.key, self.row.position)
    }
}

/// One subscriber's events. A feed holds at most one page in memory, however far behind it is.
pub struct Feed {
    tenant: TenantScope,
    grant: Grant,
    filter: FeedFilter,
    cursor: Cursor,
    changes: watch::Receiver<Arc<SharedReads>>,
    shared_reads: Arc<SharedReads>,
    /// These stores may have more rows since the last signal. Each comes with a clock: the shared reads see every
    /// commit up to that clock.
    unread_stores: VecDeque<(StoreKey, i64)>,
    /// Whether the last read returned a full page, which means that the subscriber has fallen behind.
    is_lagging: bool,
    /// The stores that the key does not cover.
    uncovered_stores: HashSet<StoreKey>,
}

impl TenantScope {
    /// Starts now, or after a cursor; [`Self::first_cursor`] replays everything.
    /// Returns `None` if the cursor is from another tenant or from before a restore, or if rows after it were deleted.
    pub async fn feed(&self, grant: &Grant, filter: FeedFilter, after: Option<Cursor>) -> Result<Option<Feed>> {
        let key = filter.store.as_ref().map_or(self.key.tenant_signal(), |store| store.key);
        let mut changes = self.storage.signals.listen(key);
        changes.mark_changed();
        let clocks = self.clocks(&filter).await?;
        let cursor = match after {
            Some(cursor) if cursor.could_come_from(self.key, &clocks) && !self.has_pruned(&filter, &cursor).await? => {
                cursor
            }
            Some(_) => return Ok(None),
            None => Cursor::at_clocks(self.key, &clocks),
        };
        let tenant = self.clone();
        let grant = grant.clone();
        Ok(Some(Feed {
            tenant,
            grant,
            filter,
            cursor,
            changes,
            shared_reads: Arc::default(),
            unread_stores: VecDeque::new(),
            is_lagging: false,
            uncovered_stores: HashSet::new(),
        }))
    }

    pub fn first_cursor(&self) -> Cursor {
        Cursor::at_clocks(self.key, &[])
    }

    /// Whether rows after the cursor have been deleted. That happens only to link changes.
    async fn has_pruned(&self, filter: &FeedFilter, cursor: &Cursor) -> Result<bool> {
        if filter.topic != Topic::Links {
            return Ok(false);
        }
        let pruned = self.storage.database.read().fetch_all(pruned_stores(self.key)).await?;
        let is_followed = |store| filter.store.as_ref().is_none_or(|only| only.key == store);
        Ok(pruned.into_iter().any(|row| is_followed(row.store) && cursor.is_before(row.store, row.pruned_stamp)))
    }

    async fn clocks(&self, filter: &FeedFilter) -> Result<Vec<(StoreKey, i64)>> {
        let (first, last) =
            filter.store.as_ref().map_or(self.key.stores().into_inner(), |store| (store.key, store.key));
        let rows = self.storage.database.read().fetch_all(store_clocks(first, last)).await?;
        Ok(rows.into_iter().map(|row| (row.store, row.clock)).collect())
    }
}

impl StoreScope {
    /// Returns a cursor that continues from the moment at which this store was read.
    pub fn event_cursor(&self) -> Cursor {
        Cursor::at_clocks(self.key.tenant(), &[(self.key, self.clock)])
    }
}

impl Feed {
    /// Waits for the next events. After an error it can be called again, and misses nothing.
    pub async fn next(&mut self) -> Result<Vec<Event>> {
        loop {
            let Some(&(key, clock)) = self.unread_stores.front() else {
                self.wait_for_changes().await?;
                continue;
            };
            if self.is_lagging {
                let storage = &self.tenant.storage;
                storage.pace.wait(self.tenant.key, || storage.database.has_bulk_work()).await;
            }
            let most = if self.is_lagging { PAGE } else { SMALL_PAGE };
            let events = self.read(key, clock, most).await?;
            self.unread_stores.pop_front();
            self.is_lagging = events.len() == most;
            if self.is_lagging {
                self.unread_stores.push_back((key, clock));
            }
            if !events.is_empty() {
                return Ok(events);
            }
        }
    }

    async fn wait_for_changes(&mut self) -> Result<()> {
        _ = self.changes.changed().await;
        self.shared_reads = self.changes.borrow_and_update().clone();
        // Without a barcode, each read ends at a row that tells how far it got, so the clock is not needed.
        if let (Some(store), None) = (&self.filter.store, &self.filter.barcode) {
            self.unread_stores.push_back((store.key, UNKNOWN_CLOCK));
            return Ok(());
        }
        let clocks = self.shared_reads.clocks.get_or_try_init(|| self.tenant.clocks(&self.filter)).await;
        let clocks = clocks.inspect_err(|_| self.changes.mark_changed())?;
        self.unread_stores
            .extend(clocks.iter().filter(|&&(store, clock)| self.cursor.position(store) < Position::after(clock)));
        Ok(())
    }

    async fn read(&mut self, key: StoreKey, clock: i64, most: usize) -> Result<Vec<Event>> {
        let position = self.cursor.position(key);
        let before = Arc::new(self.cursor.clone());
        if self.uncovered_stores.contains(&key) {
            return Ok(Vec::new());
        }
        let topic = self.filter.topic;
        let barcode = &self.filter.barcode;
        let read = async {
            let rows = topic.read(&self.tenant.storage, key, position, barcode.as_ref(), most).await?;
            // The store is read with the rows, because its settings may have changed as well.
            Ok((if rows.is_empty() { None } else { self.tenant.store_by_key(key).await? }, rows))
        };
        let (store, page) = self.shared_reads.page((topic, key, position, barcode.clone(), most), read).await?;
        if store.as_ref().is_some_and(|store| !self.grant.covers(store.store.settings.id.as_str())) {
            self.uncovered_stores.insert(key);
            return Ok(Vec::new());
        }
        let reached = page.last().map_or(position, |last| last.position);
        // A commit's rows appear together, so a page that is not full has all the rows of its last commit.
        let reached = if page.len() < most && (clock != UNKNOWN_CLOCK || !page.is_empty()) {
            Position::after(reached.stamp.max(clock))
        } else {
            reached
        };
        self.cursor = Cursor::clone(&before).moved(key, reached);
        let Some(store) = store else { return Ok(Vec::new()) };
        Ok(page.into_iter().map(|row| Event { store: store.clone(), row, before: before.clone() }).collect())
    }
}
