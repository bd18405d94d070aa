//! The arrays that `_data.py` prepares, borrowed as the `rbfkit` crate's types.

use numpy::{
    IntoPyArray, PyArray1, PyArray2, PyArrayMethods, PyReadonlyArray1, PyReadonlyArray2,
    PyUntypedArrayMethods,
};
use pyo3::prelude::*;
use rbfkit::data::{
    ClassOrder, Column, Dataset, Input, Inputs, Outcomes, Roles, Schema, Table, Target, Task,
};
use rbfkit::{Matrix, MatrixView, Method, Weights};

use crate::error::exception;

/// The inputs of some rows.
#[derive(FromPyObject)]
pub enum Features<'py> {
    Matrix(PyReadonlyArray2<'py, f64>),
    Columns(Vec<(String, Cells<'py>)>),
}

#[derive(FromPyObject)]
pub enum Cells<'py> {
    Numbers(PyReadonlyArray1<'py, f64>),
    /// Labels, and each row's position among them or −1 for a gap.
    Coded(Vec<String>, PyReadonlyArray1<'py, isize>),
}

/// [`Features`] that other threads may read.
pub enum Borrowed<'a> {
    Matrix(MatrixView<'a>),
    Columns(Vec<Column<'a>>),
}

/// Borrows an array that is contiguous in either order.
pub fn view<'a>(x: &'a PyReadonlyArray2<'_, f64>) -> PyResult<MatrixView<'a>> {
    let view = match x.is_c_contiguous() {
        true => MatrixView::from_row_major(x.as_slice()?, x.shape()[1]),
        false => MatrixView::from_column_major(x.as_slice()?, x.shape()[1]),
    };
    view.map_err(exception)
}

/// Copies an array.
pub fn matrix(x: &PyReadonlyArray2<'_, f64>) -> PyResult<Matrix> {
    Matrix::from_row_major(x.as_array().iter().copied().collect(), x.shape()[1]).map_err(exception)
}

/// Hands a matrix over without copying it.
pub fn array(py: Python<'_>, matrix: Matrix) -> PyResult<Bound<'_, PyArray2<f64>>> {
    let shape = [matrix.rows(), matrix.columns()];
    matrix.into_row_major().into_pyarray(py).reshape(shape)
}

/// Positions, in the type that NumPy indexes by.
pub fn indices(py: Python<'_>, positions: Vec<usize>) -> Bound<'_, PyArray1<isize>> {
    Vec::from_iter(positions.into_iter().map(usize::cast_signed)).into_pyarray(py)
}

impl Features<'_> {
    pub fn borrow(&self) -> PyResult<Borrowed<'_>> {
        match self {
            Self::Matrix(x) => view(x).map(Borrowed::Matrix),
            Self::Columns(columns) => {
                let columns = columns.iter().map(|(name, cells)| cells.column(name));
                columns.collect::<PyResult<_>>().map(Borrowed::Columns)
            }
        }
    }
}

impl Cells<'_> {
    fn column(&self, name: &str) -> PyResult<Column<'_>> {
        Ok(match self {
            Self::Numbers(numbers) => Column::from_numbers(name, numbers.as_slice()?),
            Self::Coded(labels, codes) => Column::from_codes(name, labels, positions(codes)?),
        })
    }
}

fn positions(codes: &PyReadonlyArray1<'_, isize>) -> PyResult<Vec<usize>> {
    Ok(codes.as_slice()?.iter().map(|code| code.cast_unsigned()).collect())
}

impl<'a> Borrowed<'a> {
    pub fn encode(self, schema: &Schema) -> rbfkit::Result<Inputs<'a>> {
        Ok(match self {
            Self::Matrix(x) => schema.encode_matrix(x)?,
            Self::Columns(columns) => schema.encode(Table::new(columns)?)?,
        })
    }
}

#[derive(FromPyObject)]
enum Answers<'py> {
    One(Cells<'py>),
    Several(PyReadonlyArray2<'py, f64>),
}

/// Everything that a fit learns from.
#[derive(FromPyObject)]
pub struct Examples<'py> {
    features: Features<'py>,
    names: Vec<String>,
    categorical: Vec<String>,
    levels: Vec<(String, Vec<String>)>,
    /// One name, or one for each column of several numeric targets.
    target_names: Vec<String>,
    target: Answers<'py>,
    /// Whether the target's labels come lowest first.
    ordered: bool,
    weights: Option<PyReadonlyArray1<'py, f64>>,
    weights_are_counts: bool,
}

impl Examples<'_> {
    /// Borrows the arrays, and returns the rest of the work, which needs no GIL.
    pub fn preparation<'a>(
        &'a self,
        method: &'a Method,
    ) -> PyResult<impl FnOnce() -> rbfkit::Result<Dataset<'a>> + Send> {
        let features = self.features.borrow()?;
        let weights = self.weights.as_ref().map(|weights| weights.as_slice()).transpose()?;
        let (target, outcomes) = self.target()?;
        let roles = Roles {
            task: Some(target.task),
            weights_are_counts: self.weights_are_counts,
            categorical: self.categorical.clone(),
            levels: self.levels.clone(),
            other_targets: target.others.clone(),
            ..Roles::new(&target.name)
        };
        let names = &self.names;
        Ok(move || match features {
            Borrowed::Matrix(x) => {
                let schema = Schema { inputs: names.iter().map(Input::number).collect(), target };
                let weights = match weights {
                    None => Weights::Equal,
                    Some(counts) if roles.weights_are_counts => Weights::Counts(counts),
                    Some(weights) => Weights::Relative(weights),
                };
                Ok(Dataset::from_matrix(x, schema, outcomes, weights)?)
            }
            Borrowed::Columns(columns) => {
                let (table, roles) = with_target(columns, roles, target, outcomes, weights)?;
                method.prepare(table, &roles)
            }
        })
    }

    fn target(&self) -> PyResult<(Target, Outcomes)> {
        let (name, others) = (&self.target_names[0], self.target_names[1..].to_vec());
        Ok(match &self.target {
            Answers::Several(y) => {
                (Target { others, ..Target::number(name) }, Outcomes::Vectors(matrix(y)?))
            }
            Answers::One(Cells::Numbers(y)) => {
                (Target::number(name), Outcomes::Numbers(y.as_slice()?.to_vec()))
            }
            Answers::One(Cells::Coded(labels, codes)) => {
                let task = if self.ordered { Task::Ordinal } else { Task::Classification };
                (Target::new(name, task, labels.clone()), Outcomes::Classes(positions(codes)?))
            }
        })
    }
}

/// One table of inputs, target and weights, as the command reads from a file.
fn with_target<'a>(
    mut columns: Vec<Column<'a>>,
    mut roles: Roles,
    target: Target,
    outcomes: Outcomes,
    weights: Option<&'a [f64]>,
) -> rbfkit::Result<(Table<'a>, Roles)> {
    if let Some(weights) = weights {
        let mut name = String::from("sample_weight");
        while target.names().any(|it| *it == name)
            || columns.iter().any(|column| column.name() == name)
        {
            name.push('_');
        }
        columns.push(Column::from_numbers(&name, weights));
        roles.weight = Some(name);
    }
    roles.class_order = match target.task {
        Task::Ordinal => ClassOrder::Listed(target.classes.clone()),
        Task::Classification => ClassOrder::Unordered(target.classes.clone()),
        Task::Regression => ClassOrder::Natural,
    };
    match outcomes {
        Outcomes::Numbers(y) => columns.push(Column::from_numbers(target.name, y)),
        Outcomes::Classes(codes) => {
            columns.push(Column::from_labels(target.name, target.classes, &codes));
        }
        Outcomes::Vectors(y) => {
            columns.extend(target.names().enumerate().map(|(position, name)| {
                Column::from_numbers(name, Vec::from_iter(y.iter_rows().map(|row| row[position])))
            }));
        }
    }
    Ok((Table::new(columns)?, roles))
}
