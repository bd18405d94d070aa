//! Tables that trip up similar tools.

use mono_rbf::Effect::{Categorical, Increasing};
use mono_rbf::{Classes, Monotone};

use crate::data::{Table, binary_task, distance, draw_classes, fit_classes, log_loss};

#[test]
fn pure_noise_gives_nearly_the_base_rate() {
    for seed in 0..5 {
        let labels = draw_classes(&[0.0; 100], &[0.8], seed);
        let base_rate = labels.iter().sum::<usize>() as f64 / 100.0;
        let model = fit_classes(&Table::uniform(100, 300, 10 + seed), &labels);
        let probabilities = model.probabilities(Table::uniform(500, 300, 99).view()).unwrap();
        let positive: Vec<f64> = probabilities.rows().map(|row| row[1]).collect();
        let spread = distance(&positive, &[base_rate; 500]);
        assert!(spread < 0.1, "seed {seed}: {spread}");
    }
}

/// How much worse the binary task's log-loss is once its tables are changed.
fn harm(change: impl Fn(&Table) -> Table, change_training: impl Fn(&mut Table)) -> f64 {
    let ((x, labels), (new, new_labels)) = (binary_task(600, 1), binary_task(4000, 3));
    let mut changed = change(&x);
    change_training(&mut changed);
    log_loss(&fit_classes(&changed, &labels), &change(&new), &new_labels)
        - log_loss(&fit_classes(&x, &labels), &new, &new_labels)
}

#[test]
fn a_wild_cell_does_no_harm() {
    for wild in [1e12, -1e300, f64::MAX] {
        assert!(harm(Table::clone, |x| x.values[0] = wild) < 0.005, "{wild}");
    }
}

#[test]
fn the_units_of_a_column_do_not_matter() {
    for (offset, scale) in [(1.7e9, 1e5), (0.0, 1e-300), (0.0, 1.7e308)] {
        let rescale =
            |x: &Table| x.with_rows(|row| row.iter().map(|v| offset + scale * v).collect());
        assert!(harm(rescale, |_| ()).abs() < 1e-4, "{offset} + {scale:e}·x");
    }
}

#[test]
fn constant_empty_duplicated_and_one_hot_columns_do_no_harm() {
    let pad = |x: &Table| {
        x.with_rows(|row| {
            let one_hot = [row[2] < -0.3, row[2].abs() <= 0.3, row[2] > 0.3].map(f64::from);
            [row, &[7.0, f64::NAN, row[0]], &one_hot].concat()
        })
    };
    assert!(harm(pad, |_| ()) < 0.005);
}

#[test]
fn the_units_of_the_target_do_not_matter() {
    let x = Table::uniform(200, 1, 1);
    for (offset, scale) in [(1e9, 1.0), (0.0, 1e-300), (0.0, 1e300)] {
        let targets = x.map(|row| offset + scale * row[0]);
        let model = Monotone::new([Increasing]).fit(x.view(), &targets).unwrap();
        let predictions = model.predict(x.view()).unwrap();
        let restored: Vec<f64> = predictions.iter().map(|y| (y - offset) / scale).collect();
        assert!(distance(&restored, &x.values) < 1e-3, "{offset} + {scale:e}·y");
    }
}

#[test]
fn with_nothing_to_learn_the_mean_is_predicted() {
    let settings = Monotone::default();
    let predict =
        |x: &[[f64; 1]], y: &[f64]| settings.fit(x, y).unwrap().predict(&[[9.0]]).unwrap();
    assert_eq!(predict(&[[1.0]], &[4.0]), [4.0]);
    assert_eq!(predict(&[[1.0], [2.0], [3.0]], &[0.1; 3]), [0.1]);
    assert_eq!(predict(&[[1.0], [1.0]], &[2.0, 4.0]), [3.0]);
    let no_columns = settings.fit(&[[0.0; 0]; 2], &[2.0, 4.0]).unwrap();
    assert_eq!(no_columns.predict(&[[0.0; 0]]).unwrap(), [3.0]);
}

#[test]
fn a_middle_class_of_one_row_keeps_probabilities_valid() {
    let x = Table::uniform(200, 1, 1);
    let mut labels = x.map(|row| [0, 1, 3, 4][(2.0 * (row[0] + 1.0)) as usize]);
    labels[0] = 2;
    let model = fit_classes(&x, &labels);
    let queries = [[-1e300], [-0.75], [0.0], [0.75], [1e300]];
    for row in model.probabilities(&queries).unwrap().rows() {
        assert!(row.iter().all(|probability| (0.0..=1.0).contains(probability)));
        assert_eq!(row.iter().sum::<f64>(), 1.0);
    }
    assert_eq!(model.predict(&[[-0.8], [0.8]]).unwrap(), [0, 4]);
}

#[test]
fn declared_classes_without_rows_keep_their_columns() {
    let x = Table::uniform(300, 1, 1);
    let labels = x.map(|row| [1, 2, 4][(1.5 * (row[0] + 1.0)) as usize]);
    let model =
        Monotone::default().fit(x.view(), Classes::with_count(&labels, 6).unwrap()).unwrap();
    let queries = [[-0.7], [0.0], [0.7]];
    assert_eq!(model.predict(&queries).unwrap(), [1, 2, 4]);
    for row in model.probabilities(&queries).unwrap().rows() {
        assert_eq!((row.len(), row[0], row[3], row[5]), (6, 0.0, 0.0, 0.0));
    }
}

#[test]
fn an_unseen_category_falls_between_the_seen_ones() {
    let x = Table::uniform(200, 1, 1).with_rows(|row| vec![f64::from(row[0] > 0.0)]);
    let targets = x.map(|row| 10.0 * row[0]);
    let model = Monotone::new([Categorical]).fit(x.view(), &targets).unwrap();
    let predictions = model.predict(&[[0.0], [1.0], [7.0], [-1.0]]).unwrap();
    assert!(distance(&predictions, &[0.0, 10.0, 5.0, 5.0]) < 0.01, "{predictions:?}");
}

#[test]
fn a_rare_flag_in_a_large_table_is_learnt() {
    let mut x = Table::uniform(60_000, 2, 1).with_rows(|row| vec![row[0], 0.0]);
    (0..5).for_each(|row| x.values[2 * 9_999 * row + 1] = 1.0);
    let targets = x.map(|row| row[0] + 3.0 * row[1]);
    let model = Monotone::default().fit(x.view(), &targets).unwrap();
    assert!((model.predict(&[[0.0, 1.0]]).unwrap()[0] - 3.0).abs() < 0.05);
}
