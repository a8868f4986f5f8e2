//! The summary of an import, and the limit on refusals and removals above which an import writes nothing.

use std::collections::BTreeSet;
use std::fmt;

const REMARKS_KEPT: usize = 1_000;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Remark {
    pub row: u64,
    pub message: String,
}

impl fmt::Display for Remark {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "row {}: {}", self.row, self.message)
    }
}

#[derive(Debug, Default)]
pub struct Remarks {
    /// Only the remarks about the earliest rows are kept.
    pub first: BTreeSet<Remark>,
    pub count: usize,
}

impl Remarks {
    pub fn add(&mut self, remark: Remark) {
        self.count += usize::from(self.first.insert(remark));
        if self.first.len() > REMARKS_KEPT {
            self.first.pop_last();
        }
    }
}

/// `rows` and `refused` count rows. The other numbers count items or ESLs, each of which may have several rows.
#[derive(Debug, Default)]
pub struct Summary {
    pub applied: bool,
    pub rows: usize,
    pub new: usize,
    pub changed: usize,
    pub unchanged: usize,
    pub removed: usize,
    pub refused: usize,
    pub refusals: Remarks,
    /// The remarks about rows that are applied with something left out.
    pub warnings: Remarks,
    /// If nothing may be written, this is the reason.
    pub stopped: Option<String>,
}

impl Summary {
    /// Records a refusal. `rows` is the number of rows that are refused, including the one that the remark names.
    pub fn refuse(&mut self, rows: usize, remark: Remark) {
        self.refused += rows;
        self.refusals.add(remark);
    }

    /// Stops the import if over `tolerance` percent of the rows are refused, or of the `held` items would be removed.
    pub fn cap(&mut self, tolerance: u8, held: usize) {
        let is_over = |part: usize, whole: usize| part * 100 > whole * usize::from(tolerance);
        let cause = if is_over(self.refused, self.rows) {
            format!("{} of the {} rows are refused", self.refused, self.rows)
        } else if is_over(self.removed, held) {
            format!("the file lacks {} of the store's {held} items", self.removed)
        } else {
            return;
        };
        let cure = "so nothing is written; correct the file, or raise --tolerance";
        self.stopped = Some(format!("{cause}, which is over {tolerance}%, {cure}"));
    }
}
