//! The solutions for every penalty, from one factorisation.
//!
//! A change of basis R makes the penalty's matrix the identity and the Gram matrix tridiagonal:
//! R(G + λK)Rᵀ = T + λI. Each λ then costs a few operations for each feature and row. Going on to
//! the eigenvectors would nearly double the factorisation, to save only those.

use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::cholesky::llt::factor::{cholesky_in_place, cholesky_in_place_scratch};
use faer::linalg::evd::tridiag::{tridiag_in_place, tridiag_in_place_scratch};
use faer::linalg::householder::{
    apply_block_householder_sequence_transpose_on_the_left_in_place_scratch as reflect_scratch,
    apply_block_householder_sequence_transpose_on_the_left_in_place_with_conj as reflect,
};
use faer::linalg::matmul::matmul;
use faer::linalg::matmul::triangular::{self, BlockStructure};
use faer::linalg::qr::no_pivoting::factor::recommended_block_size;
use faer::linalg::triangular_inverse::invert_lower_triangular;
use faer::{Accum, Conj, Mat, MatRef, Par};
use rayon::prelude::*;

use super::moments::Moments;
use crate::kernel::vector::vectorised;
use crate::{Error, Matrix, Result};

/// Added to the kernel's diagonal, so that centres that nearly coincide can be factored. The Gram
/// matrix's rounding is magnified by 1 over this, and much less would show in the predictions.
const JITTER: f64 = 1e-5;
/// The columns of R that one task reflects.
const PANEL_COLUMNS: usize = 128;

pub struct Path {
    pub total_weight: f64,
    pub feature_means: Vec<f64>,
    pub target_means: Vec<f64>,
    /// R.
    rotation: Mat<f64>,
    /// One for each penalty that rounding has left usable.
    pub steps: Vec<Step>,
    /// The weights of the rotated features: a column for each step, and within it each output.
    pub solutions: Mat<f64>,
}

/// The factors LDLᵀ of T + λI.
pub struct Step {
    pub penalty: f64,
    /// Each row's entry of L left of the diagonal, and 1 over its entry of D.
    factors: Vec<(f64, f64)>,
}

impl Path {
    pub fn new(moments: Moments, kernel: Option<&Matrix>, penalties: &[f64]) -> Result<Self> {
        let Moments { total_weight, feature_means, target_means, mut gram, cross } = moments;
        let size = gram.nrows();
        let roughness = Mat::from_fn(size, size, |row, column| {
            let identity = f64::from(row == column);
            kernel.map_or(identity, |kernel| kernel[column][row] + JITTER * identity)
        });
        let (rotation, steps) = if let &[penalty] = penalties {
            gram += faer::Scale(penalty) * roughness;
            (inverse_root(gram)?, vec![Step { penalty, factors: vec![(0.0, 1.0); size] }])
        } else {
            let mut rotation = inverse_root(roughness)?;
            whiten(&mut gram, &rotation);
            tridiagonalise(&mut gram, &mut rotation);
            (rotation, penalties.iter().filter_map(|&penalty| Step::new(&gram, penalty)).collect())
        };
        if steps.is_empty() {
            return Err(Error::Numerical("every penalty is too small for these features".into()));
        }

        let rotated = product(rotation.as_ref(), cross.as_ref());
        let outputs = rotated.ncols();
        let mut solutions =
            Mat::from_fn(size, steps.len() * outputs, |i, j| rotated[(i, j % outputs)]);
        for column in 0..solutions.ncols() {
            steps[column / outputs].solve(solutions.col_as_slice_mut(column));
        }
        Ok(Self { total_weight, feature_means, target_means, rotation, steps, solutions })
    }

    /// Rows of centred features, in the new basis.
    pub fn rotate(&self, features: &Matrix) -> Mat<f64> {
        product(features.as_faer(), self.rotation.transpose())
    }

    /// The weights of the original features, with a row for each output at its chosen step.
    pub fn weights(&self, chosen: &[usize]) -> Matrix {
        let (outputs, size) = (chosen.len(), self.rotation.nrows());
        let solutions = Mat::from_fn(outputs, size, |output, feature| {
            self.solutions[(feature, chosen[output] * outputs + output)]
        });
        let mut weights = Matrix::zeros(outputs, size);
        matmul(weights.as_faer_mut(), Accum::Replace, solutions, &self.rotation, 1.0, Par::Seq);
        weights
    }
}

impl Step {
    fn new(tridiagonal: &Mat<f64>, penalty: f64) -> Option<Self> {
        let mut inverse_pivot = 0.0;
        let factors = (0..tridiagonal.nrows()).map(|row| {
            let left = if row > 0 { tridiagonal[(row, row - 1)] } else { 0.0 };
            let multiplier = left * inverse_pivot;
            let pivot = tridiagonal[(row, row)] + penalty - multiplier * left;
            inverse_pivot = pivot.recip();
            (pivot > 0.0).then_some((multiplier, inverse_pivot))
        });
        Some(Self { penalty, factors: factors.collect::<Option<_>>()? })
    }

    /// Multiplies by (T + λI)⁻¹.
    fn solve(&self, values: &mut [f64]) {
        let mut carried = 0.0;
        for (value, (multiplier, inverse_pivot)) in values.iter_mut().zip(&self.factors) {
            carried = *value - multiplier * carried;
            *value = carried * inverse_pivot;
        }
        carried = 0.0;
        for (value, (multiplier, _)) in values.iter_mut().zip(&self.factors).rev() {
            *value -= carried;
            carried = multiplier * *value;
        }
    }

    /// Adds zᵀ(T + λI)⁻¹z to the total of each rotated row z.
    pub fn add_quadratic_forms(&self, rotated: &Mat<f64>, totals: &mut [f64]) {
        let mut carried = vec![0.0; totals.len()];
        vectorised(
            #[inline(always)]
            || {
                for (feature, &(multiplier, inverse_pivot)) in self.factors.iter().enumerate() {
                    let rows = totals.iter_mut().zip(&mut carried);
                    for ((total, carried), value) in rows.zip(rotated.col_as_slice(feature)) {
                        *carried = value - multiplier * *carried;
                        *total += inverse_pivot * *carried * *carried;
                    }
                }
            },
        );
    }
}

pub fn product(left: MatRef<f64>, right: MatRef<f64>) -> Mat<f64> {
    let mut product = Mat::zeros(left.nrows(), right.ncols());
    matmul(&mut product, Accum::Replace, left, right, 1.0, Par::Seq);
    product
}

/// L⁻¹, given the lower triangle of LLᵀ.
fn inverse_root(mut matrix: Mat<f64>) -> Result<Mat<f64>> {
    let (size, tuning) = (matrix.nrows(), Default::default());
    let mut scratch = MemBuffer::new(cholesky_in_place_scratch::<f64>(size, Par::Seq, tuning));
    let stack = MemStack::new(&mut scratch);
    cholesky_in_place(matrix.as_mut(), Default::default(), Par::Seq, stack, tuning)
        .map_err(|_| Error::Numerical("the centres' kernel is not positive definite".into()))?;
    let mut inverse = Mat::zeros(size, size);
    invert_lower_triangular(inverse.as_mut(), matrix.as_ref(), Par::Seq);
    Ok(inverse)
}

/// Turns the lower triangle of G into that of WGWᵀ, for a lower triangular W.
fn whiten(gram: &mut Mat<f64>, whitener: &Mat<f64>) {
    use BlockStructure::{Rectangular, TriangularLower, TriangularUpper};
    let multiply =
        |out: &mut Mat<f64>, left: MatRef<f64>, right: MatRef<f64>, [a, b, c]: [_; 3]| {
            triangular::matmul(out, a, Accum::Replace, left, b, right, c, 1.0, Par::Seq);
        };
    // With G = H + Hᵀ and H lower triangular, WH is too, which saves half the work.
    let size = gram.nrows();
    (0..size).for_each(|index| gram[(index, index)] /= 2.0);
    let mut half = Mat::zeros(size, size);
    multiply(&mut half, whitener.as_ref(), gram.as_ref(), [TriangularLower; 3]);
    let shapes = [Rectangular, TriangularLower, TriangularUpper];
    multiply(gram, half.as_ref(), whitener.transpose(), shapes);
    for column in 0..size {
        (column..size).for_each(|row| gram[(row, column)] += gram[(column, row)]);
    }
}

/// Turns the lower triangle of A into the tridiagonal QᵀAQ, and multiplies `rotation` by Qᵀ.
fn tridiagonalise(matrix: &mut Mat<f64>, rotation: &mut Mat<f64>) {
    let size = matrix.nrows();
    if size <= 2 {
        return;
    }
    let (block, tuning) = (recommended_block_size::<f64>(size, size), Default::default());
    let mut factors = Mat::zeros(block, size - 1);
    let mut scratch = MemBuffer::new(tridiag_in_place_scratch::<f64>(size, Par::Seq, tuning));
    let stack = MemStack::new(&mut scratch);
    tridiag_in_place(matrix.as_mut(), factors.as_mut(), Par::Seq, stack, tuning);

    let reflectors = matrix.submatrix(1, 0, size - 1, size - 1);
    let (mut panels, mut rest) = (Vec::new(), rotation.subrows_mut(1, size - 1));
    while rest.ncols() > 0 {
        let columns = rest.ncols().min(PANEL_COLUMNS);
        let (panel, later) = rest.split_at_col_mut(columns);
        panels.push(panel);
        rest = later;
    }
    panels.into_par_iter().for_each(|panel| {
        let mut scratch = MemBuffer::new(reflect_scratch::<f64>(size - 1, block, PANEL_COLUMNS));
        let stack = MemStack::new(&mut scratch);
        reflect(reflectors, factors.as_ref(), Conj::No, panel, Par::Seq, stack);
    });
}
