//! The matrix of the objective.

use crate::error::check_length;
use crate::matrix::{Columns, Stored};
use crate::{Error, MatrixView, Result, tolerance};

/// Rows of P compared with their columns at a time: few enough to stay in the first-level cache.
const SYMMETRY_TILE: usize = 16;

/// A finite, symmetric P.
pub(crate) struct Hessian<'a> {
    cells: Stored<'a>,
    /// √|P[j, j]|: how much one unit of each variable weighs.
    pub roots: Vec<f64>,
}

impl<'a> Hessian<'a> {
    pub fn new(p: MatrixView<'a>, size: usize) -> Result<Self> {
        check_length("P", "rows, one for each entry of q,", size, p.rows())?;
        check_length("P", "columns", size, p.columns())?;
        let by_columns = if p.0.row_stride() == 1 { p.0 } else { p.0.transpose() };
        let cells = Stored::new(by_columns);
        let columns = cells.columns();
        let roots = (0..size).map(|j| columns.column(j)[j].abs().sqrt()).collect();
        let hessian = Self { cells, roots };
        if let Some((row, column)) = hessian.find_asymmetry() {
            p.check_finite("P")?;
            return Err(Error::Asymmetric { row, column });
        }
        Ok(hessian)
    }

    pub fn columns(&self) -> Columns<'_> {
        self.cells.columns()
    }

    /// Σ√P[j, j]·|x[j]|, which times √P[i, i] bounds the terms of (Px)[i].
    pub fn weigh(&self, x: &[f64]) -> f64 {
        x.iter().zip(&self.roots).map(|(value, root)| value.abs() * root).sum()
    }

    /// NaN and infinity count as asymmetric, so that one pass checks for all three.
    fn find_asymmetry(&self) -> Option<(usize, usize)> {
        let (size, columns) = (self.roots.len(), self.columns());
        for first in (0..size).step_by(SYMMETRY_TILE) {
            let tile: [&[f64]; SYMMETRY_TILE] =
                std::array::from_fn(|offset| columns.column((first + offset).min(size - 1)));
            for j in first..size {
                let allowed = tolerance::ASYMMETRY * self.roots[j];
                let cells = columns.column(j)[first..=j].iter().zip(&self.roots[first..]);
                let differs = |((cell, root), mirror): ((&f64, &f64), &&[f64])| {
                    let difference = (cell - mirror[j]).abs();
                    difference.is_nan() || difference > allowed * root
                };
                if let Some(offset) = cells.zip(&tile).position(differs) {
                    return Some((first + offset, j));
                }
            }
        }
        None
    }
}
