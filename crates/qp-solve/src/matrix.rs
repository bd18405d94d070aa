//! Borrowed matrices, as users give them and as the kernels need them.

use faer::{ContiguousFwd, Mat, MatRef};

use crate::{Error, Result};

/// A borrowed dense matrix.
///
/// No constructor copies. An array of rows, a faer `&Mat` and a `MatRef` convert with `into`.
#[derive(Clone, Copy, Debug)]
pub struct MatrixView<'a>(pub(crate) MatRef<'a, f64>);

impl<'a> MatrixView<'a> {
    /// Views a slice that holds one row after another.
    pub fn from_row_major(values: &'a [f64], rows: usize, columns: usize) -> Result<Self> {
        check_shape(values, rows, columns)?;
        Ok(Self(MatRef::from_row_major_slice(values, rows, columns)))
    }

    /// Views a slice that holds one column after another.
    pub fn from_column_major(values: &'a [f64], rows: usize, columns: usize) -> Result<Self> {
        check_shape(values, rows, columns)?;
        Ok(Self(MatRef::from_column_major_slice(values, rows, columns)))
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.0.nrows()
    }

    /// The number of columns.
    pub fn columns(&self) -> usize {
        self.0.ncols()
    }

    /// Names the first cell that is NaN or infinite.
    pub(crate) fn check_finite(&self, name: &'static str) -> Result<()> {
        if self.0.is_all_finite() {
            return Ok(());
        }
        for (row, cells) in self.0.row_iter().enumerate() {
            if let Some(column) = cells.iter().position(|cell| !cell.is_finite()) {
                return Err(Error::Cell { name, row, column, value: cells[column] });
            }
        }
        Ok(())
    }
}

fn check_shape(values: &[f64], rows: usize, columns: usize) -> Result<()> {
    if rows.checked_mul(columns) == Some(values.len()) {
        Ok(())
    } else {
        Err(Error::Shape { values: values.len(), rows, columns })
    }
}

impl<'a> From<MatRef<'a, f64>> for MatrixView<'a> {
    fn from(matrix: MatRef<'a, f64>) -> Self {
        Self(matrix)
    }
}

impl<'a> From<&'a Mat<f64>> for MatrixView<'a> {
    fn from(matrix: &'a Mat<f64>) -> Self {
        Self(matrix.as_ref())
    }
}

impl<'a, const COLUMNS: usize> From<&'a [[f64; COLUMNS]]> for MatrixView<'a> {
    fn from(rows: &'a [[f64; COLUMNS]]) -> Self {
        Self(MatRef::from_row_major_slice(rows.as_flattened(), rows.len(), COLUMNS))
    }
}

impl<'a, const ROWS: usize, const COLUMNS: usize> From<&'a [[f64; COLUMNS]; ROWS]>
    for MatrixView<'a>
{
    fn from(rows: &'a [[f64; COLUMNS]; ROWS]) -> Self {
        rows.as_slice().into()
    }
}

/// A matrix whose columns are slices.
#[derive(Clone, Copy)]
pub(crate) struct Columns<'a>(MatRef<'a, f64, usize, usize, ContiguousFwd>);

impl<'a> Columns<'a> {
    #[inline(always)]
    pub fn of(matrix: MatRef<'a, f64>) -> Self {
        Self(matrix.try_as_col_major().expect("our own matrices are column-major"))
    }

    #[inline(always)]
    pub fn column(self, index: usize) -> &'a [f64] {
        self.0.col(index).as_slice()
    }

    #[inline(always)]
    pub fn count(self) -> usize {
        self.0.ncols()
    }

    pub fn as_matrix(self) -> MatRef<'a, f64> {
        self.0.as_dyn_stride()
    }
}

/// A matrix that is borrowed if its columns are slices, and otherwise copied.
pub(crate) enum Stored<'a> {
    Borrowed(Columns<'a>),
    Owned(Mat<f64>),
}

impl<'a> Stored<'a> {
    pub fn new(matrix: MatRef<'a, f64>) -> Self {
        match matrix.try_as_col_major() {
            Some(columns) => Self::Borrowed(Columns(columns)),
            None => Self::Owned(matrix.to_owned()),
        }
    }

    #[inline(always)]
    pub fn columns(&self) -> Columns<'_> {
        match self {
            Self::Borrowed(columns) => *columns,
            Self::Owned(matrix) => Columns::of(matrix.as_ref()),
        }
    }
}
