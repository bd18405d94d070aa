//! Rows cut into cells, each with the line on which an editor shows it.

use std::io::{self, Chain, Read};

use csv::{ByteRecord, ReaderBuilder, Terminator};

use super::layout::Dialect;
use crate::{Error, Result};

/// Ctrl-Z, the old end-of-file mark, is read as a line of its own after the file. If it turns up
/// inside a cell instead, a quotation mark has swallowed the rest of the file.
const END_MARK: u8 = 0x1a;
/// Large reads make for few system calls.
const BUFFER_BYTES: usize = 1 << 17;
/// A header can be told from a title only by the rows after it, however long those are.
const MIN_SAMPLE_ROWS: usize = 32;

#[derive(Default)]
pub(super) struct Record {
    pub(super) cells: ByteRecord,
    pub(super) line: u64,
}

/// Text whose lines end in `\n`, even if the file's end in a bare `\r`, as old Macs save them.
struct Lines<R> {
    text: R,
    bare_returns: bool,
}

impl<R: Read> Read for Lines<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.text.read(buffer)?;
        if self.bare_returns {
            buffer[..length]
                .iter_mut()
                .filter(|byte| **byte == b'\r')
                .for_each(|byte| *byte = b'\n');
        }
        Ok(length)
    }
}

pub(super) struct Records<R>(csv::Reader<Chain<Lines<R>, &'static [u8]>>);

impl<R: Read> Records<R> {
    pub(super) fn new(text: R, Dialect { separator, bare_returns }: Dialect) -> Self {
        // With one terminator the reader counts lines exactly. The `\r` of `\r\n` is trimmed later.
        let reader = ReaderBuilder::new()
            .delimiter(separator)
            .terminator(Terminator::Any(b'\n'))
            .has_headers(false)
            .flexible(true)
            .buffer_capacity(BUFFER_BYTES)
            .from_reader(Lines { text, bare_returns }.chain(&[b'\n', END_MARK, b'\n'][..]));
        Self(reader)
    }

    /// The rows in the first `bytes` of the file.
    pub(super) fn take_bytes(&mut self, bytes: u64) -> Result<Vec<Record>> {
        let mut records = Vec::new();
        while records.len() < MIN_SAMPLE_ROWS || self.0.position().byte() < bytes {
            let mut record = Record::default();
            if !self.read(&mut record)? {
                break;
            }
            records.push(record);
        }
        Ok(records)
    }

    /// Replaces a batch with up to `rows` further rows, reusing its memory.
    pub(super) fn refill(&mut self, batch: &mut Vec<Record>, rows: usize) -> Result<()> {
        batch.resize_with(rows, Record::default);
        for row in 0..rows {
            if !self.read(&mut batch[row])? {
                batch.truncate(row);
                break;
            }
        }
        Ok(())
    }

    /// Reads the next row that is not a blank line, and says whether there was one.
    fn read(&mut self, record: &mut Record) -> Result<bool> {
        loop {
            let first_line = self.0.position().line();
            if !self.0.read_byte_record(&mut record.cells).map_err(io::Error::from)? {
                return Ok(false);
            }
            let text = record.cells.as_slice();
            let unclosed = text.ends_with(&[END_MARK, b'\n']);
            // The reader has passed any blank lines, the row's own line breaks, and its end.
            let last_line = self.0.position().line() - u64::from(!unclosed);
            let breaks =
                if last_line > first_line { text.split(|&b| b == b'\n').count() - 1 } else { 0 };
            record.line = last_line - breaks as u64;
            if unclosed {
                return Err(Error::UnclosedQuote { line: record.line });
            }
            // A lone `""` is how a table of one column spells a gap.
            let blank = !text.is_empty() && matches!(text.trim_ascii(), [] | [END_MARK]);
            if record.cells.len() > 1 || !blank {
                return Ok(true);
            }
        }
    }
}
