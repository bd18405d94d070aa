use faer::Mat;
use faer::linalg::solvers::{PartialPivLu, SolveCore};
use proptest::prelude::*;
use rbf_core::ridge::{Problem, Readout, Ridge};
use rbf_core::{Basis, Error, Matrix, MatrixView, Observation, Units};

use crate::data::*;

const PENALTIES: [f64; 4] = [0.001, 0.1, 1.0, 30.0];

struct Case {
    features: Matrix,
    targets: Matrix,
    kernel: Option<Matrix>,
    observations: Vec<Observation>,
}

impl Case {
    /// One target with a signal and one without; uneven weights, some zero; some real repeats.
    fn new(rows: usize, units: usize, with_kernel: bool, seed: u64) -> Self {
        let (x, centres) = (uniform(rows, 2, seed), uniform(units, 2, seed / 2));
        let units = Units::new(Basis::Matern32, &centres, 0.7).unwrap();
        let noise = uniform(rows, 1, !seed).into_row_major();
        let targets = surface(&x).into_iter().zip(noise).flat_map(<[f64; 2]>::from).collect();
        let observe = |row| Observation {
            row,
            weight: [1.0, 0.3, 2.0, 0.0, 3.0][row % 5],
            repeats: [1.0, 1.0, 3.0][row % 3],
        };
        Self {
            features: units.values(&x).unwrap(),
            targets: Matrix::from_row_major(targets, 2).unwrap(),
            kernel: with_kernel.then(|| units.values(&centres).unwrap()),
            observations: (0..rows).map(observe).collect(),
        }
    }

    fn fit(&self, ridge: Ridge) -> rbf_core::Result<Readout> {
        Ridge { reported_rows: usize::MAX, ..ridge }.fit(Problem {
            features: &MatrixView::from(&self.features),
            targets: &MatrixView::from(&self.targets),
            observations: &self.observations,
            centre_kernel: self.kernel.as_ref(),
        })
    }

    /// Solves the normal equations without one repeat of a row, for its residuals and variance.
    fn refit_without(&self, left_out: usize, penalty: f64) -> (Vec<f64>, f64) {
        let units = self.features.columns();
        let design = |row: usize, j: usize| if j < units { self.features[row][j] } else { 1.0 };
        let total = |term: &dyn Fn(usize) -> f64| -> f64 {
            let kept = |seen: &Observation| 1.0 - f64::from(seen.row == left_out) / seen.repeats;
            self.observations.iter().map(|seen| seen.weight * kept(seen) * term(seen.row)).sum()
        };
        let normal = Mat::from_fn(units + 1, units + 1, |i, j| {
            let roughness = match &self.kernel {
                _ if i == units || j == units => 0.0,
                Some(kernel) => kernel[i][j] + 1e-5 * f64::from(i == j),
                None => f64::from(i == j),
            };
            total(&|row| design(row, i) * design(row, j)) + penalty * roughness
        });
        let mut solved = Mat::from_fn(units + 1, 3, |i, output| match output {
            2 => design(left_out, i),
            _ => total(&|row| design(row, i) * self.targets[row][output]),
        });
        PartialPivLu::new(normal.as_ref())
            .solve_in_place_with_conj(faer::Conj::No, solved.as_mut());
        let apply =
            |k: usize| (0..=units).map(|j| design(left_out, j) * solved[(j, k)]).sum::<f64>();
        ((0..2).map(|k| self.targets[left_out][k] - apply(k)).collect(), 1.0 + apply(2))
    }

    fn refit_error(&self, penalty: f64) -> f64 {
        let error = |seen: &Observation| {
            seen.weight * squared_distance(&self.refit_without(seen.row, penalty).0, &[0.0; 2])
        };
        self.observations.iter().map(error).sum()
    }
}

proptest! {
    #![proptest_config(cases(24))]

    #[test]
    fn leave_one_out_equals_real_refits(
        rows in 3..30usize, units in 1..14usize, with_kernel: bool, tried in 1..=4usize, seed: u64,
    ) {
        let (case, penalties) = (Case::new(rows, units, with_kernel, seed), &PENALTIES[..tried]);
        let readout = case.fit(Ridge { penalties, ..Ridge::default() }).unwrap();
        for row in 0..rows {
            let (residuals, variance) = case.refit_without(row, readout.penalties[0]);
            assert_close(&readout.residuals[row], &residuals, 1e-5);
            assert_close(&readout.variances[row], &[variance; 2], 1e-5);
        }
        let least = penalties.iter().map(|&penalty| case.refit_error(penalty)).fold(f64::MAX, f64::min);
        assert_close(&[readout.error], &[least], 1e-5);
    }
}

#[test]
fn many_tiles_and_units_still_equal_real_refits() {
    let case = Case::new(1300, 140, true, 1);
    let readout = case.fit(Ridge { judged_rows: 700, ..Ridge::default() }).unwrap();
    let unfitted = 1298;
    for row in [0, unfitted] {
        let (residuals, _) = case.refit_without(row, readout.penalties[0]);
        assert_close(&readout.residuals[row], &residuals, 1e-6);
    }
    let terms = case.features[unfitted].iter().zip(&readout.weights[0]).map(|(a, b)| a * b);
    let residual = case.targets[unfitted][0] - readout.intercepts[0] - terms.sum::<f64>();
    assert_close(&[residual], &readout.residuals[unfitted][..1], 1e-9);
}

#[test]
fn separate_outputs_shrink_noise_more_than_signal() {
    let ridge = Ridge { separate_outputs: true, ..Ridge::default() };
    let penalties = Case::new(200, 20, true, 1).fit(ridge).unwrap().penalties;
    assert!(penalties[1] > 10.0 * penalties[0], "{penalties:?}");
}

#[test]
fn unusable_problems_are_errors() {
    let mut case = Case::new(10, 3, false, 1);
    for penalties in [&[][..], &[0.0], &[1.0, f64::NAN]] {
        let error = case.fit(Ridge { penalties, ..Ridge::default() }).unwrap_err();
        assert!(matches!(error, Error::Setting { .. }), "{error}");
    }
    case.targets[0][1] = f64::NAN;
    assert!(matches!(case.fit(Ridge::default()), Err(Error::Numerical(_))));
    case.observations[0].row = 10;
    assert!(matches!(case.fit(Ridge::default()), Err(Error::Setting { .. })));
}
