//! Problems whose only constraints are bounds.

mod face;
mod search;

pub(crate) use face::{CholeskyFace, Face};
pub(crate) use search::Search;

use crate::audit::audit;
use crate::dual::check_semidefinite;
use crate::error::check_vector;
use crate::kernels::add_scaled;
use crate::problem::Problem;
use crate::solver::first_point;
use crate::{MatrixView, Qp, Result, Solution, Solver, Status};

/// Sweeps of coordinate descent that guess the active set when no start is given.
const GUESSING_SWEEPS: usize = 4;

/// Minimises ½xᵀPx + qᵀx subject to `lower` ≤ x ≤ `upper`, from any starting point.
///
/// It suits a sequence of similar problems, such as the steps of a projected Newton method: from a
/// good start it factors only the block of P that belongs to the free variables, once.
///
/// ```
/// use qp_solve::BoundedQp;
///
/// let problem = BoundedQp::new(&[[2.0, 1.0], [1.0, 4.0]], &[1.0, -4.0]).lower(&[0.0, 0.0]);
/// assert_eq!(problem.start(&[0.0, 0.9]).solve()?.x, [0.0, 1.0]);
/// # Ok::<(), qp_solve::Error>(())
/// ```
///
/// The method is block principal pivoting (Júdice and Pires, 1994). Lawson and Hanson's descent
/// takes over if that stops making progress, and the general method of [`Qp`] if P is singular in
/// a way that matters.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct BoundedQp<'a> {
    qp: Qp<'a>,
    start: Option<&'a [f64]>,
}

impl<'a> BoundedQp<'a> {
    /// A problem without bounds. `p` is the whole symmetric matrix, not a triangle.
    pub fn new(p: impl Into<MatrixView<'a>>, q: &'a [f64]) -> Self {
        Self { qp: Qp::new(p, q), start: None }
    }

    /// Sets the lower bounds; `f64::NEG_INFINITY` is none.
    pub fn lower(self, lower: &'a [f64]) -> Self {
        Self { qp: self.qp.lower(lower), ..self }
    }

    /// Sets the upper bounds; `f64::INFINITY` is none.
    pub fn upper(self, upper: &'a [f64]) -> Self {
        Self { qp: self.qp.upper(upper), ..self }
    }

    /// Starts from the guess that the variables on or past a bound in `x` end on it.
    ///
    /// The caller then vouches that P is semidefinite: negative curvature among variables that
    /// stay on their bounds goes unseen, since finding it would cost several times the solve.
    pub fn start(self, x: &'a [f64]) -> Self {
        Self { start: Some(x), ..self }
    }

    /// Solves the problem, on the calling thread.
    pub fn solve(&self) -> Result<Solution> {
        let mut solver = Solver::new(&self.qp)?;
        if let Some(x) = self.start {
            check_vector("start", x, self.qp.q.len(), f64::is_finite)?;
        }
        solver.solve_from(self.start, self.start.is_none())
    }
}

/// Solves a problem without rows, or returns `None` to leave it to the general method.
pub(crate) fn solve(
    problem: &Problem,
    start: Option<&[f64]>,
    check_convexity: bool,
    iteration_limit: usize,
) -> Option<Solution> {
    let limits = &problem.limits;
    let start = start.map_or_else(|| guess(problem), <[f64]>::to_vec);
    let capacity = if check_convexity { problem.size() } else { 0 };
    let face = CholeskyFace::new(&problem.hessian, problem.q, capacity);
    let mut search = Search::new(face, limits, start, iteration_limit);
    let finished = search.run();
    let Search { x, face, iterations, .. } = search;
    if check_convexity && !face.completes() && check_semidefinite(&problem.hessian).is_err() {
        return None;
    }
    let mut multipliers = problem.gradient(&x);
    for (j, entry) in multipliers.iter_mut().enumerate() {
        *entry = if x[j] == limits.towards(j, -*entry) { -*entry } else { 0.0 };
    }
    let solution = audit(problem, x, multipliers, iterations);
    match solution.status {
        Status::Solved => Some(solution),
        _ => (!finished).then_some(Solution { status: Status::IterationLimit, ..solution }),
    }
}

/// A point whose active set is nearly right if P is well conditioned, for the price of a few Px.
fn guess(problem: &Problem) -> Vec<f64> {
    let mut x = first_point(problem, None);
    let mut gradient = problem.gradient(&x);
    for j in (0..GUESSING_SWEEPS).flat_map(|_| 0..problem.size()) {
        let column = problem.hessian.columns().column(j);
        let moved = problem.limits.clamp(j, x[j] - gradient[j] / column[j]);
        if column[j] > 0.0 && moved != x[j] {
            add_scaled(moved - x[j], column, &mut gradient);
            x[j] = moved;
        }
    }
    x
}
