//! One input of a model: what kind of column it is, and how its cells become numbers.

use std::borrow::Cow;

use crate::categories::Categories;
use crate::column::Column;
use crate::levels::{Labels, Levels, Match, NO_AND_YES};
use crate::numbers::{Contents, check_numbers};
use crate::table::Places;
use crate::{Error, Note, Result};

/// The code of a category that the model was not fitted to.
const UNSEEN: f64 = -1.0;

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

    /// Works out what `column` holds. An ID is no input, and gives `None`.
    pub(crate) fn learn(
        column: &Column<'_>,
        declared: Declared<'_>,
        row_contents: &[&Column<'_>],
        max_levels: usize,
        notes: &mut Vec<Note>,
    ) -> Result<Option<Self>> {
        let name = column.name.clone();
        let categories = || Categories::of(column, row_contents);
        let kind = match (declared, Contents::of(column)) {
            (Declared::Levels(levels), _) => InputKind::Ordered { levels: levels.to_vec() },
            (Declared::Categorical, _) => categories().into_kind(&name, max_levels, notes),
            (_, Contents::Numbers) => InputKind::Number,
            (Declared::Ordered, _) => {
                let levels = Levels::of(column);
                if !levels.have_natural_order() {
                    return Err(Error::UnorderedLevels { column: name, levels: levels.labels() });
                }
                InputKind::Ordered { levels: NO_AND_YES.map(String::from).into() }
            }
            (Declared::Nothing, contents) => {
                let categories = categories();
                if categories.identify_rows() {
                    return Ok(None);
                }
                if let Contents::Mixed(word) = contents {
                    let (column, word) = (name.clone(), word.into());
                    notes.push(Note::NumbersAsCategories { column, word });
                }
                categories.into_kind(&name, max_levels, notes)
            }
        };
        Ok(Some(Self { name, kind }))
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
