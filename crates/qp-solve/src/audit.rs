//! The check of a point against the optimality conditions of the original problem.
//!
//! Every [`Solution`] is made here, so no method can call a problem solved on its own word.

use crate::kernels::{dot, largest};
use crate::problem::Problem;
use crate::{Residuals, Solution, Status, tolerance};

/// Judges `x` and the multipliers of all constraints. The status is `Solved` or `Inaccurate`.
pub(crate) fn audit(
    problem: &Problem,
    x: Vec<f64>,
    mut multipliers: Vec<f64>,
    iterations: usize,
) -> Solution {
    let mut gradient = problem.gradient(&x);
    let linear = dot(problem.q, &x);
    let quadratic = dot(&gradient, &x) - linear;
    let mut scratch = Vec::new();
    let (primal, slack) = constraint_residuals(problem, &x, &multipliers, &mut scratch);

    problem.add_normals(&multipliers, &mut gradient);
    let (dual, force) = dual_residual(problem, &x, &multipliers, &gradient, &mut scratch);
    let gap = share(
        dot(&gradient, &x),
        linear.abs() + quadratic.abs() + gap_rounding(problem, &x, linear, force),
    );

    let residuals = Residuals { primal, dual, gap: gap.max(slack) };
    let solved = residuals.worst() <= tolerance::SOLVED;
    Solution {
        status: if solved { Status::Solved } else { Status::Inaccurate },
        objective: 0.5 * quadratic + linear + problem.constant,
        row_multipliers: multipliers.split_off(x.len()),
        bound_multipliers: multipliers,
        x,
        iterations,
        residuals,
        certificate: None,
    }
}

/// The size of which the duality gap's rounding is the share `SOLVED`.
fn gap_rounding(problem: &Problem, x: &[f64], linear: f64, force: f64) -> f64 {
    let reach: f64 = x.iter().zip(&problem.scaling.scales).map(|(x, scale)| x.abs() * scale).sum();
    let mut rounding = tolerance::ROUNDING * force * reach;
    // Far enough out along a ray, the rounding in Px would excuse any slope.
    if -linear > tolerance::RAY_SLOPE * problem.scaling.pull * reach {
        rounding = rounding.min(tolerance::EXCUSED_GAP * -linear);
    }
    rounding / tolerance::SOLVED
}

/// |`error`| / `size`, where no error is 0 whatever the size, and NaN is the worst of errors.
fn share(error: f64, size: f64) -> f64 {
    match error.abs() / size {
        _ if error == 0.0 => 0.0,
        share if share.is_nan() || size.is_infinite() => f64::INFINITY,
        share => share,
    }
}

/// The worst violation, and the worst slack of a constraint that has a multiplier.
fn constraint_residuals(
    problem: &Problem,
    x: &[f64],
    multipliers: &[f64],
    values: &mut Vec<f64>,
) -> (f64, f64) {
    problem.evaluate(x, values);
    let magnitude = problem.scaling.magnitude(x);
    let raise = |worst: &mut f64, index: usize, limit: f64| {
        let distance = values[index] - limit;
        // The row is read only if a cheap overestimate is more than rounding.
        let mut residual = share(distance, problem.least_constraint_size(index, limit, magnitude));
        if residual > worst.max(tolerance::CANCELLED) {
            residual = share(distance, problem.constraint_size(index, limit, x, magnitude));
        }
        *worst = worst.max(residual);
    };
    let (mut violation, mut slack) = (0.0, 0.0);
    for (index, (&value, &multiplier)) in values.iter().zip(multipliers).enumerate() {
        let nearest = problem.limits.clamp(index, value);
        if nearest != value {
            raise(&mut violation, index, nearest);
        }
        if multiplier != 0.0 {
            raise(&mut slack, index, problem.limits.towards(index, multiplier));
        }
    }
    (violation, slack)
}

/// The worst entry of the Lagrangian's gradient, and the largest of its terms in scaled variables.
fn dual_residual(
    problem: &Problem,
    x: &[f64],
    multipliers: &[f64],
    gradient: &[f64],
    sizes: &mut Vec<f64>,
) -> (f64, f64) {
    let (scaling, weight) = (&problem.scaling, problem.hessian.weigh(x));
    let terms = problem.q.iter().zip(&problem.hessian.roots);
    sizes.clear();
    sizes.extend(terms.map(|(linear, root)| linear.abs() + root * weight));
    problem.add_normal_sizes(multipliers, sizes);
    let scaled = sizes.iter().zip(&scaling.inverse_scales).map(|(size, inverse)| size * inverse);
    let mut force = largest(scaled);
    if scaling.pull == 0.0 {
        // Without a linear term, every force can vanish at the solution, and leave no yardstick.
        force = force.max(tolerance::SPILL * scaling.largest(x));
    }
    let shares = gradient.iter().zip(&*sizes).zip(&scaling.scales);
    let shares =
        shares.map(|((&error, size), scale)| share(error, size + tolerance::SPILL * force * scale));
    (largest(shares), force)
}
