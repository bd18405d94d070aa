//! The network's score on new rows.
//!
//! Rows go through in groups that fill the vector registers. Every row meets the same operations
//! in the same order, so its score is the same alone as in any batch, and rounding cannot reverse it.

use rayon::prelude::*;
use rbf_core::sigmoid::normal_cdf;
use rbf_core::{Error, MatrixView, Result, vectorised};

use crate::Network;
use crate::plan::Plan;

/// Enough to hide the latency of the sigmoid, while a usual model's atoms still fit in cache.
const GROUP_ROWS: usize = 32;
/// Fewer rows than this are quicker one at a time than as a mostly empty group.
const MIN_GROUP_ROWS: usize = 6;
/// Enough work to repay handing it to another thread.
const TASK_ROWS: usize = 1024;

impl Network {
    pub(crate) fn scores(&self, x: MatrixView<'_>) -> Result<Vec<f64>> {
        Error::check_length("columns", self.effects.len(), x.columns())?;
        let mut scores = vec![0.0; x.rows()];
        if x.rows() < MIN_GROUP_ROWS {
            self.plan.score_rows::<1>(x, 0, &mut scores)?;
        } else {
            let tasks = scores.par_chunks_mut(TASK_ROWS).enumerate();
            let first_error = tasks.find_map_first(|(task, scores)| {
                self.plan.score_rows::<GROUP_ROWS>(x, task * TASK_ROWS, scores).err()
            });
            first_error.map_or(Ok(()), Err)?;
        }
        Ok(scores)
    }
}

impl Plan {
    fn score_rows<const ROWS: usize>(
        &self,
        x: MatrixView<'_>,
        first_row: usize,
        scores: &mut [f64],
    ) -> Result<()> {
        let mut scratch = vec![[0.0; ROWS]; x.columns() + self.atoms.len()];
        let (inputs, atoms) = scratch.split_at_mut(x.columns());
        vectorised(
            #[inline(always)]
            || {
                for (scores, start) in scores.chunks_mut(ROWS).zip((first_row..).step_by(ROWS)) {
                    for (column, values) in inputs.iter_mut().enumerate() {
                        x.gather(column, start..start + scores.len(), values);
                        refuse_infinity(values, start.., column)?;
                    }
                    self.evaluate_atoms(inputs, atoms);
                    scores.copy_from_slice(&self.sum_units(inputs, atoms)[..scores.len()]);
                }
                Ok(())
            },
        )
    }

    #[inline(always)]
    fn evaluate_atoms<const ROWS: usize>(&self, inputs: &[[f64; ROWS]], out: &mut [[f64; ROWS]]) {
        if ROWS > 1 {
            for (atom, values) in self.atoms.iter().zip(out) {
                // A fresh array cannot overlap the inputs, so the loop needs no check for that.
                let mut fresh = [0.0; ROWS];
                atom.evaluate(&inputs[atom.column], &mut fresh);
                *values = fresh;
            }
            return;
        }
        // A single row fills the vectors with its atoms instead.
        let (row, values) = (inputs.as_flattened(), out.as_flattened_mut());
        for (atom, value) in self.atoms.iter().zip(values.iter_mut()) {
            *value = atom.argument(row[atom.column]);
        }
        values.iter_mut().for_each(|value| *value = normal_cdf(*value));
        if row.iter().any(|value| value.is_nan()) {
            let at_gaps = self.atoms.iter().zip(values).filter(|(a, _)| row[a.column].is_nan());
            at_gaps.for_each(|(atom, value)| *value = atom.gap);
        }
    }

    #[inline(always)]
    fn sum_units<const ROWS: usize>(
        &self,
        inputs: &[[f64; ROWS]],
        atoms: &[[f64; ROWS]],
    ) -> [f64; ROWS] {
        let mut totals = [0.0; ROWS];
        for table in &self.tables {
            for (total, value) in totals.iter_mut().zip(inputs[table.column]) {
                *total += table.effect(value);
            }
        }
        for unit in &self.units {
            let mut values = atoms[unit.atom];
            for &(operator, atom) in &unit.then {
                operator.join(&mut values, &atoms[atom]);
            }
            for (total, value) in totals.iter_mut().zip(values) {
                *total += unit.weight * value;
            }
        }
        totals
    }
}

/// Checks one column's `values`, which come from `rows`.
#[inline(always)]
pub(crate) fn refuse_infinity(
    values: &[f64],
    rows: impl Iterator<Item = usize>,
    column: usize,
) -> Result<()> {
    // A fold vectorises; a search, which may stop early, does not.
    if values.iter().fold(false, |found, value| found | value.is_infinite())
        && let Some((&value, row)) = values.iter().zip(rows).find(|(value, _)| value.is_infinite())
    {
        return Err(Error::Value { row, column, value, expected: "a finite number" });
    }
    Ok(())
}
