//! The parts of a problem, once they have been checked.

use faer::Mat;

use crate::error::{check_length, check_vector};
use crate::matrix::Columns;
use crate::{Error, MatrixView, Result, tolerance};

/// Rows of P compared with their columns at a time: few enough to stay in the first-level cache.
const SYMMETRY_TILE: usize = 32;

/// A finite, symmetric P.
pub(crate) struct Hessian<'a> {
    pub columns: Columns<'a>,
    /// √|P[j, j]|: how much one unit of each variable weighs.
    pub roots: Vec<f64>,
}

impl<'a> Hessian<'a> {
    pub fn new(p: MatrixView<'a>, size: usize, spare: &'a mut Option<Mat<f64>>) -> Result<Self> {
        check_length("P", "rows, one for each entry of q,", size, p.rows())?;
        check_length("P", "columns", size, p.columns())?;
        let by_columns = if p.0.row_stride() == 1 { p.0 } else { p.0.transpose() };
        let columns = Columns::borrow_or_copy(by_columns, spare);
        let roots = (0..size).map(|j| columns.column(j)[j].abs().sqrt()).collect();
        let hessian = Self { columns, roots };
        if let Some((row, column)) = hessian.find_asymmetry() {
            p.check_finite("P")?;
            return Err(Error::Asymmetric { row, column });
        }
        Ok(hessian)
    }

    /// NaN and infinity count as asymmetric, so that one pass checks for all three.
    fn find_asymmetry(&self) -> Option<(usize, usize)> {
        let size = self.roots.len();
        for first in (0..size).step_by(SYMMETRY_TILE) {
            let tile: [&[f64]; SYMMETRY_TILE] =
                std::array::from_fn(|offset| self.columns.column((first + offset).min(size - 1)));
            for j in first..size {
                let allowed = tolerance::ASYMMETRY * self.roots[j];
                let cells = self.columns.column(j)[first..=j].iter().zip(&self.roots[first..]);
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

/// Lower and upper limits, infinite where there is none.
#[derive(Clone, Debug, Default)]
pub(crate) struct Limits {
    pub lower: Vec<f64>,
    pub upper: Vec<f64>,
}

impl Limits {
    /// Appends `count` pairs. Each side comes with its name, for errors.
    pub fn extend(
        &mut self,
        count: usize,
        lower: (&'static str, Option<&[f64]>),
        upper: (&'static str, Option<&[f64]>),
    ) -> Result<()> {
        let sides =
            [(&mut self.lower, lower, f64::NEG_INFINITY), (&mut self.upper, upper, f64::INFINITY)];
        for (limits, (name, given), absent) in sides {
            match given {
                Some(given) => {
                    check_vector(name, given, count, |limit| limit.is_finite() || limit == absent)?;
                    limits.extend_from_slice(given);
                }
                None => limits.resize(limits.len() + count, absent),
            }
        }
        Ok(())
    }

    /// The first pair whose lower limit is above its upper one.
    pub fn find_crossed(&self) -> Option<usize> {
        self.lower.iter().zip(&self.upper).position(|(lower, upper)| lower > upper)
    }

    pub fn clamp(&self, index: usize, value: f64) -> f64 {
        value.max(self.lower[index]).min(self.upper[index])
    }
}
