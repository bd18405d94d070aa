//! The column to predict: numbers, or classes in a fixed order.

use rbf_core::Matrix;

use crate::column::{Cell, Column};
use crate::levels::{Labels, Levels, Match};
use crate::numbers::{Contents, check_finite_numbers};
use crate::table::Places;
use crate::text::Names;
use crate::{ClassOrder, Error, Note, Result, Roles, Task};

/// What a model predicts.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Target {
    /// The name of its column.
    pub name: String,
    /// What kind of thing it is. Classes whose order is known make the task ordinal.
    pub task: Task,
    /// The labels of its classes, lowest first. Regression has none.
    #[cfg_attr(feature = "serde", serde(default, skip_serializing_if = "Vec::is_empty"))]
    pub classes: Vec<String>,
    /// The names of further numeric columns that are predicted with it.
    #[cfg_attr(feature = "serde", serde(default, skip_serializing_if = "Vec::is_empty"))]
    pub others: Vec<String>,
}

/// The target of each row.
#[derive(Clone, Debug, PartialEq)]
pub enum Outcomes {
    /// Finite numbers.
    Numbers(Vec<f64>),
    /// Positions in the target's classes.
    Classes(Vec<usize>),
    /// Finite numbers, with a column for each of several targets.
    Vectors(Matrix),
}

impl Outcomes {
    /// The number of rows.
    pub fn rows(&self) -> usize {
        match self {
            Self::Numbers(numbers) => numbers.len(),
            Self::Classes(labels) => labels.len(),
            Self::Vectors(vectors) => vectors.rows(),
        }
    }
}

impl Target {
    /// A numeric target.
    pub fn number(name: impl Into<String>) -> Self {
        Self::new(name, Task::Regression, Vec::new())
    }

    /// A target of one column.
    pub fn new(name: impl Into<String>, task: Task, classes: Vec<String>) -> Self {
        Self { name: name.into(), task, classes, others: Vec::new() }
    }

    /// The name of each column that is predicted.
    pub fn names(&self) -> impl Iterator<Item = &String> {
        std::iter::once(&self.name).chain(&self.others)
    }

    pub(crate) fn learn(
        column: &Column<'_>,
        roles: &Roles,
        places: &Places,
        notes: &mut Vec<Note>,
    ) -> Result<Self> {
        let name = column.name.clone();
        if roles.task == Some(Task::Regression) {
            return Ok(Self::number(name));
        }
        match roles.class_order.clone() {
            ClassOrder::Listed(classes) => return Ok(Self::new(name, Task::Ordinal, classes)),
            ClassOrder::Unordered(classes) => {
                return Ok(Self::new(name, Task::Classification, classes));
            }
            ClassOrder::Natural | ClassOrder::Positive(_) => {}
        }
        let undecided = roles.task.is_none() && roles.class_order == ClassOrder::Natural;
        let numeric = matches!(Contents::of(column), Contents::Numbers);
        if undecided && numeric {
            check_finite_numbers(column, places)?;
            if has_three_numbers(column) {
                return Ok(Self::number(name));
            }
        }

        let mut levels = Levels::of(column);
        if numeric && roles.class_order == ClassOrder::Natural {
            check_finite_numbers(column, places)?;
            levels.keep_numbers();
        }
        notes.extend(levels.note.take());
        let mut classes = levels.labels();
        match (&roles.class_order, classes.as_slice()) {
            (_, []) => return Err(Error::EmptyTarget { column: name }),
            (_, [only]) => return Err(Error::SingleClass { column: name, label: only.clone() }),
            (ClassOrder::Positive(label), _) => match Labels::new(&name, &classes)?.find(label) {
                Match::Label(positive) if classes.len() == 2 => classes.swap(positive, 1),
                _ => return Err(Error::Positive { column: name, label: label.clone(), classes }),
            },
            (_, [_, _, _, ..]) if roles.task == Some(Task::Classification) => {
                return Ok(Self::new(name, Task::Classification, classes));
            }
            _ if levels.have_natural_order() => {}
            _ => return Ok(Self::new(name, Task::Classification, classes)),
        }
        Ok(Self::new(name, Task::Ordinal, classes))
    }

    /// The outcomes of the rows that have one, and which rows those are.
    pub(crate) fn encode(
        &self,
        column: &Column<'_>,
        places: &Places,
    ) -> Result<(Outcomes, Vec<bool>)> {
        let (outcomes, present) = if self.task == Task::Regression {
            check_finite_numbers(column, places)?;
            let numbers = column.cells.iter().copied().filter(|value| !value.is_nan());
            let present = column.cells.iter().map(|value| !value.is_nan());
            (Outcomes::Numbers(numbers.collect()), present.collect())
        } else {
            let positions = Labels::new(&self.name, &self.classes)?.positions(column, places)?;
            let present = positions.iter().map(Option::is_some).collect();
            (Outcomes::Classes(positions.into_iter().flatten().collect()), present)
        };
        if outcomes.rows() == 0 {
            return Err(Error::EmptyTarget { column: self.name.clone() });
        }
        Ok((outcomes, present))
    }

    /// Like [`encode`](Self::encode), for several numeric columns. A row needs all of them.
    pub(crate) fn encode_several(
        columns: &[&Column<'_>],
        places: &Places,
    ) -> Result<(Outcomes, Vec<bool>)> {
        let mut present = vec![true; columns[0].cells.len()];
        for column in columns {
            check_finite_numbers(column, places)?;
            present.iter_mut().zip(&*column.cells).for_each(|(row, cell)| *row &= !cell.is_nan());
            if !present.contains(&true) {
                return Err(Error::EmptyTarget { column: column.name.clone() });
            }
        }
        let rows = (0..present.len()).filter(|&row| present[row]);
        let cells = rows.flat_map(|row| columns.iter().map(move |column| column.cells[row]));
        Ok((Outcomes::Vectors(Matrix::from_row_major(cells.collect(), columns.len())?), present))
    }

    pub(crate) fn check(&self) -> Result<()> {
        Names::new(self.names().map(String::as_str))?;
        if !self.others.is_empty() && self.task != Task::Regression {
            return Err(Error::InvalidSchema("several targets must all be numbers".into()));
        }
        Labels::new(&self.name, &self.classes)?;
        match (self.task, self.classes.as_slice()) {
            (Task::Regression, []) | (Task::Classification | Task::Ordinal, [_, _, ..]) => Ok(()),
            (Task::Classification | Task::Ordinal, [only]) => {
                Err(Error::SingleClass { column: self.name.clone(), label: only.clone() })
            }
            _ => Err(Error::InvalidSchema("the target's classes do not suit its task".into())),
        }
    }
}

fn has_three_numbers(column: &Column<'_>) -> bool {
    let mut distinct = Vec::new();
    column.iter().filter(|cell| matches!(cell, Cell::Number(_))).any(|number| {
        if !distinct.contains(&number) {
            distinct.push(number);
        }
        distinct.len() == 3
    })
}
