//! Copies, weights, wild cells, degenerate tables and bad input.

use proptest::prelude::*;
use rbf_core::{Classes, Error, Matrix, Placement, Rbf, Weights, metrics};

use crate::data::*;

fn probabilities(x: &Matrix, y: &[usize], weights: Weights) -> Vec<f64> {
    let model = small().fit_with(x, Classes::new(y), weights.into()).unwrap();
    model.probabilities(&uniform(20, x.columns(), 99)).unwrap().into_row_major()
}

fn test_loss(x: &Matrix, y: &[usize], test: &Matrix) -> f64 {
    let probabilities = small().fit(x, Classes::new(y)).unwrap().probabilities(test).unwrap();
    metrics::log_loss(&labels(test, 99), &probabilities, None).unwrap()
}

/// Each row as many times as its count.
fn repeat(counts: &[f64]) -> Vec<usize> {
    counts.iter().enumerate().flat_map(|(row, &count)| vec![row; count as usize]).collect()
}

proptest! {
    #![proptest_config(cases(6))]

    #[test]
    fn copying_and_reordering_the_rows_changes_nothing(copies in 1..12usize, seed: u64) {
        let x = uniform(80, 3, seed);
        let (y, rows) = (labels(&x, seed), Vec::from_iter((0..80 * copies).rev().map(|row| row % 80)));
        let found = probabilities(&select(&x, &rows), &pick(&y, &rows), Weights::Equal);
        assert_close(&found, &probabilities(&x, &y, Weights::Equal), 1e-6);
    }

    #[test]
    fn an_oversampled_class_acts_as_its_weights_would(copies in 2..9u32, seed: u64) {
        let x = uniform(80, 3, seed);
        let y = labels(&x, seed);
        let weights: Vec<f64> = y.iter().map(|&label| [1.0, f64::from(copies)][label]).collect();
        let rows = repeat(&weights);
        let found = probabilities(&select(&x, &rows), &pick(&y, &rows), Weights::Equal);
        assert_close(&found, &probabilities(&x, &y, Weights::Relative(&weights)), 1e-6);
    }

    #[test]
    fn counts_equal_repeated_rows(seed: u64) {
        let (x, counts) = (uniform(80, 3, seed), Vec::from_iter((0..80).map(|row| f64::from(row % 4))));
        let (y, rows) = (labels(&x, seed), repeat(&counts));
        let ones = vec![1.0; rows.len()];
        let found = probabilities(&select(&x, &rows), &pick(&y, &rows), Weights::Counts(&ones));
        prop_assert_eq!(found, probabilities(&x, &y, Weights::Counts(&counts)));
    }

    #[test]
    fn weight_zero_is_removal_and_the_weights_scale_is_nothing(power in -200..200, seed: u64) {
        let mut x = uniform(90, 3, seed);
        let (y, rows) = (labels(&x, seed), Vec::from_iter((0..90).filter(|row| row % 3 > 0)));
        x[0][0] = f64::NAN;
        let weights: Vec<f64> = (0..90).map(|row| f64::from(row % 3)).collect();
        let scaled: Vec<f64> = weights.iter().map(|weight| weight * 10f64.powi(power)).collect();
        let kept = pick(&weights, &rows);
        let expected = probabilities(&select(&x, &rows), &pick(&y, &rows), Weights::Relative(&kept));
        assert_close(&probabilities(&x, &y, Weights::Relative(&scaled)), &expected, 1e-6);
    }

    #[test]
    fn a_wild_cell_does_no_harm(
        wild in prop::sample::select(&[1e12, -1e12, 9999.0, f64::MAX][..]),
        levels in prop::sample::select(&[1.0, 3.0, 1e6][..]),
        seed: u64,
    ) {
        let coarse = |x: Matrix| map_cells(&x, |_, value: f64| (value * levels).round() / levels);
        let (mut x, test) = (coarse(uniform(600, 3, seed)), coarse(uniform(1000, 3, !seed)));
        let y = labels(&x, seed);
        let clean = test_loss(&x, &y, &test);
        x[7][0] = wild;
        prop_assert!(test_loss(&x, &y, &test) < clean + 0.02);
    }

    #[test]
    fn tiny_constant_and_duplicated_tables_fit(rows in 1..7usize, columns in 1..4usize, seed: u64) {
        let y = uniform(rows, 1, !seed).into_row_major();
        let varied = uniform(rows, columns, seed);
        let flags = map_cells(&varied, |_, value| value.signum());
        for x in [map_cells(&varied, |_, _| 7.0), flags, varied] {
            for placement in [Placement::Blended, Placement::Rows, Placement::ClusterMeans] {
                let settings = Rbf { placement, ..Rbf::default() };
                let predicted = settings.fit(&x, &y).unwrap().predict(&x).unwrap();
                prop_assert!(predicted.iter().all(|value| value.abs() < 1.5));
                let constant = settings.fit(&x, &vec![3.0; rows]).unwrap();
                prop_assert_eq!(constant.predict(&x).unwrap(), vec![3.0; rows]);
            }
        }
    }
}

#[test]
fn two_rows_of_two_classes_are_told_apart() {
    let x = [[0.0], [1.0]];
    assert_eq!(Rbf::default().fit(&x, Classes::new(&[1, 0])).unwrap().predict(&x).unwrap(), [1, 0]);
}

#[test]
fn bad_input_is_named() {
    let (x, rbf) = ([[0.0, 1.0], [1.0, 0.0]], Rbf::default());
    let gap = rbf.fit(&[[0.0, 1.0], [1.0, f64::NAN]], &[0.0, 1.0]).unwrap_err();
    assert_eq!(gap.to_string(), "row 1, column 1: NaN is not a finite number");
    assert!(matches!(rbf.fit(&x, &[0.0, f64::INFINITY]), Err(Error::Target { row: 1, .. })));
    assert!(matches!(rbf.fit(&x, &[0.0]), Err(Error::Length { expected: 2, found: 1, .. })));
    assert_eq!(rbf.fit(&x, Classes::new(&[1, 1])), Err(Error::SingleClass));
    assert!(matches!(rbf.fit(&x, Classes::new(&[0, usize::MAX])), Err(Error::Limit { .. })));
    assert_eq!(rbf.fit(&[[0.0; 0]; 2], &[0.0, 1.0]), Err(Error::NoColumns));
    assert_eq!(rbf.fit(&[[0.0]; 0], &[0.0; 0]), Err(Error::NoRows));
    let no_units = Rbf { max_units: 0, ..Rbf::default() }.fit(&x, &[0.0, 1.0]).unwrap_err();
    assert_eq!(no_units.to_string(), "max_units: must be at least 1, not 0");

    let model = rbf.fit(&x, &[0.0, 1.0]).unwrap();
    assert!(matches!(model.predict(&[[0.0]]), Err(Error::Length { expected: 2, found: 1, .. })));
    assert!(matches!(model.predict(&[[f64::NAN, 0.0]]), Err(Error::Value { .. })));
    assert_eq!(model.predict(&[[0.0; 2]; 0]), Ok(vec![]));
}
