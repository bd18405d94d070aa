//! The matrix of the constraints.

use crate::kernels::{SAFE_SQUARES, add_product, column_dots, largest, weighted_squares};
use crate::matrix::{Columns, Stored};

/// A is worth indexing if at most one cell in this many is nonzero: an indexed multiply-add takes
/// about as long as this many in vector registers.
const SPARSITY: usize = 6;

/// The norm that stands for an empty row's, so that dividing by a norm is always safe.
pub(super) const EMPTY_NORM: f64 = f64::MIN_POSITIVE;

/// The rows of A, with an index of their nonzero cells if those are few.
pub(crate) struct Rows<'a> {
    transposed: Stored<'a>,
    sparse: Option<Sparse>,
}

struct Sparse {
    starts: Vec<usize>,
    entries: Vec<(usize, f64)>,
}

impl Sparse {
    /// Gives up as soon as the rows so far are dense, so that a dense A costs next to nothing.
    fn index(rows: Columns) -> Option<Self> {
        let mut sparse = Self { starts: Vec::new(), entries: Vec::new() };
        let length = rows.as_matrix().nrows();
        if length < 4 * SPARSITY {
            return None;
        }
        let head_start = rows.count() / (4 * SPARSITY);
        for row in 0..rows.count() {
            sparse.starts.push(sparse.entries.len());
            let cells = rows.column(row).iter().copied().enumerate();
            sparse.entries.extend(cells.filter(|&(_, cell)| cell != 0.0));
            if sparse.entries.len() > (head_start + row / SPARSITY + 1) * length {
                return None;
            }
        }
        sparse.starts.push(sparse.entries.len());
        Some(sparse)
    }

    fn row(&self, row: usize) -> &[(usize, f64)] {
        &self.entries[self.starts[row]..self.starts[row + 1]]
    }
}

impl<'a> Rows<'a> {
    pub fn new(transposed: Stored<'a>) -> Self {
        Self { sparse: Sparse::index(transposed.columns()), transposed }
    }

    #[inline]
    pub fn transposed(&self) -> Columns<'_> {
        self.transposed.columns()
    }

    /// Calls `visit` with the column and value of every cell of a row that may be nonzero.
    #[inline(always)]
    pub fn visit(&self, row: usize, mut visit: impl FnMut(usize, f64)) {
        match &self.sparse {
            Some(sparse) => sparse.row(row).iter().for_each(|&(j, cell)| visit(j, cell)),
            None => (0..).zip(self.transposed().column(row)).for_each(|(j, &cell)| visit(j, cell)),
        }
    }

    /// `products = Ax`.
    pub fn multiply(&self, x: &[f64], products: &mut [f64]) {
        let Some(sparse) = &self.sparse else {
            return column_dots(self.transposed(), None, x, products);
        };
        for (row, product) in products.iter_mut().enumerate() {
            *product = sparse.row(row).iter().map(|&(j, cell)| cell * x[j]).sum();
        }
    }

    /// `sum += Aᵀ weights`.
    pub fn add_combination(&self, weights: &[f64], sum: &mut [f64]) {
        let Some(sparse) = &self.sparse else {
            return add_product(self.transposed(), weights, sum);
        };
        for (row, weight) in weights.iter().enumerate().filter(|(_, weight)| **weight != 0.0) {
            sparse.row(row).iter().for_each(|&(j, cell)| sum[j] += weight * cell);
        }
    }

    /// `sizes += |A|ᵀ |weights|`.
    pub fn add_sizes(&self, weights: &[f64], sizes: &mut [f64]) {
        for (row, weight) in weights.iter().enumerate().filter(|(_, weight)| **weight != 0.0) {
            if let Some(sparse) = &self.sparse {
                sparse.row(row).iter().for_each(|&(j, cell)| sizes[j] += (weight * cell).abs());
            } else {
                let cells = sizes.iter_mut().zip(self.transposed().column(row));
                cells.for_each(|(size, cell)| *size += (weight * cell).abs());
            }
        }
    }

    /// The length of each row with its cells multiplied by `weights`. Not finite if a cell is not.
    pub fn measure(&self, weights: &[f64], norms: &mut [f64]) {
        match &self.sparse {
            Some(sparse) => {
                for (row, squares) in norms.iter_mut().enumerate() {
                    *squares =
                        sparse.row(row).iter().map(|&(j, cell)| (cell * weights[j]).powi(2)).sum();
                }
            }
            None => weighted_squares(self.transposed(), weights, norms),
        }
        for (row, norm) in norms.iter_mut().enumerate() {
            *norm = if SAFE_SQUARES.contains(norm) || norm.is_nan() {
                norm.sqrt()
            } else {
                let cells = self.transposed().column(row).iter().zip(weights);
                largest(cells.map(|(cell, weight)| cell * weight)).max(EMPTY_NORM)
            };
        }
    }
}
