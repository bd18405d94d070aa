//! Seeded tables, and what the tests share.

use proptest::test_runner::{Config, RngSeed};
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};
use rbf_core::{Matrix, Rbf, metrics};

pub fn cases(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(0), failure_persistence: None, ..Config::default() }
}

/// Few units keep the tests quick.
pub fn small() -> Rbf {
    Rbf { max_units: 60, ..Rbf::default() }
}

/// Values between −1 and 1.
pub fn uniform(rows: usize, columns: usize, seed: u64) -> Matrix {
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    let values = (0..rows * columns).map(|_| random.random_range(-1.0..1.0)).collect();
    Matrix::from_row_major(values, columns).unwrap()
}

/// A curved function of the first two columns.
pub fn surface(x: &Matrix) -> Vec<f64> {
    x.iter_rows().map(|row| (3.0 * row[0]).sin() + row[1] * row[1]).collect()
}

pub fn with_noise(values: &[f64], size: f64, seed: u64) -> Vec<f64> {
    let noise = uniform(values.len(), 1, !seed).into_row_major();
    values.iter().zip(noise).map(|(value, noise)| value + size * noise).collect()
}

/// Two overlapping classes, either side of the surface.
pub fn labels(x: &Matrix, seed: u64) -> Vec<usize> {
    with_noise(&surface(x), 1.2, seed).iter().map(|&value| usize::from(value > 0.3)).collect()
}

pub fn map_cells(x: &Matrix, cell: impl Fn(usize, f64) -> f64) -> Matrix {
    let cells = x.as_row_major().iter().enumerate();
    let values = cells.map(|(index, &value)| cell(index % x.columns(), value)).collect();
    Matrix::from_row_major(values, x.columns()).unwrap()
}

pub fn select(x: &Matrix, rows: &[usize]) -> Matrix {
    let values = rows.iter().flat_map(|&row| x[row].to_vec()).collect();
    Matrix::from_row_major(values, x.columns()).unwrap()
}

pub fn pick<T: Copy>(values: &[T], rows: &[usize]) -> Vec<T> {
    rows.iter().map(|&row| values[row]).collect()
}

pub fn squared_distance(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| (a - b).powi(2)).sum()
}

pub fn relative_error(truth: &[f64], predicted: &[f64]) -> f64 {
    metrics::relative_error(truth, predicted, None).unwrap()
}

#[track_caller]
pub fn assert_close(found: &[f64], expected: &[f64], tolerance: f64) {
    assert_eq!(found.len(), expected.len());
    for (found, expected) in found.iter().zip(expected) {
        let allowed = tolerance * expected.abs().max(1.0);
        assert!((found - expected).abs() <= allowed, "{found} is not {expected}");
    }
}

/// Checks gradients against central differences of a function of each row.
#[track_caller]
pub fn assert_gradients(gradients: &Matrix, x: &Matrix, function: impl Fn(&Matrix) -> Vec<f64>) {
    const STEP: f64 = 1e-4;
    for column in 0..x.columns() {
        let at = |step| function(&map_cells(x, |j, value| value + step * f64::from(j == column)));
        let slopes: Vec<f64> =
            at(STEP).iter().zip(at(-STEP)).map(|(up, down)| (up - down) / (2.0 * STEP)).collect();
        assert_close(&Vec::from_iter(gradients.iter_rows().map(|row| row[column])), &slopes, 1e-4);
    }
}

pub fn on_threads<T: Send>(threads: usize, work: impl FnOnce() -> T + Send) -> T {
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(work)
}
