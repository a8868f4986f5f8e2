//! Lets a request bound the memory of the records that are read for it.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use rusqlite::types::ValueRef;
use sqlx::Row as _;

use super::row::RawRow;
use crate::{Error, Result};

/// Most records are structs, whose first few objects take no more memory than their text.
const PLAIN_OBJECTS: usize = 8;
const SHORT_BYTES: usize = 1024;
/// A short record with few objects takes about this many times its length once it is parsed.
const USUAL_GROWTH: usize = 4;
/// A JSON object is a B-tree, whose first node has room for eleven members.
const OBJECT_BYTES: usize = 640;
const LIST_BYTES: usize = 128;
const VALUE_BYTES: usize = 48;

/// The memory limit for the records of one transaction or one pass. Ordinary records stay far below it.
const BATCH_BYTES: usize = 16 << 20;

tokio::task_local! {
    static ALLOWANCE: Option<Arc<dyn Allowance>>;
}

pub trait Allowance: Send + Sync {
    /// This is called for each row, with the approximate memory that the parsed row takes. Returns false to refuse the
    /// row.
    fn allows(&self, bytes: usize) -> bool;
}

/// Runs `work` so that a statement fails at the first row that `allowance` refuses. Use `None` for reads whose results
/// the request does not keep.
pub fn with_allowance<F: Future>(allowance: Option<Arc<dyn Allowance>>, work: F) -> impl Future<Output = F::Output> {
    ALLOWANCE.scope(allowance, work)
}

/// Calls `load` with `count`, and then with smaller counts until its records fit in memory. It returns the count too.
pub(crate) async fn as_many_as_fit<T, F>(mut count: usize, load: impl Fn(usize) -> F) -> Result<(T, usize)>
where
    F: Future<Output = Result<T>>,
{
    loop {
        let budget = Arc::new(ByteBudget::default());
        // A single record is loaded without a limit. Otherwise, a large record could never be changed.
        let allowance = (count > 1).then(|| budget.clone() as Arc<dyn Allowance>);
        match with_allowance(allowance, load(count)).await {
            Err(Error::Abandoned) if !budget.allows(0) => count = count.div_ceil(4),
            loaded => return Ok((loaded?, count)),
        }
    }
}

#[derive(Default)]
struct ByteBudget {
    bytes: AtomicUsize,
}

impl Allowance for ByteBudget {
    fn allows(&self, bytes: usize) -> bool {
        self.bytes.fetch_add(bytes, Ordering::Relaxed) + bytes <= BATCH_BYTES
    }
}

pub(super) fn check(row: RawRow) -> Result<()> {
    match ALLOWANCE.try_with(|allowance| allowance.as_ref().is_none_or(|it| it.allows(size_of_row(row)))) {
        // The request knows why it has given up, and tells its caller.
        Ok(false) => Err(Error::Abandoned),
        Ok(true) | Err(_) => Ok(()),
    }
}

fn size_of_row(row: RawRow) -> usize {
    match row {
        RawRow::Sqlite(row) => {
            let size = |index| match row.get_ref(index) {
                Ok(ValueRef::Text(bytes) | ValueRef::Blob(bytes)) => size_of_column(bytes),
                _ => 0,
            };
            (0..row.as_ref().column_count()).map(size).sum()
        }
        RawRow::Postgres(row) => {
            let columns = (0..row.len()).filter_map(|index| row.try_get_raw(index).ok()?.as_bytes().ok());
            columns.map(size_of_column).sum()
        }
    }
}

fn size_of_column(bytes: &[u8]) -> usize {
    if !bytes.starts_with(b"{") {
        return bytes.len();
    }
    // Counting one byte is many times faster than the scan below, and most records need no more.
    if bytes.len() <= SHORT_BYTES
        && bytes.iter().map(|&byte| u16::from(byte == b'{')).sum::<u16>() <= PLAIN_OBJECTS as u16
    {
        return bytes.len() * USUAL_GROWTH;
    }
    let mut size = bytes.len();
    let mut objects = 0_usize;
    let mut rest = bytes.iter();
    while let Some(byte) = rest.next() {
        match byte {
            b'{' => objects += 1,
            b'[' => size += LIST_BYTES,
            b',' => size += VALUE_BYTES,
            b'"' => {
                while rest.find(|byte| matches!(byte, b'"' | b'\\')) == Some(&b'\\') {
                    rest.next();
                }
            }
            _ => {}
        }
    }
    size + objects.saturating_sub(PLAIN_OBJECTS) * OBJECT_BYTES
}
