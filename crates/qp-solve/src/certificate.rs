//! Proofs that a problem has no solution, and their checks against the original data.

use crate::kernels::{add_product, dot, largest};
use crate::problem::Problem;
use crate::{Constraint, tolerance};

/// A proof that a problem has no solution, which a few lines of arithmetic can check.
#[derive(Clone, Debug, PartialEq)]
pub enum Certificate {
    /// This constraint's lower limit is above its upper one.
    CrossedLimits(Constraint),
    /// Weights with Aᵀ`rows` + `bounds` = 0, whose sum of weight × limit is negative. A positive
    /// weight takes the upper limit, and a negative one the lower. Any feasible x would give 0 < 0.
    Contradiction {
        /// One weight for each row of A.
        rows: Vec<f64>,
        /// One weight for each variable.
        bounds: Vec<f64>,
    },
    /// A direction d with Pd = 0 and qᵀd < 0 that no constraint blocks.
    Ray(Vec<f64>),
}

impl Certificate {
    /// The certificate that these weights of all constraints make, if they make one.
    pub(crate) fn contradiction(problem: &Problem, mut weights: Vec<f64>) -> Option<Self> {
        remove_noise(&mut weights, &problem.scaling.norms);
        let (mut sums, mut sizes) = (vec![0.0; problem.size()], vec![0.0; problem.size()]);
        problem.add_normals(&weights, &mut sums);
        problem.add_normal_sizes(&weights, &mut sizes);
        let vanishes =
            |(sum, size): (&f64, f64)| sum.abs() <= tolerance::CERTIFICATE_RESIDUAL * size;
        let (total, size) = weighted_limits(problem, &weights);
        let holds =
            sums.iter().zip(sizes).all(vanishes) && total < -tolerance::CERTIFICATE_MARGIN * size;
        holds.then(|| Self::Contradiction {
            rows: weights.split_off(problem.size()),
            bounds: weights,
        })
    }

    /// The certificate that this direction makes, if it makes one.
    pub(crate) fn ray(problem: &Problem, mut direction: Vec<f64>) -> Option<Self> {
        remove_noise(&mut direction, &problem.scaling.scales);
        let slope_size: f64 = problem.q.iter().zip(&direction).map(|(q, d)| (q * d).abs()).sum();
        let falls = dot(problem.q, &direction) < -tolerance::RAY_SLOPE * slope_size;
        let holds = falls && is_flat(problem, &direction) && is_unblocked(problem, &direction);
        holds.then_some(Self::Ray(direction))
    }
}

/// The sum of weight × limit, and of its terms' magnitudes.
pub(crate) fn weighted_limits(problem: &Problem, weights: &[f64]) -> (f64, f64) {
    let used = weights.iter().enumerate().filter(|(_, weight)| **weight != 0.0);
    let terms = used.map(|(index, &weight)| weight * problem.limits.towards(index, weight));
    terms.fold((0.0, 0.0), |(total, size), term| (total + term, size + term.abs()))
}

/// Zeroes the entries that are rounding beside the others. The checks are entry by entry, so that
/// no choice of units can fool them, and a stray 1e-17 would fail them.
fn remove_noise(values: &mut [f64], scales: &[f64]) {
    let noise =
        tolerance::DEPENDENT * largest(values.iter().zip(scales).map(|(v, scale)| v * scale));
    for (value, scale) in values.iter_mut().zip(scales) {
        if value.abs() * scale < noise {
            *value = 0.0;
        }
    }
}

fn is_flat(problem: &Problem, direction: &[f64]) -> bool {
    let (hessian, mut bend) = (&problem.hessian, vec![0.0; direction.len()]);
    add_product(hessian.columns(), direction, &mut bend);
    let weight = hessian.weigh(direction);
    let allowed = tolerance::CERTIFICATE_RESIDUAL * weight;
    dot(&bend, direction) <= tolerance::ROUNDING * weight * weight
        && bend.iter().zip(&hessian.roots).all(|(bend, root)| bend.abs() <= allowed * root)
}

fn is_unblocked(problem: &Problem, direction: &[f64]) -> bool {
    let mut rates = Vec::new();
    problem.evaluate(direction, &mut rates);
    rates.iter().enumerate().all(|(index, &rate)| {
        let size = || problem.constraint_size(index, 0.0, direction, 0.0);
        problem.limits.towards(index, rate).is_infinite()
            || rate.abs() <= tolerance::CERTIFICATE_RESIDUAL * size()
    })
}
