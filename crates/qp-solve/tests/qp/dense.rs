//! A problem that owns its data, and plain checks of what is claimed about it.

use faer::{ColRef, Mat};
use qp_solve::{Certificate, Qp, Solution, Status};

pub const INFINITY: f64 = f64::INFINITY;

/// The checks are for data of about unit size, so they can be absolute.
const ALLOWED: f64 = 1e-7;

#[derive(Clone, Debug)]
pub struct Dense {
    pub p: Mat<f64>,
    pub q: Vec<f64>,
    pub a: Mat<f64>,
    /// The limits of the variables, and then of the rows.
    pub lower: Vec<f64>,
    pub upper: Vec<f64>,
}

pub fn times(matrix: faer::MatRef<f64>, vector: &[f64]) -> Vec<f64> {
    matrix.row_iter().map(|row| row.iter().zip(vector).map(|(a, b)| a * b).sum()).collect()
}

pub fn dot(left: &[f64], right: &[f64]) -> f64 {
    left.iter().zip(right).map(|(a, b)| a * b).sum()
}

pub fn largest(values: &[f64]) -> f64 {
    ColRef::from_slice(values).norm_max()
}

#[track_caller]
pub fn assert_close(found: &[f64], expected: &[f64], allowed: f64) {
    let close = found.iter().zip(expected).all(|(a, b)| (a - b).abs() <= allowed * (1.0 + b.abs()));
    assert!(close && found.len() == expected.len(), "{found:?} is not {expected:?}");
}

impl Dense {
    pub fn qp(&self) -> Qp<'_> {
        let ((lb, l), (ub, u)) =
            (self.lower.split_at(self.q.len()), self.upper.split_at(self.q.len()));
        Qp::new(&self.p, &self.q).rows(&self.a).row_lower(l).row_upper(u).lower(lb).upper(ub)
    }

    pub fn solve(&self) -> Solution {
        self.qp().solve().unwrap()
    }

    /// The variables, and then the rows.
    pub fn values(&self, x: &[f64]) -> Vec<f64> {
        [x, &times(self.a.as_ref(), x)].concat()
    }

    pub fn objective(&self, x: &[f64]) -> f64 {
        0.5 * dot(&times(self.p.as_ref(), x), x) + dot(&self.q, x)
    }

    pub fn violation(&self, x: &[f64]) -> f64 {
        let values = self.values(x).into_iter().enumerate();
        values
            .map(|(i, value)| (self.lower[i] - value).max(value - self.upper[i]))
            .fold(0.0, f64::max)
    }

    fn limit(&self, index: usize, weight: f64) -> f64 {
        if weight > 0.0 { self.upper[index] } else { self.lower[index] }
    }

    /// Aᵀ`rows` + `bounds`.
    fn combine(&self, rows: &[f64], bounds: &[f64]) -> Vec<f64> {
        times(self.a.transpose(), rows).iter().zip(bounds).map(|(a, b)| a + b).collect()
    }

    /// Asserts that the verdict is one of the three, and that its proof holds.
    #[track_caller]
    pub fn check(&self, solution: &Solution) {
        match (solution.status, &solution.certificate) {
            (Status::Solved, None) => self.check_optimal(solution),
            (Status::Infeasible, Some(Certificate::Contradiction { rows, bounds })) => {
                self.check_contradiction(rows, bounds);
            }
            (Status::Unbounded, Some(Certificate::Ray(ray))) => self.check_ray(&solution.x, ray),
            _ => panic!("no verdict: {:?} with {:?}", solution.status, solution.residuals),
        }
    }

    fn check_optimal(&self, solution: &Solution) {
        let Solution { x, row_multipliers: y, bound_multipliers: z, .. } = solution;
        let reach = 1.0 + largest(x);
        assert!(self.violation(x) <= ALLOWED * reach, "violation {}", self.violation(x));
        let (curvature, normals) = (times(self.p.as_ref(), x), self.combine(y, z));
        let force = 1.0 + largest(&curvature) + 1e-3 * (largest(y) + reach);
        for j in 0..x.len() {
            let slope = curvature[j] + self.q[j] + normals[j];
            assert!(slope.abs() <= ALLOWED * force, "slope {slope}");
            assert!(self.lower[j] <= x[j] && x[j] <= self.upper[j]);
            assert!(z[j] == 0.0 || x[j] == self.limit(j, z[j]), "a bound is not met exactly");
        }
        for (index, (value, &weight)) in self.values(x).iter().zip(z.iter().chain(y)).enumerate() {
            assert!(weight == 0.0 || (value - self.limit(index, weight)).abs() <= ALLOWED * reach);
        }
        let limits = z.iter().chain(y).enumerate().filter(|(_, weight)| **weight != 0.0);
        let support: f64 = limits.map(|(index, &weight)| weight * self.limit(index, weight)).sum();
        let dual_objective = -0.5 * dot(&curvature, x) - support;
        assert_close(&[solution.objective, dual_objective], &[self.objective(x); 2], 1e-5);
    }

    fn check_contradiction(&self, rows: &[f64], bounds: &[f64]) {
        let weights = [bounds, rows].concat();
        assert!(largest(&self.combine(rows, bounds)) <= 1e-9 * largest(&weights));
        let used = weights.iter().enumerate().filter(|(_, weight)| **weight != 0.0);
        assert!(used.map(|(index, &weight)| weight * self.limit(index, weight)).sum::<f64>() < 0.0);
    }

    fn check_ray(&self, x: &[f64], ray: &[f64]) {
        let allowed = 1e-9 * largest(ray);
        assert!(self.violation(x) <= ALLOWED * (1.0 + largest(x)));
        assert!(dot(&self.q, ray) < 0.0 && largest(&times(self.p.as_ref(), ray)) <= allowed);
        for (index, &rate) in self.values(ray).iter().enumerate() {
            assert!(rate.abs() <= allowed || self.limit(index, rate).is_infinite());
        }
    }
}
