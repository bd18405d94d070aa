//! Leave-one-out errors along the path, and the readout that they choose.
//!
//! A prediction's uncertainty is g = 1/Σw + fᵀ(G + λK)⁻¹f. Without the row, which has weight w,
//! its residual r would be r/(1 − wg), with a variance of 1 + g/(1 − wg).

use super::path::{Path, product};
use super::{Problem, Readout, Ridge};
use crate::kernel::centres::translate;
use crate::kernel::vector::{add_multiple, dot, sum};
use crate::tiles::{TILE_ROWS, sum_blocks, take_rows};
use crate::{Matrix, Observation, Result};

/// A row that alone decides its own fit has 1 − wg = 0, give or take rounding.
const LEAST_SLACK: f64 = 1e-9;

type CheckIn<'a> = &'a dyn Fn() -> Result<()>;

/// Every step of the path, tried on the rows.
pub struct Trial<'a> {
    settings: &'a Ridge<'a>,
    problem: Problem<'a>,
    path: &'a Path,
    /// The squared errors of each step and output.
    errors: Matrix,
    /// The uncertainty of each row in turn, at each step.
    uncertainties: Vec<f64>,
}

impl<'a> Trial<'a> {
    pub fn new(
        settings: &'a Ridge<'a>,
        problem: Problem<'a>,
        path: &'a Path,
        check_in: CheckIn,
    ) -> Result<Self> {
        let empty = Self {
            settings,
            problem,
            path,
            errors: Matrix::zeros(path.steps.len(), path.target_means.len()),
            uncertainties: Vec::new(),
        };
        let rows = settings.judged_rows.max(settings.reported_rows);
        let observations: Vec<_> = problem.observations.iter().take(rows).enumerate().collect();
        let (mut errors, mut uncertainties) = (empty.errors.clone(), Vec::new());
        let try_block = |block: &[(usize, &Observation)]| {
            let mut trial = Self { errors: empty.errors.clone(), uncertainties: vec![], ..empty };
            block.chunks(TILE_ROWS).for_each(|tile| trial.add(tile));
            trial
        };
        sum_blocks(&observations, try_block, |block, _| {
            add_multiple(errors.values_mut(), 1.0, block.errors.as_row_major());
            uncertainties.extend(block.uncertainties);
            check_in()
        })?;
        Ok(Self { errors, uncertainties, ..empty })
    }

    /// Takes observations with their positions.
    fn add(&mut self, tile: &[(usize, &Observation)]) {
        let Path { steps, solutions, total_weight, .. } = self.path;
        let (features, targets) = self.deviations(tile);
        let rotated = self.path.rotate(&features);
        let predictions = product(rotated.as_ref(), solutions.as_ref());
        let mut uncertainties = Matrix::zeros(steps.len(), tile.len());
        uncertainties.values_mut().fill(total_weight.recip());

        for (index, step) in steps.iter().enumerate() {
            step.add_quadratic_forms(&rotated, &mut uncertainties[index]);
            for (row, &(position, seen)) in tile.iter().enumerate() {
                if position >= self.settings.judged_rows || seen.weight == 0.0 {
                    continue;
                }
                let vote = seen.weight / slack(seen, uncertainties[index][row]).powi(2);
                for (output, error) in self.errors[index].iter_mut().enumerate() {
                    let prediction = predictions[(row, index * targets.columns() + output)];
                    *error += vote * (targets[row][output] - prediction).powi(2);
                }
            }
        }
        for row in 0..tile.len() {
            self.uncertainties.extend(uncertainties.iter_rows().map(|step| step[row]));
        }
    }

    pub fn finish(self, check_in: CheckIn) -> Result<Readout> {
        let Path { steps, feature_means, target_means, .. } = self.path;
        let outputs = target_means.len();
        let chosen: Vec<usize> = if self.settings.separate_outputs {
            (0..outputs).map(|output| self.best_step(|errors| errors[output])).collect()
        } else {
            vec![self.best_step(sum); outputs]
        };
        let weights = self.path.weights(&chosen);

        let reported = self.problem.observations.iter().take(self.settings.reported_rows);
        let (mut residuals, mut variances) = (Vec::new(), Vec::new());
        let leave_out = |block: &[(usize, &Observation)]| -> (Vec<f64>, Vec<f64>) {
            block.chunks(TILE_ROWS).flat_map(|tile| self.leave_out(tile, &weights, &chosen)).unzip()
        };
        sum_blocks(&Vec::from_iter(reported.enumerate()), leave_out, |block, _| {
            residuals.extend(block.0);
            variances.extend(block.1);
            check_in()
        })?;

        let intercept = |(mean, weights)| mean - dot(weights, feature_means);
        Ok(Readout {
            intercepts: target_means.iter().zip(weights.iter_rows()).map(intercept).collect(),
            weights,
            penalties: chosen.iter().map(|&step| steps[step].penalty).collect(),
            error: chosen.iter().enumerate().map(|(output, &step)| self.errors[step][output]).sum(),
            residuals: Matrix::from_row_major(residuals, outputs)?,
            variances: Matrix::from_row_major(variances, outputs)?,
        })
    }

    /// The step of least error. A tie goes to the larger penalty.
    fn best_step(&self, error: impl Fn(&[f64]) -> f64) -> usize {
        let rank = |step: usize| (error(&self.errors[step]), -self.path.steps[step].penalty);
        (1..self.path.steps.len())
            .fold(0, |best, step| if rank(step) < rank(best) { step } else { best })
    }

    /// The residual and its variance, for each row and output.
    fn leave_out(
        &self,
        tile: &[(usize, &Observation)],
        weights: &Matrix,
        chosen: &[usize],
    ) -> Vec<(f64, f64)> {
        let (features, targets) = self.deviations(tile);
        let predictions = product(features.as_faer(), weights.as_faer().transpose());
        let mut cells = Vec::with_capacity(tile.len() * chosen.len());
        for (row, &(position, seen)) in tile.iter().enumerate() {
            for (output, step) in chosen.iter().enumerate() {
                let uncertainty = self.uncertainties[position * self.path.steps.len() + step];
                let slack = slack(seen, uncertainty);
                let residual = targets[row][output] - predictions[(row, output)];
                cells.push((residual / slack, 1.0 + uncertainty / slack));
            }
        }
        cells
    }

    /// The features and targets, less their means.
    fn deviations(&self, tile: &[(usize, &Observation)]) -> (Matrix, Matrix) {
        let take = |table, means| {
            translate(take_rows(table, tile.iter().map(|(_, seen)| seen.row)), -1.0, means)
        };
        let Path { feature_means, target_means, .. } = self.path;
        (take(self.problem.features, feature_means), take(self.problem.targets, target_means))
    }
}

fn slack(observation: &Observation, uncertainty: f64) -> f64 {
    (1.0 - observation.single_weight() * uncertainty).max(LEAST_SLACK)
}
