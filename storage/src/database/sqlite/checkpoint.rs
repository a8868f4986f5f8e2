//! Copies most of SQLite's log into the database while the writer continues. The writer then waits only for the rest.

use std::sync::Arc;

use parking_lot::Mutex;
use rusqlite::Connection;

/// At this many pages the writer finishes the copying itself, so that the log can start over.
pub(super) const FULL_LOG: i64 = 4096;
/// The background copy starts this many pages before the log is full. That is more than one transaction usually writes.
const HEAD_START: i64 = 768;

#[derive(Clone)]
pub(super) struct Checkpointer(Arc<Mutex<Option<Connection>>>);

impl Checkpointer {
    pub fn new(connection: Connection) -> Self {
        Self(Arc::new(Mutex::new(Some(connection))))
    }

    /// Starts a background copy if the log is nearly full. Errors are ignored, because nothing depends on this copy.
    pub fn after_commit(&self, writer: &Connection) {
        let uncopied = |row: &rusqlite::Row| Ok(row.get::<_, i64>(1)? - row.get::<_, i64>(2)?);
        let pages = writer.query_row("PRAGMA wal_checkpoint(NOOP)", [], uncopied).unwrap_or(0);
        if pages >= FULL_LOG - HEAD_START && !self.0.is_locked() {
            let own = self.0.clone();
            let copy = |connection: &Connection| connection.execute_batch("PRAGMA wal_checkpoint(PASSIVE)");
            tokio::task::spawn_blocking(move || own.try_lock()?.as_ref().map(copy));
        }
    }

    /// Waits for the copying that is under way.
    pub fn close(&self) {
        self.0.lock().take();
    }
}
