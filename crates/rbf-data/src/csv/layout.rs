//! What the start of a file says of the rest: its separator, its header and its notation.

use std::cmp::Reverse;

use csv_nose::{SampleSize, Sniffer};
use foldhash::HashSet;

use super::records::Record;
use super::{CsvOptions, MAX_COLUMNS, SAMPLE_BYTES, UNNAMED};
use crate::column::tidy;
use crate::notation::Notation;
use crate::text::{Names, fold_name};
use crate::{Error, Result};

/// What tables are separated by, apart from spaces, the commonest first.
const PUNCTUATION: [char; 4] = [',', ';', '\t', '|'];
/// The sniffer reads its sample once per dialect, and this much settles the matter.
const SNIFFED_BYTES: usize = 1 << 14;
/// How many rows at the top may be titles and the like.
const MAX_ROWS_ABOVE_HEADER: usize = 100;
/// Enough cells to meet a fraction, if the file has any.
const NOTATION_CELLS: usize = 1 << 14;

#[derive(Clone, Copy)]
pub(super) struct Dialect {
    pub(super) separator: u8,
    pub(super) bare_returns: bool,
}

impl Dialect {
    pub(super) fn of(start: &[u8], options: &CsvOptions) -> Result<Self> {
        if start.split(|&byte| byte == b'\n').next().is_some_and(|line| line.contains(&0)) {
            return Err(Error::NotText);
        }
        let bare_returns = start.contains(&b'\r') && !start.contains(&b'\n');
        let declared = || match start {
            [b's', b'e', b'p', b'=', separator, b'\r' | b'\n', ..] => Some(*separator),
            _ => None,
        };
        let separator = (options.separator.or_else(declared))
            .or_else(|| beside_expected_names(start, &options.expected_columns))
            .or_else(|| sniff(start));
        Ok(Self { separator: separator.unwrap_or(b','), bare_returns })
    }
}

/// The separator that sets free the most expected names in one line. Unlike sniffing, this is
/// certain even of a file with a single row.
fn beside_expected_names(start: &[u8], expected: &[String]) -> Option<u8> {
    let expected = Expected::new(expected);
    let text = String::from_utf8_lossy(start);
    let holds_one = |line: &&str| line.split(PUNCTUATION).any(|cell| expected.has(cell));
    let lines = text.split(['\r', '\n']).take(MAX_ROWS_ABOVE_HEADER).filter(holds_one);
    let splits = lines.enumerate().flat_map(|(position, line)| {
        let rank = |separator| {
            let names = line.split(separator).filter(|cell| expected.has(cell)).count();
            let separators = line.matches(separator).count();
            (names, separators > 0, Reverse(position), separators)
        };
        PUNCTUATION.map(|separator| (rank(separator), separator))
    });
    let ((names, ..), separator) = splits.min_by_key(|&(rank, _)| Reverse(rank))?;
    (names > 0).then_some(separator as u8)
}

/// The names that a header should hold.
struct Expected(HashSet<String>);

impl Expected {
    fn new(names: &[String]) -> Self {
        Self(names.iter().map(|name| fold_name(name)).collect())
    }

    fn has(&self, cell: &str) -> bool {
        self.0.contains(&fold_name(tidy(cell)))
    }
}

fn sniff(start: &[u8]) -> Option<u8> {
    let rest_of_line = start.iter().skip(SNIFFED_BYTES).take_while(|&&byte| byte != b'\n').count();
    let sample = &start[..start.len().min(SNIFFED_BYTES + rest_of_line)];
    let sniffed = Sniffer::new().sample_size(SampleSize::All).sniff_bytes(sample).ok()?;
    // It also offers `/`, `&` and others, which in a table of one column are part of the values.
    Some(sniffed.dialect.delimiter).filter(|&it| it == b' ' || PUNCTUATION.contains(&it.into()))
}

/// The length of a sample without a last character that may have been cut in two.
pub(super) fn whole_lines(sample: &[u8]) -> usize {
    if (sample.len() as u64) < SAMPLE_BYTES {
        return sample.len();
    }
    sample.iter().rposition(u8::is_ascii).unwrap_or(sample.len())
}

pub(super) struct Layout {
    pub(super) names: Vec<String>,
    /// One for each column.
    pub(super) notations: Vec<Notation>,
    header_line: u64,
    /// The cells up to the last one that the header names.
    named_cells: usize,
    /// The cells of a row, which may have a separator at its end where the header has none.
    row_cells: usize,
}

impl Layout {
    /// Removes the header, and everything above it, from the first rows of a file.
    pub(super) fn of(
        rows: &mut Vec<Record>,
        dialect: Dialect,
        options: &CsvOptions,
    ) -> Result<Self> {
        let position = find_header(rows, &options.expected_columns).ok_or(Error::EmptyFile)?;
        let header = rows.drain(..=position).next_back().ok_or(Error::EmptyFile)?;
        rbf_core::Error::check_limit("columns", MAX_COLUMNS, header.cells.len())?;
        let name = |(position, cell): (usize, &[u8])| match tidy(&String::from_utf8_lossy(cell)) {
            "" => format!("{UNNAMED}{position}"),
            name => name.to_owned(),
        };
        let names: Vec<String> = header.cells.iter().enumerate().map(name).collect();
        Names::new(names.iter().map(String::as_str))?;

        let notations = match options.decimal {
            Some(mark) => vec![Notation::Known(mark); names.len()],
            None => notations(rows, names.len(), dialect),
        };
        let every_row_has = rows.iter().map(|row| row.cells.len()).min().unwrap_or(0);
        Ok(Self {
            notations,
            header_line: header.line,
            named_cells: filled_length(&header),
            row_cells: names.len().max(every_row_has),
            names,
        })
    }

    /// Blank cells at the end of a row are harmless, unless they show that its cells have shifted.
    pub(super) fn check_length(&self, row: &Record) -> Result<()> {
        let (found, expected) = (row.cells.len(), self.names.len());
        let fits = (self.named_cells..=self.row_cells).contains(&found);
        if found == expected || (fits && filled_length(row) <= expected) || filled_length(row) == 0
        {
            return Ok(());
        }
        Err(Error::RowLength { line: row.line, found, header: self.header_line, expected })
    }
}

/// Each column's notation, from its own cells if they tell, and otherwise from the file's.
fn notations(rows: &[Record], columns: usize, dialect: Dialect) -> Vec<Notation> {
    let mut votes = vec![0; columns];
    for row in rows.iter().take(NOTATION_CELLS.div_ceil(columns)) {
        for (votes, cell) in votes.iter_mut().zip(&row.cells) {
            *votes += str::from_utf8(cell).map_or(0, |cell| Notation::vote(tidy(cell)));
        }
    }
    // Semicolons are what spreadsheets turn to where the comma is the decimal mark.
    let usual = if dialect.separator == b';' { Notation::Unknown } else { Notation::LikelyPoint };
    // Where columns disagree, one that has no say of its own is left undecided.
    let contested = votes.iter().any(|&votes| votes > 0) && votes.iter().any(|&votes| votes < 0);
    let of_file = if contested { usual } else { Notation::elected(votes.iter().sum(), usual) };
    votes.into_iter().map(|votes| Notation::elected(votes, of_file)).collect()
}

/// The first row that names an expected column and is about as full as the rows of the table;
/// titles and remarks fill a cell or two.
fn find_header(rows: &[Record], expected: &[String]) -> Option<usize> {
    let top = &rows[..rows.len().min(MAX_ROWS_ABOVE_HEADER)];
    let filled = |row| texts(row).filter(|cell| !cell.is_empty()).count();
    let mut counts: Vec<usize> = top.iter().map(filled).filter(|&count| count > 0).collect();
    counts.sort_unstable();
    let usual = *counts.get(counts.len() / 2)?;
    let mut full = top.iter().enumerate().filter(|(_, row)| 2 * filled(row) > usual);

    let expected = Expected::new(expected);
    let named = full.clone().find_map(|(position, row)| {
        let (column, name) = row
            .cells
            .iter()
            .enumerate()
            .find(|(_, cell)| str::from_utf8(cell).is_ok_and(|cell| expected.has(cell)))?;
        // A "name" that turns up again below is a value, given as a column by mistake.
        let recurs = top[position + 1..].iter().any(|row| row.cells.get(column) == Some(name));
        Some((!recurs).then_some(position))
    });
    named.flatten().or_else(|| full.next().map(|(position, _)| position))
}

fn texts(row: &Record) -> impl Iterator<Item = &str> {
    row.cells.iter().filter_map(|cell| str::from_utf8(cell).ok()).map(tidy)
}

/// The number of cells up to the last one that is not blank.
fn filled_length(row: &Record) -> usize {
    row.cells.len() - row.cells.iter().rev().take_while(|cell| cell.trim_ascii().is_empty()).count()
}
