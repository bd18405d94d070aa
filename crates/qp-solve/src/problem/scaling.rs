//! Units in which the variables of a problem are comparable.
//!
//! The data are never rescaled. The scales only say which of two entries is the larger, and what
//! is small enough to be rounding.

use super::Problem;
use super::balance::{Balance, balance};
use super::rows::EMPTY_NORM;
use crate::kernels::largest;
use crate::tolerance;

/// What one unit of each variable weighs, and what follows from that.
#[derive(Default)]
pub(crate) struct Scaling {
    /// Never below √P[j, j]. A variable times its scale is in units of √objective.
    pub scales: Vec<f64>,
    pub inverse_scales: Vec<f64>,
    /// The length of each constraint's normal, in scaled variables.
    pub norms: Vec<f64>,
    /// The largest entry of q, in scaled variables.
    pub pull: f64,
    /// A scaled x smaller than this is zero as far as the data can tell.
    pub least_magnitude: f64,
    /// Entries of x far beyond every limit must not excuse violations among the others.
    most_magnitude: f64,
}

impl Scaling {
    pub fn new(problem: &Problem, scales: Vec<f64>) -> Self {
        let inverse_scales: Vec<f64> = scales.iter().map(|scale| scale.recip()).collect();
        let mut norms = Vec::with_capacity(problem.limits.len());
        norms.extend_from_slice(&inverse_scales);
        norms.resize(problem.limits.len(), 0.0);
        problem.rows.measure(&inverse_scales, &mut norms[problem.size()..]);
        let pull = largest(problem.q.iter().zip(&inverse_scales).map(|(q, inverse)| q * inverse));

        let (mut least, mut most) = (if pull > 0.0 { pull } else { f64::INFINITY }, 0.0);
        for side in [&problem.limits.lower, &problem.limits.upper] {
            for (limit, &norm) in side.iter().zip(&norms).filter(|(limit, _)| limit.is_finite()) {
                // A limit that is tiny beside both 1 and the pull stands for zero.
                if limit.abs() > tolerance::TARGET * (pull * norm).min(1.0) && norm > EMPTY_NORM {
                    let distance = limit.abs() / norm;
                    (least, most) = (least.min(distance), distance.max(most));
                }
            }
        }
        let least_magnitude = if least.is_finite() { least } else { 0.0 };
        let most_magnitude = if most > 0.0 { most / tolerance::SPILL } else { f64::INFINITY };
        Self { scales, inverse_scales, norms, pull, least_magnitude, most_magnitude }
    }

    /// Scales that go by all the data, for when P's diagonal is no guide.
    pub fn balanced(problem: &Problem) -> Self {
        let Balance { scales, groups } = balance(problem);
        let Self { mut scales, norms, .. } = Self::new(problem, scales);
        let (limits, roots) = (&problem.limits, &problem.hessian.roots);

        let mut samples = vec![Samples::default(); groups.iter().max().map_or(0, |last| last + 1)];
        for (j, (&group, scale)) in groups.iter().zip(&scales).enumerate() {
            samples[group].slopes.add(problem.q[j] / scale);
            samples[group].roots.add(roots[j] / scale);
        }
        for (index, &norm) in norms.iter().enumerate() {
            let Some(variable) = problem.first_variable(index) else { continue };
            let group = &mut samples[groups[variable]];
            group.distances.add(limits.lower[index] / norm);
            group.distances.add(limits.upper[index] / norm);
            group.forced = group.forced.max(limits.clamp(index, 0.0).abs() / norm);
        }

        // A group without cost has no unit of its own, so its x is made as large as another's.
        let sizes: Vec<_> = samples.iter_mut().map(Samples::unit_and_distance).collect();
        let reach = sizes.iter().find_map(|&(unit, distance)| Some(unit? * distance));
        for ((scale, &group), &root) in scales.iter_mut().zip(&groups).zip(roots) {
            let (unit, distance) = sizes[group];
            *scale = root.max(*scale * unit.unwrap_or(reach.unwrap_or(1.0) / distance));
        }
        Self::new(problem, scales)
    }

    /// The largest entry of `x` in scaled variables.
    pub fn largest(&self, x: &[f64]) -> f64 {
        largest(x.iter().zip(&self.scales).map(|(value, scale)| value * scale))
    }

    /// Whether `x` is so far beyond every limit that its rounding could hide a contradiction.
    pub fn dwarfs_the_limits(&self, x: &[f64]) -> bool {
        self.largest(x) > self.most_magnitude
    }

    /// The size against which the rounding in `x` is judged.
    pub fn magnitude(&self, x: &[f64]) -> f64 {
        self.largest(x).max(self.least_magnitude).min(self.most_magnitude)
    }
}

/// The sizes met in one group of balanced variables.
#[derive(Clone, Default)]
struct Samples {
    slopes: Magnitudes,
    roots: Magnitudes,
    /// Of the limits from the origin.
    distances: Magnitudes,
    /// The distance of the farthest limit that excludes the origin.
    forced: f64,
}

impl Samples {
    /// The square root of a typical curvature, and how large x is likely to be.
    fn unit_and_distance(&mut self) -> (Option<f64>, f64) {
        let (slope, root) = (self.slopes.median(), self.roots.median());
        let limited = self.distances.median().map(|typical| typical.max(self.forced));
        let unconstrained = slope.zip(root).map(|(slope, root)| slope / (root * root));
        let distance = limited.or(unconstrained).unwrap_or(1.0);
        // The curvature that would put the unconstrained minimum as far out as the limits are.
        let implied = slope.map(|slope| (slope / distance).sqrt());
        (implied.into_iter().chain(root).reduce(f64::max), distance)
    }
}

/// Magnitudes that are neither zero nor infinite.
#[derive(Clone, Default)]
pub(super) struct Magnitudes(Vec<f64>);

impl Magnitudes {
    pub fn add(&mut self, value: f64) {
        self.0.extend(value.is_normal().then_some(value.abs()));
    }

    pub fn median(&mut self) -> Option<f64> {
        let middle = self.0.len().checked_sub(1)? / 2;
        Some(*self.0.select_nth_unstable_by_key(middle, |value| value.to_bits()).1)
    }
}
