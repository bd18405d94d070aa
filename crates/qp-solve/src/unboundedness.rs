//! The test for an objective that falls for ever.
//!
//! Watching the iterates run away proves nothing, and rounding grows with them. Two projections,
//! each a strictly convex problem, settle the question at the data's own scale.

use faer::Mat;

use crate::audit::audit;
use crate::dual::{DualMethod, Rounds};
use crate::problem::Problem;
use crate::solver::{default_iteration_limit, first_point};
use crate::{Certificate, Qp, Result, Solution, Status};

/// The verdict on a problem that has a ray: unbounded, unless it is infeasible too.
pub(crate) fn judge_ray(problem: &Problem) -> Result<Option<Solution>> {
    let Some(ray) = find_ray(problem)? else { return Ok(None) };
    let (limits, origin) = (&problem.limits, vec![0.0; problem.size()]);
    let rows = problem.rows.transposed().as_matrix().transpose();
    let nearest = project(problem, &origin, rows, &limits.lower, &limits.upper)?;
    let certificate =
        if nearest.status == Status::Solved { Some(ray) } else { nearest.certificate };
    let solution = audit(problem, nearest.x, vec![0.0; limits.len()], 0);
    Ok(certificate.map(|certificate| solution.proven(certificate)))
}

/// Projects −q on the directions that have no curvature and that no constraint blocks.
fn find_ray(problem: &Problem) -> Result<Option<Certificate>> {
    let (hessian, count) = (&problem.hessian, problem.row_count());
    let curved: Vec<usize> = (0..problem.size()).filter(|&j| hessian.roots[j] > 0.0).collect();
    let normals =
        Mat::from_fn(problem.size(), count + curved.len(), |j, row| match row.checked_sub(count) {
            None => problem.rows.transposed().column(row)[j],
            Some(position) => hessian.columns().column(curved[position])[j],
        });
    let [lower, upper] = [&problem.limits.lower, &problem.limits.upper].map(|side| {
        let through_origin = side.iter().map(|&limit| if limit.is_finite() { 0.0 } else { limit });
        through_origin.chain(curved.iter().map(|_| 0.0)).collect::<Vec<f64>>()
    });
    let steepest = project(problem, problem.q, normals.transpose(), &lower, &upper)?;
    Ok(Certificate::ray(problem, steepest.x))
}

/// Minimises half the squared scaled length plus qᵀx, within limits on the variables and `rows`.
fn project(
    problem: &Problem,
    q: &[f64],
    rows: faer::MatRef<f64>,
    lower: &[f64],
    upper: &[f64],
) -> Result<Solution> {
    let (size, scales) = (problem.size(), &problem.scaling.scales);
    let p = Mat::from_fn(size, size, |i, j| if i == j { scales[j] * scales[j] } else { 0.0 });
    let ((lb, l), (ub, u)) = (lower.split_at(size), upper.split_at(size));
    let projection =
        Problem::new(&Qp::new(&p, q).rows(rows).row_lower(l).row_upper(u).lower(lb).upper(ub))?;
    let mut method = DualMethod::new(&projection, first_point(&projection, None), 0.0)?;
    method.solve(&projection, default_iteration_limit(lower.len()), Rounds::Plain)
}
