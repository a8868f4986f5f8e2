//! Finds the table in a file: where its header is, and which rows have their cells in the right columns.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::collections::BTreeMap;

use csv::StringRecord;

use crate::header::{Doubt, Heading, Role, Wanted};
use crate::sorted::{Sorted, Sorter};
use crate::source::{Grid, Source, View};
use crate::{Options, Progress, Unreadable, cell};

const ROWS_ABOVE_A_HEADER: usize = 50;
const SAMPLE_ROWS: usize = 5;
/// No id has these characters between its digits, but a spreadsheet puts them there as thousands separators.
const THOUSANDS_MARKS: [char; 5] = [',', '\u{a0}', '\u{202f}', '\'', '’'];

pub struct Table<S> {
    grid: Grid<S>,
    view: View,
    header: (u64, StringRecord),
    pub shape: Shape,
}

#[derive(Clone, Debug, Default)]
pub struct Shape {
    pub heading: Heading,
    /// The separator is `None` for a workbook.
    pub separator: Option<u8>,
    /// The file is an export from Shelfgraph, so its cells are taken exactly as they are.
    pub is_export: bool,
    pub rows: usize,
    pub last_row: u64,
    /// Some row has another number of cells than the header.
    pub is_ragged: bool,
    /// The number of columns up to the last header that is not empty.
    named_width: usize,
    /// The number of cells in the header or in most rows, whichever is larger. It includes empty cells at the end.
    full_width: usize,
    pub id_fractions: Fractions,
}

/// Records what the ids in one column have after a decimal point.
#[derive(Clone, Copy, Debug, Default)]
pub struct Fractions {
    /// Some id is like 10.5. In that case 10.0 is also a real id, and not a spreadsheet's way to write 10.
    pub are_meant: bool,
    some_are_zero: bool,
}

impl Fractions {
    pub fn note(&mut self, id: &str) {
        self.are_meant |= cell::has_fraction(id);
        self.some_are_zero |= cell::without_zero_fraction(id).is_some();
    }

    /// Whether some id such as 10.0 is read as 10.
    pub fn are_dropped(self, shape: &Shape) -> bool {
        self.some_are_zero && !self.are_meant && !shape.is_export
    }
}

impl<S: Source> Table<S> {
    /// Finds the header. It tries the first rows with every separator or on every sheet, and chooses the row that
    /// leaves the fewest open questions.
    pub fn find(source: S, wanted: &[Wanted], exported: &[&str], options: &Options) -> Result<Self, Unreadable> {
        let mut grid = Grid::open(source, options)?;
        let mut candidates = Vec::new();
        for view in grid.views(options.sheet.as_deref())? {
            let mut top = Vec::new();
            let read = grid.rows(&view, &mut |number, row| {
                top.push((number, row.clone()));
                Ok(top.len() <= ROWS_ABOVE_A_HEADER + SAMPLE_ROWS)
            });
            // With the wrong separator, any quote may seem never to close.
            if top.is_empty() || !matches!(read, Err(Unreadable::EndlessRow(_))) {
                read?;
            }
            let headings = top.iter().map(|(_, row)| Heading::of(row, wanted, options)).enumerate();
            if let Some((at, (mut heading, doubts))) =
                headings.min_by_key(|(_, (heading, doubts))| rank(heading, doubts))
            {
                let cells = |(_, row): &(_, StringRecord)| row.iter().map(|each| cell::text(each).into()).collect();
                heading.sample = top[at + 1..].iter().take(SAMPLE_ROWS).map(cells).collect();
                candidates.push((view, top.swap_remove(at), heading, doubts));
            }
        }
        let fitting = candidates.iter().filter(|(view, .., doubts)| view.separator.is_none() && doubts.is_empty());
        if let sheets @ [_, _, ..] = &Vec::from_iter(fitting.map(|(view, ..)| view.sheet.clone()))[..] {
            return Err(Unreadable::Sheet { cause: "several sheets have such a table", sheets: sheets.to_vec() });
        }
        let best = candidates.into_iter().min_by_key(|(.., heading, doubts)| rank(heading, doubts));
        let (view, header, heading, doubts) = best.ok_or(Unreadable::Empty)?;
        if !doubts.is_empty() {
            return Err(Unreadable::Columns { doubts, heading: heading.into() });
        }
        let shape = Shape {
            separator: view.separator,
            is_export: exported.iter().all(|name| heading.headers.iter().any(|header| header == name)),
            named_width: heading.headers.iter().rposition(|header| !header.is_empty()).map_or(0, |last| last + 1),
            full_width: usize::MAX,
            heading,
            ..Shape::default()
        };
        Ok(Self { grid, view, header, shape })
    }

    fn rows(
        &mut self,
        mut visit: impl FnMut(&Shape, u64, &StringRecord) -> Result<(), Unreadable>,
    ) -> Result<(), Unreadable> {
        let Self { grid, view, header, shape } = self;
        grid.rows(view, &mut |number, row| {
            // Files that were joined, or printed in pages, repeat their header.
            if number > header.0 && !row.iter().map(cell::trimmed).eq(header.1.iter().map(cell::trimmed)) {
                visit(shape, number, row)?;
            }
            Ok(true)
        })
    }

    /// Reads the file for the first time. `inspect` receives the rows that match the header's columns and have an id.
    pub fn survey(&mut self, progress: Progress, mut inspect: impl FnMut(&StringRecord)) -> Result<(), Unreadable> {
        let mut widths = BTreeMap::<_, usize>::new();
        let mut rows = 0;
        let mut last_row = 0;
        let mut fractions = Fractions::default();
        self.rows(|shape, number, row| {
            *widths.entry(row.len()).or_default() += 1;
            rows += 1;
            last_row = number;
            let id = cell::trimmed(shape.cell(row, Role::Id));
            if !id.is_empty() && shape.fault(row).is_none() {
                fractions.note(id);
                inspect(row);
            }
            report(progress, "reading", rows, None);
            Ok(())
        })?;
        let (&usual_width, _) =
            widths.iter().max_by_key(|&(width, rows)| (rows, Reverse(width))).ok_or(Unreadable::NoRows)?;
        let shape = &mut self.shape;
        let width = self.header.1.len();
        shape.rows = rows;
        shape.last_row = last_row;
        shape.id_fractions = fractions;
        shape.is_ragged = widths.keys().any(|&each| each != width);
        shape.full_width = usual_width.max(width);
        Ok(())
    }

    /// Reads the file for the second time, and sorts its rows by id.
    pub fn sort(mut self, progress: Progress) -> Result<(Shape, Sorted), Unreadable> {
        let mut sorter = Sorter::default();
        let mut done = 0;
        self.rows(|shape, number, row| {
            done += 1;
            report(progress, "sorting", done, Some(shape.rows));
            Ok(sorter.push(&shape.id(row), number, row)?)
        })?;
        Ok((self.shape, sorter.finish()?))
    }
}

fn rank(heading: &Heading, doubts: &[Doubt]) -> impl Ord + use<> {
    let names = heading.headers.iter().filter(|header| header.contains(char::is_alphabetic)).count();
    (!doubts.is_empty(), Reverse(heading.roles.len()), Reverse(if doubts.is_empty() { 0 } else { names }))
}

pub fn report(progress: Progress, what: &'static str, done: usize, total: Option<usize>) {
    if done.is_multiple_of(1024) {
        progress(what, done, total);
    }
}

impl Shape {
    /// Returns the row's cell for `role`. The result is empty if the file has no such column.
    pub fn cell<'a>(&self, row: &'a StringRecord, role: Role) -> &'a str {
        self.heading.at(role).and_then(|at| row.get(at)).unwrap_or_default()
    }

    /// Returns the text of the row's cell for `role`, or `None` if the cell is empty.
    pub fn text<'a>(&self, row: &'a StringRecord, role: Role) -> Option<Cow<'a, str>> {
        match self.cell(row, role) {
            exact if self.is_export => cell::unguarded(exact).map(Into::into),
            any => Some(cell::text(any)).filter(|text| !text.is_empty()),
        }
    }

    pub fn id<'a>(&self, row: &'a StringRecord) -> Cow<'a, str> {
        self.identifier(row, Role::Id, self.id_fractions.are_meant)
    }

    /// Returns an id as it was before a spreadsheet formatted it as a number.
    pub fn identifier<'a>(&self, row: &'a StringRecord, role: Role, may_have_fraction: bool) -> Cow<'a, str> {
        let written = self.cell(row, role);
        if self.is_export || cell::is_digits(written) {
            return cell::unguarded(written).unwrap_or_default().into();
        }
        let whole = cell::without_zero_fraction(cell::trimmed(written)).filter(|_| !may_have_fraction);
        let plain = whole.filter(|whole| cell::is_digits(whole)).map(str::to_owned);
        let digits = plain.or_else(|| cell::ungrouped(whole.unwrap_or(cell::trimmed(written)), &THOUSANDS_MARKS));
        digits.map_or_else(|| cell::code(written), Into::into)
    }

    /// Returns the reason why a row's cells may be in the wrong columns, if there is one.
    pub fn fault(&self, row: &StringRecord) -> Option<&'static str> {
        let separator = char::from(self.separator?);
        let holds_rows = |text: &str| {
            let mut lines = text.trim_end().split(['\n', '\r']).filter(|line| !line.is_empty());
            lines.next_back().is_some()
                && lines.any(|line| line.contains(separator))
                && text.matches(separator).count() + 1 >= self.named_width
        };
        let has_lines = !self.is_export && row.as_slice().trim_end().bytes().any(|byte| matches!(byte, b'\n' | b'\r'));
        if has_lines && row.iter().any(holds_rows) {
            Some("a quote is not closed, so it has swallowed the rows after it")
        } else if row.len() < self.named_width {
            Some("it has fewer cells than the header, so they may be in the wrong columns")
        } else if row.len() > self.full_width
            || (self.named_width..row.len()).any(|at| !cell::trimmed(&row[at]).is_empty())
        {
            Some("it has more cells than the header; put quotes around a cell that holds the separator")
        } else {
            None
        }
    }

    /// Returns the reason why an id from [`Self::identifier`] is not the id that was meant, if there is one.
    pub fn damage(&self, row: &StringRecord, role: Role, id: &str) -> Option<String> {
        if self.is_export && self.cell(row, role).starts_with('\'') {
            return None;
        } else if cell::is_exponential(id) {
            return Some(format!("a spreadsheet has turned the id into {id}; save that column as text"));
        } else if cell::is_failure(id) {
            return Some(format!("its id is {id}, which stands for one that is missing"));
        }
        id.contains(char::REPLACEMENT_CHARACTER)
            .then(|| format!("the id {id:?} has lost a letter; save the file as UTF-8"))
    }
}
