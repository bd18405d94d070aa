//! One named column, whose cells are numbers, words or gaps.

use std::borrow::Cow;

use foldhash::HashMap;
use foldhash::fast::RandomState;
use indexmap::IndexSet;

use crate::MAX_LEVELS;
use crate::notation::Notation;

/// A word is stored as a NaN whose low bits hold its position plus one. So every cell takes eight
/// bytes, and a column of numbers whose gaps are spelled `NA` is ready for a model as it is.
const GAP_BITS: u64 = 0x7ff8_0000_0000_0000;

/// A named column, whose cells are numbers, words or gaps.
#[derive(Clone, Debug)]
pub struct Column<'a> {
    pub(crate) name: String,
    pub(crate) cells: Cow<'a, [f64]>,
    pub(crate) words: Vec<String>,
    /// How each number was first written, by its bits, so that labels such as `01` survive.
    spellings: HashMap<u64, String>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Cell {
    Number(f64),
    /// A position in the column's words.
    Word(usize),
    Blank,
}

impl<'a> Column<'a> {
    /// A column of numbers, borrowed or owned. NaN is a gap.
    pub fn from_numbers(name: impl Into<String>, numbers: impl Into<Cow<'a, [f64]>>) -> Self {
        let (words, spellings) = Default::default();
        Self { name: name.into(), cells: numbers.into(), words, spellings }
    }

    /// A column of text, read as the cells of a file are: `" 1.5"` is a number and `"NA"` a gap.
    pub fn from_text<T: AsRef<str>>(
        name: impl Into<String>,
        cells: impl IntoIterator<Item = T>,
    ) -> Self {
        let mut builder = ColumnBuilder::new(name.into(), Notation::LikelyPoint);
        cells.into_iter().for_each(|cell| builder.push(cell.as_ref().as_bytes()));
        builder.finish()
    }

    /// A column of text given as positions in a list of `labels`, as data frames store it. Any
    /// position outside the list is a gap.
    pub fn from_codes<T: AsRef<str>>(
        name: impl Into<String>,
        labels: impl IntoIterator<Item = T>,
        codes: impl IntoIterator<Item = usize>,
    ) -> Self {
        let labels = Self::from_text(name, labels);
        let cell = |code| labels.cells.get(code).copied().unwrap_or(f64::from_bits(GAP_BITS));
        Self { cells: codes.into_iter().map(cell).collect(), ..labels }
    }

    /// Like [`from_codes`](Self::from_codes), but the labels are taken to the letter: `1` and `01`
    /// can be two classes.
    pub fn from_labels(name: impl Into<String>, labels: Vec<String>, codes: &[usize]) -> Self {
        let cells = codes.iter().map(|&code| word_cell(code.min(labels.len()))).collect();
        Self { name: name.into(), cells, words: labels, spellings: HashMap::default() }
    }

    /// The column's name.
    pub fn name(&self) -> &str {
        &self.name
    }

    pub(crate) fn cell(&self, row: usize) -> Cell {
        let value = self.cells[row];
        if !value.is_nan() {
            // Adding zero turns -0 into 0.
            return Cell::Number(value + 0.0);
        }
        match usize::try_from((value.to_bits() ^ GAP_BITS).wrapping_sub(1)) {
            Ok(word) if word < self.words.len() => Cell::Word(word),
            _ => Cell::Blank,
        }
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = Cell> {
        (0..self.cells.len()).map(|row| self.cell(row))
    }

    /// The number of rows that hold each word.
    pub(crate) fn word_rows(&self) -> Vec<usize> {
        let mut rows = vec![0; self.words.len()];
        for cell in self.iter() {
            if let Cell::Word(word) = cell {
                rows[word] += 1;
            }
        }
        rows
    }

    /// A cell as it was written.
    pub(crate) fn spelling(&self, cell: Cell) -> Cow<'_, str> {
        match cell {
            Cell::Word(word) => self.words[word].as_str().into(),
            Cell::Blank => "".into(),
            Cell::Number(number) => match self.spellings.get(&number.to_bits()) {
                // A spelling that only its own file's notation explains would not match elsewhere.
                Some(text) if Notation::LikelyPoint.parse(text) == Some(number) => text.into(),
                _ => number.to_string().into(),
            },
        }
    }

    /// Keeps the rows marked true.
    pub(crate) fn retain(&mut self, keep: &[bool]) {
        let mut keep = keep.iter();
        self.cells.to_mut().retain(|_| keep.next() == Some(&true));
    }
}

/// Takes a column's cells one by one, as text.
pub(crate) struct ColumnBuilder {
    name: String,
    notation: Notation,
    cells: Vec<f64>,
    words: IndexSet<Box<[u8]>, RandomState>,
    /// Let go once there are too many numbers for them to be labels.
    spellings: Option<HashMap<u64, String>>,
}

impl ColumnBuilder {
    pub(crate) fn new(name: String, notation: Notation) -> Self {
        let (cells, words) = Default::default();
        Self { name, notation, cells, words, spellings: Some(HashMap::default()) }
    }

    #[inline]
    pub(crate) fn push(&mut self, cell: &[u8]) {
        let cell = cell.trim_ascii();
        let value = match self.notation.parse_plain(cell) {
            Some(number) => self.spelled(number, cell),
            None => self.interpret(cell),
        };
        self.cells.push(value);
    }

    fn interpret(&mut self, cell: &[u8]) -> f64 {
        if let Some(word) = self.words.get_index_of(cell) {
            return word_cell(word);
        }
        let text = str::from_utf8(cell).map(tidy);
        let cell = text.map_or(cell, str::as_bytes);
        match text.ok().and_then(|text| self.notation.parse(text)) {
            Some(number) => self.spelled(number, cell),
            None if cell.is_empty() => f64::from_bits(GAP_BITS),
            None => word_cell(self.words.insert_full(cell.into()).0),
        }
    }

    #[inline]
    fn spelled(&mut self, number: f64, cell: &[u8]) -> f64 {
        // A fraction such as 0.25 is printed as it was written, and wide tables are full of them.
        let prints_alike =
            || matches!(cell, [b'-' | b'0'..=b'9', .., b'1'..=b'9']) && number.fract() != 0.0;
        if let Some(spellings) = self.spellings.as_mut().filter(|_| !prints_alike()) {
            let spelling = spellings.entry((number + 0.0).to_bits());
            spelling.or_insert_with(|| String::from_utf8_lossy(cell).into());
            self.spellings.take_if(|spellings| spellings.len() > MAX_LEVELS);
        }
        number
    }

    pub(crate) fn finish(self) -> Column<'static> {
        // A file's first accent may lie past the part that told its encoding.
        let words = Vec::from_iter(self.words);
        let encoding = crate::csv::encoding_of(&words.join(&b' '));
        let decode = |word: Box<[u8]>| encoding.decode_without_bom_handling(&word).0.into_owned();
        let words = words.into_iter().map(decode).collect();
        let spellings = self.spellings.unwrap_or_default();
        Column { name: self.name, cells: self.cells.into(), words, spellings }
    }
}

fn word_cell(word: usize) -> f64 {
    f64::from_bits(GAP_BITS | (word as u64 + 1))
}

/// Without spaces around it, or the quotes that a space after the separator hid from the reader.
pub(crate) fn tidy(cell: &str) -> &str {
    let cell =
        cell.trim_matches(|c: char| c.is_whitespace() || matches!(c, '\u{feff}' | '\u{200b}'));
    match cell.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) {
        Some(inner) if !inner.contains('"') => inner.trim(),
        _ => cell,
    }
}
