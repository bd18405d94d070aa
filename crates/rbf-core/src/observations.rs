//! The distinct rows of a table, in random order.
//!
//! A row that is left out is no test of a model that still sees its copy. So equal rows become one
//! observation, which leaves as a whole if they are copies, and one at a time if they are real.

use std::collections::HashMap;

use rand::SeedableRng;
use rand::rngs::ChaCha8Rng;
use rand::seq::SliceRandom;
use rayon::prelude::*;

use crate::{
    Error, MatrixView, Result, RowIdentity, WeightedRows, Weights, copy_discount, row_fingerprints,
};

/// A row repeated over this many times as often as is usual is no copy but a common case, such as
/// a row of zeros. Left out as a whole, it would outvote all the other rows.
const COMMON_CASE_SPAN: f64 = 20.0;
/// A target with this many distinct rows has a usual number of copies of its own: oversampling
/// copies classes unequally.
const CLASS_ROWS: usize = 3;

/// A row of a table, standing for all that equal it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Observation {
    /// Its position in the table.
    pub row: usize,
    /// Its weight. With 0 it is predicted but not fitted.
    pub weight: f64,
    /// How often it was really observed, at least 1. Leaving it out takes away one of these.
    pub repeats: f64,
}

impl Observation {
    /// A row that was observed once.
    pub fn once(row: usize, weight: f64) -> Self {
        Self { row, weight, repeats: 1.0 }
    }

    /// Merges the rows that are equal in both `x` and `y`, drops those of weight 0, and shuffles
    /// the rest. For classes, `y` is one column of their numbers.
    ///
    /// The result depends neither on the order of the rows, nor on the units of the columns, nor
    /// on whether the table was copied.
    pub fn distinct(
        x: MatrixView,
        y: MatrixView,
        weights: Weights,
        seed: u64,
    ) -> Result<Vec<Self>> {
        Error::check_length("targets", x.rows(), y.rows())?;
        let kept = weights.resolve(x.rows())?;
        x.check_not_empty()?;
        x.check_finite(kept.rows.iter().copied())?;
        y.check_finite(kept.rows.iter().copied()).map_err(|error| match error {
            Error::Value { row, value, .. } => Error::Target { row, value },
            other => other,
        })?;

        let counted = matches!(weights, Weights::Counts(_));
        let mut observations = merge_equal_rows(&[x, y], &kept);
        if counted {
            observations.iter_mut().for_each(|seen| seen.repeats = seen.weight.max(1.0));
        } else if observations.len() < kept.rows.len() && has_copies(x, y, &kept) {
            count_copies_once(&mut observations, y);
        }
        observations.shuffle(&mut ChaCha8Rng::seed_from_u64(seed));
        Ok(observations)
    }

    /// Refuses observations that lie outside a table of so many rows, or cannot be fitted.
    pub(crate) fn check(observations: &[Self], rows: usize) -> Result<()> {
        if observations.is_empty() || rows == 0 {
            return Err(Error::NoRows);
        }
        for &Self { row, weight, repeats } in observations {
            Error::check_setting("an observation's row", row, 0..=rows - 1)?;
            Error::check_setting("an observation's repeats", repeats, 1.0..=f64::MAX)?;
            if !(0.0..f64::INFINITY).contains(&weight) {
                return Err(Error::Weight { row, value: weight });
            }
        }
        if total_weight(observations) > 0.0 { Ok(()) } else { Err(Error::ZeroWeights) }
    }

    /// The part of its weight that leaving it out takes away.
    pub(crate) fn single_weight(&self) -> f64 {
        self.weight / self.repeats
    }
}

/// The number of rows of equal weight that would be as much evidence: (Σw)²/Σw².
pub(crate) fn effective_rows(observations: &[Observation]) -> f64 {
    let squares: f64 = observations.iter().map(|seen| seen.weight * seen.single_weight()).sum();
    total_weight(observations).powi(2) / squares
}

pub(crate) fn total_weight(observations: &[Observation]) -> f64 {
    observations.iter().map(|seen| seen.weight).sum()
}

/// One observation for each set of rows that are equal in all the tables, sorted by their values.
pub(crate) fn merge_equal_rows(tables: &[MatrixView], kept: &WeightedRows) -> Vec<Observation> {
    let columns: Vec<(&MatrixView, usize)> = (tables.iter())
        .flat_map(|table| (0..table.columns()).map(move |column| (table, column)))
        .collect();
    let mut keyed: Vec<(f64, usize)> = (0..kept.rows.len()).map(|index| (0.0, index)).collect();
    let mut merged = Vec::with_capacity(keyed.len());

    // Each run of rows that tie in the columns so far is sorted by the next.
    let mut runs = vec![(&mut keyed[..], 0)];
    while let Some((run, depth)) = runs.pop() {
        let Some(&(table, column)) = columns.get(depth).filter(|_| run.len() > 1) else {
            let weight = run.iter().map(|&(_, index)| kept.weights[index]).sum();
            let (row, repeats) = (kept.rows[run[0].1], run.len() as f64);
            merged.push(Observation { row, weight, repeats });
            continue;
        };
        for (key, index) in run.iter_mut() {
            table.gather(column, [kept.rows[*index]], std::slice::from_mut(key));
            // Adding zero turns -0 into 0.
            *key += 0.0;
        }
        run.par_sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
        runs.extend(run.chunk_by_mut(|a, b| a.0 == b.0).rev().map(|ties| (ties, depth + 1)));
    }
    merged
}

fn has_copies(x: MatrixView, y: MatrixView, kept: &WeightedRows) -> bool {
    let rows = row_fingerprints(x, &kept.rows).into_iter().zip(row_fingerprints(y, &kept.rows));
    let identity = |(inputs, target)| RowIdentity { inputs, target, class: 0, weight: 1.0 };
    copy_discount(rows.map(identity)) < 1.0
}

/// Turns copies from evidence into relative weight.
fn count_copies_once(observations: &mut [Observation], y: MatrixView) {
    let rows: Vec<usize> = observations.iter().map(|seen| seen.row).collect();
    let targets = row_fingerprints(y, &rows);
    let mut by_target: Vec<(u64, f64)> =
        targets.iter().zip(&*observations).map(|(&target, seen)| (target, seen.repeats)).collect();
    by_target.sort_unstable_by(|a, b| a.1.total_cmp(&b.1));
    let usual = by_target[(by_target.len() - 1) / 2].1;
    by_target.sort_by_key(|&(target, _)| target);
    let usual_of_class: HashMap<u64, f64> = (by_target.chunk_by(|a, b| a.0 == b.0))
        .filter(|class| class.len() >= CLASS_ROWS)
        .map(|class| class[class.len() / 2])
        .collect();

    for (seen, target) in observations.iter_mut().zip(&targets) {
        let usual = usual_of_class.get(target).unwrap_or(&usual);
        let is_common_case = seen.repeats > COMMON_CASE_SPAN * usual;
        seen.repeats = if is_common_case { seen.repeats / usual } else { 1.0 };
    }
    let scale = effective_rows(observations) / total_weight(observations);
    observations.iter_mut().for_each(|seen| seen.weight *= scale);
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The (weight, repeats) of rows given as (input, target, times), in the order of the rows.
    fn observe(rows: impl Iterator<Item = (u32, u32, usize)>) -> Vec<(f64, f64)> {
        let rows = rows.flat_map(|(x, y, times)| vec![([f64::from(x)], [f64::from(y)]); times]);
        let (x, y): (Vec<_>, Vec<_>) = rows.unzip();
        let mut seen = Observation::distinct((&x).into(), (&y).into(), Weights::Equal, 0).unwrap();
        seen.sort_by_key(|seen| seen.row);
        seen.iter().map(|seen| (seen.weight, seen.repeats)).collect()
    }

    #[test]
    fn copies_count_once_and_real_repeats_in_full() {
        assert_eq!(observe((0..50).map(|row| (row, row % 2, 4))), [(1.0, 1.0); 50]);
        assert_eq!(observe((0..50).map(|row| (row / 2, row % 2, 4))), [(4.0, 4.0); 50]);
    }

    #[test]
    fn a_heavily_oversampled_class_is_copies_but_one_common_row_is_not() {
        let rare = observe((0..500).map(|row| if row < 5 { (row, 1, 99) } else { (row, 0, 1) }));
        assert!(rare.iter().all(|&(_, repeats)| repeats == 1.0));
        let common = observe((0..500).map(|row| (row, row % 2, if row == 0 { 2000 } else { 1 })));
        assert_eq!(common[..2], [(2000.0, 2000.0), (1.0, 1.0)]);
    }
}
