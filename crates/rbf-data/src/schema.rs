//! What a model knows of its columns, and the numbers that a table becomes under it.

use std::borrow::Cow;

use rayon::prelude::*;
use rbf_core::MatrixView;

use crate::levels::Labels;
use crate::table::Places;
use crate::text::Names;
use crate::{Column, Error, Input, InputKind, Note, Result, Table, Target};

/// The columns of a model: what it takes, in order, and what it predicts.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(try_from = "Unchecked"))]
pub struct Schema {
    /// What the model takes.
    pub inputs: Vec<Input>,
    /// What it predicts.
    pub target: Target,
}

#[cfg(feature = "serde")]
#[derive(serde::Deserialize)]
struct Unchecked {
    inputs: Vec<Input>,
    target: Target,
}

#[cfg(feature = "serde")]
impl TryFrom<Unchecked> for Schema {
    type Error = Error;

    fn try_from(Unchecked { inputs, target }: Unchecked) -> Result<Self> {
        let schema = Self { inputs, target };
        schema.check().map(|()| schema)
    }
}

impl Schema {
    /// The positions of the inputs with these names. A mistyped name is an error that offers the
    /// nearest real one.
    pub fn find_inputs(&self, names: &[String]) -> Result<Vec<usize>> {
        self.input_names()?.find_all(names)
    }

    /// Finds each input in `table` by name, and turns it into numbers. Other columns are ignored.
    pub fn encode<'a>(&self, table: Table<'a>) -> Result<Inputs<'a>> {
        let positions = self.positions_in(&table)?;
        let columns_per_task = table.columns_per_task();
        let Table { columns, places, mut notes } = table;
        let mut columns: Vec<Option<Column>> = columns.into_iter().map(Some).collect();
        let columns: Vec<Column> = positions.iter().filter_map(|&it| columns[it].take()).collect();
        let encoded: Vec<_> = (columns.into_par_iter().zip(&self.inputs))
            .with_min_len(columns_per_task)
            .map(|(column, input)| input.encode(column, &places))
            .collect();
        // Collected in order first, so that the error reported does not depend on the threads.
        let (columns, unseen): (Vec<_>, Vec<_>) = encoded.into_iter().collect::<Result<_>>()?;
        notes.extend(unseen.into_iter().flatten());
        Ok(Inputs { values: Values::Columns(columns), places, notes })
    }

    /// Takes the columns of `x` as the inputs, in order. If those are all plain numbers, nothing is
    /// copied; otherwise a number stands for the level that is spelled like it.
    pub fn encode_matrix<'a>(&self, x: MatrixView<'a>) -> Result<Inputs<'a>> {
        rbf_core::Error::check_length("columns", self.inputs.len(), x.columns())?;
        if self.inputs.iter().all(|input| input.kind == InputKind::Number) {
            let values = Values::Matrix(x);
            return Ok(Inputs { values, places: Places::Positions, notes: Vec::new() });
        }
        self.encode(Table::from_matrix(x, self.inputs.iter().map(|input| input.name.clone()))?)
    }

    pub(crate) fn check(&self) -> Result<()> {
        self.input_names()?;
        for input in &self.inputs {
            if let InputKind::Ordered { levels } | InputKind::Categorical { levels, .. } =
                &input.kind
            {
                Labels::new(&input.name, levels)?;
            }
        }
        self.target.check()
    }

    fn input_names(&self) -> Result<Names<'_>> {
        Names::new(self.inputs.iter().map(|input| input.name.as_str()))
    }

    /// A different column of `table` for each input.
    fn positions_in(&self, table: &Table<'_>) -> Result<Vec<usize>> {
        let (names, inputs) = (table.names()?, self.input_names()?);
        let (mut positions, mut missing) = (Vec::new(), Vec::new());
        for (index, input) in self.inputs.iter().enumerate() {
            // A column named `x` may stand for `X`, unless the model has an `x` as well.
            let is_own = |&it: &usize| inputs.position(table.columns[it].name()) == Some(index);
            match names.position(&input.name).filter(is_own) {
                Some(position) => positions.push(position),
                None => missing.push(input.name.clone()),
            }
        }
        if missing.is_empty() {
            Ok(positions)
        } else {
            Err(Error::MissingColumns { names: missing })
        }
    }
}

/// The inputs of some rows as numbers, in the order of a schema.
#[derive(Clone, Debug)]
pub struct Inputs<'a> {
    values: Values<'a>,
    places: Places,
    notes: Vec<Note>,
}

#[derive(Clone, Debug)]
enum Values<'a> {
    Matrix(MatrixView<'a>),
    Columns(Vec<Cow<'a, [f64]>>),
}

impl Inputs<'_> {
    /// The number of rows.
    pub fn rows(&self) -> usize {
        match &self.values {
            Values::Matrix(x) => x.rows(),
            Values::Columns(columns) => columns.first().map_or(0, |column| column.len()),
        }
    }

    /// Lends the numbers to `work`, without copying them.
    pub fn with_view<T>(&self, work: impl FnOnce(MatrixView<'_>) -> T) -> T {
        match &self.values {
            Values::Matrix(x) => work(*x),
            Values::Columns(columns) => {
                let columns: Vec<&[f64]> = columns.iter().map(AsRef::as_ref).collect();
                work(
                    MatrixView::from_columns(&columns).expect("a table's columns are equally long"),
                )
            }
        }
    }

    /// A copy of the given rows, which remember where they came from.
    ///
    /// # Panics
    /// Like indexing, if a row is out of range.
    pub fn select(&self, rows: &[usize]) -> Inputs<'static> {
        let columns =
            self.with_view(|x| (0..x.columns()).map(|it| gathered(x, it, rows).into()).collect());
        Inputs {
            values: Values::Columns(columns),
            places: self.places.select(rows),
            notes: Vec::new(),
        }
    }

    /// What their owner should know, such as that some categories are new to the model.
    pub fn notes(&self) -> &[Note] {
        &self.notes
    }

    /// Turns a method's complaint about a cell, which it knows by number, into one that names the
    /// column and the line.
    pub fn locate(&self, error: rbf_core::Error, schema: &Schema) -> Error {
        match error {
            rbf_core::Error::Value { row, column, value, .. } if value.is_infinite() => {
                let column = schema.inputs[column].name.clone();
                Error::Infinite { place: self.places.of(row), column }
            }
            other => other.into(),
        }
    }
}

fn gathered(x: MatrixView<'_>, column: usize, rows: &[usize]) -> Vec<f64> {
    let mut values = vec![0.0; rows.len()];
    x.gather(column, rows.iter().copied(), &mut values);
    values
}

impl Table<'static> {
    /// A copy of the columns of `x`, under the given names.
    pub fn from_matrix(x: MatrixView<'_>, names: impl IntoIterator<Item = String>) -> Result<Self> {
        let names: Vec<String> = names.into_iter().collect();
        rbf_core::Error::check_length("columns", names.len(), x.columns())?;
        let rows: Vec<usize> = (0..x.rows()).collect();
        let column = |(it, name)| Column::from_numbers(name, gathered(x, it, &rows));
        Self::new(names.into_iter().enumerate().map(column).collect())
    }
}
