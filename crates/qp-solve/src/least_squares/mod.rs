//! Least squares under constraints.

mod icls;
mod nnls;
mod orthogonal;

use faer::linalg::matmul::matmul;
use faer::linalg::matmul::triangular::{self, BlockStructure};
use faer::{Accum, Mat, MatRef, Par};
pub use icls::{ClosedForm, Icls};
pub use nnls::{NnlsSolution, nnls, nnls_many};

use crate::{Error, Result};

/// The most columns of a matrix whose Gram matrix is formed, which then takes 3.2 GB.
const MOST_COLUMNS: usize = 20_000;

/// AᵀA, in full.
fn gram(a: MatRef<f64>) -> Result<Mat<f64>> {
    let size = a.ncols();
    if size > MOST_COLUMNS {
        return Err(Error::TooLarge { columns: size, limit: MOST_COLUMNS });
    }
    let mut gram = Mat::zeros(size, size);
    let (lower, full) = (BlockStructure::TriangularLower, BlockStructure::Rectangular);
    triangular::matmul(
        &mut gram,
        lower,
        Accum::Replace,
        a.transpose(),
        full,
        a,
        full,
        1.0,
        Par::Seq,
    );
    for j in 0..size {
        for i in 0..j {
            gram[(i, j)] = gram[(j, i)];
        }
    }
    Ok(gram)
}

/// −AᵀB: for each column b, the linear term of ½‖Ax − b‖².
fn linear_terms(a: MatRef<f64>, b: MatRef<f64>) -> Mat<f64> {
    let mut terms = Mat::zeros(a.ncols(), b.ncols());
    matmul(&mut terms, Accum::Replace, a.transpose(), b, -1.0, Par::Seq);
    terms
}

/// b − Ax, for one column b.
fn residual(a: MatRef<f64>, x: &[f64], b: MatRef<f64>) -> Mat<f64> {
    let mut residual = b.to_owned();
    matmul(&mut residual, Accum::Add, a, as_column(x), -1.0, Par::Seq);
    residual
}

fn as_column(values: &[f64]) -> MatRef<'_, f64> {
    MatRef::from_column_major_slice(values, values.len(), 1)
}
