//! Input that is refused, with a message that names the place.

use proptest::prelude::*;
use qp_solve::{BoundedQp, Error, Icls, MatrixView, Qp, Solver, Status, nnls, nnls_many};

use crate::generate::{Generator, seeded};

const IDENTITY: [[f64; 2]; 2] = [[1.0, 0.0], [0.0, 1.0]];
const NAN: f64 = f64::NAN;

#[track_caller]
fn assert_refused<T>(result: Result<T, Error>, words: &str) {
    let message = result.err().expect("the input was accepted").to_string();
    assert!(message.contains(words), "{message}");
}

#[test]
fn values_that_are_not_numbers_are_located() {
    let qp = Qp::new(&IDENTITY, &[0.0; 2]);
    assert_refused(Qp::new(&[[1.0, 0.0], [NAN, 1.0]], &[0.0; 2]).solve(), "P[1, 0] is NaN");
    assert_refused(
        Qp::new(&[[f64::INFINITY, 0.0], [0.0, 1.0]], &[0.0; 2]).solve(),
        "P[0, 0] is inf",
    );
    assert_refused(Qp::new(&IDENTITY, &[0.0, NAN]).solve(), "q[1] is NaN");
    assert_refused(qp.rows(&[[1.0, 1.0], [1.0, NAN]]).solve(), "A[1, 1] is NaN");
    assert_refused(qp.rows(&[[f64::INFINITY, 1.0]]).solve(), "A[0, 0] is inf");
    assert_refused(qp.rows(&IDENTITY).row_upper(&[NAN, 0.0]).solve(), "u[0] is NaN");
    assert_refused(qp.lower(&[0.0, f64::INFINITY]).solve(), "lb[1] is inf");
    assert_refused(BoundedQp::new(&IDENTITY, &[0.0; 2]).start(&[NAN, 0.0]).solve(), "start[0]");
    assert_refused(nnls(&[[1.0], [NAN]], &[0.0; 2]), "A[1, 0] is NaN");
    assert_refused(nnls(&IDENTITY, &[0.0, NAN]), "b[1] is NaN");
    assert_refused(nnls_many(&IDENTITY, &[[0.0, NAN], [0.0, 0.0]]), "b[0, 1] is NaN");
    assert_refused(Icls::new(&IDENTITY, &[0.0; 2], &[[NAN, 0.0]], &[0.0]), "C[0, 0] is NaN");
}

#[test]
fn mismatched_shapes_give_both_sizes() {
    let qp = Qp::new(&IDENTITY, &[0.0; 2]);
    assert_refused(Qp::new(&IDENTITY, &[0.0; 3]).solve(), "expected 3 rows");
    assert_refused(Qp::new(&[[1.0, 0.0]], &[0.0]).solve(), "in P, found 2");
    assert_refused(qp.rows(&[[1.0; 3]]).solve(), "in A, found 3");
    assert_refused(qp.row_lower(&[0.0]).solve(), "expected 0 entries in l, found 1");
    assert_refused(qp.upper(&[0.0]).solve(), "expected 2 entries in ub, found 1");
    assert_refused(qp.rows(&IDENTITY).warm_start(&qp.solve().unwrap()).solve(), "warm start");
    assert_refused(Solver::new(&qp).unwrap().add_rows(&IDENTITY, &[0.0; 2], &[0.0]), "in u");
    assert_refused(nnls(&IDENTITY, &[0.0]), "expected 2 entries in b, found 1");
    assert_refused(MatrixView::from_row_major(&[0.0; 3], 2, 2), "3 values");
    let icls = Icls::new(&IDENTITY, &[0.0; 2], &IDENTITY, &[0.0; 2]).unwrap();
    assert_refused(icls.closed_form(&[2]), "no row 2");
}

#[test]
fn a_gram_matrix_too_large_to_hold_is_refused() {
    let wide = MatrixView::from_row_major(&[], 0, 1_000_000).unwrap();
    assert_refused(Icls::new(wide, &[], wide, &[]), "limit of 20000");
}

#[test]
fn a_triangle_is_not_taken_for_the_whole() {
    assert_refused(Qp::new(&[[2.0, 1.0], [0.0, 2.0]], &[0.0; 2]).solve(), "P[0, 1] differs");
}

#[test]
fn an_indefinite_p_is_refused_even_where_the_constraints_hide_it() {
    for p in [[[1.0, 2.0], [2.0, 1.0]], [[1.0, 0.0], [0.0, -1e-6]], [[0.0, 1.0], [1.0, 0.0]]] {
        let boxed = Qp::new(&p, &[1.0; 2]).lower(&[0.0; 2]).upper(&[1.0; 2]);
        let pinned = boxed.rows(&[[0.0, 1.0]]).row_lower(&[0.0]).row_upper(&[0.0]);
        for qp in [boxed, boxed.rows(&[[1.0, 1.0]]), pinned] {
            assert_refused(qp.solve(), "not positive semidefinite");
        }
    }
}

#[test]
fn a_p_that_is_indefinite_by_rounding_is_solved() {
    let qp = Qp::new(&[[1.0, 1.00001], [1.00001, 1.0]], &[-2.0, -1.0]).lower(&[0.0; 2]);
    let solution = qp.rows(&[[1.0, 1.0]]).row_upper(&[1.0]).solve().unwrap();
    assert_eq!(solution.status, Status::Solved);
    assert!((solution.objective + 1.5).abs() < 1e-9);
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn extreme_values_never_panic_or_pass_for_a_solution(
        seed: u64,
        cells in prop::collection::vec((0..5usize, 0..100usize, -320.0..308.0f64, any::<bool>()), 1..6),
    ) {
        let mut problem = Generator::new(seed).feasible(6, 8);
        let (rows, size) = problem.a.shape();
        for (part, at, exponent, is_negative) in cells {
            let magnitude = 10f64.powf(exponent);
            let value = if is_negative { -magnitude } else { magnitude };
            match part {
                0 => problem.p[(at % size, at % size)] += magnitude,
                1 if rows > 0 => problem.a[(at % rows, at % size)] = value,
                2 => problem.lower[at % (size + rows)] = value,
                3 => problem.upper[at % (size + rows)] = value,
                _ => problem.q[at % size] = value,
            }
        }
        if let Ok(solution) = problem.qp().solve() {
            prop_assert!(solution.status != Status::Solved || solution.x.iter().all(|x| x.is_finite()));
        }
    }
}
