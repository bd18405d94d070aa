//! Fitting and prediction, through the public API: `cargo bench --package mono-rbf`.
#![allow(missing_docs, reason = "criterion's macros define public functions")]

use std::hint::black_box;

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use mono_rbf::{Classes, Effect, MatrixView, Monotone};
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

const COLUMNS: usize = 20;

/// Two classes from a score in which every column interacts with its neighbour.
fn task(rows: usize) -> (Vec<f64>, Vec<usize>) {
    let mut random = ChaCha8Rng::seed_from_u64(0);
    let x: Vec<f64> = (0..rows * COLUMNS).map(|_| random.random_range(-1.0..1.0)).collect();
    let label = |row: &[f64]| {
        let score: f64 = row.chunks(2).map(|pair| pair[0].min(pair[1]) + 1.0 / 3.0).sum();
        usize::from(random.random_bool(1.0 / (1.0 + (-score).exp())))
    };
    let labels = x.chunks(COLUMNS).map(label).collect();
    (x, labels)
}

fn view(x: &[f64]) -> MatrixView<'_> {
    MatrixView::from_row_major(x, COLUMNS).expect("whole rows")
}

fn fitting(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("fit");
    group.sample_size(10);
    for rows in [1000, 100_000] {
        let (x, labels) = task(rows);
        let grown = Monotone::new([Effect::Increasing; COLUMNS]);
        // Without growth, the time is that of binning, the passes and the Hessian.
        let additive = Monotone { max_rounds: 0, ..grown.clone() };
        group.throughput(Throughput::Elements(rows as u64));
        for (name, settings) in [("additive", additive), ("grown", grown)] {
            group.bench_function(format!("{name}/{rows}"), |bencher| {
                bencher.iter(|| settings.fit(view(&x), Classes::new(&labels)).expect("a model"));
            });
        }
    }
}

fn prediction(criterion: &mut Criterion) {
    let (x, labels) = task(100_000);
    let settings = Monotone::new([Effect::Increasing; COLUMNS]);
    let model = settings.fit(view(&x), Classes::new(&labels)).expect("a model");
    let mut group = criterion.benchmark_group("probabilities");
    for rows in [1, 10_000] {
        group.throughput(Throughput::Elements(rows as u64));
        group.bench_function(rows.to_string(), |bencher| {
            bencher.iter(|| model.probabilities(view(black_box(&x[..rows * COLUMNS]))));
        });
    }
}

criterion_group!(benches, fitting, prediction);
criterion_main!(benches);
