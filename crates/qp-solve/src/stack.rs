//! The storage of the factorisations.

use faer::{MatMut, MatRef};

use crate::matrix::Columns;

/// Cells in a cache line. A vector load that straddles two lines costs double.
const LINE: usize = 8;

/// A growing list of equally long vectors, side by side: the columns of a matrix.
///
/// It aligns itself inside a plain `Vec`. An aligned allocation, as faer's matrices make, bypasses
/// the allocator's caches, and a few of them are a tenth of a small solve.
pub(crate) struct Stack {
    cells: Vec<f64>,
    start: usize,
    length: usize,
    stride: usize,
    count: usize,
}

impl Stack {
    pub fn with_capacity(length: usize, capacity: usize) -> Self {
        let stride = length.next_multiple_of(if length > 2 * LINE { LINE } else { LINE / 2 });
        let mut cells: Vec<f64> = Vec::with_capacity(LINE + stride * capacity);
        let start = cells.as_ptr().align_offset(LINE * size_of::<f64>()) % LINE;
        cells.resize(start, 0.0);
        Self { cells, start, length, stride, count: 0 }
    }

    pub fn zeros(length: usize, count: usize) -> Self {
        let mut stack = Self { count, ..Self::with_capacity(length, count) };
        stack.cells.resize(stack.offset(count), 0.0);
        stack
    }

    #[inline(always)]
    fn offset(&self, index: usize) -> usize {
        self.start + index * self.stride
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.count
    }

    #[inline(always)]
    pub fn column(&self, index: usize) -> &[f64] {
        &self.cells[self.offset(index)..][..self.length]
    }

    #[inline(always)]
    pub fn column_mut(&mut self, index: usize) -> &mut [f64] {
        let offset = self.offset(index);
        &mut self.cells[offset..][..self.length]
    }

    /// Two different columns.
    #[inline]
    pub fn pair_mut(&mut self, indices: [usize; 2]) -> [&mut [f64]; 2] {
        let ranges = indices.map(|index| self.offset(index)..self.offset(index) + self.length);
        self.cells.get_disjoint_mut(ranges).expect("the columns exist and differ")
    }

    #[inline(always)]
    pub fn columns(&self) -> Columns<'_> {
        let Self { start, length, stride, count, .. } = *self;
        let cells = &self.cells[start..];
        Columns::of(MatRef::from_column_major_slice_with_stride(cells, length, count, stride))
    }

    pub fn as_matrix_mut(&mut self) -> MatMut<'_, f64> {
        let Self { start, length, stride, count, .. } = *self;
        let cells = &mut self.cells[start..];
        MatMut::from_column_major_slice_with_stride_mut(cells, length, count, stride)
    }

    /// Appends a vector of zeros, and lends it to be filled.
    #[inline]
    pub fn push(&mut self) -> &mut [f64] {
        if self.offset(self.count + 1) > self.cells.capacity() {
            self.grow();
        }
        self.count += 1;
        self.cells.resize(self.offset(self.count), 0.0);
        self.column_mut(self.count - 1)
    }

    #[cold]
    fn grow(&mut self) {
        let mut larger = Self::with_capacity(self.length, 2 * self.count + 1);
        larger.cells.extend_from_slice(&self.cells[self.start..]);
        *self = Self { count: self.count, ..larger };
    }

    pub fn pop(&mut self) {
        self.count -= 1;
        self.cells.truncate(self.offset(self.count));
    }
}
