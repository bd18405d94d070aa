//! Problems whose only constraints are bounds.

mod face;
mod search;

use face::CholeskyFace;
use search::Search;

use crate::error::check_vector;
use crate::kernels::{add_product, add_scaled, dot};
use crate::problem::{Hessian, Limits};
use crate::{MatrixView, Result, Solution, Status, tolerance};

/// Sweeps of coordinate descent that guess the active set when no start is given.
const GUESSING_SWEEPS: usize = 4;

/// Minimises ½xᵀPx + qᵀx subject to `lower` ≤ x ≤ `upper`, for a positive definite P.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct BoundedQp<'a> {
    p: MatrixView<'a>,
    q: &'a [f64],
    lower: Option<&'a [f64]>,
    upper: Option<&'a [f64]>,
    start: Option<&'a [f64]>,
}

impl<'a> BoundedQp<'a> {
    /// A problem without bounds. `p` is the whole symmetric matrix, not a triangle.
    pub fn new(p: impl Into<MatrixView<'a>>, q: &'a [f64]) -> Self {
        Self { p: p.into(), q, lower: None, upper: None, start: None }
    }

    /// Sets the lower bounds; `f64::NEG_INFINITY` is none.
    pub fn lower(self, lower: &'a [f64]) -> Self {
        Self { lower: Some(lower), ..self }
    }

    /// Sets the upper bounds; `f64::INFINITY` is none.
    pub fn upper(self, upper: &'a [f64]) -> Self {
        Self { upper: Some(upper), ..self }
    }

    /// Starts from the guess that the variables on or past a bound in `x` end on it.
    pub fn start(self, x: &'a [f64]) -> Self {
        Self { start: Some(x), ..self }
    }

    /// Solves the problem, on the calling thread.
    pub fn solve(&self) -> Result<Solution> {
        let (size, mut spare) = (self.q.len(), None);
        let hessian = Hessian::new(self.p, size, &mut spare)?;
        check_vector("q", self.q, size, f64::is_finite)?;
        let mut limits = Limits::default();
        limits.extend(size, ("lb", self.lower), ("ub", self.upper))?;
        let start = match self.start {
            Some(x) => check_vector("start", x, size, f64::is_finite).map(|()| x.to_vec())?,
            None => guess(&hessian, self.q, &limits),
        };
        if limits.find_crossed().is_some() {
            let objective = f64::INFINITY;
            return Ok(Solution { status: Status::Infeasible, x: start, objective, iterations: 0 });
        }
        let face = CholeskyFace::new(&hessian, self.q);
        let mut search = Search::new(face, &limits, start, 100 + 20 * size);
        let finished = search.run();
        let Search { x, iterations, .. } = search;

        let mut gradient = self.q.to_vec();
        add_product(hessian.columns, &x, &mut gradient);
        let weight: f64 = x.iter().zip(&hessian.roots).map(|(x, root)| x.abs() * root).sum();
        let optimal = (0..size).all(|j| {
            let blocking = if gradient[j] > 0.0 { limits.lower[j] } else { limits.upper[j] };
            let allowed = tolerance::SOLVED * (self.q[j].abs() + hessian.roots[j] * weight);
            x[j] == blocking || gradient[j].abs() <= allowed
        });
        let status = match (optimal, finished) {
            (true, _) => Status::Solved,
            (false, true) => Status::Inaccurate,
            (false, false) => Status::IterationLimit,
        };
        let objective = 0.5 * (dot(&gradient, &x) + dot(self.q, &x));
        Ok(Solution { status, x, objective, iterations })
    }
}

/// A point whose active set is nearly right if P is well conditioned, for the price of a few Px.
fn guess(hessian: &Hessian, q: &[f64], limits: &Limits) -> Vec<f64> {
    let mut x: Vec<f64> = (0..q.len()).map(|j| limits.clamp(j, 0.0)).collect();
    let mut gradient = q.to_vec();
    add_product(hessian.columns, &x, &mut gradient);
    for j in (0..GUESSING_SWEEPS).flat_map(|_| 0..q.len()) {
        let column = hessian.columns.column(j);
        let moved = limits.clamp(j, x[j] - gradient[j] / column[j]);
        if column[j] > 0.0 && moved != x[j] {
            add_scaled(moved - x[j], column, &mut gradient);
            x[j] = moved;
        }
    }
    x
}
