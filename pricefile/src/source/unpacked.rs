//! Refuses a small archive that unpacks to a huge one, before any of it is held in memory.

use std::io;
use std::io::Read;

use zip::ZipArchive;

use super::Source;
use super::workbook::unreadable;
use crate::Unreadable;

const STREAMED_MIB: u64 = 1024;
const HELD_MIB: u64 = 128;

/// Unpacks the archive and counts the bytes, because the sizes that an archive states may be false.
pub fn check_size(mut source: impl Source) -> Result<(), Unreadable> {
    let mut archive = ZipArchive::new(&mut source).map_err(unreadable)?;
    let mut streamed = 0;
    let mut held = 0;
    for index in 0..archive.len() {
        let part = archive.by_index(index).map_err(unreadable)?;
        let is_sheet = part.name_raw().starts_with(b"xl/worksheets/") && part.name_raw().ends_with(b".xml");
        let (bytes, most) = if is_sheet { (&mut streamed, STREAMED_MIB) } else { (&mut held, HELD_MIB) };
        *bytes += io::copy(&mut part.take((most << 20) + 1 - *bytes), &mut io::sink()).map_err(unreadable)?;
        if *bytes > most << 20 {
            return Err(Unreadable::TooLarge(most));
        }
    }
    Ok(source.rewind()?)
}
