//! Fits against the functions that made their data.

use mono_rbf::Effect::{Categorical, Decreasing, Free, Increasing};
use mono_rbf::{Classes, Monotone};
use rand::RngExt;

use crate::data::{Table, distance, draw_classes, logistic, random};

/// The error, against the truth on new rows, of a fit to the truth plus noise within ±0.2.
fn regression_error(settings: &Monotone, [x, new]: &[Table; 2], truth: fn(&[f64]) -> f64) -> f64 {
    let mut random = random(0);
    let targets = x.map(|row| truth(row) + random.random_range(-0.2..0.2));
    let model = settings.fit(x.view(), &targets).unwrap();
    distance(&model.predict(new.view()).unwrap(), &new.map(truth))
}

fn tables(rows: usize, columns: usize) -> [Table; 2] {
    [Table::uniform(rows, columns, 1), Table::uniform(2000, columns, 2)]
}

#[test]
fn curves_are_recovered_in_every_direction() {
    let truth = |row: &[f64]| row[0].exp() - row[1].powi(3) + (3.0 * row[2]).sin();
    let settings = Monotone::new([Increasing, Decreasing, Free]);
    for (rows, allowed) in [(300, 0.08), (30_000, 0.02)] {
        let error = regression_error(&settings, &tables(rows, 3), truth);
        assert!(error < allowed, "{rows} rows: {error}");
    }
}

#[test]
fn growth_finds_interactions_that_an_additive_model_cannot() {
    let truth = |row: &[f64]| 2.0 * row[0].min(row[1]) + row[0].max(-row[2]) + row[3] * row[4];
    let settings = Monotone::new([Increasing, Increasing, Decreasing, Free, Free]);
    let additive = Monotone { max_rounds: 0, ..settings.clone() };
    for rows in [1500, 12_000] {
        let tables = tables(rows, 5);
        let errors = [&settings, &additive].map(|s| regression_error(s, &tables, truth));
        assert!(errors[0] < 0.11 && errors[1] > 0.45, "{rows} rows: {errors:?}");
    }
}

#[test]
fn class_probabilities_approach_the_true_ones() {
    let score = |row: &[f64]| 2.0 * row[0] - row[1].abs();
    let [x, new] = tables(20_000, 3);
    for thresholds in [&[0.5][..], &[-2.0, -0.5, -0.4, 1.0]] {
        let labels = draw_classes(&x.map(score), thresholds, 3);
        let settings = Monotone::new([Increasing, Free, Decreasing]);
        let model = settings.fit(x.view(), Classes::new(&labels)).unwrap();
        let probabilities = model.probabilities(new.view()).unwrap();
        for (class, threshold) in thresholds.iter().enumerate() {
            let ours: Vec<f64> = probabilities.rows().map(|p| p[..=class].iter().sum()).collect();
            let error = distance(&ours, &new.map(|row| logistic(threshold - score(row))));
            assert!(error < 0.02, "class {class}: {error}");
        }
    }
}

#[test]
fn gaps_carry_their_own_effect() {
    let with_gaps = |row: &[f64]| vec![if row[1] > 0.6 { f64::NAN } else { row[0] }];
    let tables = tables(1000, 2).map(|table| table.with_rows(with_gaps));
    let truth = |row: &[f64]| if row[0].is_nan() { -3.0 } else { row[0] };
    assert!(regression_error(&Monotone::new([Increasing]), &tables, truth) < 0.03);
}

#[test]
fn hundreds_of_categories_each_get_their_effect() {
    let with_codes = |row: &[f64]| vec![row[0], (300.0 * (row[1] + 1.0)).floor()];
    let tables = tables(12_000, 2).map(|table| table.with_rows(with_codes));
    let truth = |row: &[f64]| row[0] + (row[1] * row[1]).sin();
    let error = regression_error(&Monotone::new([Increasing, Categorical]), &tables, truth);
    assert!(error < 0.05, "{error}");
}

#[test]
fn a_few_effects_are_found_among_many_idle_columns() {
    let truth = |row: &[f64]| row[17] + (3.0 * row[150]).cos() + row[17].min(row[199]);
    let error = regression_error(&Monotone::default(), &tables(1500, 200), truth);
    assert!(error < 0.1, "{error}");

    // With more columns than rows. Predicting the mean would give 0.9.
    let truth = |row: &[f64]| row[17] + (3.0 * row[150]).cos();
    let error = regression_error(&Monotone::default(), &tables(150, 1000), truth);
    assert!(error < 0.3, "{error}");
}

#[test]
fn a_constraint_against_the_data_flattens_its_column() {
    let x = Table::uniform(500, 2, 1);
    let targets = x.map(|row| row[0] - 5.0 * row[1]);
    let settings = Monotone { max_rounds: 0, ..Monotone::new([Increasing, Increasing]) };
    let model = settings.fit(x.view(), &targets).unwrap();
    assert!(model.network().uses_column(0) && !model.network().uses_column(1));
}
