use std::ops::ControlFlow;
use std::sync::Mutex;

use proptest::prelude::*;
use rbf_core::{Classes, Error, FitOptions, Matrix, MatrixView, Placement, Rbf, metrics};

use crate::data::*;

#[test]
fn every_placement_finds_a_surface_among_idle_columns() {
    let (x, test) = (uniform(500, 8, 0), uniform(300, 8, 1));
    let y = with_noise(&surface(&x), 0.2, 0);
    for placement in [Placement::Blended, Placement::Rows, Placement::ClusterMeans] {
        let model = Rbf { placement, ..small() }.fit(&x, &y).unwrap();
        let error = relative_error(&surface(&test), &model.predict(&test).unwrap());
        assert!(error < 0.12, "{placement:?}: {error}");
    }
}

#[test]
fn probabilities_come_near_the_true_ones() {
    let (x, test) = (uniform(1500, 2, 0), uniform(500, 2, 1));
    let model = small().fit(&x, Classes::new(&labels(&x, 0))).unwrap();
    let truth = surface(&test).into_iter().map(|value| (0.5 + (value - 0.3) / 2.4).clamp(0.0, 1.0));
    let probabilities = model.probabilities(&test).unwrap();
    let misses = probabilities.rows().zip(truth).map(|(row, truth)| (row[1] - truth).abs());
    assert!(misses.sum::<f64>() / 500.0 < 0.05);
}

#[test]
fn a_huge_noisy_target_does_not_spoil_a_tiny_clean_one() {
    let (x, test) = (uniform(400, 2, 0), uniform(200, 2, 1));
    let clean: Vec<f64> = surface(&x).iter().map(|value| value * 1e-9).collect();
    let columns = [&with_noise(&[0.0; 400], 1e9, 0)[..], &clean];
    let network = small().fit(&x, MatrixView::from_columns(&columns).unwrap()).unwrap();
    let predicted = network.predict(&test).unwrap();
    let second: Vec<f64> = predicted.iter_rows().map(|row| row[1] * 1e9).collect();
    assert!(relative_error(&surface(&test), &second) < 0.1);
    assert!(predicted.iter_rows().all(|row| row[0].abs() < 3e8));
}

#[test]
fn pure_noise_gives_nearly_the_base_rate() {
    const SEEDS: u64 = 8;
    let shares: [f64; 3] = [0.6, 0.3, 0.1];
    let classes: Vec<usize> =
        (0..100).map(|row| [0, 0, 0, 0, 0, 0, 1, 1, 1, 2][row % 10]).collect();
    let entropy: f64 = shares.iter().map(|share| -share * share.ln()).sum();
    let (mut loss, mut error) = (0.0, 0.0);
    for seed in 0..SEEDS {
        let (x, test) = (uniform(100, 300, seed), uniform(100, 300, SEEDS + seed));
        let classifier = Rbf::default().fit(&x, Classes::new(&classes)).unwrap();
        let probabilities = classifier.probabilities(&test).unwrap();
        loss += metrics::log_loss(&classes, &probabilities, None).unwrap() / entropy;
        let [y, truth] = [seed, SEEDS + seed].map(|seed| with_noise(&[0.0; 100], 1.0, seed));
        error +=
            relative_error(&truth, &Rbf::default().fit(&x, &y).unwrap().predict(&test).unwrap());
    }
    assert!(loss / (SEEDS as f64) < 1.04 && error / (SEEDS as f64) < 1.04, "{loss}, {error}");
}

#[test]
fn threads_change_no_bit() {
    let x = uniform(2500, 3, 0);
    let fit = || small().fit(&x, Classes::new(&labels(&x, 0))).unwrap();
    assert_eq!(on_threads(1, fit), on_threads(3, fit));
}

#[test]
fn progress_rises_to_one_and_every_report_can_cancel() {
    let x = uniform(80, 2, 0);
    let fit_until = |last_report: usize| {
        let shares = Mutex::new(Vec::new());
        let observer = |share| {
            let mut shares = shares.lock().unwrap();
            shares.push(share);
            if shares.len() == last_report {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            }
        };
        let options = FitOptions { observer: Some(&observer), ..FitOptions::default() };
        (small().fit_with(&x, &surface(&x), options).err(), shares.into_inner().unwrap())
    };
    let (error, shares) = fit_until(usize::MAX);
    assert!(error.is_none() && shares.is_sorted() && shares.last() == Some(&1.0), "{shares:?}");
    assert!((1..=shares.len()).all(|report| fit_until(report).0 == Some(Error::Cancelled)));
}

proptest! {
    #![proptest_config(cases(8))]

    #[test]
    fn gradients_equal_finite_differences(seed: u64) {
        let stretch = |column, value| value * [1.0, 1.0, 50.0][column];
        let (x, test) = (uniform(100, 3, seed), uniform(10, 3, !seed));
        let model = small().fit(&map_cells(&x, stretch), &with_noise(&surface(&x), 0.1, seed)).unwrap();
        let test = map_cells(&test, stretch);
        let gradients = model.network().gradients(&test, 0).unwrap();
        assert_gradients(&gradients, &test, |x| model.predict(x).unwrap());
    }

    #[test]
    fn a_row_is_predicted_the_same_alone_as_in_a_batch(
        columns in prop::sample::select(&[2, 3, 17, 60, 700][..]), seed: u64,
    ) {
        let (x, test) = (uniform(70, columns, seed), uniform(200, columns, !seed));
        let model = small().fit(&x, &surface(&x)).unwrap();
        let alone = |row| model.predict(MatrixView::from_row(row)).unwrap()[0];
        prop_assert_eq!(Vec::from_iter(test.iter_rows().map(alone)), model.predict(&test).unwrap());
    }

    #[test]
    fn the_units_of_columns_and_target_change_nothing(power in -250..250, seed: u64) {
        let (x, test) = (uniform(90, 3, seed), uniform(20, 3, !seed));
        let (y, unit) = (with_noise(&surface(&x), 0.3, seed), 10f64.powi(power));
        let convert = |x: &Matrix| map_cells(x, |j, value| [value * unit, 1.7e9 + 1e6 * value, value][j]);
        let expected = small().fit(&x, &y).unwrap().predict(&test).unwrap();
        let model = small().fit(&convert(&x), &Vec::from_iter(y.iter().map(|y| y / unit))).unwrap();
        let found = model.predict(&convert(&test)).unwrap();
        assert_close(&Vec::from_iter(found.iter().map(|y| y * unit)), &expected, 1e-6);
    }

    #[test]
    fn probabilities_are_valid_for_any_row_and_absent_classes_get_none(
        far in prop::array::uniform2(prop::num::f64::NORMAL), seed: u64,
    ) {
        let x = uniform(40, 2, seed);
        let mut classes: Vec<usize> = labels(&x, seed).iter().map(|label| 3 * label).collect();
        classes[0] = 2;
        let model = small().fit(&x, Classes::with_count(&classes, 5).unwrap()).unwrap();
        for row in model.probabilities(&[far, [f64::MAX, f64::MIN], [0.0; 2]]).unwrap().rows() {
            prop_assert!(row.iter().all(|p| (0.0..=1.0).contains(p)) && row[1] + row[4] == 0.0);
            assert_close(&[row.iter().sum()], &[1.0], 1e-14);
        }
    }
}
