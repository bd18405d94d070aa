//! The Cholesky factor of the penalised Hessian, over the parameters in use.

use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::cholesky::llt::factor::{cholesky_in_place, cholesky_in_place_scratch};
use faer::linalg::triangular_inverse::invert_lower_triangular;
use faer::linalg::triangular_solve::solve_lower_triangular_in_place;
use faer::{Mat, Par};
use rbf_core::{Error, Result};

pub struct Factor {
    /// Where each of its rows lies in the Hessian.
    pub positions: Vec<usize>,
    lower: Mat<f64>,
}

impl Factor {
    /// Factors the rows and columns of `matrix + diag(ridges)` at the given positions.
    pub fn new(matrix: &Mat<f64>, ridges: &[f64], positions: Vec<usize>) -> Result<Self> {
        let size = positions.len();
        let mut lower = Mat::zeros(size, size);
        for (j, &position) in positions.iter().enumerate() {
            let (source, column) = (matrix.col_as_slice(position), lower.col_as_slice_mut(j));
            column[j..].iter_mut().zip(&positions[j..]).for_each(|(entry, &i)| *entry = source[i]);
            column[j] += ridges[position];
        }
        let mut scratch =
            MemBuffer::new(cholesky_in_place_scratch::<f64>(size, Par::Seq, Default::default()));
        let stack = MemStack::new(&mut scratch);
        cholesky_in_place(lower.as_mut(), Default::default(), Par::Seq, stack, Default::default())
            .map_err(|_| Error::Numerical("the Hessian is not positive definite".into()))?;
        Ok(Self { positions, lower })
    }

    /// The diagonal of the factored matrix's inverse.
    pub fn inverse_diagonal(&self) -> Vec<f64> {
        let size = self.positions.len();
        let mut inverse = Mat::zeros(size, size);
        invert_lower_triangular(inverse.as_mut(), self.lower.as_ref(), Par::Seq);
        (0..size).map(|j| inverse.col_as_slice(j)[j..].iter().map(|v| v * v).sum()).collect()
    }

    /// Multiplies by L⁻¹.
    pub fn whiten(&self, columns: &mut Mat<f64>) {
        solve_lower_triangular_in_place(self.lower.as_ref(), columns.as_mut(), Par::Seq);
    }
}
