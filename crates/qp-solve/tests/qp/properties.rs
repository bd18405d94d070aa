//! Guarantees that hold for every problem.

use proptest::prelude::*;
use qp_solve::{Solver, Status};

use crate::dense::{Dense, assert_close, largest};
use crate::generate::{Generator, Units, seeded};

fn sizes() -> impl Strategy<Value = usize> {
    prop::sample::select([3, 8, 20, 50].as_slice())
}

/// Solves `problem` in other units, and asserts that nothing else has changed.
fn check_in_other_units(problem: &Dense, generator: &mut Generator, row_decades: f64) {
    let units = Units {
        variables: generator.scales(problem.q.len(), 20.0),
        rows: generator.scales(problem.a.nrows(), row_decades),
        objective: generator.scales(1, 20.0)[0],
    };
    let (plain, scaled) = (problem.solve(), units.apply(problem).solve());
    assert_eq!(scaled.status, plain.status);
    if plain.status == Status::Solved {
        let x = units.undo(&scaled);
        assert!(problem.violation(&x) <= 1e-7 * (1.0 + largest(&plain.x)));
        assert_close(&[problem.objective(&x)], &[plain.objective], 1e-6);
    }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn a_planted_optimum_is_found(seed: u64, size in sizes()) {
        let (problem, x) = Generator::new(seed).solvable(size, 100);
        let solution = problem.solve();
        problem.check(&solution);
        assert_close(&[solution.objective], &[problem.objective(&x)], 1e-8);
    }

    #[test]
    fn a_planted_optimum_is_found_whatever_the_conditioning(seed: u64, size in sizes()) {
        let (problem, x) = Generator::new(seed).ill_conditioned().solvable(size, 100);
        let solution = problem.solve();
        prop_assert_eq!(solution.status, Status::Solved);
        prop_assert!(problem.violation(&solution.x) <= 1e-7 * (1.0 + largest(&solution.x)));
        assert_close(&[solution.objective], &[problem.objective(&x)], 1e-6);
    }

    #[test]
    fn a_planted_contradiction_is_proven(seed: u64, size in sizes()) {
        let problem = Generator::new(seed).infeasible(size, 100);
        let solution = problem.solve();
        prop_assert_eq!(solution.status, Status::Infeasible);
        problem.check(&solution);
    }

    #[test]
    fn a_feasible_problem_is_solved_or_has_a_ray(seed: u64, size in sizes()) {
        let problem = Generator::new(seed).feasible(size, 20);
        let solution = problem.solve();
        prop_assert_ne!(solution.status, Status::Infeasible);
        problem.check(&solution);
    }

    #[test]
    fn units_change_nothing(seed: u64, size in sizes()) {
        let mut generator = Generator::new(seed);
        check_in_other_units(&generator.solvable(size, 100).0, &mut generator, 20.0);
        check_in_other_units(&generator.feasible(size, 20), &mut generator, 20.0);
        // An empty row whose limit is 1e-20 of the others' is forgiven, by design.
        check_in_other_units(&generator.infeasible(size, 100), &mut generator, 4.0);
    }

    #[test]
    fn a_warm_start_changes_no_verdict(seed: u64, size in sizes()) {
        let mut generator = Generator::new(seed);
        let (mut problem, _) = generator.solvable(size, 100);
        let previous = problem.solve();
        problem.q.iter_mut().for_each(|entry| *entry += 0.1 * generator.number());
        problem.check(&problem.qp().warm_start(&previous).solve().unwrap());
    }

    #[test]
    fn rows_added_between_solves_give_the_same_optimum(seed: u64, size in sizes()) {
        let (problem, x) = Generator::new(seed).solvable(size, 30);
        let mut first = problem.clone();
        let kept = problem.a.nrows() / 2;
        first.a.truncate(kept, x.len());
        first.lower.truncate(x.len() + kept);
        first.upper.truncate(x.len() + kept);
        let mut solver = Solver::new(&first.qp()).unwrap();
        let mut solution = solver.solve().unwrap();
        for row in kept..problem.a.nrows() {
            let limits = x.len() + row..x.len() + row + 1;
            let (lower, upper) = (&problem.lower[limits.clone()], &problem.upper[limits]);
            solver.add_rows(problem.a.subrows(row, 1), lower, upper).unwrap();
            solution = solver.solve().unwrap();
        }
        problem.check(&solution);
        assert_close(&[solution.objective], &[problem.objective(&x)], 1e-8);
    }
}

/// With P nearly singular, x can run so far out that violations look like rounding. That happens to
/// about one such problem in 150, so this takes more cases than the others.
#[test]
fn a_planted_contradiction_is_proven_whatever_the_conditioning() {
    for (seed, size) in (0..2000).zip([3, 8, 20, 50].into_iter().cycle()) {
        let problem = Generator::new(seed).ill_conditioned().infeasible(size, 100);
        assert_eq!(problem.solve().status, Status::Infeasible, "seed {seed}");
    }
}
