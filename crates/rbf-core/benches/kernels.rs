//! The kernels on 100,000 rows by 16 columns. `RAYON_NUM_THREADS=1` gives the figures of one core.

use criterion::Criterion;
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};
use rbf_core::cluster::{FuzzyCMeans, KMeans};
use rbf_core::ridge::{Problem, Ridge};
use rbf_core::{Basis, Matrix, MatrixView, Observation, Units};

const ROWS: usize = 100_000;
const COLUMNS: usize = 16;
const UNITS: usize = 256;
const CLUSTERS: usize = 64;
const ITERATIONS: usize = 10;

fn table(rows: usize, columns: usize) -> Matrix {
    let mut random = ChaCha8Rng::seed_from_u64(rows as u64);
    let values = (0..rows * columns).map(|_| random.random_range(-1.0..1.0)).collect();
    Matrix::from_row_major(values, columns).expect("the rows are whole")
}

fn main() -> rbf_core::Result<()> {
    let mut criterion = Criterion::default().sample_size(10).configure_from_args();
    let (x, y, centres) = (table(ROWS, COLUMNS), table(ROWS, 1), table(UNITS, COLUMNS));

    let mut buffer = vec![0.0; ROWS * UNITS];
    for basis in Basis::ALL {
        let units = Units::new(basis, &centres, 3.0)?;
        criterion.bench_function(&format!("values/{basis:?}"), |bencher| {
            bencher.iter(|| units.values_into(&x, &mut buffer).expect("the shapes agree"));
        });
    }

    let (start, max_iterations) = (Some(table(CLUSTERS, COLUMNS)), ITERATIONS);
    let crisp = KMeans { start: start.clone(), max_iterations, ..KMeans::new(CLUSTERS) };
    let fuzzy = FuzzyCMeans { start, max_iterations, tolerance: 0.0, ..FuzzyCMeans::new(CLUSTERS) };
    criterion.bench_function("k-means", |bencher| bencher.iter(|| crisp.fit(&x)));
    criterion.bench_function("fuzzy c-means", |bencher| bencher.iter(|| fuzzy.fit(&x)));

    let units = Units::new(Basis::Gaussian, &centres, 3.0)?;
    let problem = Problem {
        features: &units.tiles(&x)?,
        targets: &MatrixView::from(&y),
        observations: &Vec::from_iter((0..ROWS).map(|row| Observation::once(row, 1.0))),
        centre_kernel: Some(&units.values(&centres)?),
    };
    criterion.bench_function("ridge", |bencher| bencher.iter(|| Ridge::default().fit(problem)));
    criterion.final_summary();
    Ok(())
}
