//! NNLS and ICLS.

use faer::Mat;
use faer::linalg::solvers::{Solve, SolveLstsq};
use proptest::prelude::*;
use qp_solve::{Icls, NnlsSolution, Status, nnls, nnls_many};

use crate::dense::{Dense, INFINITY, assert_close, dot, times};
use crate::generate::{Generator, seeded};

/// Asserts the optimality conditions, and that the reported residual is the true one.
#[track_caller]
fn check(a: &Mat<f64>, b: &[f64], solution: &NnlsSolution) {
    assert_eq!(solution.status, Status::Solved);
    let residual: Vec<f64> =
        times(a.as_ref(), &solution.x).iter().zip(b).map(|(f, b)| f - b).collect();
    let allowed = 1e-10 * (1.0 + solution.x.iter().sum::<f64>());
    assert_close(&[solution.residual_norm], &[dot(&residual, &residual).sqrt()], allowed);
    for (&x, slope) in solution.x.iter().zip(times(a.transpose(), &residual)) {
        assert!(x >= 0.0 && slope >= -allowed && (x == 0.0 || slope <= allowed), "{x} {slope}");
    }
}

/// Overlapping bumps, whose condition number passes 1e16 as they widen.
fn bumps(rows: usize, columns: usize, width: f64) -> Mat<f64> {
    let distance = |i, j| i as f64 / rows as f64 - j as f64 / columns as f64;
    Mat::from_fn(rows, columns, |i, j| (-(distance(i, j) / width).powi(2)).exp())
}

#[test]
fn a_column_that_entered_first_can_leave() {
    let solution = nnls(&[[1.0, 1.0], [2.0, 1.0]], &[2.0, 1.0]).unwrap();
    assert_eq!(solution.x[0], 0.0);
    assert_close(&[solution.x[1], solution.residual_norm], &[1.5, 0.5f64.sqrt()], 1e-14);
}

#[test]
fn wide_and_empty_problems_are_solved() {
    for (rows, columns) in [(30, 40), (1, 5), (0, 3), (3, 0), (0, 0)] {
        let mut generator = Generator::new(2);
        let (a, b) = (generator.matrix(rows, columns), generator.vector(rows));
        check(&a, &b, &nnls(&a, &b).unwrap());
    }
}

#[test]
fn exact_fits_are_found_whatever_the_condition_number() {
    for width in [0.01, 0.03, 0.05, 0.1, 0.3, 1.0] {
        let a = bumps(200, 40, width);
        let planted: Vec<f64> = (0..40).map(|j| f64::from(j % 3)).collect();
        let b = times(a.as_ref(), &planted);
        let solution = nnls(&a, &b).unwrap();
        check(&a, &b, &solution);
        assert!(solution.residual_norm < 1e-11 * dot(&b, &b).sqrt(), "{width}: {solution:?}");
    }
}

#[test]
fn the_one_shot_form_is_optimal_for_orthogonal_columns_only() {
    let identity = [[1.0, 0.0], [0.0, 1.0]];
    let orthogonal =
        Icls::new(&identity, &[2.0, -1.0], &identity, &[0.0; 2]).unwrap().one_shot().unwrap();
    assert!(orthogonal.is_optimal);
    assert_close(
        &[orthogonal.coefficients, orthogonal.multipliers].concat(),
        &[2.0, 0.0, 0.0, 1.0],
        1e-14,
    );

    // The estimate is (1, −2). With its second entry held at zero, the first falls to −1.
    let skewed = Icls::new(&[[1.0, 1.0], [0.0, 1.0]], &[-1.0, -2.0], &identity, &[0.0; 2]).unwrap();
    let one_shot = skewed.one_shot().unwrap();
    assert!(!one_shot.is_optimal);
    assert_close(&one_shot.coefficients, &[-1.0, 0.0], 1e-14);
    assert_close(&[skewed.solve().unwrap().objective], &[2.5], 1e-14);
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn nnls_is_optimal_for_every_right_hand_side(seed: u64, rows in 1..60usize, columns in 1..40usize) {
        let mut generator = Generator::new(seed);
        let (a, b) = (generator.matrix(rows, columns), generator.matrix(rows, 3));
        let solutions = nnls_many(&a, &b).unwrap();
        prop_assert_eq!(solutions.len(), 3);
        for (column, solution) in solutions.iter().enumerate() {
            check(&a, b.col_as_slice(column), solution);
        }
    }

    #[test]
    fn nnls_is_optimal_for_collinear_columns(seed: u64, rows in 5..90usize, width in 0.01..1.0) {
        let (a, b) = (bumps(rows, 30, width), Generator::new(seed).vector(rows));
        check(&a, &b, &nnls(&a, &b).unwrap());
    }

    #[test]
    fn scaling_nnls_scales_the_answer(seed: u64, rows in 1..40usize, decades in 0.0..150.0) {
        let mut generator = Generator::new(seed);
        let (a, b) = (generator.matrix(rows, 12), generator.vector(rows));
        let (columns, whole) = (generator.scales(12, decades), generator.scales(1, decades)[0]);
        let scaled_a = Mat::from_fn(rows, 12, |i, j| a[(i, j)] * columns[j]);
        let scaled_b: Vec<f64> = b.iter().map(|entry| entry * whole).collect();
        let mut solution = nnls(&scaled_a, &scaled_b).unwrap();
        solution.x.iter_mut().zip(columns).for_each(|(x, column)| *x *= column / whole);
        solution.residual_norm /= whole;
        check(&a, &b, &solution);
    }

    #[test]
    fn the_closed_form_follows_its_formula(seed: u64, active in 1..5usize) {
        let mut generator = Generator::new(seed);
        let x = generator.matrix(20, 6) + 5.0 * Mat::<f64>::identity(20, 6);
        let c = generator.matrix(5, 6) + 11.0 * Mat::<f64>::identity(5, 6);
        let (y, d) = (generator.matrix(20, 1), generator.matrix(5, 1));

        let (estimate, held) = (x.qr().solve_lstsq(&y), c.subrows(0, active));
        let spread = (x.transpose() * &x).full_piv_lu().solve(held.transpose());
        let multipliers = (held * &spread).full_piv_lu().solve(d.subrows(0, active) - held * &estimate);
        let coefficients = estimate + spread * &multipliers;

        let problem = Icls::new(&x, y.col_as_slice(0), &c, d.col_as_slice(0)).unwrap();
        let closed = problem.closed_form(&Vec::from_iter(0..active)).unwrap();
        assert_close(&closed.coefficients, coefficients.col_as_slice(0), 1e-9);
        assert_close(&closed.multipliers[..active], multipliers.col_as_slice(0), 1e-9);
        let exact = problem.solve().unwrap().x;
        let is_exact = exact.iter().zip(&closed.coefficients).all(|(a, b)| (a - b).abs() < 1e-9);
        prop_assert_eq!(closed.is_optimal, is_exact);
    }

    #[test]
    fn icls_is_optimal_for_any_rank(seed: u64, rows in 1..20usize, constraints in 0..20usize) {
        let mut generator = Generator::new(seed);
        let (x, y) = (generator.matrix(rows, 8), generator.vector(rows));
        let (c, d) = (generator.matrix(constraints, 8), generator.vector(constraints));
        let mut solution = Icls::new(&x, &y, &c, &d).unwrap().solve().unwrap();
        solution.objective -= 0.5 * dot(&y, &y);
        let q = times(x.transpose(), &y).iter().map(|entry| -entry).collect();
        let (lower, upper) = ([vec![-INFINITY; 8], d].concat(), vec![INFINITY; 8 + constraints]);
        Dense { p: x.transpose() * &x, q, a: c, lower, upper }.check(&solution);
    }
}
