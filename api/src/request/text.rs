//! An answer as JSON text. The text is kept in pieces, so that a long text is never copied in order to grow.

use std::io;
use std::io::Write;

use serde::Serialize;

use super::Meter;
use crate::fault::{Fault, Result};
use crate::memory_pool::{FREE_BYTES, Hold};

const FIRST_BYTES: usize = 512;

pub struct Text {
    /// This list is empty unless the text is long.
    pub first_pieces: Vec<Vec<u8>>,
    pub last_piece: Vec<u8>,
    pub hold: Hold,
}

struct Writer<'a> {
    meter: &'a Meter,
    full: Vec<Vec<u8>>,
    piece: Vec<u8>,
    refusal: Option<Fault>,
}

impl Text {
    pub fn of(value: &impl Serialize, meter: &Meter) -> Result<Self> {
        let mut writer = Writer { meter, full: Vec::new(), piece: Vec::with_capacity(FIRST_BYTES), refusal: None };
        let written = serde_json::to_writer(&mut writer, value);
        let hold = meter.hand_over(writer.full.len() * FREE_BYTES + writer.piece.len());
        match written {
            Ok(()) => Ok(Self { first_pieces: writer.full, last_piece: writer.piece, hold }),
            Err(error) => Err(writer.refusal.unwrap_or_else(|| Fault::internal(error))),
        }
    }

    pub fn bytes(&self) -> usize {
        self.first_pieces.len() * FREE_BYTES + self.last_piece.len()
    }
}

impl Write for Writer<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.piece.len() == FREE_BYTES {
            if let Err(refusal) = self.meter.add_answer(FREE_BYTES, 0) {
                self.refusal = Some(refusal);
                return Err(io::ErrorKind::OutOfMemory.into());
            }
            self.full.push(std::mem::replace(&mut self.piece, Vec::with_capacity(FREE_BYTES)));
        }
        let length = bytes.len().min(FREE_BYTES - self.piece.len());
        self.piece.extend_from_slice(&bytes[..length]);
        Ok(length)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
