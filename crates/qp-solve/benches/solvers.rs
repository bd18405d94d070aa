//! Each entry point, at sizes where a different kernel dominates: the Cholesky factorisation and
//! its updates, the Gram-Schmidt steps and pricing, and the Gram product.
#![allow(missing_docs, reason = "criterion_group! defines a public function")]

use criterion::{Criterion, criterion_group, criterion_main};
use faer::Mat;
use qp_solve::{BoundedQp, Qp, nnls_many};
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

/// Columns of about unit length.
fn random_matrix(rows: usize, columns: usize, seed: u64) -> Mat<f64> {
    let (mut random, size) = (ChaCha8Rng::seed_from_u64(seed), (3.0 / rows as f64).sqrt());
    Mat::from_fn(rows, columns, |_, _| random.random_range(-size..size))
}

/// P and q, with an unconstrained minimum whose entries are of about unit size.
fn random_objective(size: usize) -> (Mat<f64>, Vec<f64>) {
    let root = random_matrix(2 * size, size, 0);
    let p = root.transpose() * &root;
    let q = &p * random_matrix(1, size, 1).transpose();
    (p, q.col_as_slice(0).to_vec())
}

fn general(criterion: &mut Criterion) {
    for (size, rows) in [(10, 20), (50, 100), (200, 400), (200, 2000)] {
        let ((p, q), normals) = (random_objective(size), random_matrix(size, rows, 2));
        let limits = vec![0.6; rows];
        let qp = Qp::new(&p, &q).rows(normals.transpose()).row_upper(&limits);
        criterion.bench_function(&format!("general/{size}x{rows}"), |run| run.iter(|| qp.solve()));
    }
}

fn bounded(criterion: &mut Criterion) {
    for size in [50, 500] {
        let ((p, q), zeros) = (random_objective(size), vec![0.0; size]);
        let cold = BoundedQp::new(&p, &q).lower(&zeros);
        criterion.bench_function(&format!("bounded/cold/{size}"), |run| run.iter(|| cold.solve()));

        let mut start = cold.solve().unwrap().x;
        start.iter_mut().step_by(20).for_each(|entry| *entry = f64::from(*entry == 0.0));
        let warm = cold.start(&start);
        criterion.bench_function(&format!("bounded/warm/{size}"), |run| run.iter(|| warm.solve()));
    }
}

fn least_squares(criterion: &mut Criterion) {
    for (rows, columns, sides) in [(3000, 100, 1), (3000, 100, 8), (100, 300, 1)] {
        let (a, b) = (random_matrix(rows, columns, 3), random_matrix(rows, sides, 4));
        let name = format!("nnls/{rows}x{columns}/{sides}");
        criterion.bench_function(&name, |run| run.iter(|| nnls_many(&a, &b)));
    }
}

criterion_group!(benches, general, bounded, least_squares);
criterion_main!(benches);
