//! The bounds-only solver, against the optimality conditions.

use faer::Mat;
use qp_solve::{BoundedQp, Status};
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

#[test]
fn cold_and_warm_solutions_meet_the_optimality_conditions() {
    for seed in 0..200 {
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        let size = random.random_range(1..120);
        let centres: Vec<f64> = (0..size).map(|_| random.random()).collect();
        let ridge = 10f64.powf(random.random_range(-8.0..0.0));
        let p = Mat::from_fn(size, size, |i, j| {
            (-20.0 * (centres[i] - centres[j]).powi(2)).exp() + if i == j { ridge } else { 0.0 }
        });
        let q: Vec<f64> =
            centres.iter().map(|c| (9.0 * c).sin() + 0.01 * random.random::<f64>()).collect();
        let lower: Vec<f64> =
            (0..size).map(|j| if j % 9 == 0 { -f64::INFINITY } else { 0.1 }).collect();
        let upper: Vec<f64> =
            (0..size).map(|j| if j % 4 == 1 { 0.7 } else { f64::INFINITY }).collect();
        let (problem, zeros) =
            (BoundedQp::new(&p, &q).lower(&lower).upper(&upper), vec![0.0; size]);
        for solution in [problem.solve().unwrap(), problem.start(&zeros).solve().unwrap()] {
            assert_eq!(solution.status, Status::Solved, "seed {seed}");
            let x = &solution.x;
            let allowed = 1e-12 * (1.0 + x.iter().map(|x| x.abs()).sum::<f64>());
            for i in 0..size {
                let slope = q[i] + (0..size).map(|j| p[(i, j)] * x[j]).sum::<f64>();
                assert!(lower[i] <= x[i] && x[i] <= upper[i], "seed {seed}");
                assert!(slope < allowed || x[i] == lower[i], "seed {seed}");
                assert!(slope > -allowed || x[i] == upper[i], "seed {seed}");
            }
            assert_eq!(problem.start(x).solve().unwrap().iterations, 0, "seed {seed}");
        }
    }
}
