//! Non-negative least squares.

use faer::MatRef;

use super::{as_column, gram, linear_terms, orthogonal, residual};
use crate::cholesky::Cholesky;
use crate::error::{check_length, check_vector};
use crate::kernels::{SAFE_SQUARES, dot};
use crate::matrix::Columns;
use crate::{MatrixView, Qp, Result, Solver, Status, tolerance};

/// The outcome of [`nnls`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct NnlsSolution {
    /// [`Status::Solved`] if `x` has passed a check of the optimality conditions.
    pub status: Status,
    /// The coefficients. Those on their bound are exactly zero.
    pub x: Vec<f64>,
    /// ‖Ax − b‖.
    pub residual_norm: f64,
}

/// Minimises ‖Ax − b‖ subject to x ≥ 0, for an A of any shape and rank.
///
/// ```
/// let solution = qp_solve::nnls(&[[1.0, 1.0], [2.0, 1.0]], &[2.0, 1.0])?;
/// assert!(solution.x[0] == 0.0 && (solution.x[1] - 1.5).abs() < 1e-14);
/// # Ok::<(), qp_solve::Error>(())
/// ```
///
/// A well-conditioned A is reduced to AᵀA, which is fastest. Any other is solved by orthogonal
/// factorisations, which do not square its condition number.
pub fn nnls<'a>(a: impl Into<MatrixView<'a>>, b: &[f64]) -> Result<NnlsSolution> {
    let a = a.into();
    check_vector("b", b, a.rows(), f64::is_finite)?;
    Ok(solve_all(a, as_column(b).into())?.remove(0))
}

/// Solves [`nnls`] for every column of `b`. The work on A, which is most of it, is done once.
pub fn nnls_many<'a, 'b>(
    a: impl Into<MatrixView<'a>>,
    b: impl Into<MatrixView<'b>>,
) -> Result<Vec<NnlsSolution>> {
    let (a, b) = (a.into(), b.into());
    check_length("b", "rows", a.rows(), b.rows())?;
    solve_all(a, b)
}

fn solve_all(a: MatrixView, b: MatrixView) -> Result<Vec<NnlsSolution>> {
    if a.rows() >= a.columns()
        && let Some(solutions) = solve_by_gram(a.0, b.0)?
    {
        return Ok(solutions);
    }
    a.check_finite("A")?;
    b.check_finite("b")?;
    Ok(orthogonal::solve(a.0, b.0))
}

/// `None` if squaring the data would lose too much, or if they are not finite.
fn solve_by_gram(a: MatRef<f64>, b: MatRef<f64>) -> Result<Option<Vec<NnlsSolution>>> {
    let (gram, size) = (gram(a)?, a.ncols());
    let norms: Vec<f64> = b.col_iter().map(|column| column.norm_l2()).collect();
    let all: Vec<usize> = (0..size).collect();
    let is_safe = all.iter().all(|&j| SAFE_SQUARES.contains(&gram[(j, j)]))
        && norms.iter().all(|&norm| norm == 0.0 || SAFE_SQUARES.contains(&(norm * norm)))
        && Cholesky::with_capacity(size).extend(
            Columns::of(gram.as_ref()),
            &all,
            tolerance::GRAM_PIVOT,
        );
    let linear = linear_terms(a, b);
    if !is_safe || !linear.is_all_finite() {
        return Ok(None);
    }
    let (zeros, roots) =
        (vec![0.0; size], Vec::from_iter(all.iter().map(|&j| gram[(j, j)].sqrt())));
    let solve = |(column, &norm): (usize, &f64)| {
        let qp = Qp::new(&gram, linear.col_as_slice(column)).lower(&zeros);
        let solution = Solver::new(&qp)?.solve_from(None, false)?;
        let squared = norm * norm + 2.0 * solution.objective;
        let residual_norm =
            if squared > tolerance::CLOSE_FIT * (norm + dot(&roots, &solution.x)).powi(2) {
                squared.sqrt()
            } else {
                residual(a, &solution.x, b.subcols(column, 1)).norm_l2()
            };
        Ok(NnlsSolution { status: solution.status, x: solution.x, residual_norm })
    };
    norms.iter().enumerate().map(solve).collect::<Result<_>>().map(Some)
}
