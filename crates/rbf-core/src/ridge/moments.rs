//! The one pass over all the rows: the sums of products that a ridge fit is made from.

use faer::linalg::matmul::matmul;
use faer::linalg::matmul::triangular::{self, BlockStructure};
use faer::{Accum, Mat, Par};

use super::Problem;
use crate::kernel::vector::add_multiple;
use crate::observations::total_weight;
use crate::tiles::{TILE_ROWS, sum_blocks, take_rows};
use crate::{Error, Matrix, Observation, Result, Tiles};

/// Weighted means, and weighted sums of products about them.
pub struct Moments {
    pub total_weight: f64,
    pub feature_means: Vec<f64>,
    pub target_means: Vec<f64>,
    /// The lower triangle of FᵀWF, with a bound on its rounding error added to the diagonal.
    pub gram: Mat<f64>,
    /// FᵀWY.
    pub cross: Mat<f64>,
}

/// Sums of products about rough means, which are near enough for nothing to cancel.
struct Sums {
    gram: Mat<f64>,
    /// One column for each target, and a last one for the constant 1.
    cross: Mat<f64>,
    targets: Vec<f64>,
}

impl Moments {
    pub fn new(problem: Problem<'_>, report: &dyn Fn(f64) -> Result<()>) -> Result<Self> {
        let mut feature_means = rough_means(problem.features, problem.observations);
        let mut target_means = rough_means(problem.targets, problem.observations);
        let mut total: Option<Sums> = None;
        sum_blocks(
            problem.observations,
            |block| Sums::new(problem, block, &feature_means, &target_means),
            |sums, done| {
                match &mut total {
                    Some(total) => total.add(&sums),
                    None => total = Some(sums),
                }
                report(done)
            },
        )?;
        let Sums { mut gram, mut cross, targets } = total.ok_or(Error::NoRows)?;

        let rounding = f64::EPSILON * gram.diagonal().column_vector().sum();
        if !(rounding.is_finite() && targets.iter().all(|sum| sum.is_finite())) {
            return Err(Error::Numerical(
                "a feature or target is too large or not a number".into(),
            ));
        }
        let total_weight = total_weight(problem.observations);
        let features = cross.col_as_slice(targets.len()).to_vec();
        cross.truncate(features.len(), targets.len());
        for (column, sum) in features.iter().enumerate() {
            add_multiple(gram.col_as_slice_mut(column), -sum / total_weight, &features);
            gram[(column, column)] += rounding;
        }
        for (column, sum) in targets.iter().enumerate() {
            add_multiple(cross.col_as_slice_mut(column), -sum / total_weight, &features);
        }
        add_multiple(&mut feature_means, total_weight.recip(), &features);
        add_multiple(&mut target_means, total_weight.recip(), &targets);
        Ok(Self { total_weight, feature_means, target_means, gram, cross })
    }
}

impl Sums {
    fn new(problem: Problem, block: &[Observation], features: &[f64], targets: &[f64]) -> Self {
        let outputs = targets.len();
        let mut sums = Self {
            gram: Mat::zeros(features.len(), features.len()),
            cross: Mat::zeros(features.len(), outputs + 1),
            targets: vec![0.0; outputs],
        };
        let fitted: Vec<&Observation> = block.iter().filter(|seen| seen.weight > 0.0).collect();
        for tile in fitted.chunks(TILE_ROWS) {
            let left = weighted_deviations(problem.features, tile, features);
            let deviations = weighted_deviations(problem.targets, tile, targets);
            let mut right = Matrix::zeros(tile.len(), outputs + 1);
            for (row, seen) in tile.iter().enumerate() {
                right[row][..outputs].copy_from_slice(&deviations[row]);
                right[row][outputs] = seen.weight.sqrt();
                add_multiple(&mut sums.targets, seen.weight.sqrt(), &deviations[row]);
            }
            let left = left.as_faer();
            matmul(&mut sums.cross, Accum::Add, left.transpose(), right.as_faer(), 1.0, Par::Seq);
            triangular::matmul(
                &mut sums.gram,
                BlockStructure::TriangularLower,
                Accum::Add,
                left.transpose(),
                BlockStructure::Rectangular,
                left,
                BlockStructure::Rectangular,
                1.0,
                Par::Seq,
            );
        }
        sums
    }

    fn add(&mut self, other: &Self) {
        self.gram += &other.gram;
        self.cross += &other.cross;
        add_multiple(&mut self.targets, 1.0, &other.targets);
    }
}

/// The weighted means of the first few fitted rows.
fn rough_means(table: &dyn Tiles, observations: &[Observation]) -> Vec<f64> {
    const SAMPLE_ROWS: usize = 16;
    let sample: Vec<Observation> =
        observations.iter().copied().filter(|seen| seen.weight > 0.0).take(SAMPLE_ROWS).collect();
    let rows = take_rows(table, sample.iter().map(|seen| seen.row));
    let mut means = vec![0.0; rows.columns()];
    for (row, seen) in rows.iter_rows().zip(&sample) {
        add_multiple(&mut means, seen.weight / total_weight(&sample), row);
    }
    means
}

/// √weight·(row − means) for each observation.
fn weighted_deviations(table: &dyn Tiles, tile: &[&Observation], means: &[f64]) -> Matrix {
    let mut rows = take_rows(table, tile.iter().map(|seen| seen.row));
    for (row, seen) in rows.iter_rows_mut().zip(tile) {
        let root = seen.weight.sqrt();
        row.iter_mut().zip(means).for_each(|(value, mean)| *value = root * (*value - mean));
    }
    rows
}
