//! Equality constraints, solved for some of the variables by Gauss-Jordan elimination.
//!
//! The steps that keep the equalities are then Zv, for any change v of the other variables.
//! Unlike an orthogonal Z, this one stays sparse when the equalities are, and zeros are skipped.

use crate::kernels::{add_product, add_scaled, column_dots, largest};
use crate::problem::Problem;
use crate::stack::Stack;
use crate::tolerance;

/// `row[target] += factor · row[source]`. With both the same, it scales the row.
struct RowOperation {
    target: u32,
    source: u32,
    factor: f64,
}

pub(super) struct Elimination {
    /// The independent equalities. The others are left to be checked like any constraint.
    pub equalities: Vec<usize>,
    /// The variable that each of them is solved for.
    solved: Vec<usize>,
    /// The other variables.
    pub kept: Vec<usize>,
    /// Column i says how `solved[i]` changes with the kept variables.
    dependence: Stack,
    /// What was done to the unit normals, in order.
    operations: Vec<RowOperation>,
}

impl Elimination {
    /// `None` if the problem has no equality.
    pub fn new(problem: &Problem) -> Option<Self> {
        let limits = &problem.limits;
        let mut candidates: Vec<usize> =
            (0..limits.len()).filter(|&i| limits.is_equality(i)).collect();
        if candidates.is_empty() {
            return None;
        }
        // Short rows first: they cause the least fill.
        candidates.sort_by_cached_key(|&index| {
            let mut terms = 0;
            problem.visit(index, |_, coefficient| terms += usize::from(coefficient != 0.0));
            terms
        });
        let (size, most) = (problem.size(), candidates.len().min(problem.size()));
        let mut echelon = Stack::with_capacity(size, most + 1);
        let mut elimination = Self {
            equalities: Vec::with_capacity(most),
            solved: Vec::with_capacity(most),
            kept: (0..size).collect(),
            dependence: Stack::zeros(0, 0),
            operations: Vec::with_capacity(4 * most),
        };
        candidates.into_iter().for_each(|index| elimination.add(problem, index, &mut echelon));

        let (kept, solved) = (&elimination.kept, &elimination.solved);
        let scales = &problem.scaling.scales;
        elimination.dependence = Stack::zeros(kept.len(), solved.len());
        for (i, &pivot) in solved.iter().enumerate() {
            let (row, noise) = (echelon.column(i), tolerance::CANCELLED / scales[pivot]);
            for (cell, &j) in elimination.dependence.column_mut(i).iter_mut().zip(kept) {
                *cell = if row[j].abs() > noise * scales[j] { -row[j] } else { 0.0 };
            }
        }
        Some(elimination)
    }

    /// Brings one more equality into the reduced row echelon form, unless it depends on the others.
    fn add(&mut self, problem: &Problem, index: usize, echelon: &mut Stack) {
        let (new, recorded) = (echelon.len(), self.operations.len());
        let (scales, inverse_scales) = (&problem.scaling.scales, &problem.scaling.inverse_scales);
        problem.write_unit_normal(index, echelon.push());
        for (old, &pivot) in self.solved.iter().enumerate() {
            let factor = -echelon.column(new)[pivot];
            if factor != 0.0 {
                self.operations.push(RowOperation::apply(echelon, new, old, factor));
            }
        }
        let row = echelon.column_mut(new);
        let weight = |j: usize| row[j].abs() * inverse_scales[j];
        let heaviest = largest(self.kept.iter().map(|&j| weight(j)));
        let position = self.kept.iter().rposition(|&j| weight(j) == heaviest);
        let Some(position) = position.filter(|_| heaviest > tolerance::DEPENDENT) else {
            self.operations.truncate(recorded);
            return echelon.pop();
        };
        let pivot = self.kept.remove(position);
        let factor = row[pivot].recip();
        row.iter_mut().for_each(|cell| *cell *= factor);
        row[pivot] = 1.0;
        self.operations.push(RowOperation { target: new as u32, source: new as u32, factor });
        for (old, &old_pivot) in self.solved.iter().enumerate() {
            let factor = -echelon.column(old)[pivot];
            if factor.abs() * scales[old_pivot] > tolerance::ROUNDING * scales[pivot] {
                self.operations.push(RowOperation::apply(echelon, old, new, factor));
            }
            echelon.column_mut(old)[pivot] = 0.0;
        }
        self.solved.push(pivot);
        self.equalities.push(index);
    }

    /// `reduced = Zᵀ vector`.
    pub fn reduce(&self, vector: &[f64], reduced: &mut [f64], scratch: &mut Vec<f64>) {
        reduced.iter_mut().zip(&self.kept).for_each(|(entry, &j)| *entry = vector[j]);
        scratch.clear();
        scratch.extend(self.solved.iter().map(|&j| vector[j]));
        add_product(self.dependence.columns(), scratch, reduced);
    }

    /// `x += Z step`.
    pub fn add_step(&self, step: &[f64], x: &mut [f64], scratch: &mut Vec<f64>) {
        self.kept.iter().zip(step).for_each(|(&j, change)| x[j] += change);
        scratch.resize(self.solved.len(), 0.0);
        column_dots(self.dependence.columns(), None, step, scratch);
        self.solved.iter().zip(scratch).for_each(|(&j, change)| x[j] += *change);
    }

    /// ZᵀPZ.
    pub fn reduce_hessian(&self, problem: &Problem) -> Stack {
        let (size, hessian, mut scratch) = (self.kept.len(), &problem.hessian, Vec::new());
        let curved: Vec<usize> = (0..problem.size()).filter(|&j| hessian.roots[j] > 0.0).collect();
        let mut half = Stack::zeros(size, curved.len());
        for (i, &j) in curved.iter().enumerate() {
            self.reduce(hessian.columns().column(j), half.column_mut(i), &mut scratch);
        }
        let (mut reduced, mut row) = (Stack::zeros(size, size), vec![0.0; problem.size()]);
        for i in 0..size {
            curved.iter().enumerate().for_each(|(position, &j)| row[j] = half.column(position)[i]);
            self.reduce(&row, reduced.column_mut(i), &mut scratch);
        }
        reduced
    }

    /// The length of each column of Z, with the variables multiplied by `weights`, squared.
    pub fn squared_lengths(&self, weights: &[f64]) -> Vec<f64> {
        let mut lengths: Vec<f64> = self.kept.iter().map(|&j| weights[j].powi(2)).collect();
        for (i, &j) in self.solved.iter().enumerate() {
            let cells = lengths.iter_mut().zip(self.dependence.column(i));
            cells.for_each(|(length, cell)| *length += (cell * weights[j]).powi(2));
        }
        lengths
    }

    /// Moves the solved variables so that the equalities, which have these `values` at `x`, hold.
    pub fn restore(&self, problem: &Problem, values: &[f64], x: &mut [f64]) {
        let shortfall =
            |&i: &usize| (problem.limits.lower[i] - values[i]) / problem.scaling.norms[i];
        let mut changes: Vec<f64> = self.equalities.iter().map(shortfall).collect();
        for step in &self.operations {
            step.replay(step.target, step.source, &mut changes);
        }
        self.solved.iter().zip(changes).for_each(|(&j, change)| x[j] += change);
    }

    /// Adds the multipliers of the equalities that cancel `force` at the solved variables.
    pub fn add_multipliers(&self, problem: &Problem, force: &[f64], multipliers: &mut [f64]) {
        let mut changes: Vec<f64> = self.solved.iter().map(|&j| -force[j]).collect();
        for step in self.operations.iter().rev() {
            step.replay(step.source, step.target, &mut changes);
        }
        for (&index, change) in self.equalities.iter().zip(changes) {
            multipliers[index] += change / problem.scaling.norms[index];
        }
    }
}

impl RowOperation {
    fn apply(rows: &mut Stack, target: usize, source: usize, factor: f64) -> Self {
        let [target_row, source_row] = rows.pair_mut([target, source]);
        add_scaled(factor, source_row, target_row);
        Self { target: target as u32, source: source as u32, factor }
    }

    fn replay(&self, target: u32, source: u32, values: &mut [f64]) {
        let change = self.factor * values[source as usize];
        let value = &mut values[target as usize];
        *value = if target == source { change } else { *value + change };
    }
}
