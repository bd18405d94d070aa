//! A problem whose data have been checked.
//!
//! Constraints share one numbering: first the bounds of each variable, then the rows of A.

mod balance;
mod hessian;
mod limits;
mod rows;
mod scaling;

use faer::{Mat, MatRef};
pub(crate) use hessian::Hessian;
pub(crate) use limits::Limits;
use rows::{EMPTY_NORM, Rows};
use scaling::{Magnitudes, Scaling};

use crate::error::{check_length, check_vector};
use crate::kernels::{add_product, largest};
use crate::matrix::Stored;
use crate::{Constraint, MatrixView, Qp, Result, tolerance};

/// If the roots of P's diagonal lie further apart than this, they may say nothing about A: they
/// come either from the variables' units, or from small weights in the objective.
const ROOT_SPREAD: f64 = 1e3;

pub(crate) struct Problem<'a> {
    pub hessian: Hessian<'a>,
    pub q: &'a [f64],
    pub constant: f64,
    pub rows: Rows<'a>,
    pub limits: Limits,
    pub scaling: Scaling,
}

impl<'a> Problem<'a> {
    pub fn new(qp: &Qp<'a>) -> Result<Self> {
        let size = qp.q.len();
        let hessian = Hessian::new(qp.p, size)?;
        check_vector("q", qp.q, size, f64::is_finite)?;
        check_vector("r", &[qp.constant], 1, f64::is_finite)?;
        let a = qp.a.unwrap_or(MatRef::from_row_major_slice(&[], 0, size).into());
        check_length("A", "columns, one for each entry of q,", size, a.columns())?;
        let mut limits = Limits::with_capacity(size + a.rows());
        limits.extend(size, ("lb", qp.lower), ("ub", qp.upper))?;
        limits.extend(a.rows(), ("l", qp.row_lower), ("u", qp.row_upper))?;
        let (rows, scaling) = (Rows::new(Stored::new(a.0.transpose())), Scaling::default());
        let mut problem = Self { hessian, q: qp.q, constant: qp.constant, rows, limits, scaling };
        let roots = &problem.hessian.roots;
        let least_root =
            if a.rows() > 0 { largest(roots.iter().copied()) / ROOT_SPREAD } else { 0.0 };
        if roots.iter().any(|&root| root <= least_root) {
            problem.balance();
        } else {
            problem.scaling = Scaling::new(&problem, problem.hessian.roots.clone());
        }
        if !problem.scaling.norms.iter().all(|norm| norm.is_finite()) {
            a.check_finite("A")?;
        }
        problem.forgive_empty_rows();
        Ok(problem)
    }

    /// An empty row has no size of its own. A limit like its 0 ≤ −1e-17 is taken for zero if it is
    /// rounding beside the other rows' limits, and beside 1 in case those are 1e20 for "none".
    fn forgive_empty_rows(&mut self) {
        let (size, Limits { lower, upper }) = (self.size(), &mut self.limits);
        let norms = &self.scaling.norms[size..];
        if !norms.contains(&EMPTY_NORM) {
            return;
        }
        let mut all = Magnitudes::default();
        for (row, _) in (size..).zip(norms).filter(|(_, norm)| **norm > EMPTY_NORM) {
            all.add(lower[row]);
            all.add(upper[row]);
        }
        let noise = tolerance::CANCELLED * all.median().unwrap_or(0.0).min(1.0);
        for side in [lower, upper] {
            for (limit, &norm) in side[size..].iter_mut().zip(norms) {
                if norm == EMPTY_NORM && limit.abs() <= noise {
                    *limit = 0.0;
                }
            }
        }
    }

    /// Takes the scales from all the data, not from P alone.
    pub fn balance(&mut self) {
        self.scaling = Scaling::balanced(self);
    }

    /// Appends rows to A. After an error the problem is as it was.
    pub fn add_rows(&mut self, a: MatrixView, lower: &[f64], upper: &[f64]) -> Result<()> {
        check_length("A", "columns, one for each entry of q,", self.size(), a.columns())?;
        a.check_finite("A")?;
        let mut limits = self.limits.clone();
        limits.extend(a.rows(), ("l", Some(lower)), ("u", Some(upper)))?;
        let (old, count) = (self.rows.transposed().as_matrix(), self.row_count());
        let joined = Mat::from_fn(self.size(), count + a.rows(), |j, row| {
            if row < count { old[(j, row)] } else { a.0[(row - count, j)] }
        });
        (self.rows, self.limits) = (Rows::new(Stored::Owned(joined)), limits);
        let scales = std::mem::take(&mut self.scaling.scales);
        self.scaling = Scaling::new(self, scales);
        self.forgive_empty_rows();
        Ok(())
    }

    /// The number of variables.
    #[inline]
    pub fn size(&self) -> usize {
        self.q.len()
    }

    #[inline]
    pub fn row_count(&self) -> usize {
        self.limits.len() - self.size()
    }

    #[inline]
    pub fn constraint(&self, index: usize) -> Constraint {
        index.checked_sub(self.size()).map_or(Constraint::Bound(index), Constraint::Row)
    }

    /// Calls `visit` with the variable and coefficient of each term of a constraint.
    #[inline(always)]
    pub fn visit(&self, index: usize, mut visit: impl FnMut(usize, f64)) {
        match self.constraint(index) {
            Constraint::Bound(variable) => visit(variable, 1.0),
            Constraint::Row(row) => self.rows.visit(row, visit),
        }
    }

    /// The first variable that a constraint involves.
    fn first_variable(&self, index: usize) -> Option<usize> {
        match self.constraint(index) {
            Constraint::Bound(variable) => Some(variable),
            Constraint::Row(row) => {
                self.rows.transposed().column(row).iter().position(|cell| cell.is_normal())
            }
        }
    }

    /// Writes a constraint's normal, divided by its norm.
    pub fn write_unit_normal(&self, index: usize, normal: &mut [f64]) {
        let factor = self.scaling.norms[index].recip();
        match self.constraint(index) {
            Constraint::Bound(variable) => {
                normal.fill(0.0);
                normal[variable] = factor;
            }
            Constraint::Row(row) => {
                let cells = normal.iter_mut().zip(self.rows.transposed().column(row));
                cells.for_each(|(entry, cell)| *entry = factor * cell);
            }
        }
    }

    /// The value of every constraint at `x`.
    #[inline]
    pub fn evaluate(&self, x: &[f64], values: &mut Vec<f64>) {
        values.resize(self.limits.len(), 0.0);
        let (variables, rows) = values.split_at_mut(self.size());
        variables.copy_from_slice(x);
        self.rows.multiply(x, rows);
    }

    /// Px + q.
    pub fn gradient(&self, x: &[f64]) -> Vec<f64> {
        let mut gradient = self.q.to_vec();
        add_product(self.hessian.columns(), x, &mut gradient);
        gradient
    }

    /// Adds each constraint's normal, times its multiplier, to `sum`.
    pub fn add_normals(&self, multipliers: &[f64], sum: &mut [f64]) {
        let (bounds, rows) = multipliers.split_at(self.size());
        sum.iter_mut().zip(bounds).for_each(|(total, multiplier)| *total += multiplier);
        self.rows.add_combination(rows, sum);
    }

    /// Adds the magnitudes of the terms of [`Self::add_normals`] to `sizes`.
    pub fn add_normal_sizes(&self, multipliers: &[f64], sizes: &mut [f64]) {
        let (bounds, rows) = multipliers.split_at(self.size());
        sizes.iter_mut().zip(bounds).for_each(|(size, multiplier)| *size += multiplier.abs());
        self.rows.add_sizes(rows, sizes);
    }

    /// What a constraint's distance from `limit` is measured against, at an `x` of this magnitude.
    pub fn constraint_size(&self, index: usize, limit: f64, x: &[f64], magnitude: f64) -> f64 {
        let mut size = self.least_constraint_size(index, limit, magnitude);
        self.visit(index, |j, coefficient| size += (coefficient * x[j]).abs());
        size
    }

    /// A lower bound on [`Self::constraint_size`] that does not read the row.
    #[inline]
    pub fn least_constraint_size(&self, index: usize, limit: f64, magnitude: f64) -> f64 {
        limit.abs() + tolerance::SPILL * self.scaling.norms[index] * magnitude
    }
}
