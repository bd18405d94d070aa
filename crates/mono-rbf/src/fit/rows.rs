//! What the fit keeps for each training row, beside its bins.

use rbf_core::WeightedRows;

use super::binned::BLOCK_ROWS;
use super::loss::Loss;

/// Lighter rows count for this much, so that single precision does not lose them or their class.
const MIN_WEIGHT: f64 = 1e-15;

pub struct Rows {
    pub blocks: Vec<RowBlock>,
    pub count: usize,
    /// The effective number of rows.
    pub total_weight: f64,
    /// The weight of each class. Regression has none.
    pub class_weights: Vec<f64>,
    pub loss: Loss,
}

/// The rows of one [`BinnedBlock`](super::binned::BinnedBlock).
#[derive(Default)]
pub struct RowBlock {
    pub targets: Vec<f32>,
    pub weights: Vec<f32>,
    /// How unusual the row's inputs are. Unusual rows are sampled more often.
    pub rarities: Vec<f32>,
    /// −∂loss/∂score, at the last pass.
    pub residuals: Vec<f32>,
    /// ∂²loss/∂score², at the last pass.
    pub curvatures: Vec<f32>,
    /// With three or more classes, the part of the curvature due to the threshold below the row's.
    pub lower_curvatures: Vec<f32>,
    /// The curvatures that the Hessian was built from.
    pub hessian_curvatures: Vec<f32>,
}

impl Rows {
    pub fn new(targets: Vec<f32>, rows: WeightedRows, loss: Loss) -> Self {
        let weights: Vec<f32> = rows.weights.iter().map(|w| w.max(MIN_WEIGHT) as f32).collect();
        drop(rows);
        let mut class_weights = Vec::new();
        if let Loss::Ordinal { classes } = loss {
            class_weights.resize(classes, 0.0);
            for (&class, &weight) in targets.iter().zip(&weights) {
                class_weights[class as usize] += f64::from(weight);
            }
        }
        let block = |(targets, weights): (&[f32], &[f32])| RowBlock {
            targets: targets.to_vec(),
            weights: weights.to_vec(),
            residuals: vec![0.0; targets.len()],
            curvatures: vec![0.0; targets.len()],
            lower_curvatures: vec![0.0; if loss.offsets() > 1 { targets.len() } else { 0 }],
            ..RowBlock::default()
        };
        Self {
            blocks: targets.chunks(BLOCK_ROWS).zip(weights.chunks(BLOCK_ROWS)).map(block).collect(),
            count: targets.len(),
            total_weight: weights.iter().copied().map(f64::from).sum(),
            class_weights,
            loss,
        }
    }

    /// A row's block, and its position there.
    pub fn locate(&self, row: usize) -> (&RowBlock, usize) {
        (&self.blocks[row / BLOCK_ROWS], row % BLOCK_ROWS)
    }
}
