//! Sample weights, and rows that are copies of others.

use mono_rbf::Weights;
use rand::RngExt;

use crate::data::{
    Table, binary_task, disagreement, fit_classes, fit_weighted, log_loss, random, select,
};

fn uneven_weights(rows: usize) -> Vec<f64> {
    let mut random = random(5);
    (0..rows).map(|_| f64::from(random.random_range(0..4))).collect()
}

#[test]
fn the_scale_of_relative_weights_changes_nothing() {
    let (x, labels) = binary_task(500, 1);
    let weights = uneven_weights(500);
    let model = fit_weighted(&x, &labels, Weights::Relative(&weights));
    for scale in [1e-6, 1e6, 1e300] {
        let scaled: Vec<f64> = weights.iter().map(|weight| weight * scale).collect();
        let other = fit_weighted(&x, &labels, Weights::Relative(&scaled));
        assert!(disagreement(&model, &other, &x) < 1e-9, "{scale}");
    }
}

#[test]
fn a_weight_of_zero_is_removal() {
    let (x, labels) = binary_task(500, 1);
    let weights = uneven_weights(500);
    let kept: Vec<usize> = (0..500).filter(|&row| weights[row] > 0.0).collect();
    let kept_weights = select(&weights, &kept);
    assert_eq!(
        fit_weighted(&x, &labels, Weights::Relative(&weights)),
        fit_weighted(&x.select(&kept), &select(&labels, &kept), Weights::Relative(&kept_weights)),
    );
}

#[test]
fn a_count_of_three_is_three_rows() {
    let (x, labels) = binary_task(200, 1);
    let counts = uneven_weights(200);
    let rows: Vec<usize> = (0..200).flat_map(|row| vec![row; counts[row] as usize]).collect();
    let counted = fit_weighted(&x, &labels, Weights::Counts(&counts));
    let ones = vec![1.0; rows.len()];
    let repeated = fit_weighted(&x.select(&rows), &select(&labels, &rows), Weights::Counts(&ones));
    assert!(disagreement(&counted, &repeated, &x) < 1e-4);
}

#[test]
fn a_tripled_table_gives_the_same_model() {
    let (x, labels) = binary_task(300, 1);
    let rows: Vec<usize> = (0..900).map(|row| row % 300).collect();
    let tripled = fit_classes(&x.select(&rows), &select(&labels, &rows));
    assert!(disagreement(&fit_classes(&x, &labels), &tripled, &x) < 1e-4);
}

/// The task with its rarer class drawn again and again until the classes are level.
fn oversampled(rows: usize, seed: u64) -> (Table, Vec<usize>) {
    let (x, labels) = binary_task(rows, seed);
    let rare: Vec<usize> = (0..rows).filter(|&row| labels[row] == 1).collect();
    let mut random = random(seed);
    let extra = (0..rows - 2 * rare.len()).map(|_| rare[random.random_range(0..rare.len())]);
    let rows: Vec<usize> = (0..rows).chain(extra).collect();
    (x.select(&rows), select(&labels, &rows))
}

#[test]
fn balancing_the_classes_does_not_overfit() {
    // The best log-loss on level classes, which a large sample comes close to.
    let (new, new_labels) = oversampled(20_000, 3);
    let best = log_loss(&fit_classes(&new, &new_labels), &new, &new_labels);

    let (x, labels) = binary_task(600, 1);
    let rare = labels.iter().sum::<usize>() as f64;
    let weights: Vec<f64> = labels.iter().map(|&label| 1.0 / [600.0 - rare, rare][label]).collect();
    let (copied, copied_labels) = oversampled(600, 1);
    for model in [
        fit_weighted(&x, &labels, Weights::Relative(&weights)),
        fit_classes(&copied, &copied_labels),
    ] {
        let excess = log_loss(&model, &new, &new_labels) - best;
        assert!(excess < 0.05, "{excess}");
    }
}

#[test]
fn weights_of_vastly_different_sizes_are_fine() {
    let (x, labels) = binary_task(300, 1);
    let weights: Vec<f64> = labels.iter().map(|&label| [1e300, 1e-300][label]).collect();
    let model = fit_weighted(&x, &labels, Weights::Relative(&weights));
    assert_eq!(model.predict(x.view()).unwrap(), [0; 300]);
}
