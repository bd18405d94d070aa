//! The distinct values of a column, and how a cell finds its place in a list of them.

use std::cmp::{Ordering, Reverse};

use foldhash::HashMap;
use foldhash::fast::RandomState;
use indexmap::IndexMap;

use crate::column::{Cell, Column, tidy};
use crate::notation::Notation;
use crate::table::Places;
use crate::text::{fold, is_gap, is_gap_among_numbers};
use crate::{Error, Note, Result};

/// The most levels that a text column keeps, and the most classes that a target may have.
pub const MAX_LEVELS: usize = 1000;
/// The only words whose order needs no telling. False and true are read as numbers.
pub(crate) const NO_AND_YES: [&str; 2] = ["no", "yes"];

/// What a label means: `2` is `2.0`, and `Yes` is `yes`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Meaning {
    Number(u64),
    Word(String),
}

impl Meaning {
    fn of(label: &str) -> Self {
        match Notation::LikelyPoint.parse(tidy(label)) {
            Some(number) => Self::Number((number + 0.0).to_bits()),
            None => Self::Word(fold(tidy(label))),
        }
    }

    /// Numbers by size, then words by the alphabet.
    fn compare(&self, other: &Self) -> Ordering {
        match (self, other) {
            (Self::Number(a), Self::Number(b)) => f64::from_bits(*a).total_cmp(&f64::from_bits(*b)),
            (Self::Word(a), Self::Word(b)) => a.cmp(b),
            (Self::Number(_), Self::Word(_)) => Ordering::Less,
            (Self::Word(_), Self::Number(_)) => Ordering::Greater,
        }
    }
}

/// One distinct value of a column.
pub(crate) struct Level {
    /// Its commonest spelling.
    pub(crate) label: String,
    pub(crate) rows: usize,
    meaning: Meaning,
}

/// The distinct values of a column, in an order that does not depend on that of the rows.
pub(crate) struct Levels {
    pub(crate) levels: Vec<Level>,
    /// Says so if some were spelled in several ways.
    pub(crate) note: Option<Note>,
}

impl Levels {
    pub(crate) fn of(column: &Column<'_>) -> Self {
        let mut number_rows: HashMap<u64, usize> = HashMap::default();
        for cell in column.iter() {
            if let Cell::Number(number) = cell {
                *number_rows.entry(number.to_bits()).or_default() += 1;
            }
        }
        let mut words: Vec<(Reverse<usize>, &String)> =
            (column.word_rows().into_iter().map(Reverse))
                .zip(&column.words)
                .filter(|(rows, word)| rows.0 > 0 && !is_gap(word))
                .collect();
        words.sort_unstable();

        let mut merged: IndexMap<Meaning, (String, usize), RandomState> = IndexMap::default();
        for (bits, rows) in number_rows {
            let label = column.spelling(Cell::Number(f64::from_bits(bits))).into_owned();
            merged.insert(Meaning::Number(bits), (label, rows));
        }
        let mut note = None;
        for (Reverse(rows), word) in words {
            let (label, total) = merged.entry(Meaning::of(word)).or_insert((word.clone(), 0));
            *total += rows;
            if label != word && note.is_none() {
                let spellings = [label.clone(), word.clone()];
                note = Some(Note::MergedSpellings { column: column.name.clone(), spellings });
            }
        }
        merged.sort_unstable_by(|a, _, b, _| a.compare(b));
        let level = |(meaning, (label, rows))| Level { label, rows, meaning };
        Self { levels: merged.into_iter().map(level).collect(), note }
    }

    pub(crate) fn labels(&self) -> Vec<String> {
        self.levels.iter().map(|level| level.label.clone()).collect()
    }

    /// The level of each row of the column that these were found in, or `None` for a gap.
    pub(crate) fn of_rows(&self, column: &Column<'_>) -> impl Iterator<Item = Option<usize>> {
        let find = |meaning: Meaning| {
            self.levels.binary_search_by(|level| level.meaning.compare(&meaning)).ok()
        };
        let words: Vec<_> = column.words.iter().map(|word| find(Meaning::of(word))).collect();
        column.iter().map(move |cell| match cell {
            Cell::Word(word) => words[word],
            Cell::Number(number) => find(Meaning::Number(number.to_bits())),
            Cell::Blank => None,
        })
    }

    /// Drops the words, which among numbers are gaps.
    pub(crate) fn keep_numbers(&mut self) {
        self.levels.retain(|level| matches!(level.meaning, Meaning::Number(_)));
    }

    /// Whether their sorted order is their real one: they are numbers, or no and yes.
    pub(crate) fn have_natural_order(&self) -> bool {
        let meanings = || self.levels.iter().map(|level| &level.meaning);
        meanings().all(|meaning| matches!(meaning, Meaning::Number(_)))
            || meanings()
                .all(|it| matches!(it, Meaning::Word(word) if NO_AND_YES.contains(&word.as_str())))
    }
}

/// Where a cell stands in a list of labels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Match {
    Label(usize),
    Gap,
    Unknown,
}

/// Finds a cell in a list of labels: by its exact spelling or, failing that, by its meaning.
pub(crate) struct Labels<'a> {
    labels: &'a [String],
    spellings: HashMap<&'a str, usize>,
    meanings: HashMap<Meaning, usize>,
    numeric: bool,
}

impl<'a> Labels<'a> {
    /// Refuses a list that is too long, or names a label twice.
    pub(crate) fn new(column: &str, labels: &'a [String]) -> Result<Self> {
        rbf_core::Error::check_limit("levels or classes", MAX_LEVELS, labels.len())?;
        let (mut spellings, mut meanings) = (HashMap::default(), HashMap::default());
        for (position, label) in labels.iter().enumerate() {
            if spellings.insert(label.as_str(), position).is_some() {
                return Err(Error::RepeatedLabel { column: column.into(), label: label.clone() });
            }
            meanings.entry(Meaning::of(label)).or_insert(position);
        }
        let numeric = !labels.is_empty()
            && meanings.keys().all(|meaning| matches!(meaning, Meaning::Number(_)));
        Ok(Self { labels, spellings, meanings, numeric })
    }

    /// A word that could be a gap, such as `NA`, is a label if the list has it.
    pub(crate) fn find(&self, word: &str) -> Match {
        match self.spellings.get(word).or_else(|| self.meanings.get(&Meaning::of(word))) {
            Some(&position) => Match::Label(position),
            None if is_gap(word) || (self.numeric && is_gap_among_numbers(word)) => Match::Gap,
            None => Match::Unknown,
        }
    }

    /// Where each of a column's cells stands.
    pub(crate) fn matches(&self, column: &Column<'_>) -> impl Iterator<Item = Match> {
        let words: Vec<Match> = column.words.iter().map(|word| self.find(word)).collect();
        column.iter().map(move |cell| match cell {
            Cell::Word(word) => words[word],
            Cell::Blank => Match::Gap,
            Cell::Number(number) => (self.meanings.get(&Meaning::Number(number.to_bits())))
                .map_or(Match::Unknown, |&position| Match::Label(position)),
        })
    }

    /// Each cell's position in the list, or `None` for a gap. Refuses any other value.
    pub(crate) fn positions(
        &self,
        column: &Column<'_>,
        places: &Places,
    ) -> Result<Vec<Option<usize>>> {
        let position = |(row, found)| match found {
            Match::Label(position) => Ok(Some(position)),
            Match::Gap => Ok(None),
            Match::Unknown => Err(Error::UnknownLabel {
                place: places.of(row),
                column: column.name.clone(),
                label: column.spelling(column.cell(row)).into_owned(),
                known: self.labels.to_vec(),
            }),
        };
        self.matches(column).enumerate().map(position).collect()
    }
}
