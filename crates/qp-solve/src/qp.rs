//! The statement of a general problem.

use crate::{MatrixView, Result, Solution, Solver};

/// A convex quadratic program:
///
/// ```text
/// minimise ½xᵀPx + qᵀx + r    subject to    l ≤ Ax ≤ u,    lb ≤ x ≤ ub
/// ```
///
/// P must be positive semidefinite, and may be singular or zero. An absent limit is infinite, and
/// equal limits make an equality.
///
/// ```
/// use qp_solve::{Qp, Status};
///
/// // The point of the simplex that is nearest to (1, 0.5, −1).
/// let identity = [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]];
/// let solution = Qp::new(&identity, &[-1.0, -0.5, 1.0])
///     .rows(&[[1.0, 1.0, 1.0]])
///     .row_lower(&[1.0])
///     .row_upper(&[1.0])
///     .lower(&[0.0; 3])
///     .solve()?;
/// assert_eq!(solution.status, Status::Solved);
/// assert!((solution.x[0] - 0.75).abs() < 1e-12 && solution.x[2] == 0.0);
/// # Ok::<(), qp_solve::Error>(())
/// ```
///
/// The method is the dual active set of Goldfarb and Idnani (1983), inside proximal iterations if P
/// is singular. A problem without rows is solved as a [`BoundedQp`](crate::BoundedQp) is.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Qp<'a> {
    pub(crate) p: MatrixView<'a>,
    pub(crate) q: &'a [f64],
    pub(crate) constant: f64,
    pub(crate) a: Option<MatrixView<'a>>,
    pub(crate) row_lower: Option<&'a [f64]>,
    pub(crate) row_upper: Option<&'a [f64]>,
    pub(crate) lower: Option<&'a [f64]>,
    pub(crate) upper: Option<&'a [f64]>,
    pub(crate) warm_start: Option<&'a Solution>,
    pub(crate) iteration_limit: Option<usize>,
}

impl<'a> Qp<'a> {
    /// A problem without constraints. `p` is the whole symmetric matrix, not a triangle.
    pub fn new(p: impl Into<MatrixView<'a>>, q: &'a [f64]) -> Self {
        Self {
            p: p.into(),
            q,
            constant: 0.0,
            a: None,
            row_lower: None,
            row_upper: None,
            lower: None,
            upper: None,
            warm_start: None,
            iteration_limit: None,
        }
    }

    /// Sets r, which only shifts the objective.
    pub fn constant(self, r: f64) -> Self {
        Self { constant: r, ..self }
    }

    /// Sets A. It is read in place if it is row-major, and copied otherwise.
    pub fn rows(self, a: impl Into<MatrixView<'a>>) -> Self {
        Self { a: Some(a.into()), ..self }
    }

    /// Sets l; `f64::NEG_INFINITY` is no limit.
    pub fn row_lower(self, l: &'a [f64]) -> Self {
        Self { row_lower: Some(l), ..self }
    }

    /// Sets u; `f64::INFINITY` is no limit.
    pub fn row_upper(self, u: &'a [f64]) -> Self {
        Self { row_upper: Some(u), ..self }
    }

    /// Sets lb; `f64::NEG_INFINITY` is no bound.
    pub fn lower(self, lb: &'a [f64]) -> Self {
        Self { lower: Some(lb), ..self }
    }

    /// Sets ub; `f64::INFINITY` is no bound.
    pub fn upper(self, ub: &'a [f64]) -> Self {
        Self { upper: Some(ub), ..self }
    }

    /// Starts from the point and active set that solved a similar problem of the same shape.
    pub fn warm_start(self, previous: &'a Solution) -> Self {
        Self { warm_start: Some(previous), ..self }
    }

    /// Stops once the active set has changed this often. The step under way is completed first.
    ///
    /// The default, 1000 plus 50 for each variable and row, is there only to rule out a hang.
    pub fn iteration_limit(self, limit: usize) -> Self {
        Self { iteration_limit: Some(limit), ..self }
    }

    /// Solves the problem, on the calling thread.
    pub fn solve(&self) -> Result<Solution> {
        Solver::new(self)?.solve()
    }
}
