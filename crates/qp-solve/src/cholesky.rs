//! A Cholesky factor that gains and loses rows.

use faer::dyn_stack::MemStack;
use faer::linalg::cholesky::llt::factor::{LltError, cholesky_in_place, cholesky_in_place_scratch};
use faer::linalg::matmul::triangular::{BlockStructure, matmul};
use faer::linalg::triangular_solve::solve_lower_triangular_in_place;
use faer::reborrow::{Reborrow, ReborrowMut};
use faer::{Accum, Par};

use crate::kernels::{GROUP, Rotation, accumulate, dot, dots, rotate, vectorised};
use crate::matrix::Columns;
use crate::stack::Stack;

/// Up to this many new rows are cheaper one by one than through faer's blocked routines.
const FEW_ROWS: usize = 3;

/// Nor do those routines repay their set-up on a factor of up to this size.
const SMALL_FACTOR: usize = 16;

/// The lower-triangular L of some LLᵀ. Cells outside the triangle hold anything.
pub(crate) struct Cholesky {
    cells: Stack,
    /// Kept so that no division lies on a substitution's critical path.
    inverse_diagonal: Vec<f64>,
}

impl Cholesky {
    /// An empty factor with room for `capacity` rows. It grows past that at the cost of a copy.
    pub fn with_capacity(capacity: usize) -> Self {
        Self {
            cells: Stack::zeros(capacity, capacity),
            inverse_diagonal: Vec::with_capacity(capacity),
        }
    }

    #[inline]
    pub fn size(&self) -> usize {
        self.inverse_diagonal.len()
    }

    pub fn truncate(&mut self, size: usize) {
        self.inverse_diagonal.truncate(size);
    }

    fn reserve(&mut self, size: usize) {
        if size > self.cells.len() {
            let capacity = size.max(self.cells.len() * 3 / 2);
            let old = std::mem::replace(&mut self.cells, Stack::zeros(capacity, capacity));
            for j in 0..self.size() {
                self.cells.column_mut(j)[j..old.len()].copy_from_slice(&old.column(j)[j..]);
            }
        }
    }

    /// Appends a row of L.
    pub fn push(&mut self, row: &[f64], diagonal: f64) {
        let size = self.size();
        self.reserve(size + 1);
        for (j, &value) in row[..size].iter().enumerate() {
            self.cells.column_mut(j)[size] = value;
        }
        self.cells.column_mut(size)[size] = diagonal;
        self.inverse_diagonal.push(diagonal.recip());
    }

    /// Grows a factor of `matrix`, restricted to the leading `indices`, to cover all of them.
    ///
    /// Stops before the first index whose pivot is not above `least_pivot` times its diagonal
    /// entry, and says whether there was none.
    pub fn extend(&mut self, matrix: Columns, indices: &[usize], least_pivot: f64) -> bool {
        self.reserve(indices.len());
        if indices.len() - self.size() > FEW_ROWS {
            return self.extend_blocked(matrix, indices, least_pivot);
        }
        (self.size()..indices.len()).all(|position| {
            let column = matrix.column(indices[position]);
            let mut row: Vec<f64> = indices[..position].iter().map(|&i| column[i]).collect();
            self.solve_lower(&mut row);
            let diagonal = column[indices[position]];
            let pivot = diagonal - dot(&row, &row);
            let sound = pivot > least_pivot * diagonal.abs();
            if sound {
                self.push(&row, pivot.sqrt());
            }
            sound
        })
    }

    fn extend_blocked(&mut self, matrix: Columns, indices: &[usize], least_pivot: f64) -> bool {
        let (old, new) = (self.size(), indices.len());
        for (position, &index) in indices.iter().enumerate() {
            let (source, first) = (matrix.column(index), position.max(old));
            let cells = &mut self.cells.column_mut(position)[first..new];
            cells.iter_mut().zip(&indices[first..]).for_each(|(cell, &i)| *cell = source[i]);
        }
        let (known, _, mut below, mut corner) =
            self.cells.as_matrix_mut().get_mut(..new, ..new).split_at_mut(old, old);
        if old > 0 {
            solve_lower_triangular_in_place(known.rb(), below.rb_mut().transpose_mut(), Par::Seq);
            matmul(
                corner.rb_mut(),
                BlockStructure::TriangularLower,
                Accum::Add,
                below.rb(),
                BlockStructure::Rectangular,
                below.rb().transpose(),
                BlockStructure::Rectangular,
                -1.0,
                Par::Seq,
            );
        }
        let scratch = cholesky_in_place_scratch::<f64>(new - old, Par::Seq, Default::default());
        let mut scratch = Vec::with_capacity(scratch.unaligned_bytes_required());
        let stack = MemStack::new(scratch.spare_capacity_mut());
        match cholesky_in_place(corner, Default::default(), Par::Seq, stack, Default::default()) {
            Ok(_) => (old..new).all(|position| {
                let (index, root) = (indices[position], self.cells.column(position)[position]);
                let sound = root * root > least_pivot * matrix.column(index)[index];
                self.inverse_diagonal.extend(sound.then(|| root.recip()));
                sound
            }),
            // faer promises nothing about the rows before a failure, so they are done again.
            Err(LltError::NonPositivePivot { index }) => {
                self.extend(matrix, &indices[..old + index], least_pivot);
                false
            }
        }
    }

    /// Removes a row and column of LLᵀ. Reports each rotation of columns `j` and `j + 1` of L.
    pub fn remove(&mut self, position: usize, mut rotated: impl FnMut(usize, Rotation)) {
        let size = self.size() - 1;
        for j in 0..=position {
            self.cells.column_mut(j).copy_within(position + 1..=size, position);
        }
        for j in position..size {
            let [left, right] = self.cells.pair_mut([j, j + 1]);
            right.copy_within(j + 1..=size, j);
            let rotation = Rotation::zeroing(left[j], right[j]);
            rotate(rotation, &mut left[j..size], &mut right[j..size]);
            self.inverse_diagonal[j] = left[j].recip();
            rotated(j, rotation);
        }
        self.truncate(size);
    }

    /// `vector ← L⁻¹ vector`.
    pub fn solve_lower(&self, vector: &mut [f64]) {
        substitute_forward(self.cells.columns(), &self.inverse_diagonal, vector);
    }

    /// Applies [`Self::solve_lower`] to the vectors from `first` on.
    pub fn solve_lower_many(&self, vectors: &mut Stack, first: usize) {
        let size = self.size();
        if vectors.len() - first <= FEW_ROWS || size <= SMALL_FACTOR {
            return (first..vectors.len()).for_each(|j| self.solve_lower(vectors.column_mut(j)));
        }
        let lower = self.cells.columns().as_matrix().get(..size, ..size);
        solve_lower_triangular_in_place(
            lower,
            vectors.as_matrix_mut().get_mut(..size, first..),
            Par::Seq,
        );
    }

    /// `vector ← L⁻ᵀ vector`.
    pub fn solve_upper(&self, vector: &mut [f64]) {
        substitute_backward(self.cells.columns(), &self.inverse_diagonal, vector);
    }
}

// Both substitutions take the odd rows at the top, which leaves whole groups below every group.

vectorised! {
    fn substitute_forward[simd](
        lower: Columns<'a>,
        inverse_diagonal: &'a [f64],
        vector: &'a mut [f64],
    ) -> () {
        let size = inverse_diagonal.len();
        let vector = &mut vector[..size];
        let odd = size % GROUP;
        for j in 0..odd {
            let (top, rest) = vector.split_at_mut(odd);
            let (within, below) = lower.column(j).split_at(odd);
            top[j] *= inverse_diagonal[j];
            for i in j + 1..odd {
                top[i] -= within[i] * top[j];
            }
            accumulate(simd, [below], [-top[j]], rest);
        }
        for first in (size % GROUP..size).step_by(GROUP) {
            let (stored, rest) = vector[first..].split_first_chunk_mut::<GROUP>().expect("a whole group");
            let (mut group, inverses) = (*stored, &inverse_diagonal[first..][..GROUP]);
            let (mut below, mut weights) = ([&[][..]; GROUP], [0.0; GROUP]);
            for j in 0..GROUP {
                let (within, under) = lower.column(first + j)[first..].split_at(GROUP);
                group[j] *= inverses[j];
                (below[j], weights[j]) = (under, -group[j]);
                for i in j + 1..GROUP {
                    group[i] += within[i] * weights[j];
                }
            }
            *stored = group;
            accumulate(simd, below, weights, rest);
        }
    }
}

vectorised! {
    fn substitute_backward[simd](
        lower: Columns<'a>,
        inverse_diagonal: &'a [f64],
        vector: &'a mut [f64],
    ) -> () {
        let size = inverse_diagonal.len();
        let vector = &mut vector[..size];
        for first in (size % GROUP..size).step_by(GROUP).rev() {
            let (stored, rest) = vector[first..].split_first_chunk_mut::<GROUP>().expect("a whole group");
            let (mut group, inverses) = (*stored, &inverse_diagonal[first..][..GROUP]);
            let (mut within, mut below) = ([&[][..]; GROUP], [&[][..]; GROUP]);
            for j in 0..GROUP {
                (within[j], below[j]) = lower.column(first + j)[first..].split_at(GROUP);
            }
            let known = dots(simd, below, rest);
            for j in (0..GROUP).rev() {
                let mut value = group[j] - known[j];
                for i in (j + 1..GROUP).rev() {
                    value -= within[j][i] * group[i];
                }
                group[j] = value * inverses[j];
            }
            *stored = group;
        }
        let (top, rest) = vector.split_at_mut(size % GROUP);
        for j in (0..top.len()).rev() {
            let (within, below) = lower.column(j).split_at(top.len());
            let mut value = top[j] - dots(simd, [below], rest)[0];
            for i in j + 1..top.len() {
                value -= within[i] * top[i];
            }
            top[j] = value * inverse_diagonal[j];
        }
    }
}
