//! Reads a CSV file into a table, a batch of rows at a time.

mod layout;
mod records;
mod totals;

use std::fs::File;
use std::io::Read;
use std::path::Path;

use encoding_rs::Encoding;
use encoding_rs_io::DecodeReaderBytesBuilder;
use rayon::prelude::*;

use self::layout::{Dialect, Layout};
use self::records::{Record, Records};
use crate::column::{Cell, ColumnBuilder};
use crate::table::Places;
use crate::{DecimalMark, Error, Result, Table};

/// The most columns that a file may have.
pub const MAX_COLUMNS: usize = 100_000;
/// What pandas calls a column without a name, before its position.
pub(crate) const UNNAMED: &str = "Unnamed: ";
/// Enough of a file to tell its encoding, its header and how it writes numbers.
const SAMPLE_BYTES: u64 = 1 << 18;
/// A batch of this many cells stays in cache, yet repays handing it to another thread.
const BATCH_CELLS: usize = 1 << 14;

/// What is known of a CSV file. Whatever is left open is worked out from its first rows.
#[derive(Clone, Debug, Default)]
pub struct CsvOptions {
    /// The character between cells.
    pub separator: Option<u8>,
    /// The decimal mark of the numbers.
    pub decimal: Option<DecimalMark>,
    /// Names that the header should hold, which tell it from any lines above it.
    pub expected_columns: Vec<String>,
}

impl Table<'static> {
    /// Reads the CSV file at `path`.
    pub fn read_csv(path: impl AsRef<Path>, options: &CsvOptions) -> Result<Self> {
        Self::from_csv(File::open(path)?, options)
    }

    /// Reads CSV text in any common encoding. One thread cuts rows into cells while the others
    /// turn the previous batch into numbers.
    pub fn from_csv(mut source: impl Read + Send, options: &CsvOptions) -> Result<Self> {
        let start = sample(&mut source)?;
        let encoding = encoding_of(&start[..layout::whole_lines(&start)]);
        let mut text = DecodeReaderBytesBuilder::new()
            .encoding(Some(encoding).filter(|&encoding| encoding != encoding_rs::UTF_8))
            .utf8_passthru(true)
            .strip_bom(true)
            .build(start.chain(source));
        let start = sample(&mut text)?;
        let dialect = Dialect::of(&start, options)?;
        let mut records = Records::new(start.chain(text), dialect);

        let mut batch = records.take_bytes(SAMPLE_BYTES)?;
        let layout = Layout::of(&mut batch, dialect, options)?;
        let builder = |(name, &notation): (&String, _)| ColumnBuilder::new(name.clone(), notation);
        let mut builders: Vec<_> =
            layout.names.iter().zip(&layout.notations).map(builder).collect();
        let mut lines = Vec::new();
        let mut next = Vec::new();
        while !batch.is_empty() {
            batch.iter().try_for_each(|record| layout.check_length(record))?;
            lines.extend(batch.iter().map(|record| record.line));
            let (read, ()) = rayon::join(
                || records.refill(&mut next, BATCH_CELLS.div_ceil(layout.names.len())),
                || append(&mut builders, &batch),
            );
            read?;
            std::mem::swap(&mut batch, &mut next);
        }

        let mut columns: Vec<_> = builders.into_par_iter().map(ColumnBuilder::finish).collect();
        columns.retain(|column| {
            !column.name.starts_with(UNNAMED) || column.iter().any(|cell| cell != Cell::Blank)
        });
        let mut table = Self { places: Places::Lines(lines), ..Self::new(columns)? };
        totals::remove_total_row(&mut table);
        Ok(table)
    }
}

/// Each thread takes some neighbouring columns, and goes through them row by row, as they lie.
fn append(builders: &mut [ColumnBuilder], batch: &[Record]) {
    let width = builders.len().div_ceil(rayon::current_num_threads());
    builders.par_chunks_mut(width).enumerate().for_each(|(share, builders)| {
        for record in batch {
            for (builder, column) in builders.iter_mut().zip(share * width..) {
                builder.push(record.cells.get(column).unwrap_or_default());
            }
        }
    });
}

fn sample(source: &mut impl Read) -> Result<Vec<u8>, Error> {
    let mut start = Vec::new();
    source.take(SAMPLE_BYTES).read_to_end(&mut start)?;
    Ok(start)
}

pub(crate) fn encoding_of(bytes: &[u8]) -> &'static Encoding {
    let label = csv_nose::detect_encoding(bytes).name;
    Encoding::for_label(label.as_bytes()).unwrap_or(encoding_rs::UTF_8)
}
