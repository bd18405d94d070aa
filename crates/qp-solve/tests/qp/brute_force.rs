//! Tiny problems, against a trial of every active set.

use faer::Mat;
use faer::linalg::solvers::Solve;
use proptest::prelude::*;
use qp_solve::Status;

use crate::dense::{Dense, assert_close};
use crate::generate::{Generator, seeded};

/// The minimum with these constraints held at these limits, if their normals are independent.
fn minimum_on(problem: &Dense, held: &[(usize, f64)]) -> Option<Vec<f64>> {
    let size = problem.q.len();
    let normal = |position: usize, j: usize| match held[position].0.checked_sub(size) {
        Some(row) => problem.a[(row, j)],
        None => f64::from(held[position].0 == j),
    };
    let order = size + held.len();
    let system =
        Mat::from_fn(order, order, |i, j| match (i.checked_sub(size), j.checked_sub(size)) {
            (None, None) => problem.p[(i, j)],
            (Some(position), None) => normal(position, j),
            (None, Some(position)) => normal(position, i),
            (Some(_), Some(_)) => 0.0,
        });
    let right =
        Mat::from_fn(order, 1, |i, _| if i < size { -problem.q[i] } else { held[i - size].1 });
    let factors = system.full_piv_lu();
    let is_regular = factors.U()[(order - 1, order - 1)].abs() > 1e-12;
    is_regular.then(|| factors.solve(&right).col_as_slice(0)[..size].to_vec())
}

/// The best feasible point among the minima on every extension of `held`.
fn search(problem: &Dense, held: &mut Vec<(usize, f64)>) -> Option<Vec<f64>> {
    let mut points =
        Vec::from_iter(minimum_on(problem, held).filter(|x| problem.violation(x) < 1e-9));
    let next = held.last().map_or(0, |&(index, _)| index + 1);
    for index in
        (next..problem.lower.len()).filter(|_| held.len() < problem.q.len()).collect::<Vec<_>>()
    {
        for limit in
            [problem.lower[index], problem.upper[index]].into_iter().filter(|l| l.is_finite())
        {
            held.push((index, limit));
            points.extend(search(problem, held));
            held.pop();
        }
    }
    points.into_iter().min_by(|a, b| problem.objective(a).total_cmp(&problem.objective(b)))
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn the_solver_agrees_with_brute_force(seed: u64) {
        let mut generator = Generator::new(seed);
        let mut problem = generator.feasible(4, 5);
        let size = problem.q.len();
        problem.p += 0.1 * Mat::<f64>::identity(size, size);
        // Shifting the limits makes a share of the problems infeasible.
        for (lower, upper) in problem.lower.iter_mut().zip(&mut problem.upper) {
            let shift = 0.5 * generator.number();
            (*lower, *upper) = (*lower + shift, *upper + shift);
        }
        let solution = problem.solve();
        problem.check(&solution);
        match search(&problem, &mut Vec::new()) {
            Some(x) => assert_close(&solution.x, &x, 1e-6),
            None => prop_assert_eq!(solution.status, Status::Infeasible),
        }
    }
}
