//! Small problems of the kinds that have tripped up other solvers.

use faer::Mat;
use qp_solve::{Certificate, Constraint, MatrixView, Qp, Side, Status};

use crate::dense::{Dense, INFINITY, assert_close, times};
use crate::generate::Generator;

const IDENTITY: [[f64; 2]; 2] = [[1.0, 0.0], [0.0, 1.0]];

/// The point nearest to `target` with `a`x ≤ `u`.
fn projection(target: &[f64], a: Mat<f64>, u: &[f64]) -> Dense {
    let size = target.len();
    Dense {
        p: Mat::identity(size, size),
        q: target.iter().map(|entry| -entry).collect(),
        a,
        lower: vec![-INFINITY; size + u.len()],
        upper: [&vec![INFINITY; size], u].concat(),
    }
}

#[track_caller]
fn assert_solves(problem: &Dense, expected: &[f64]) {
    let solution = problem.solve();
    assert_eq!(solution.status, Status::Solved);
    assert_close(&solution.x, expected, 1e-10);
}

#[test]
fn an_empty_row_matters_only_if_its_limit_excludes_zero() {
    let with_limit =
        |limit| projection(&[2.0, 2.0], faer::mat![[0.0, 0.0], [1.0, 0.0]], &[limit, 1.0]);
    for limit in [1.0, 0.0, -1e-17] {
        assert_solves(&with_limit(limit), &[1.0, 2.0]);
    }
    for limit in [-1e-9, -1.0, -1e30] {
        let solution = with_limit(limit).solve();
        assert_eq!(solution.status, Status::Infeasible);
        with_limit(limit).check(&solution);
    }
}

#[test]
fn repeated_and_opposed_rows_are_harmless() {
    let repeated = faer::mat![[1.0, 1.0], [1.0, 1.0], [3.0, 3.0]];
    assert_solves(&projection(&[2.0, 2.0], repeated, &[1.0, 1.0, 3.0]), &[0.5, 0.5]);
    let opposed = faer::mat![[0.1, 0.1], [-0.3, -0.3]];
    assert_solves(&projection(&[2.0, 2.0], opposed, &[0.1, -0.3]), &[0.5, 0.5]);
}

#[test]
fn a_tiny_row_matters() {
    for norm in [1e-9, 1e-100, 1e-250] {
        let a = faer::mat![[norm, 0.0], [0.0, 1.0]];
        assert_solves(&projection(&[2.0, 2.0], a, &[norm, 1.0]), &[1.0, 1.0]);
    }
}

#[test]
fn a_crowd_of_nearly_concurrent_constraints_ends_at_their_vertex() {
    for seed in 0..100 {
        let mut generator = Generator::new(seed);
        let (a, vertex) = (generator.matrix(60, 6), generator.scales(6, 0.5));
        let outward = times(a.transpose(), &generator.scales(60, 0.5));
        let target: Vec<f64> = vertex.iter().zip(outward).map(|(x, away)| x + away).collect();
        let mut u = times(a.as_ref(), &vertex);
        for (limit, row) in u.iter_mut().zip(a.row_iter()) {
            *limit += 1e-13 * generator.number() * row.norm_l2();
        }
        assert_solves(&projection(&target, a, &u), &vertex);
    }
}

#[test]
fn equalities_may_fix_every_variable() {
    let p = [[1.0, 1e-20], [1e-20, 1.0]];
    let (qp, fixed) = (Qp::new(&p, &[1.0, 1.0]), [3.0, -4.0]);
    for qp in
        [qp.rows(&IDENTITY).row_lower(&fixed).row_upper(&fixed), qp.lower(&fixed).upper(&fixed)]
    {
        let solution = qp.solve().unwrap();
        assert_eq!((solution.status, solution.x), (Status::Solved, fixed.to_vec()));
        assert_eq!(solution.objective, 11.5);
    }
}

#[test]
fn nearly_parallel_equalities_are_both_kept() {
    for angle in [1e-4, 1e-6, 1e-9] {
        let a = [[1.0, 0.0], [1.0, angle]];
        let qp =
            Qp::new(&IDENTITY, &[0.0; 2]).rows(&a).row_lower(&[0.0, 1.0]).row_upper(&[0.0, 1.0]);
        let solution = qp.solve().unwrap();
        assert_eq!(solution.status, Status::Solved);
        assert_close(&solution.x, &[0.0, 1.0 / angle], 1e-9);
    }
}

#[test]
fn a_gap_swept_across_the_tolerance_always_gets_a_checked_verdict() {
    for (offset, sign) in [(0.0, 1.0), (0.0, -1.0), (1.0, 1.0), (1.0, -1.0)] {
        for exponent in -80..=0 {
            let gap = sign * 10f64.powf(f64::from(exponent) / 4.0);
            let a = faer::mat![[1.0, 0.0], [-1.0, 0.0]];
            let problem = projection(&[0.5, 1.0], a, &[offset, -offset - gap]);
            let solution = problem.solve();
            problem.check(&solution);
            assert!(gap > 0.0 || solution.status == Status::Solved, "{gap}");
            assert!(gap < 1e-8 || solution.status == Status::Infeasible, "{gap}");
        }
    }
}

#[test]
fn crossed_limits_are_named() {
    let solution =
        Qp::new(&IDENTITY, &[0.0; 2]).lower(&[0.0, 2.0]).upper(&[1.0, 1.0]).solve().unwrap();
    assert_eq!(solution.status, Status::Infeasible);
    assert_eq!(solution.certificate, Some(Certificate::CrossedLimits(Constraint::Bound(1))));
}

#[test]
fn a_rank_one_objective_is_solved_or_unbounded() {
    let qp = Qp::new(&[[1.0, 1.0], [1.0, 1.0]], &[-2.0, -1.0]);
    let boxed = qp.lower(&[0.0; 2]).solve().unwrap();
    assert_close(&boxed.x, &[2.0, 0.0], 1e-12);
    assert_eq!(Vec::from_iter(boxed.active_set()), [(Constraint::Bound(1), Side::Lower)]);

    let open = qp.solve().unwrap();
    assert_eq!((open.status, open.objective), (Status::Unbounded, -INFINITY));
    let Some(Certificate::Ray(ray)) = open.certificate else { panic!("no ray") };
    assert!(ray[0] > 0.0 && (ray[0] + ray[1]).abs() < 1e-12 * ray[0]);
}

#[test]
fn huge_limits_that_stand_for_none_change_nothing() {
    for huge in [1e10, 1e20, 1e30, f64::MAX] {
        let (lower, upper) = ([0.0, -huge], [huge; 2]);
        let program = Qp::new(&[[0.0; 2]; 2], &[-1.0, -2.0]).lower(&lower).upper(&upper);
        let solution =
            program.rows(&[[1.0, 1.0], [-1.0, 1.0]]).row_upper(&[4.0, 2.0]).solve().unwrap();
        assert_eq!(solution.status, Status::Solved, "{huge}");
        assert_close(&solution.x, &[1.0, 3.0], 1e-10);
    }
}

#[test]
fn there_may_be_no_variables_or_no_constraints() {
    let empty = |rows| MatrixView::from_row_major(&[], rows, 0).unwrap();
    let nothing = Qp::new(empty(0), &[]).constant(7.0);
    for qp in [nothing, nothing.rows(empty(1)).row_upper(&[0.0])] {
        let solution = qp.solve().unwrap();
        assert_eq!((solution.status, solution.objective), (Status::Solved, 7.0));
    }
    assert_eq!(
        nothing.rows(empty(1)).row_lower(&[1.0]).solve().unwrap().status,
        Status::Infeasible
    );

    let free = Qp::new(&[[2.0, 1.0], [1.0, 2.0]], &[-3.0, 0.0]).solve().unwrap();
    assert_close(&free.x, &[2.0, -1.0], 1e-14);
}

#[test]
fn an_iteration_limit_returns_the_last_iterate() {
    let problem = projection(&[3.0, 2.0, 1.0], Mat::identity(3, 3), &[0.0; 3]);
    let solution = problem.qp().iteration_limit(1).solve().unwrap();
    assert_eq!((solution.status, solution.iterations), (Status::IterationLimit, 1));
    assert_eq!(solution.x, [0.0, 2.0, 1.0]);
}

#[test]
fn a_warm_start_from_the_solution_takes_no_step() {
    let a = Mat::from_fn(80, 30, |i, j| ((i * i + 3 * j * j + i * j) as f64).sin());
    let problem = projection(&[1.0; 30], a, &[0.5; 80]);
    let cold = problem.solve();
    let warm = problem.qp().warm_start(&cold).solve().unwrap();
    assert!(cold.iterations > 10 && warm.iterations == 0);
    assert_close(&warm.x, &cold.x, 1e-12);
}
