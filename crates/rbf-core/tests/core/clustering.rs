use proptest::prelude::*;
use rbf_core::cluster::{FuzzyCMeans, KMeans};
use rbf_core::{Error, Matrix, Weights};

use crate::data::*;

/// Each centre as the mean of the rows, which count by `pull(row, centre)`.
fn means(x: &Matrix, clusters: usize, pull: impl Fn(usize, usize) -> f64) -> Matrix {
    let mean = |cell: usize| {
        let (centre, column) = (cell / x.columns(), cell % x.columns());
        let total: f64 = (0..x.rows()).map(|row| pull(row, centre)).sum();
        (0..x.rows()).map(|row| pull(row, centre) * x[row][column]).sum::<f64>() / total
    };
    Matrix::from_row_major((0..clusters * x.columns()).map(mean).collect(), x.columns()).unwrap()
}

fn nearest(x: &Matrix, centres: &Matrix) -> Vec<usize> {
    let nearest = |row| {
        let distance = |&centre: &usize| squared_distance(row, &centres[centre]);
        (0..centres.rows()).min_by(|a, b| distance(a).total_cmp(&distance(b))).unwrap()
    };
    x.iter_rows().map(nearest).collect()
}

fn membership(row: &[f64], centres: &Matrix, centre: usize, fuzziness: f64) -> f64 {
    let own = squared_distance(row, &centres[centre]);
    let ratio = |other| (own / squared_distance(row, other)).powf(1.0 / (fuzziness - 1.0));
    centres.iter_rows().map(ratio).sum::<f64>().recip()
}

proptest! {
    #![proptest_config(cases(12))]

    #[test]
    fn k_means_takes_the_steps_of_plain_lloyd(
        rows in 300..900usize, columns in 2..10usize, clusters in 1..10usize, seed: u64,
    ) {
        let x = uniform(rows, columns, seed);
        let weights: Vec<f64> = (1..=rows).map(|row| (row % 11) as f64).collect();
        let mut centres = select(&x, &Vec::from_iter(0..clusters));
        let settings = KMeans { start: Some(centres.clone()), max_iterations: 15, ..KMeans::new(clusters) };
        let found = settings.fit_with(&x, Weights::Relative(&weights).into()).unwrap();
        for _ in 0..15 {
            let labels = nearest(&x, &centres);
            centres = means(&x, clusters, |row, centre| weights[row] * f64::from(labels[row] == centre));
        }
        assert_close(found.centres.as_row_major(), centres.as_row_major(), 1e-12);
        prop_assert_eq!(&found.labels, &nearest(&x, &centres));
        let cost = |row: usize| weights[row] * squared_distance(&x[row], &centres[found.labels[row]]);
        assert_close(&[found.inertia], &[(0..rows).map(cost).sum()], 1e-12);
    }

    #[test]
    fn fuzzy_c_means_follows_its_formulas(
        rows in 20..700usize, fuzziness in prop::sample::select(&[1.3, 2.0, 3.0][..]), seed: u64,
    ) {
        let (x, start) = (uniform(rows, 3, seed), uniform(4, 3, !seed));
        let centres = means(&x, 4, |row, centre| membership(&x[row], &start, centre, fuzziness).powf(fuzziness));
        let settings = FuzzyCMeans { fuzziness, start: Some(start), max_iterations: 1, ..FuzzyCMeans::new(4) };
        let found = settings.fit(&x).unwrap();
        assert_close(found.centres.as_row_major(), centres.as_row_major(), 1e-10);

        let shares: Vec<f64> = x.iter_rows().map(|row| membership(row, &centres, 0, fuzziness)).collect();
        let memberships = found.memberships(&x).unwrap();
        assert_close(&Vec::from_iter(memberships.iter_rows().map(|row| row[0])), &shares, 1e-9);
        let squares = x.iter_rows().zip(&shares).map(|(row, share)| share * squared_distance(row, &centres[0]));
        let width = (squares.sum::<f64>() / shares.iter().sum::<f64>()).sqrt();
        assert_close(&found.widths[..1], &[width], 1e-9);
    }

    #[test]
    fn more_centres_than_distinct_points_give_one_centre_each(
        distinct in 1..6usize, copies in 1..7usize, columns in 1..30usize, seed: u64,
    ) {
        let points = map_cells(&uniform(distinct, columns, seed), |_, value| value + 1e6);
        let x = select(&points, &Vec::from_iter((0..distinct * copies).map(|row| row % distinct)));
        let crisp = KMeans::new(10).fit(&x).unwrap();
        let fuzzy = FuzzyCMeans::new(usize::MAX).fit(&x).unwrap();
        prop_assert!(crisp.converged && fuzzy.converged);
        for centres in [&crisp.centres, &fuzzy.centres] {
            prop_assert_eq!(centres.rows(), distinct);
            assert_close(select(centres, &nearest(&x, centres)).as_row_major(), x.as_row_major(), 1e-14);
        }
        prop_assert!(fuzzy.widths.iter().all(|&width| width > 1e-4), "{:?}", fuzzy.widths);
        prop_assert!(fuzzy.units(0.5).is_ok());
    }
}

#[test]
fn the_start_finds_every_one_of_many_small_far_groups() {
    let mut x = uniform(600, 2, 0);
    (0..60).for_each(|row| x[row][0] += 1000.0 * (1 + row / 3) as f64);
    let labels = KMeans::new(21).fit(&x).unwrap().labels;
    let mut groups: Vec<usize> = labels.chunk_by(|a, b| a == b).map(<[usize]>::len).collect();
    assert_eq!((groups.pop(), groups), (Some(540), vec![3; 20]));
}

#[test]
fn labels_are_exact_where_single_precision_is_not() {
    let x = uniform(400, 3, 0);
    let far_apart = |j, value: f64| if j == 0 { 1e7 * value.signum() } else { value };
    let scaled = [1e-60, 1e-21, 1e19, 1e60].map(|unit| map_cells(&x, |_, value| value * unit));
    for x in scaled.iter().chain([&map_cells(&x, far_apart)]) {
        let found = KMeans::new(9).fit(x).unwrap();
        assert_eq!(found.labels, nearest(x, &found.centres));
    }
}

#[test]
fn a_centre_without_rows_is_put_to_use() {
    let start = Matrix::from_row_major(vec![0.0, 1e3, 2e3], 1).ok();
    let found = KMeans { start, ..KMeans::new(3) }.fit(&[[0.0], [1.0], [5.0]]).unwrap();
    assert_eq!(found.inertia, 0.0);
}

#[test]
fn threads_change_no_bit() {
    let x = uniform(3000, 3, 0);
    let fuzzy = FuzzyCMeans { max_iterations: 5, ..FuzzyCMeans::new(5) };
    let fit = || (KMeans::new(7).fit(&x).unwrap(), fuzzy.fit(&x).unwrap());
    assert_eq!(on_threads(1, fit), on_threads(3, fit));
}

#[test]
fn unusable_input_is_an_error() {
    assert!(matches!(KMeans::new(0).fit(&[[1.0]]), Err(Error::Setting { .. })));
    assert!(matches!(KMeans::new(1).fit(&[[1.0], [f64::NAN]]), Err(Error::Value { row: 1, .. })));
    assert_eq!(FuzzyCMeans::new(2).fit(&[[0.0]; 0]), Err(Error::NoRows));
    assert!(FuzzyCMeans { fuzziness: 1.0, ..FuzzyCMeans::new(2) }.fit(&[[1.0]]).is_err());
}
