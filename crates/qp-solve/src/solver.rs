//! The choice of method, and what is kept from one solve to the next.

use crate::audit::audit;
use crate::dual::{DualMethod, Rounds};
use crate::error::check_vector;
use crate::problem::Problem;
use crate::{
    Certificate, MatrixView, Qp, Result, Solution, Status, bounded, feasibility, tolerance,
    unboundedness,
};

/// A problem that keeps its factorisations, so that rows can be added between solves.
///
/// ```
/// use qp_solve::{Qp, Solver};
///
/// let mut solver = Solver::new(&Qp::new(&[[1.0, 0.0], [0.0, 1.0]], &[-2.0, -2.0]))?;
/// assert_eq!(solver.solve()?.x, [2.0, 2.0]);
/// solver.add_rows(&[[1.0, 0.0]], &[f64::NEG_INFINITY], &[1.0])?;
/// assert_eq!(solver.solve()?.x, [1.0, 2.0]);
/// # Ok::<(), qp_solve::Error>(())
/// ```
pub struct Solver<'a> {
    problem: Problem<'a>,
    iteration_limit: Option<usize>,
    warm_start: Option<&'a Solution>,
    method: Option<DualMethod>,
}

impl<'a> Solver<'a> {
    /// Checks a problem's shapes and entries. Its convexity is checked by the first solve.
    pub fn new(qp: &Qp<'a>) -> Result<Self> {
        let problem = Problem::new(qp)?;
        if let Some(Solution { x, row_multipliers: y, bound_multipliers: z, .. }) = qp.warm_start {
            check_vector("the warm start's x", x, problem.size(), f64::is_finite)?;
            check_vector("the warm start's y", y, problem.row_count(), f64::is_finite)?;
            check_vector("the warm start's z", z, problem.size(), f64::is_finite)?;
        }
        let Qp { iteration_limit, warm_start, .. } = *qp;
        Ok(Self { problem, iteration_limit, warm_start, method: None })
    }

    /// Adds the constraints `l` ≤ `a`x ≤ `u`. The next solve continues from the last one.
    pub fn add_rows<'b>(
        &mut self,
        a: impl Into<MatrixView<'b>>,
        l: &[f64],
        u: &[f64],
    ) -> Result<()> {
        self.problem.add_rows(a.into(), l, u)?;
        if let Some(method) = self.method.as_mut().filter(|method| method.is_proximal()) {
            // The proximal term depends on the scales, and those on the rows.
            self.problem.balance();
            method.reweigh(&self.problem, tolerance::PROXIMAL_WEIGHT)?;
        }
        Ok(())
    }

    /// Solves the problem as it now stands, on the calling thread.
    pub fn solve(&mut self) -> Result<Solution> {
        let start = self.warm_start.map(|previous| previous.x.as_slice());
        self.solve_from(start, true)
    }

    /// With `check_convexity` off, a problem without rows has only its free block of P factored.
    pub(crate) fn solve_from(
        &mut self,
        start: Option<&[f64]>,
        check_convexity: bool,
    ) -> Result<Solution> {
        let problem = &self.problem;
        let limit = self.iteration_limit.unwrap_or(default_iteration_limit(problem.limits.len()));
        if let Some(index) = problem.limits.find_crossed() {
            let blank =
                audit(problem, vec![0.0; problem.size()], vec![0.0; problem.limits.len()], 0);
            return Ok(blank.proven(Certificate::CrossedLimits(problem.constraint(index))));
        }
        if problem.row_count() == 0
            && let Some(solution) = bounded::solve(problem, start, check_convexity, limit)
        {
            return Ok(solution);
        }
        let method = match &mut self.method {
            Some(method) => method,
            vacant => {
                let method =
                    vacant.insert(DualMethod::new(problem, first_point(problem, start), 0.0)?);
                if let Some(Solution { bound_multipliers: z, row_multipliers: y, .. }) =
                    self.warm_start
                {
                    method.assume_active(problem, z.iter().chain(y).copied());
                }
                method
            }
        };
        let mut solution = conclude(method, problem, limit)?;
        if solution.status == Status::Inaccurate {
            solution = self.recover(solution, limit)?;
        }
        if solution.status == Status::Solved
            && self.problem.scaling.dwarfs_the_limits(&solution.x)
            && let Some(certificate) = self.hidden_contradiction()
        {
            solution = solution.proven(certificate);
        }
        if solution.status != Status::Solved {
            // An iterate that has run away is a worse start than none.
            self.method = None;
        }
        Ok(solution)
    }

    /// Asks a linear program, which P cannot lead astray, whether a far point was really feasible.
    fn hidden_contradiction(&mut self) -> Option<Certificate> {
        feasibility::find_contradiction(&self.problem).or_else(|| {
            self.problem.balance();
            // It was built on the old scales.
            self.method = None;
            feasibility::find_contradiction(&self.problem)
        })
    }

    /// Tries again with balanced scales and a proximal term, which rescue a P whose diagonal says
    /// little about the constraints. If feasibility is then still in doubt, asks a linear program.
    fn recover(&mut self, first: Solution, limit: usize) -> Result<Solution> {
        self.problem.balance();
        let (problem, start) = (&self.problem, first_point(&self.problem, None));
        let method =
            self.method.insert(DualMethod::new(problem, start, tolerance::PROXIMAL_WEIGHT)?);
        let second = conclude(method, problem, limit.saturating_sub(first.iterations))?;
        let violation = first.residuals.primal.min(second.residuals.primal);
        let best = better(first, second);
        let in_doubt = best.status == Status::Inaccurate && violation > tolerance::SOLVED;
        Ok(match in_doubt.then(|| feasibility::find_contradiction(problem)).flatten() {
            Some(certificate) => best.proven(certificate),
            None => best,
        })
    }
}

/// Runs a few rounds, and if they are not enough, rules out a ray before running more.
fn conclude(method: &mut DualMethod, problem: &Problem, limit: usize) -> Result<Solution> {
    let first = method.solve(problem, limit, Rounds::Plain)?;
    let Solution { status, iterations, .. } = first;
    match status {
        Status::Solved if !first.residuals.are_final() => {}
        Status::Inaccurate if !method.is_proximal() => {}
        Status::Inaccurate => {
            if let Some(verdict) = unboundedness::judge_ray(problem)? {
                return Ok(Solution { iterations, ..verdict });
            }
        }
        _ => return Ok(first),
    }
    let second = method.solve(problem, limit.saturating_sub(iterations), Rounds::Accelerated)?;
    Ok(better(first, second))
}

/// The better of two attempts in a row, with the iterations of both.
fn better(first: Solution, second: Solution) -> Solution {
    let iterations = first.iterations + second.iterations;
    let has_verdict = first.status == Status::Inaccurate && second.status != Status::Inaccurate;
    let is_closer = second.residuals.worst() < first.residuals.worst();
    Solution { iterations, ..if has_verdict || is_closer { second } else { first } }
}

/// Far more than any solve has been seen to need: a few changes for each constraint are usual.
pub(crate) fn default_iteration_limit(constraints: usize) -> usize {
    1000 + 50 * constraints
}

/// The point within the bounds that is nearest to `start`, or to the origin.
pub(crate) fn first_point(problem: &Problem, start: Option<&[f64]>) -> Vec<f64> {
    (0..problem.size()).map(|j| problem.limits.clamp(j, start.map_or(0.0, |x| x[j]))).collect()
}
