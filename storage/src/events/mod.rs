//! Follows changes to ESLs by reading the database at the subscriber's own pace.

mod cursor;
mod pace;
mod round;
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
pub(crate) use self::round::Round;
pub use self::topic::{Row, Topic};
use crate::database::params;
use crate::{Result, StoreKey, StoreScope, TenantScope};

const PAGE: usize = 125;

/// What a subscriber reads without waiting for its turn.
const GLANCE: usize = 16;

#[derive(Clone, Default)]
pub struct FeedFilter {
    pub topic: Topic,
    /// `None` is every store that the key covers.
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

/// Holds at most one page, however far behind it is.
pub struct Feed {
    tenant: TenantScope,
    grant: Grant,
    filter: FeedFilter,
    cursor: Cursor,
    changes: watch::Receiver<Arc<Round>>,
    round: Arc<Round>,
    /// The stores that may have more in this round, each with a clock up to which the round reads all.
    behind: VecDeque<(StoreKey, i64)>,
    /// Whether its last read was full.
    lags: bool,
    /// The stores that the key does not cover.
    foreign: HashSet<StoreKey>,
}

impl TenantScope {
    /// Starts now, or after a cursor; [`Self::first_cursor`] replays everything.
    /// `None` if the cursor is not from this database as it now is.
    pub async fn feed(&self, grant: &Grant, filter: FeedFilter, after: Option<Cursor>) -> Result<Option<Feed>> {
        let key = filter.store.as_ref().map_or(*self.key.stores().start(), |store| store.key);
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
            round: Arc::default(),
            behind: VecDeque::new(),
            lags: false,
            foreign: HashSet::new(),
        }))
    }

    pub fn first_cursor(&self) -> Cursor {
        Cursor::at_clocks(self.key, &[])
    }

    /// Whether rows after the cursor are gone. Only link changes ever go.
    async fn has_pruned(&self, filter: &FeedFilter, cursor: &Cursor) -> Result<bool> {
        if filter.topic != Topic::Links {
            return Ok(false);
        }
        let sql = "SELECT store, pruned_stamp FROM store WHERE tenant = $1 AND pruned_stamp > 0";
        let pruned: Vec<(StoreKey, i64)> =
            self.storage.database.read().all(sql, params![self.key], |row| Ok((row.get()?, row.get()?))).await?;
        let is_followed = |store| filter.store.as_ref().is_none_or(|only| only.key == store);
        Ok(pruned.into_iter().any(|(store, stamp)| is_followed(store) && cursor.is_before(store, stamp)))
    }

    async fn clocks(&self, filter: &FeedFilter) -> Result<Vec<(StoreKey, i64)>> {
        let (first, last) =
            filter.store.as_ref().map_or(self.key.stores().into_inner(), |store| (store.key, store.key));
        let sql = "SELECT store, clock FROM store WHERE store BETWEEN $1 AND $2";
        self.storage.database.read().all(sql, params![first, last], |row| Ok((row.get()?, row.get()?))).await
    }
}

impl StoreScope {
    /// Goes on from the moment at which this store was read.
    pub fn event_cursor(&self) -> Cursor {
        Cursor::at_clocks(self.key.tenant(), &[(self.key, self.clock)])
    }
}

impl Feed {
    /// Waits for the next events. After an error it can be called again, and misses nothing.
    pub async fn next(&mut self) -> Result<Vec<Event>> {
        loop {
            let Some(&(key, clock)) = self.behind.front() else {
                self.next_round().await?;
                continue;
            };
            if self.lags {
                let storage = &self.tenant.storage;
                storage.pace.turn(self.tenant.key, || storage.database.has_bulk_work()).await;
            }
            let most = if self.lags { PAGE } else { GLANCE };
            let events = self.read(key, clock, most).await?;
            self.behind.pop_front();
            self.lags = events.len() == most;
            if self.lags {
                self.behind.push_back((key, clock));
            }
            if !events.is_empty() {
                return Ok(events);
            }
        }
    }

    async fn next_round(&mut self) -> Result<()> {
        _ = self.changes.changed().await;
        self.round = self.changes.borrow_and_update().clone();
        // Without a barcode, each read ends at a row that tells how far it got, so the clock is not needed.
        if let (Some(store), None) = (&self.filter.store, &self.filter.barcode) {
            self.behind.push_back((store.key, 0));
            return Ok(());
        }
        let clocks = self.round.clocks.get_or_try_init(|| self.tenant.clocks(&self.filter)).await;
        let clocks = clocks.inspect_err(|_| self.changes.mark_changed())?;
        self.behind
            .extend(clocks.iter().filter(|&&(store, clock)| self.cursor.position(store) < Position::after(clock)));
        Ok(())
    }

    async fn read(&mut self, key: StoreKey, clock: i64, most: usize) -> Result<Vec<Event>> {
        let position = self.cursor.position(key);
        let before = Arc::new(self.cursor.clone());
        if self.foreign.contains(&key) {
            return Ok(Vec::new());
        }
        let topic = self.filter.topic;
        let barcode = &self.filter.barcode;
        let read = async {
            let rows = topic.read(&self.tenant.storage, key, position, barcode.as_ref(), most).await?;
            // With the rows, since its settings may have changed as well.
            Ok((if rows.is_empty() { None } else { self.tenant.store_by_key(key).await? }, rows))
        };
        let (store, page) = self.round.page((topic, key, position, barcode.clone(), most), read).await?;
        if store.as_ref().is_some_and(|store| !self.grant.covers(store.store.settings.id.as_str())) {
            self.foreign.insert(key);
            return Ok(Vec::new());
        }
        let reached = page.last().map_or(position, |last| last.position);
        // A commit's rows appear together, so a page with room to spare has the whole of its last one.
        let reached = if page.len() < most && (clock > 0 || !page.is_empty()) {
            Position::after(reached.stamp.max(clock))
        } else {
            reached
        };
        self.cursor = Cursor::clone(&before).moved(key, reached);
        let Some(store) = store else { return Ok(Vec::new()) };
        Ok(page.into_iter().map(|row| Event { store: store.clone(), row, before: before.clone() }).collect())
    }
}
