//! A borrowed table of numbers.

use faer::{Mat, MatRef};

use crate::tiles::TILE_ROWS;
use crate::{Error, Result, Tiles};

/// A borrowed table of numbers, one row per observation. NaN is a gap.
///
/// No constructor copies. An array of rows, a faer `&Mat` and a `MatRef` convert with `into`.
#[derive(Clone, Copy, Debug)]
pub struct MatrixView<'a> {
    rows: usize,
    columns: usize,
    layout: Layout<'a>,
}

#[derive(Clone, Copy, Debug)]
enum Layout<'a> {
    RowMajor(&'a [f64]),
    Columns(&'a [&'a [f64]]),
    Strided(MatRef<'a, f64>),
}

impl<'a> MatrixView<'a> {
    /// Views a slice that holds one row after another.
    pub fn from_row_major(values: &'a [f64], columns: usize) -> Result<Self> {
        Ok(Self { rows: whole_rows(values, columns)?, columns, layout: Layout::RowMajor(values) })
    }

    /// Views a slice that holds one column after another.
    pub fn from_column_major(values: &'a [f64], columns: usize) -> Result<Self> {
        Ok(MatRef::from_column_major_slice(values, whole_rows(values, columns)?, columns).into())
    }

    /// Views columns that lie apart, as a data frame's do.
    pub fn from_columns(columns: &'a [&'a [f64]]) -> Result<Self> {
        let rows = columns.first().map_or(0, |column| column.len());
        for column in columns {
            Error::check_length("rows in every column", rows, column.len())?;
        }
        Ok(Self { rows, columns: columns.len(), layout: Layout::Columns(columns) })
    }

    /// Views a single row.
    pub fn from_row(values: &'a [f64]) -> Self {
        Self { rows: 1, columns: values.len(), layout: Layout::RowMajor(values) }
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The number of columns.
    pub fn columns(&self) -> usize {
        self.columns
    }

    /// Copies a column's values at the given rows into `out`, until either runs out.
    ///
    /// # Panics
    /// Like indexing, if the column or a row is out of range.
    #[inline(always)]
    pub fn gather(&self, column: usize, rows: impl IntoIterator<Item = usize>, out: &mut [f64]) {
        assert!(column < self.columns, "column {column} is out of range");
        let cells = out.iter_mut().zip(rows);
        match self.layout {
            Layout::RowMajor(values) => {
                cells.for_each(|(cell, row)| *cell = values[row * self.columns + column]);
            }
            Layout::Columns(columns) => {
                let values = columns[column];
                cells.for_each(|(cell, row)| *cell = values[row]);
            }
            Layout::Strided(matrix) => {
                let values = matrix.col(column);
                cells.for_each(|(cell, row)| *cell = values[row]);
            }
        }
    }

    pub(crate) fn check_not_empty(&self) -> Result<()> {
        match (self.rows, self.columns) {
            (0, _) => Err(Error::NoRows),
            (_, 0) => Err(Error::NoColumns),
            _ => Ok(()),
        }
    }

    /// Refuses a gap or an infinity in the given rows.
    pub(crate) fn check_finite(&self, rows: impl Iterator<Item = usize>) -> Result<()> {
        self.check_sizes(rows, f64::MAX, "a finite number")
    }

    /// Refuses a value whose squared distances might not be finite.
    pub(crate) fn check_measurable(&self) -> Result<()> {
        self.check_sizes(0..self.rows, 1e90, "a number between -1e90 and 1e90")
    }

    fn check_sizes(
        &self,
        mut rows: impl Iterator<Item = usize>,
        largest: f64,
        expected: &'static str,
    ) -> Result<()> {
        let (mut tile, mut values) = (Vec::new(), Vec::new());
        let fits = |value: &f64| value.abs() <= largest;
        loop {
            tile.clear();
            tile.extend(rows.by_ref().take(TILE_ROWS));
            if tile.is_empty() {
                return Ok(());
            }
            values.resize(tile.len() * self.columns, 0.0);
            self.fill(&tile, &mut values);
            // A scan that never stops early can be vectorised.
            if values.iter().fold(true, |all, value| all & fits(value)) {
                continue;
            }
            if let Some(cell) = values.iter().position(|value| !fits(value)) {
                let (row, column) = (tile[cell / self.columns], cell % self.columns);
                return Err(Error::Value { row, column, value: values[cell], expected });
            }
        }
    }
}

impl Tiles for MatrixView<'_> {
    fn shape(&self) -> (usize, usize) {
        (self.rows, self.columns)
    }

    fn fill(&self, rows: &[usize], tile: &mut [f64]) {
        for (cells, &row) in tile.chunks_exact_mut(self.columns.max(1)).zip(rows) {
            match self.layout {
                Layout::RowMajor(values) => {
                    cells.copy_from_slice(&values[row * self.columns..][..self.columns]);
                }
                Layout::Columns(columns) => {
                    cells.iter_mut().zip(columns).for_each(|(cell, column)| *cell = column[row]);
                }
                Layout::Strided(matrix) => {
                    cells
                        .iter_mut()
                        .zip(matrix.row(row).iter())
                        .for_each(|(cell, &value)| *cell = value);
                }
            }
        }
    }
}

pub(crate) fn whole_rows(values: &[f64], columns: usize) -> Result<usize> {
    match values.len().checked_rem(columns) {
        Some(0) => Ok(values.len() / columns),
        _ => Err(Error::Shape { values: values.len(), parts: columns }),
    }
}

impl<'a> From<MatRef<'a, f64>> for MatrixView<'a> {
    fn from(matrix: MatRef<'a, f64>) -> Self {
        Self { rows: matrix.nrows(), columns: matrix.ncols(), layout: Layout::Strided(matrix) }
    }
}

impl<'a> From<&'a Mat<f64>> for MatrixView<'a> {
    fn from(matrix: &'a Mat<f64>) -> Self {
        matrix.as_ref().into()
    }
}

impl<'a, const COLUMNS: usize> From<&'a [[f64; COLUMNS]]> for MatrixView<'a> {
    fn from(rows: &'a [[f64; COLUMNS]]) -> Self {
        Self { rows: rows.len(), columns: COLUMNS, layout: Layout::RowMajor(rows.as_flattened()) }
    }
}

impl<'a, const COLUMNS: usize> From<&'a Vec<[f64; COLUMNS]>> for MatrixView<'a> {
    fn from(rows: &'a Vec<[f64; COLUMNS]>) -> Self {
        rows.as_slice().into()
    }
}

impl<'a, const ROWS: usize, const COLUMNS: usize> From<&'a [[f64; COLUMNS]; ROWS]>
    for MatrixView<'a>
{
    fn from(rows: &'a [[f64; COLUMNS]; ROWS]) -> Self {
        rows.as_slice().into()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_layout_gives_the_same_cells() {
        let rows = [[1.0, 4.0], [2.0, 5.0], [3.0, 6.0]];
        let columns: [&[f64]; 2] = [&[1.0, 2.0, 3.0], &[4.0, 5.0, 6.0]];
        let column_major = columns.concat();
        let matrix = Mat::from_fn(3, 2, |row, column| rows[row][column]);
        for view in [
            MatrixView::from(&rows),
            MatrixView::from(&matrix),
            MatrixView::from_row_major(rows.as_flattened(), 2).unwrap(),
            MatrixView::from_column_major(&column_major, 2).unwrap(),
            MatrixView::from_columns(&columns).unwrap(),
        ] {
            let mut cells = [0.0; 2];
            view.gather(1, [2, 0], &mut cells);
            assert_eq!((view.rows(), view.columns(), cells), (3, 2, [6.0, 4.0]));
        }
    }

    #[test]
    fn uneven_shapes_are_errors() {
        assert!(MatrixView::from_row_major(&[1.0; 5], 2).is_err());
        assert!(MatrixView::from_column_major(&[], 0).is_err());
        assert!(MatrixView::from_columns(&[&[1.0], &[1.0, 2.0]]).is_err());
    }
}
