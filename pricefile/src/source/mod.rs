//! Converts the bytes of a text file or a workbook to rows of cells.

mod text;
mod unpacked;
mod workbook;

use std::io::{Read, Seek};

use csv::StringRecord;

use self::text::Text;
use self::workbook::Workbook;
use crate::{Options, Unreadable};

const ZIP: &[u8] = b"PK\x03\x04";
const SEPARATORS: [u8; 4] = *b",;\t|";

/// The bytes of a file, for example a `&File` or a `Cursor`.
pub trait Source: Read + Seek + Clone {}

impl<S: Read + Seek + Clone> Source for S {}

/// A callback that receives each row that is not empty, with its number as an editor shows it. It returns whether to
/// continue.
pub type Visit<'a> = &'a mut dyn FnMut(u64, &StringRecord) -> Result<bool, Unreadable>;

pub enum Grid<S> {
    Text(Text<S>),
    Workbook(Box<Workbook<S>>),
}

/// One way to find a table in a file.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct View {
    pub separator: Option<u8>,
    pub sheet: String,
}

impl<S: Source> Grid<S> {
    pub fn open(mut source: S, options: &Options) -> Result<Self, Unreadable> {
        let mut start = Vec::new();
        source.rewind()?;
        source.by_ref().take(4).read_to_end(&mut start)?;
        source.rewind()?;
        if start == ZIP {
            unpacked::check_size(source.clone())?;
        }
        Ok(match start.as_slice() {
            ZIP | b"\xd0\xcf\x11\xe0" => Self::Workbook(Workbook::open(source)?.into()),
            _ => Self::Text(Text::open(source, options.locale.as_deref())?),
        })
    }

    pub fn views(&self, sheet: Option<&str>) -> Result<Vec<View>, Unreadable> {
        let Self::Workbook(workbook) = self else {
            return Ok(SEPARATORS.map(|separator| View { separator: Some(separator), ..View::default() }).into());
        };
        let mut sheets = workbook.sheets();
        if sheet.is_some_and(|wanted| !sheets.iter().any(|sheet| sheet == wanted)) {
            return Err(Unreadable::Sheet { cause: "it has no such sheet", sheets });
        }
        sheets.retain(|name| sheet.is_none_or(|wanted| name == wanted));
        Ok(sheets.into_iter().map(|sheet| View { separator: None, sheet }).collect())
    }

    pub fn rows(&mut self, view: &View, visit: Visit) -> Result<(), Unreadable> {
        let mut visit_filled = |number, row: &StringRecord| {
            if crate::cell::trimmed(row.as_slice()).is_empty() { Ok(true) } else { visit(number, row) }
        };
        match self {
            Self::Text(text) => text.rows(view.separator.unwrap_or_default(), &mut visit_filled),
            Self::Workbook(workbook) => workbook.rows(&view.sheet, &mut visit_filled),
        }
    }
}
