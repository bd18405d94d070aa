//! Non-negative least squares without a Gram matrix, for a wide or ill-conditioned A.

use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::householder::{
    apply_block_householder_sequence_transpose_on_the_left_in_place_scratch as reflect_scratch,
    apply_block_householder_sequence_transpose_on_the_left_in_place_with_conj as reflect,
};
use faer::linalg::qr::no_pivoting::factor::{
    qr_in_place, qr_in_place_scratch, recommended_block_size,
};
use faer::{Conj, Mat, MatRef, Par};

use super::{NnlsSolution, linear_terms, residual};
use crate::basis::{Basis, Split};
use crate::bounded::{Face, Search};
use crate::kernels::{column_dots, dot};
use crate::matrix::Columns;
use crate::problem::Limits;
use crate::solver::default_iteration_limit;
use crate::{Status, tolerance};

/// Solves for every column of `b`. The data must be finite.
pub(super) fn solve(a: MatRef<f64>, b: MatRef<f64>) -> Vec<NnlsSolution> {
    let ((a, a_norms), (b, b_norms)) = (unit_columns(a), unit_columns(b));
    let compressed = (a.nrows() > a.ncols() && a.ncols() > 0).then(|| compress(&a, &b));
    let (short_a, short_b) = compressed.as_ref().map_or((&a, &b), |(a, b)| (a, b));
    let size = a.ncols();
    let limits = Limits { lower: vec![0.0; size], upper: vec![f64::INFINITY; size] };
    let solve_one = |(column, b_norm): (usize, &f64)| {
        let face = OrthogonalFace::new(Columns::of(short_a.as_ref()), short_b.col_as_slice(column));
        let mut search = Search::new(face, &limits, vec![0.0; size], default_iteration_limit(size));
        let finished = search.descend();
        let residual = residual(a.as_ref(), &search.x, b.subcols(column, 1));
        let slopes = linear_terms(a.as_ref(), residual.as_ref());
        let status = match (is_optimal(&search.x, slopes.col_as_slice(0)), finished) {
            (true, _) => Status::Solved,
            (false, true) => Status::Inaccurate,
            (false, false) => Status::IterationLimit,
        };
        let x = search.x.iter().zip(&a_norms).map(|(x, a_norm)| x * b_norm / a_norm).collect();
        NnlsSolution { status, x, residual_norm: residual.norm_l2() * b_norm }
    };
    b_norms.iter().enumerate().map(solve_one).collect()
}

/// The optimality conditions, for data whose columns have length one.
fn is_optimal(x: &[f64], slopes: &[f64]) -> bool {
    let allowed = tolerance::SOLVED * (1.0 + x.iter().sum::<f64>());
    x.iter().zip(slopes).all(|(&x, &slope)| slope >= -allowed && (x == 0.0 || slope <= allowed))
}

/// A copy whose columns have length one or zero, and what each was divided by.
fn unit_columns(matrix: MatRef<f64>) -> (Mat<f64>, Vec<f64>) {
    let mut units = matrix.to_owned();
    let normalise = |j: usize| {
        let norm = units.col(j).norm_l2().max(f64::MIN_POSITIVE);
        units.col_as_slice_mut(j).iter_mut().for_each(|cell| *cell /= norm);
        norm
    };
    let norms = (0..matrix.ncols()).map(normalise).collect();
    (units, norms)
}

/// R and the top of QᵀB, where A = QR: a square problem with the same solutions.
fn compress(a: &Mat<f64>, b: &Mat<f64>) -> (Mat<f64>, Mat<f64>) {
    let ((rows, size), mut a, mut b) = (a.shape(), a.clone(), b.clone());
    let block = recommended_block_size::<f64>(rows, size);
    let mut factors = Mat::zeros(block, size);
    let scratch = qr_in_place_scratch::<f64>(rows, size, block, Par::Seq, Default::default());
    let mut scratch = MemBuffer::new(scratch.or(reflect_scratch::<f64>(rows, block, b.ncols())));
    let stack = MemStack::new(&mut scratch);
    qr_in_place(a.as_mut(), factors.as_mut(), Par::Seq, stack, Default::default());
    reflect(a.as_ref(), factors.as_ref(), Conj::No, b.as_mut(), Par::Seq, stack);
    let triangle = Mat::from_fn(size, size, |i, j| if i <= j { a[(i, j)] } else { 0.0 });
    (triangle, b.subrows(0, size).to_owned())
}

/// A face of ½‖Ax − b‖² on which the fixed variables are zero, by a QR of the free columns.
struct OrthogonalFace<'a> {
    a: Columns<'a>,
    b: &'a [f64],
    free: Vec<usize>,
    basis: Basis,
    split: Split,
    ones: Vec<f64>,
}

impl<'a> OrthogonalFace<'a> {
    fn new(a: Columns<'a>, b: &'a [f64]) -> Self {
        let (basis, split) = (Basis::new(b.len(), b.len().min(a.count())), Split::new(b.len()));
        Self { a, b, free: Vec::new(), basis, split, ones: vec![1.0; a.count()] }
    }

    fn split(&mut self, vector: &[f64]) {
        self.split.outside.copy_from_slice(vector);
        self.basis.split(&mut self.split);
    }
}

impl Face for OrthogonalFace<'_> {
    fn free(&self) -> &[usize] {
        &self.free
    }

    fn release(&mut self, variables: &[usize]) {
        for &variable in variables {
            self.split(self.a.column(variable));
            if self.split.outside_squared > tolerance::CANCELLED.powi(2) {
                self.basis.push(&self.split);
                self.free.push(variable);
            }
        }
    }

    fn fix(&mut self, positions: &[usize]) {
        self.split.coordinates.resize(self.basis.len(), 0.0);
        for &position in positions.iter().rev() {
            self.basis.remove(position, &mut self.split);
            self.free.remove(position);
        }
    }

    fn minimise(&mut self, x: &mut [f64]) {
        self.split(self.b);
        self.basis.triangle.solve_upper(&mut self.split.coordinates);
        self.free.iter().zip(&self.split.coordinates).for_each(|(&j, &value)| x[j] = value);
    }

    fn slopes(&mut self, _: &[f64], slopes: &mut [f64]) {
        // The residual as a projection is accurate even where b − Ax would cancel.
        self.split(self.b);
        self.basis.split(&mut self.split);
        let residual = &self.split.outside;
        column_dots(self.a, None, residual, slopes);
        let length = dot(residual, residual).sqrt();
        let is_exact = length <= tolerance::ROUNDING;
        for slope in slopes {
            *slope = if is_exact || slope.abs() <= f64::EPSILON * length { 0.0 } else { -*slope };
        }
    }

    fn scales(&self) -> &[f64] {
        &self.ones
    }
}
