//! A thin QR factorisation that gains and loses columns.

use pulp::Simd;

use crate::cholesky::Cholesky;
use crate::kernels::{GROUP, accumulate, add_scaled, dot, dots, rotate, vectorised};
use crate::matrix::Columns;
use crate::stack::Stack;
use crate::tolerance;

/// Columns for which room is made at first. Most active sets are small, and room must be zeroed.
const INITIAL_ROOM: usize = 64;

/// A vector, as its coordinates in a [`Basis`] and the part that lies outside.
pub(crate) struct Split {
    pub coordinates: Vec<f64>,
    pub outside: Vec<f64>,
    pub outside_squared: f64,
}

impl Split {
    pub fn new(length: usize) -> Self {
        let coordinates = Vec::with_capacity(length);
        Self { coordinates, outside: vec![0.0; length], outside_squared: 0.0 }
    }
}

/// QR of a list of vectors, by Gram-Schmidt with a second pass where one is needed.
///
/// A step costs about what it would with the vectors' Gram matrix, but the condition number is not
/// squared, so nearly parallel vectors need no special treatment.
pub(crate) struct Basis {
    orthonormal: Stack,
    /// Rᵀ, which is the Cholesky factor of the Gram matrix.
    pub triangle: Cholesky,
    /// A mix of all the orthonormal vectors: one product with it shows overlap with any of them.
    probe: Vec<f64>,
}

impl Basis {
    /// An empty basis for at most `rank` vectors of this length.
    pub fn new(length: usize, rank: usize) -> Self {
        Self {
            orthonormal: Stack::with_capacity(length, rank),
            triangle: Cholesky::with_capacity(rank.min(INITIAL_ROOM)),
            probe: vec![0.0; length],
        }
    }

    pub fn len(&self) -> usize {
        self.orthonormal.len()
    }

    pub fn orthonormal(&self) -> Columns<'_> {
        self.orthonormal.columns()
    }

    /// Splits the vector that is in `split.outside`.
    pub fn split(&self, split: &mut Split) {
        let Split { coordinates, outside, outside_squared } = split;
        coordinates.clear();
        coordinates.resize(self.len(), 0.0);
        let [overlap, squared, inside_squared] =
            project_out(&self.orthonormal, &self.probe, outside, coordinates);
        *outside_squared = squared;
        if squared < tolerance::SURVIVING.powi(2) * inside_squared
            || overlap.powi(2) > tolerance::OVERLAP.powi(2) * squared
        {
            [_, *outside_squared, _] =
                project_out(&self.orthonormal, &self.probe, outside, coordinates);
        }
    }

    /// Appends a vector that has been split.
    pub fn push(&mut self, split: &Split) {
        let length = split.outside_squared.sqrt();
        self.triangle.push(&split.coordinates, length);
        let (cells, inverse_length) = (self.orthonormal.push().iter_mut(), length.recip());
        for ((cell, probe), outside) in cells.zip(&mut self.probe).zip(&split.outside) {
            *cell = inverse_length * outside;
            *probe += *cell;
        }
    }

    /// Removes the vector at `position`, and keeps `split` a split of the same vector.
    pub fn remove(&mut self, position: usize, split: &mut Split) {
        let (vectors, coordinates) = (&mut self.orthonormal, &mut split.coordinates);
        self.triangle.remove(position, |j, rotation| {
            let [left, right] = vectors.pair_mut([j, j + 1]);
            rotate(rotation, left, right);
            (coordinates[j], coordinates[j + 1]) =
                rotation.apply(coordinates[j], coordinates[j + 1]);
        });
        let freed = self.orthonormal.column(self.len() - 1);
        let coordinate = coordinates.pop().expect("a split has a coordinate for every vector");
        add_scaled(coordinate, freed, &mut split.outside);
        split.outside_squared += coordinate * coordinate;
        add_scaled(-dot(&self.probe, freed), freed, &mut self.probe);
        self.orthonormal.pop();
    }
}

vectorised! {
    /// Takes from `vector` its parts along orthonormal columns, and adds them to `coordinates`.
    /// Returns its product with `probe`, and its squared lengths outside and inside their span.
    fn project_out[simd](
        basis: &'a Stack,
        probe: &'a [f64],
        vector: &'a mut [f64],
        coordinates: &'a mut [f64],
    ) -> [f64; 3] {
        let column = |i: usize| basis.column(i);
        let (groups, rest) = coordinates.as_chunks_mut::<GROUP>();
        let mut inside = 0.0;
        for (i, group) in (0..).step_by(GROUP).zip(&mut *groups) {
            let columns = [column(i), column(i + 1), column(i + 2), column(i + 3)];
            inside += project_out_group(simd, columns, vector, group);
        }
        for (i, single) in (groups.len() * GROUP..).zip(rest) {
            inside += project_out_group(simd, [column(i)], vector, std::array::from_mut(single));
        }
        let [overlap, outside] = dots(simd, [probe, vector], vector);
        [overlap, outside, inside]
    }
}

/// Uses each column twice while it is in cache. Returns the squared length that it took away.
#[inline(always)]
fn project_out_group<S: Simd, const N: usize>(
    simd: S,
    columns: [&[f64]; N],
    vector: &mut [f64],
    coordinates: &mut [f64; N],
) -> f64 {
    let (mut parts, mut squared) = (dots(simd, columns, vector), 0.0);
    if parts != [0.0; N] {
        for i in 0..N {
            coordinates[i] += parts[i];
            squared += parts[i] * parts[i];
            parts[i] = -parts[i];
        }
        accumulate(simd, columns, parts, vector);
    }
    squared
}
