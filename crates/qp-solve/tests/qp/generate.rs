//! Random problems whose verdict is known by construction.

use faer::Mat;
use proptest::prelude::ProptestConfig;
use proptest::test_runner::RngSeed;
use qp_solve::Solution;
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

use crate::dense::{Dense, INFINITY, dot, times};

/// The same cases on every run. `PROPTEST_CASES` asks for more than the usual 256.
pub fn seeded() -> ProptestConfig {
    ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        max_shrink_iters: 0,
        ..Default::default()
    }
}

pub struct Generator {
    pub random: ChaCha8Rng,
    /// Small whole numbers make ties, and so degenerate vertices.
    whole: bool,
    density: f64,
    is_ill_conditioned: bool,
}

impl Generator {
    pub fn new(seed: u64) -> Self {
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        let density = [1.0, 1.0, 0.5, 0.1][random.random_range(0..4)];
        Self { whole: random.random_bool(0.4), density, random, is_ill_conditioned: false }
    }

    /// Makes P nearly singular, or tiny beside q, or graded across the variables.
    pub fn ill_conditioned(self) -> Self {
        Self { is_ill_conditioned: true, ..self }
    }

    pub fn number(&mut self) -> f64 {
        let number: f64 = self.random.random_range(-2.0..2.0);
        if self.whole { number.round() } else { number }
    }

    pub fn vector(&mut self, length: usize) -> Vec<f64> {
        (0..length).map(|_| self.number()).collect()
    }

    pub fn matrix(&mut self, rows: usize, columns: usize) -> Mat<f64> {
        let density = self.density.max(1.5 / columns as f64).min(1.0);
        Mat::from_fn(rows, columns, |_, _| {
            if self.random.random_bool(density) { self.number() } else { 0.0 }
        })
    }

    /// Powers of ten, with exponents up to `decades` either way.
    pub fn scales(&mut self, length: usize, decades: f64) -> Vec<f64> {
        (0..length).map(|_| 10f64.powf(decades * self.random.random_range(-1.0..1.0))).collect()
    }

    /// A problem with no limits yet. P is definite, singular or zero; some rows repeat others.
    fn unlimited(&mut self, most_variables: usize, most_rows: usize) -> Dense {
        let size = self.random.random_range(1..=most_variables);
        let rows = self.random.random_range(0..=most_rows.min(3 * size));
        let rank = self.random.random_range(0..=size);
        let root = self.matrix(rank, size);
        let ridge = if self.random.random_bool(0.4) { 0.1 } else { 0.0 };
        let mut p = root.transpose() * &root + ridge * Mat::<f64>::identity(size, size);
        if self.is_ill_conditioned {
            let mut small = |decades: f64| 10f64.powf(-decades * self.random.random::<f64>());
            let (ridge, whole, spread) = (small(16.0), small(14.0), 8.0 * small(1.0));
            let grades: Vec<f64> = (0..size).map(|_| small(spread)).collect();
            let cell =
                |i, j| whole * (grades[i] * grades[j]) * (p[(i, j)] + ridge * f64::from(i == j));
            p = Mat::from_fn(size, size, cell);
        }
        let mut a = self.matrix(rows, size);
        for row in 1..rows {
            if self.random.random_bool(0.1) {
                let copy = self.number() * a.row(self.random.random_range(0..row));
                a.row_mut(row).copy_from(copy);
            }
        }
        let (lower, upper) = (vec![-INFINITY; size + rows], vec![INFINITY; size + rows]);
        Dense { p, q: self.vector(size), a, lower, upper }
    }

    /// Sets limits that hold at `x`, many with equality, and returns multipliers that fit them.
    fn limit_around(&mut self, problem: &mut Dense, x: &[f64]) -> Vec<f64> {
        let (equalities, tight) =
            (self.random.random_range(-0.2..0.3), self.random.random::<f64>());
        let values = problem.values(x);
        let set = |(index, value): (usize, f64)| {
            if self.random.random::<f64>() < equalities {
                (problem.lower[index], problem.upper[index]) = (value, value);
                return self.number();
            }
            let mut slack = || match self.random.random::<f64>() {
                draw if draw < 0.4 * tight => 0.0,
                draw if draw < 0.6 => self.number().abs(),
                _ => INFINITY,
            };
            let (below, above) = (slack(), slack());
            (problem.lower[index], problem.upper[index]) = (value - below, value + above);
            self.number().max(0.0) * (f64::from(above == 0.0) - f64::from(below == 0.0))
        };
        values.into_iter().enumerate().map(set).collect()
    }

    /// A problem and one of its minimisers.
    pub fn solvable(&mut self, most_variables: usize, most_rows: usize) -> (Dense, Vec<f64>) {
        let mut problem = self.unlimited(most_variables, most_rows);
        let x = self.vector(problem.q.len());
        let multipliers = self.limit_around(&mut problem, &x);
        let curvature = times(problem.p.as_ref(), &x);
        let normals = times(problem.a.transpose(), &multipliers[x.len()..]);
        problem.q = (0..x.len()).map(|j| -curvature[j] - normals[j] - multipliers[j]).collect();
        (problem, x)
    }

    /// A problem that has a feasible point, and may be unbounded.
    pub fn feasible(&mut self, most_variables: usize, most_rows: usize) -> Dense {
        let mut problem = self.unlimited(most_variables, most_rows);
        let x = self.vector(problem.q.len());
        self.limit_around(&mut problem, &x);
        problem
    }

    /// A problem whose last row contradicts a combination of its other constraints.
    pub fn infeasible(&mut self, most_variables: usize, most_rows: usize) -> Dense {
        let mut problem = self.unlimited(most_variables, most_rows);
        let (rows, size) = problem.a.shape();
        let x = self.vector(size);
        let weights = self.limit_around(&mut problem, &x);
        let combined = times(problem.a.transpose(), &weights[size..]);
        let normal: Vec<f64> =
            combined.iter().zip(&weights).map(|(row, bound)| row + bound).collect();
        problem.a.resize_with(rows + 1, size, |_, j| normal[j]);
        problem.lower.push(dot(&normal, &x) + 10f64.powf(self.random.random_range(-3.0..1.0)));
        problem.upper.push(INFINITY);
        problem
    }
}

/// A change of the units of every variable, every row and the objective.
pub struct Units {
    pub variables: Vec<f64>,
    pub rows: Vec<f64>,
    pub objective: f64,
}

impl Units {
    pub fn apply(&self, problem: &Dense) -> Dense {
        let Self { variables, rows, objective } = self;
        let (count, size) = problem.a.shape();
        let factors: Vec<f64> =
            variables.iter().map(|unit| unit.recip()).chain(rows.clone()).collect();
        let scale = |limits: &[f64]| limits.iter().zip(&factors).map(|(a, b)| a * b).collect();
        Dense {
            p: Mat::from_fn(size, size, |i, j| {
                objective * problem.p[(i, j)] * (variables[i] * variables[j])
            }),
            q: (0..size).map(|j| objective * problem.q[j] * variables[j]).collect(),
            a: Mat::from_fn(count, size, |i, j| rows[i] * problem.a[(i, j)] * variables[j]),
            lower: scale(&problem.lower),
            upper: scale(&problem.upper),
        }
    }

    /// A minimiser in the new units, in the old ones.
    pub fn undo(&self, solution: &Solution) -> Vec<f64> {
        solution.x.iter().zip(&self.variables).map(|(x, unit)| x * unit).collect()
    }
}
