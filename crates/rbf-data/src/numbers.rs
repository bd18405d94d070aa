//! Whether a column holds numbers, and what is wrong with it if it nearly does.

use foldhash::HashSet;

use crate::column::{Cell, Column};
use crate::notation::readings;
use crate::table::Places;
use crate::text::is_gap_among_numbers;
use crate::{Error, Result};

/// Words in a smaller share of the cells are strays among numbers, whatever they are.
const MIN_WORD_SHARE: f64 = 0.05;
/// More distinct numbers than this are measurements, and not labels like the 2 of `2, 4, more`.
const MAX_NUMBERED_LABELS: usize = 12;
/// More distinct words than this among numbers make a column of codes, such as ticket numbers.
const MAX_STRAY_WORDS: usize = 20;

/// What the cells of a column suggest.
pub(crate) enum Contents<'a> {
    /// Numbers and gaps, and perhaps stray words, which [`check_numbers`] reports.
    Numbers,
    Words,
    /// Labels of which some are numbers, with one of those that are not.
    Mixed(&'a str),
}

impl<'a> Contents<'a> {
    pub(crate) fn of(column: &'a Column<'_>) -> Self {
        // An infinite or ambiguous number is no label, though it is stored as a word.
        let is_label = |word: &String| !is_gap_among_numbers(word) && readings(word) == [None; 2];
        let labels: Vec<bool> = column.words.iter().map(is_label).collect();
        if column.words.is_empty() {
            return Self::Numbers;
        }
        let (mut number_rows, mut word_rows) = (0, 0);
        let (mut numbers, mut words) = (HashSet::default(), HashSet::default());
        for cell in column.iter() {
            match cell {
                Cell::Word(word) if labels[word] => {
                    word_rows += 1;
                    if words.len() <= MAX_STRAY_WORDS {
                        words.insert(word);
                    }
                }
                Cell::Word(word) if is_gap_among_numbers(&column.words[word]) => {}
                Cell::Blank => {}
                Cell::Word(_) | Cell::Number(_) => {
                    number_rows += 1;
                    if numbers.len() <= MAX_NUMBERED_LABELS {
                        numbers.insert(column.spelling(cell));
                    }
                }
            }
        }
        let Some(&example) = words.iter().min() else { return Self::Numbers };
        if number_rows == 0 {
            return Self::Words;
        }
        let share = word_rows as f64 / (word_rows + number_rows) as f64;
        let plentiful = word_rows > 1 && share >= MIN_WORD_SHARE;
        if plentiful && (numbers.len() <= MAX_NUMBERED_LABELS || words.len() > MAX_STRAY_WORDS) {
            Self::Mixed(&column.words[example])
        } else {
            Self::Numbers
        }
    }
}

/// Refuses the first word that is not a gap. After this the cells can be used as they are.
pub(crate) fn check_numbers(column: &Column<'_>, places: &Places) -> Result<()> {
    let strays: Vec<bool> = column.words.iter().map(|word| !is_gap_among_numbers(word)).collect();
    if !strays.contains(&true) {
        return Ok(());
    }
    let is_stray = |cell| matches!(cell, Cell::Word(word) if strays[word]);
    let Some(row) = column.iter().position(is_stray) else { return Ok(()) };
    let word = column.spelling(column.cell(row)).into_owned();
    let (place, column) = (places.of(row), column.name.clone());
    Err(match readings(&word).into_iter().flatten().next() {
        Some(number) if number.is_infinite() => Error::Infinite { place, column },
        Some(_) => Error::AmbiguousNumber { place, column, word },
        None => Error::NotANumber { place, column, word },
    })
}

/// Like [`check_numbers`], for a column whose infinities no model would point out.
pub(crate) fn check_finite_numbers(column: &Column<'_>, places: &Places) -> Result<()> {
    check_numbers(column, places)?;
    match column.cells.iter().position(|value| value.is_infinite()) {
        Some(row) => Err(Error::Infinite { place: places.of(row), column: column.name.clone() }),
        None => Ok(()),
    }
}
