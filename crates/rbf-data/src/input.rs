//! One input of a model: what kind of column it is, and how its cells become numbers.

use std::borrow::Cow;
use std::cmp::Reverse;

use crate::column::{Cell, Column};
use crate::csv::UNNAMED;
use crate::levels::{Labels, Levels, MAX_LEVELS, Match};
use crate::numbers::{Contents, check_numbers};
use crate::table::Places;
use crate::{Error, Note, Result};

/// The code of a category that the model was not fitted to.
const UNSEEN: f64 = -1.0;
/// Up to this many levels are a fixed vocabulary, which is kept whole.
const FEW_LEVELS: usize = 32;
/// A column is an ID if this share of its rows have a value of their own.
const IDENTIFIER_SHARE: f64 = 0.9;
/// With fewer levels, a tiny table's categories would pass for IDs.
const MIN_IDENTIFIERS: usize = 5;

/// One input of a model.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Input {
    /// The name by which it is found in a table.
    pub name: String,
    /// How its cells become numbers.
    #[cfg_attr(feature = "serde", serde(flatten))]
    pub kind: InputKind,
}

/// How the cells of an input become numbers. A gap is always NaN.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(tag = "kind", rename_all = "snake_case"))]
pub enum InputKind {
    /// Numbers, as they are.
    Number,
    /// Each level is its position. Any other value is an error, having no place in the order.
    Ordered {
        /// From lowest to highest.
        levels: Vec<String>,
    },
    /// Each level is its position, which means nothing. Any other value is −1.
    Categorical {
        /// The levels that have a code of their own.
        levels: Vec<String>,
        /// Whether other values share the code after the last level's, as rare ones did in training.
        pooled: bool,
    },
}

/// What the user said of an input.
#[derive(Clone, Copy)]
pub(crate) enum Declared<'a> {
    Nothing,
    Categorical,
    Ordered,
    Levels(&'a [String]),
}

impl Input {
    /// An input of plain numbers.
    pub fn number(name: impl Into<String>) -> Self {
        Self { name: name.into(), kind: InputKind::Number }
    }

    /// Works out what `column`, one of `inputs`, holds. An ID is no input, and gives `None`.
    pub(crate) fn learn(
        column: &Column<'_>,
        declared: Declared<'_>,
        inputs: &[&Column<'_>],
        notes: &mut Vec<Note>,
    ) -> Result<Option<Self>> {
        let name = column.name.clone();
        let kind = match (declared, Contents::of(column)) {
            (Declared::Levels(levels), _) => Some(InputKind::Ordered { levels: levels.to_vec() }),
            (Declared::Categorical, _) => {
                Some(Categories::of(column, inputs).into_kind(&name, notes))
            }
            (Declared::Nothing, Contents::Numbers) if is_row_index(column) => None,
            (_, Contents::Numbers) => Some(InputKind::Number),
            (Declared::Ordered, _) => match Levels::of(column) {
                levels if levels.have_natural_order() => Some(no_and_yes()),
                levels => {
                    return Err(Error::UnorderedLevels { column: name, levels: levels.labels() });
                }
            },
            (Declared::Nothing, _) if is_all_different(column) => None,
            (Declared::Nothing, contents) => {
                let categories =
                    Some(Categories::of(column, inputs)).filter(|it| !it.identify_rows());
                if let (Some(_), Contents::Mixed(word)) = (&categories, contents) {
                    notes.push(Note::NumbersAsCategories {
                        column: name.clone(),
                        word: word.into(),
                    });
                }
                categories.map(|categories| categories.into_kind(&name, notes))
            }
        };
        if kind.is_none() {
            notes.push(Note::Identifier { column: name.clone() });
        }
        Ok(kind.map(|kind| Self { name, kind }))
    }

    /// The numbers that stand for a column's cells. A column of numbers is not copied.
    pub(crate) fn encode<'a>(
        &self,
        column: Column<'a>,
        places: &Places,
    ) -> Result<(Cow<'a, [f64]>, Option<Note>)> {
        match &self.kind {
            InputKind::Number => check_numbers(&column, places).map(|()| (column.cells, None)),
            InputKind::Ordered { levels } => {
                let positions = Labels::new(&self.name, levels)?.positions(&column, places)?;
                let code = |position: Option<usize>| position.map_or(f64::NAN, |it| it as f64);
                Ok((positions.into_iter().map(code).collect(), None))
            }
            InputKind::Categorical { levels, pooled } => {
                let code = |found| match found {
                    Match::Label(position) => position as f64,
                    Match::Gap => f64::NAN,
                    Match::Unknown if *pooled => levels.len() as f64,
                    Match::Unknown => UNSEEN,
                };
                let labels = Labels::new(&self.name, levels)?;
                let codes: Vec<f64> = labels.matches(&column).map(code).collect();
                let mut unseen = (0..codes.len()).filter(|&row| codes[row] == UNSEEN);
                let note = unseen.next().map(|first| Note::UnseenCategories {
                    column: self.name.clone(),
                    rows: 1 + unseen.count(),
                    example: column.spelling(column.cell(first)).into_owned(),
                });
                Ok((codes.into(), note))
            }
        }
    }
}

fn no_and_yes() -> InputKind {
    InputKind::Ordered { levels: vec!["no".into(), "yes".into()] }
}

/// The index that pandas and R write: a column with no name, and many different whole numbers.
fn is_row_index(column: &Column<'_>) -> bool {
    column.name.starts_with(UNNAMED)
        && column.cells.iter().all(|value| value.fract() == 0.0)
        && Levels::of(column).levels.len() >= column.cells.len().min(FEW_LEVELS)
}

/// The usual ID, found without the cost of comparing its spellings.
fn is_all_different(column: &Column<'_>) -> bool {
    let mut rows = vec![0_usize; column.words.len()];
    for cell in column.iter() {
        if let Cell::Word(word) = cell {
            rows[word] += 1;
        }
    }
    are_identifiers(rows.into_iter().filter(|&rows| rows == 1).count(), column.cells.len())
}

fn are_identifiers(own_values: usize, rows: usize) -> bool {
    own_values >= MIN_IDENTIFIERS && own_values as f64 >= IDENTIFIER_SHARE * rows as f64
}

/// The levels of a text column, and which of them belong to a single row.
struct Categories {
    levels: Levels,
    lone: Vec<bool>,
}

impl Categories {
    fn of(column: &Column<'_>, inputs: &[&Column<'_>]) -> Self {
        let levels = Levels::of(column);
        let mut lone: Vec<bool> = levels.levels.iter().map(|level| level.rows == 1).collect();
        // An oversampled file repeats each ID, but only in copies of one row.
        if lone.len() > FEW_LEVELS && inputs.len() > 1 {
            let numbers_rows = |input: &&&Column| is_row_index(input) || is_all_different(input);
            let inputs: Vec<_> = inputs.iter().filter(|input| !numbers_rows(input)).collect();
            lone.fill(true);
            let mut first_rows = vec![None; lone.len()];
            for (row, level) in levels.of_rows(column).enumerate() {
                let Some(level) = level.filter(|&level| lone[level]) else { continue };
                let first = *first_rows[level].get_or_insert(row);
                lone[level] = inputs.iter().all(|input| input.cell(row) == input.cell(first));
            }
        }
        Self { levels, lone }
    }

    fn identify_rows(&self) -> bool {
        let levels = || self.levels.levels.iter().zip(&self.lone);
        let lone_rows = levels().filter(|(_, lone)| **lone).map(|(level, _)| level.rows).sum();
        self.lone.len() >= MIN_IDENTIFIERS
            && are_identifiers(lone_rows, levels().map(|(level, _)| level.rows).sum())
    }

    /// Of many levels, those of a single row say more about that row than about any other, so
    /// they are pooled, and never reach a model file.
    fn into_kind(self, column: &str, notes: &mut Vec<Note>) -> InputKind {
        let Self { levels: Levels { levels, note }, lone } = self;
        let mut kept: Vec<usize> =
            (0..levels.len()).filter(|&level| levels.len() <= FEW_LEVELS || !lone[level]).collect();
        kept.sort_by_key(|&level| Reverse(levels[level].rows));
        kept.truncate(MAX_LEVELS);
        kept.sort_unstable();

        notes.extend(note);
        let pooled = levels.len() - kept.len();
        if pooled > 0 {
            notes.push(Note::PooledLevels { column: column.into(), pooled, kept: kept.len() });
        }
        let levels = kept.into_iter().map(|level| levels[level].label.clone()).collect();
        InputKind::Categorical { levels, pooled: pooled > 0 }
    }
}
