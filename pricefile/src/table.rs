//! From bytes to rows of cells. The separator is the one that makes some early row a header.

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use csv::StringRecord;

use crate::Unreadable;
use crate::columns::{ColumnNames, Columns};

const SEPARATORS: [u8; 4] = [b',', b';', b'\t', b'|'];
const ROWS_ABOVE_A_HEADER: usize = 50;

pub struct Table {
    pub rows: Vec<Row>,
}

pub struct Row {
    /// The line of the file that it starts on.
    pub number: u64,
    /// Why its cells cannot be trusted to be under their headers.
    pub fault: Option<&'static str>,
    pub id: String,
    pub name: String,
    pub price: String,
    pub gtin: String,
    pub brand: String,
    pub quantity: String,
}

impl Table {
    pub fn read(bytes: &[u8], names: &ColumnNames) -> Result<Self, Unreadable> {
        if bytes.starts_with(b"PK\x03\x04") || bytes.starts_with(b"\xd0\xcf\x11\xe0") {
            return Err(Unreadable::NotText);
        }
        let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
        detector.feed(bytes, true);
        let text = detector.guess(None, Utf8Detection::Allow).decode(bytes).0.replace("\r\n", "\n").replace('\r', "\n");

        let mut doubts = Vec::new();
        for separator in SEPARATORS {
            let mut reader = csv::ReaderBuilder::new();
            reader.delimiter(separator).has_headers(false).flexible(true).trim(csv::Trim::All);
            let mut records = reader
                .from_reader(text.as_bytes())
                .into_records()
                .flatten()
                .filter(|record| !record.as_slice().is_empty());
            for header in records.by_ref().take(ROWS_ABOVE_A_HEADER) {
                match Columns::find(&Vec::from_iter(&header), names) {
                    Ok(columns) => {
                        let rows = records
                            .filter(|record| *record != header)
                            .map(|record| Row::of(&record, &header, columns, separator, &text));
                        return Ok(Self { rows: rows.collect() });
                    }
                    Err(wanted) => doubts.push((wanted, header)),
                }
            }
        }
        let likeliest =
            doubts.into_iter().min_by_key(|(wanted, header)| (wanted.len(), std::cmp::Reverse(header.len())));
        let (wanted, header) = likeliest.ok_or(Unreadable::Empty)?;
        Err(Unreadable::Columns {
            wanted: wanted.join(", and "),
            found: header.iter().take(60).map(|cell| format!("{cell:?}")).collect(),
        })
    }
}

impl Row {
    fn of(record: &StringRecord, header: &StringRecord, columns: Columns, separator: u8, text: &str) -> Self {
        let cell = |at: Option<usize>| at.and_then(|at| record.get(at)).unwrap_or_default().to_owned();
        let fault = if record.iter().skip(header.len()).any(|cell| !cell.is_empty()) {
            Some("it has more cells than the header; put quotes around a cell that holds the separator")
        } else if header.iter().skip(record.len()).any(|name| !name.is_empty()) {
            Some("it has fewer cells than the header, so they may be in the wrong columns")
        } else {
            let holds_rows = |cell: &str| {
                cell.split_once('\n')
                    .is_some_and(|(a, b)| [a, b].iter().all(|line| line.contains(char::from(separator))))
            };
            record.iter().any(holds_rows).then_some("a quote is not closed, so it has swallowed the rows after it")
        };
        // The reader's position is that of the blank lines before a record.
        let blank_lines = |at: u64| text.bytes().skip(at as usize).take_while(|&byte| byte == b'\n').count() as u64;
        Self {
            number: record.position().map_or(0, |position| position.line() + blank_lines(position.byte())),
            fault,
            id: cell(Some(columns.id)),
            name: cell(Some(columns.name)),
            price: cell(Some(columns.price)),
            gtin: cell(columns.gtin),
            brand: cell(columns.brand),
            quantity: cell(columns.quantity),
        }
    }
}
