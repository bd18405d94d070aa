//! A thin QR factorisation that gains and loses columns.

use crate::cholesky::Cholesky;
use crate::kernels::{add_scaled, dot, project_out, rotate};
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
        project_out(self.orthonormal(), outside, coordinates);
        *outside_squared = dot(outside, outside);
        let inside_squared = dot(coordinates, coordinates);
        if *outside_squared < tolerance::SURVIVING.powi(2) * inside_squared
            || dot(&self.probe, outside).powi(2) > tolerance::OVERLAP.powi(2) * *outside_squared
        {
            project_out(self.orthonormal(), outside, coordinates);
            *outside_squared = dot(outside, outside);
        }
    }

    /// Appends a vector that has been split.
    pub fn push(&mut self, split: &Split) {
        let length = split.outside_squared.sqrt();
        self.triangle.push(&split.coordinates, length);
        let unit = self.orthonormal.push();
        add_scaled(length.recip(), &split.outside, unit);
        add_scaled(1.0, unit, &mut self.probe);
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
