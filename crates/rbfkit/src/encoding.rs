//! Inputs as the finite numbers that a distance needs: gaps filled and marked, and one column for
//! each category.

use std::ops::Range;

use rayon::prelude::*;
use rbf_core::levels::{Level, Levels, mean_and_deviation};
use rbf_core::{Error, MatrixView, Result, WeightedRows, Weights};
use rbf_data::{InputKind, Schema};
use serde::{Deserialize, Serialize};

/// The cells that one column's categories may spread into: 128 MB.
const CATEGORY_CELLS: usize = 1 << 24;
/// The levels that a column keeps however many rows there are.
const LEAST_LEVELS: usize = 32;
/// The cells that are encoded at a time for prediction.
const BATCH_CELLS: usize = 1 << 22;
/// Enough values to place their mean within a sixtieth of their deviation.
const FILL_SAMPLE: usize = 4096;

/// The most levels of one column that a table of so many rows has room for.
pub(crate) fn max_levels(rows: usize) -> usize {
    (CATEGORY_CELLS / rows.max(1)).max(LEAST_LEVELS)
}

/// A model of finite numbers, and how they are made from the schema's inputs.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Encoded<Model> {
    features: Vec<Feature>,
    pub(crate) model: Model,
}

/// One column of numbers, made from the input at some position.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Feature {
    input: usize,
    rule: Rule,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Rule {
    /// The value, or this in place of a gap.
    ValueOr(f64),
    /// 1 for a gap, else 0.
    IsGap,
    /// 1 for the level of this code, else 0.
    IsLevel(usize),
}

impl<Model> Encoded<Model> {
    /// Learns the encoding from the rows that carry weight, and has `fit` learn the rest.
    pub(crate) fn fit(
        x: MatrixView<'_>,
        schema: &Schema,
        weights: Weights<'_>,
        fit: impl FnOnce(MatrixView<'_>) -> Result<Model>,
    ) -> Result<Self> {
        let kept = weights.resolve(x.rows())?;
        let of_input = |input: usize| features_of(x, input, &schema.inputs[input].kind, &kept);
        let features: Vec<Feature> =
            (0..x.columns()).into_par_iter().flat_map_iter(of_input).collect();
        drop(kept);
        let are_plain = features.iter().all(|feature| matches!(feature.rule, Rule::ValueOr(_)));
        let model = if are_plain && features.len() == x.columns() {
            fit(x)?
        } else {
            encode(&features, x, 0..x.rows(), fit)?
        };
        Ok(Self { features, model })
    }

    /// Joins what `predict` gives for one batch of rows after another.
    pub(crate) fn predict<T>(
        &self,
        x: MatrixView<'_>,
        predict: impl Fn(&Model, MatrixView<'_>) -> Result<Vec<T>>,
    ) -> Result<Vec<T>> {
        let batch_rows = BATCH_CELLS.div_ceil(self.features.len());
        let mut predictions = Vec::new();
        for first in (0..x.rows()).step_by(batch_rows) {
            let rows = first..x.rows().min(first + batch_rows);
            predictions.extend(encode(&self.features, x, rows, |x| predict(&self.model, x))?);
        }
        Ok(predictions)
    }

    /// Whether it leads from the schema's inputs to so many columns.
    pub(crate) fn suits(&self, schema: &Schema, columns: usize) -> bool {
        self.features.len() == columns
            && self.features.iter().all(|feature| feature.input < schema.inputs.len())
    }
}

/// Lends the features of some rows to `work`, and traces a cell that it refuses back to `x`.
fn encode<T>(
    features: &[Feature],
    x: MatrixView<'_>,
    rows: Range<usize>,
    work: impl FnOnce(MatrixView<'_>) -> Result<T>,
) -> Result<T> {
    let mut cells = vec![0.0; rows.len() * features.len()];
    for (column, feature) in cells.chunks_exact_mut(rows.len()).zip(features) {
        x.gather(feature.input, rows.clone(), column);
        for cell in column {
            *cell = match feature.rule {
                Rule::ValueOr(fill) if cell.is_nan() => fill,
                Rule::ValueOr(_) => *cell,
                Rule::IsGap => cell.is_nan().into(),
                Rule::IsLevel(code) => (*cell == code as f64).into(),
            };
        }
    }
    work(MatrixView::from_column_major(&cells, features.len())?).map_err(|error| match error {
        Error::Value { row, column, value, expected } => {
            Error::Value { row: rows.start + row, column: features[column].input, value, expected }
        }
        other => other,
    })
}

fn features_of(x: MatrixView, input: usize, kind: &InputKind, kept: &WeightedRows) -> Vec<Feature> {
    let mut values = vec![0.0; kept.rows.len()];
    x.gather(input, kept.rows.iter().copied(), &mut values);
    let mut rules = match kind {
        InputKind::Categorical { levels, pooled } => {
            (0..levels.len() + usize::from(*pooled)).map(Rule::IsLevel).collect()
        }
        _ => vec![Rule::ValueOr(typical_value(&values, &kept.weights))],
    };
    if rules.is_empty() || values.iter().any(|value| value.is_nan()) {
        rules.push(Rule::IsGap);
    }
    rules.into_iter().map(|rule| Feature { input, rule }).collect()
}

/// The mean of the values that are not wild. A median would be some row's own value.
fn typical_value(values: &[f64], weights: &[f64]) -> f64 {
    let present = values.iter().zip(weights).filter(|(value, _)| value.is_finite());
    let stride = present.clone().count().div_ceil(FILL_SAMPLE).max(1);
    let sample = present.step_by(stride).map(|(&value, &weight)| Level { value, weight });
    let levels = Levels::new(sample.collect());
    let Some((low, high)) = levels.tame_range() else { return 0.0 };
    let tame = levels.tame.iter().filter(|level| (low..=high).contains(&level.value));
    let weights: Vec<f64> = tame.clone().map(|level| level.weight).collect();
    mean_and_deviation(tame.map(|level| level.value), &weights).0
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_gap_is_filled_with_the_mean_of_the_tame_values() {
        for levels in [2, 50] {
            let mut values = Vec::from_iter((0..100).map(|row| f64::from(row % levels)));
            values.extend([1e12, f64::NAN]);
            assert_eq!(typical_value(&values, &[1.0; 102]), f64::from(levels - 1) / 2.0);
        }
        assert_eq!(typical_value(&[f64::NAN], &[1.0]), 0.0);
    }
}
