//! The losses. Each depends on a row's score f and on free offsets t only through t − f.
//!
//! The ordinal loss of a row in class k is −ln(σ(tₖ − f) − σ(tₖ₋₁ − f)). It splits, without
//! cancellation, into softplus(tₖ₋₁ − f) + softplus(f − tₖ) and a term in the spacing tₖ − tₖ₋₁
//! alone, which is summed by class rather than by row.

use super::binned::TILE_ROWS;
use super::kernels::{dot, softplus, sum};
use super::rows::RowBlock;

/// Keeps the starting thresholds apart when a class has next to no weight.
const MIN_STARTING_SPACING: f64 = 1e-9;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Loss {
    /// Half the squared error. The one offset is minus the intercept.
    Squared,
    /// The offsets are the thresholds between the classes.
    Ordinal { classes: usize },
}

/// The loss and its derivatives in the offsets, summed over rows.
#[derive(Clone)]
pub struct LossTotals {
    pub value: f64,
    pub residual: f64,
    pub offset_gradient: Vec<f64>,
    /// The Hessian's diagonal, without the spacing terms.
    pub offset_curvature: Vec<f64>,
}

impl LossTotals {
    pub fn zero(offsets: usize) -> Self {
        let zeros = vec![0.0; offsets];
        Self { value: 0.0, residual: 0.0, offset_gradient: zeros.clone(), offset_curvature: zeros }
    }

    pub fn merge(&mut self, other: &Self) {
        self.value += other.value;
        self.residual += other.residual;
        add_to(&mut self.offset_gradient, &other.offset_gradient);
        add_to(&mut self.offset_curvature, &other.offset_curvature);
    }

    pub fn add_spacing_terms(&mut self, offsets: &[f64], class_weights: &[f64]) {
        for (lower, spacing) in spacing_terms(offsets, class_weights).enumerate() {
            self.value += spacing.value;
            self.offset_gradient[lower] -= spacing.slope;
            self.offset_gradient[lower + 1] += spacing.slope;
        }
    }
}

pub fn add_to(totals: &mut [f64], values: &[f64]) {
    totals.iter_mut().zip(values).for_each(|(total, value)| *total += value);
}

/// An inner class's term in the distance between its thresholds, and two derivatives.
pub struct SpacingTerm {
    pub value: f64,
    pub slope: f64,
    pub bend: f64,
}

/// Takes strictly rising offsets.
pub fn spacing_terms(offsets: &[f64], class_weights: &[f64]) -> impl Iterator<Item = SpacingTerm> {
    offsets.windows(2).zip(class_weights.iter().skip(1)).map(|(pair, weight)| {
        let spacing = pair[1] - pair[0];
        let odds = 1.0 / spacing.exp_m1();
        SpacingTerm {
            value: -weight * (-(-spacing).exp_m1()).ln(),
            slope: -weight * odds,
            bend: weight * odds * (1.0 + odds),
        }
    })
}

impl Loss {
    pub fn offsets(self) -> usize {
        match self {
            Self::Squared => 1,
            Self::Ordinal { classes } => classes - 1,
        }
    }

    /// The best offsets for a score of zero.
    pub fn starting_offsets(self, class_weights: &[f64]) -> Vec<f64> {
        if self == Self::Squared {
            return vec![0.0];
        }
        let mut previous = f64::NEG_INFINITY;
        let threshold = |classes_below: usize| {
            let (below, above) = class_weights.split_at(classes_below);
            let log_odds = (below.iter().sum::<f64>() / above.iter().sum::<f64>()).ln();
            previous = log_odds.max(previous + MIN_STARTING_SPACING);
            previous
        };
        (1..class_weights.len()).map(threshold).collect()
    }

    /// Writes the residuals and curvatures of a tile of rows, and adds their terms to the totals.
    #[inline(always)]
    pub fn evaluate(
        self,
        scores: &[f32],
        offsets: &[f64],
        block: &mut RowBlock,
        first_row: usize,
        totals: &mut LossTotals,
    ) {
        let rows = scores.len();
        let tile = first_row..first_row + rows;
        let (targets, weights) = (&block.targets[tile.clone()], &block.weights[tile.clone()]);
        let residuals = &mut block.residuals[tile.clone()];
        let curvatures = &mut block.curvatures[tile.clone()];
        let losses = &mut [0.0; TILE_ROWS][..rows];
        let offset = offsets[0] as f32;
        match self {
            Self::Squared => {
                for row in 0..rows {
                    let error = targets[row] - (scores[row] - offset);
                    losses[row] = 0.5 * error * error;
                    residuals[row] = weights[row] * error;
                    curvatures[row] = weights[row];
                }
            }
            Self::Ordinal { classes: 2 } => {
                for row in 0..rows {
                    let side = 2.0 * targets[row] - 1.0;
                    let term = softplus(side * (offset - scores[row]));
                    losses[row] = term.value;
                    residuals[row] = weights[row] * side * term.slope;
                    curvatures[row] = weights[row] * term.bend;
                }
            }
            Self::Ordinal { .. } => {
                let [below, above] = neighbouring_thresholds(targets, offsets);
                let (below, above) = (&below[..rows], &above[..rows]);
                let lower_curvatures = &mut block.lower_curvatures[tile];
                let lower_residuals = &mut [0.0; TILE_ROWS][..rows];
                for row in 0..rows {
                    let lower = softplus(below[row] - scores[row]);
                    let upper = softplus(scores[row] - above[row]);
                    losses[row] = lower.value + upper.value;
                    residuals[row] = weights[row] * (lower.slope - upper.slope);
                    curvatures[row] = weights[row] * (lower.bend + upper.bend);
                    lower_residuals[row] = weights[row] * lower.slope;
                    lower_curvatures[row] = weights[row] * lower.bend;
                }
                split_by_threshold(
                    targets,
                    lower_residuals,
                    residuals,
                    &mut totals.offset_gradient,
                );
                let by_threshold = &mut totals.offset_curvature;
                split_by_threshold(targets, lower_curvatures, curvatures, by_threshold);
            }
        }
        let residual = sum(residuals);
        totals.value += dot(losses, weights);
        totals.residual += residual;
        if offsets.len() == 1 {
            totals.offset_gradient[0] += residual;
            totals.offset_curvature[0] += sum(curvatures);
        }
    }
}

/// The thresholds below and above each row's class.
#[inline(always)]
fn neighbouring_thresholds(classes: &[f32], offsets: &[f64]) -> [[f32; TILE_ROWS]; 2] {
    let mut neighbours = [[0.0; TILE_ROWS]; 2];
    for (row, &class) in classes.iter().enumerate() {
        let class = class as usize;
        neighbours[0][row] = offsets.get(class.wrapping_sub(1)).map_or(f32::MIN, |&t| t as f32);
        neighbours[1][row] = offsets.get(class).map_or(f32::MAX, |&t| t as f32);
    }
    neighbours
}

/// Adds each row's `lower` part to the threshold below its class, and the rest to the one above.
#[inline(always)]
fn split_by_threshold(classes: &[f32], lower: &[f32], whole: &[f32], totals: &mut [f64]) {
    let last = totals.len() - 1;
    for ((&class, &lower), &whole) in classes.iter().zip(lower).zip(whole) {
        // The outer classes' missing side is all but zero, so it may go to the nearest threshold.
        let class = class as usize;
        totals[class.saturating_sub(1)] += f64::from(lower);
        totals[class.min(last)] += f64::from(whole - lower);
    }
}
