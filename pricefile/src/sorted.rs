//! Sorts rows by id in bounded memory: sorted runs go to temporary files, and are merged as they are read.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::io;
use std::io::{BufRead, BufReader, BufWriter, Read, Seek, Write};
use std::ops::Range;

use csv::StringRecord;
use tempfile::SpooledTempFile;

const RUN_BYTES: usize = if cfg!(test) { 1 << 10 } else { 16 << 20 };
/// A run that is smaller than this stays in memory.
pub const UNSPILLED_BYTES: usize = 1 << 20;
/// These two bytes never occur in UTF-8, so they can be used as separators.
const CELL_END: u8 = 0xfe;
const ROW_END: u8 = 0xff;
/// The rows of one id are held in memory together, so any rows after this many are dropped. `Group::count` still
/// includes them, so the reader can notice that.
const ROWS_OF_AN_ID: usize = 2_000;

#[derive(Default)]
pub struct Sorter {
    /// Each row is stored here as its id, its number and its cells.
    bytes: Vec<u8>,
    /// Where each row is in `bytes`, and where its id ends.
    rows: Vec<(Range<usize>, usize)>,
    runs: Vec<SpooledTempFile>,
    repeats_ids: bool,
}

impl Sorter {
    pub fn push(&mut self, id: &str, number: u64, row: &StringRecord) -> io::Result<()> {
        let start = self.bytes.len();
        self.bytes.extend(id.as_bytes());
        self.bytes.push(CELL_END);
        self.bytes.extend(number.to_le_bytes());
        for cell in row {
            self.bytes.extend(cell.as_bytes());
            self.bytes.push(CELL_END);
        }
        self.bytes.push(ROW_END);
        self.rows.push((start..self.bytes.len(), start + id.len()));
        if self.bytes.len() >= RUN_BYTES { self.spill() } else { Ok(()) }
    }

    fn spill(&mut self) -> io::Result<()> {
        let id = |(row, id_end): &(Range<usize>, usize)| &self.bytes[row.start..*id_end];
        self.rows.sort_by_key(id);
        self.repeats_ids |= self.rows.windows(2).any(|pair| id(&pair[0]) == id(&pair[1]) && !id(&pair[0]).is_empty());
        let mut run = BufWriter::with_capacity(1 << 16, tempfile::spooled_tempfile(UNSPILLED_BYTES));
        self.rows.drain(..).try_for_each(|(row, _)| run.write_all(&self.bytes[row]))?;
        self.runs.push(run.into_inner()?);
        self.bytes.clear();
        Ok(())
    }

    pub fn finish(mut self) -> io::Result<Sorted> {
        self.spill()?;
        let mut sorted = Sorted { runs: Vec::new(), heads: BinaryHeap::new(), repeats_ids: self.repeats_ids };
        for (index, mut run) in self.runs.into_iter().enumerate() {
            run.rewind()?;
            sorted.runs.push(BufReader::with_capacity(1 << 16, run));
            sorted.advance(index)?;
        }
        Ok(sorted)
    }
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Row {
    pub number: u64,
    /// The row's cells, encoded as they are in a run.
    pub bytes: Vec<u8>,
}

impl Row {
    pub fn cells(&self) -> StringRecord {
        let cells = self.bytes.split(|&byte| byte == CELL_END);
        let mut row = StringRecord::with_capacity(self.bytes.len(), 16);
        row.extend(cells.map(String::from_utf8_lossy));
        // The last piece is the `ROW_END` byte and not a cell, so it is removed.
        row.truncate(row.len() - 1);
        row
    }
}

/// The rows that have one id, in the order of the file. Each row without an id is a group of its own.
pub struct Group {
    pub id: String,
    pub rows: Vec<Row>,
    /// The number of rows, including those that were dropped because there were too many.
    pub count: usize,
}

pub struct Sorted {
    runs: Vec<BufReader<SpooledTempFile>>,
    /// The next row of each run.
    heads: BinaryHeap<Reverse<(String, Row, usize)>>,
    pub repeats_ids: bool,
}

impl Sorted {
    fn advance(&mut self, index: usize) -> io::Result<()> {
        let run = &mut self.runs[index];
        let mut id = Vec::new();
        let mut number = [0; 8];
        let mut bytes = Vec::new();
        run.read_until(CELL_END, &mut id)?;
        if id.pop().is_some() {
            run.read_exact(&mut number)?;
            run.read_until(ROW_END, &mut bytes)?;
            let row = Row { number: u64::from_le_bytes(number), bytes };
            self.heads.push(Reverse((String::from_utf8(id).map_err(io::Error::other)?, row, index)));
        }
        Ok(())
    }

    pub fn next_group(&mut self) -> io::Result<Option<Group>> {
        let Some(Reverse((id, row, run))) = self.heads.pop() else { return Ok(None) };
        let mut group = Group { id, rows: vec![row], count: 1 };
        self.advance(run)?;
        while self.heads.peek().is_some_and(|Reverse((id, ..))| *id == group.id && !id.is_empty())
            && let Some(Reverse((_, row, run))) = self.heads.pop()
        {
            group.count += 1;
            group.rows.extend((group.count <= ROWS_OF_AN_ID).then_some(row));
            self.advance(run)?;
        }
        Ok(Some(group))
    }
}
