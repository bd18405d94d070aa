//! The whitened normals of the constraints that have come into play.
//!
//! Whitening a row costs as much as a triangular solve, and most rows of a tall A are never close
//! to active. So each is whitened when first needed, in a batch with the others needed then.

use super::metric::Metric;
use crate::kernels::{dot, padded};
use crate::matrix::Columns;
use crate::problem::Problem;
use crate::stack::Stack;

const NOT_WHITENED: usize = usize::MAX;

pub(super) struct Normals {
    /// Of length one, or zero if the equalities fix the constraint's value.
    units: Stack,
    /// For each slot, the distance in whitened space per unit of the constraint's value.
    factors: Vec<f64>,
    slots: Vec<usize>,
    original: Vec<f64>,
}

impl Normals {
    pub fn new(problem: &Problem, metric: &Metric) -> Self {
        // Few solves meet more than two constraints for each dimension.
        let capacity = problem.limits.len().min(2 * metric.size() + 4);
        Self {
            units: Stack::with_capacity(padded(metric.size()), capacity),
            factors: Vec::with_capacity(capacity),
            slots: Vec::new(),
            original: vec![0.0; problem.size()],
        }
    }

    /// Makes sure that these constraints have a slot.
    pub fn prepare(
        &mut self,
        problem: &Problem,
        metric: &mut Metric,
        indices: impl Iterator<Item = usize>,
    ) {
        self.slots.resize(problem.limits.len(), NOT_WHITENED);
        let first = self.units.len();
        for index in indices {
            if self.slots[index] == NOT_WHITENED {
                self.slots[index] = self.units.len();

                problem.write_unit_normal(index, &mut self.original);
                let whitened = self.units.push();
                metric.begin(&self.original, whitened);
                if metric.was_eliminated(problem) {
                    whitened.fill(0.0);
                }
                self.factors.push(problem.scaling.norms[index].recip());
            }
        }
        metric.finish(&mut self.units, first);
        for slot in first..self.units.len() {
            let unit = self.units.column_mut(slot);
            let inverse_length = dot(unit, unit).sqrt().recip();
            if inverse_length.is_finite() {
                unit.iter_mut().for_each(|entry| *entry *= inverse_length);
                self.factors[slot] *= inverse_length;
            }
        }
    }

    #[inline]
    pub fn units(&self) -> Columns<'_> {
        self.units.columns()
    }

    #[inline]
    pub fn slot(&self, index: usize) -> usize {
        self.slots[index]
    }

    /// Turns a constraint's value into a whitened distance, and a whitened multiplier into its own.
    #[inline]
    pub fn factor(&self, index: usize) -> f64 {
        self.factors[self.slot(index)]
    }

    /// Writes `weight` times a constraint's unit normal.
    pub fn write(&self, index: usize, weight: f64, vector: &mut [f64]) {
        let unit = self.units.column(self.slot(index));
        vector.iter_mut().zip(unit).for_each(|(entry, unit)| *entry = weight * unit);
    }
}
