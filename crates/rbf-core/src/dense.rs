//! An owned table of numbers.

use faer::{MatMut, MatRef};

use crate::matrix::whole_rows;
use crate::{MatrixView, Result};

/// An owned table of numbers with at least one column, held one row after another.
///
/// It indexes by row, `matrix[row][column]`, and `&matrix` converts to a [`MatrixView`].
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(try_from = "UncheckedMatrix"))]
pub struct Matrix {
    columns: usize,
    values: Vec<f64>,
}

#[cfg(feature = "serde")]
#[derive(serde::Deserialize)]
struct UncheckedMatrix {
    columns: usize,
    values: Vec<f64>,
}

#[cfg(feature = "serde")]
impl TryFrom<UncheckedMatrix> for Matrix {
    type Error = crate::Error;

    fn try_from(UncheckedMatrix { columns, values }: UncheckedMatrix) -> Result<Self> {
        Self::from_row_major(values, columns)
    }
}

impl Matrix {
    /// Takes the values of one row after another.
    pub fn from_row_major(values: Vec<f64>, columns: usize) -> Result<Self> {
        whole_rows(&values, columns).map(|_| Self { columns, values })
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.values.len() / self.columns
    }

    /// The number of columns.
    pub fn columns(&self) -> usize {
        self.columns
    }

    /// Each row in turn.
    pub fn iter_rows(&self) -> std::slice::ChunksExact<'_, f64> {
        self.values.chunks_exact(self.columns)
    }

    /// The values of one row after another.
    pub fn as_row_major(&self) -> &[f64] {
        &self.values
    }

    /// Gives up the values of one row after another.
    pub fn into_row_major(self) -> Vec<f64> {
        self.values
    }

    pub(crate) fn zeros(rows: usize, columns: usize) -> Self {
        Self { columns, values: vec![0.0; rows * columns] }
    }

    pub(crate) fn values_mut(&mut self) -> &mut [f64] {
        &mut self.values
    }

    pub(crate) fn iter_rows_mut(&mut self) -> std::slice::ChunksExactMut<'_, f64> {
        self.values.chunks_exact_mut(self.columns)
    }

    pub(crate) fn as_faer(&self) -> MatRef<'_, f64> {
        MatRef::from_row_major_slice(&self.values, self.rows(), self.columns)
    }

    pub(crate) fn as_faer_mut(&mut self) -> MatMut<'_, f64> {
        let rows = self.rows();
        MatMut::from_row_major_slice_mut(&mut self.values, rows, self.columns)
    }
}

impl std::ops::Index<usize> for Matrix {
    type Output = [f64];

    fn index(&self, row: usize) -> &[f64] {
        &self.values[row * self.columns..][..self.columns]
    }
}

impl std::ops::IndexMut<usize> for Matrix {
    fn index_mut(&mut self, row: usize) -> &mut [f64] {
        &mut self.values[row * self.columns..][..self.columns]
    }
}

impl<'a> From<&'a Matrix> for MatrixView<'a> {
    fn from(matrix: &'a Matrix) -> Self {
        Self::from_row_major(&matrix.values, matrix.columns).expect("a matrix has whole rows")
    }
}
