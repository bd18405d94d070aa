//! Class labels going into a fit, and class probabilities coming out of a model.

use crate::{Error, Matrix, Result};

/// Class labels, numbered from 0. Where classes have an order, it is that of their numbers.
#[derive(Clone, Copy, Debug)]
pub struct Classes<'a> {
    labels: &'a [usize],
    count: usize,
}

impl<'a> Classes<'a> {
    /// Labels whose classes run from 0 to the largest label.
    pub fn new(labels: &'a [usize]) -> Self {
        Self { labels, count: labels.iter().max().map_or(0, |last| last.saturating_add(1)) }
    }

    /// Labels out of `count` declared classes, some of which may have no row.
    pub fn with_count(labels: &'a [usize], count: usize) -> Result<Self> {
        match labels.iter().position(|&label| label >= count) {
            Some(row) => Err(Error::Label { row, label: labels[row], classes: count }),
            None => Ok(Self { labels, count }),
        }
    }

    /// One label per row.
    pub fn labels(&self) -> &'a [usize] {
        self.labels
    }

    /// The number of classes.
    pub fn count(&self) -> usize {
        self.count
    }
}

/// One probability per row and class.
#[derive(Clone, Debug, PartialEq)]
pub struct Probabilities(Matrix);

impl Probabilities {
    /// Takes the values of one row after another.
    pub fn from_row_major(values: Vec<f64>, classes: usize) -> Result<Self> {
        Matrix::from_row_major(values, classes).map(Self)
    }

    /// The number of classes.
    pub fn classes(&self) -> usize {
        self.0.columns()
    }

    /// Each row's probabilities, in class order.
    pub fn rows(&self) -> std::slice::ChunksExact<'_, f64> {
        self.0.iter_rows()
    }

    /// Each row's likeliest class. A tie goes to the first.
    pub fn likeliest(&self) -> Vec<usize> {
        let likeliest = |row: &[f64]| {
            (1..row.len()).fold(0, |best, class| if row[class] > row[best] { class } else { best })
        };
        self.rows().map(likeliest).collect()
    }

    /// The values of one row after another.
    pub fn into_row_major(self) -> Vec<f64> {
        self.0.into_row_major()
    }
}

/// Takes a matrix with one column for each class.
impl From<Matrix> for Probabilities {
    fn from(matrix: Matrix) -> Self {
        Self(matrix)
    }
}

/// Indexes by row: `probabilities[row][class]`.
impl std::ops::Index<usize> for Probabilities {
    type Output = [f64];

    fn index(&self, row: usize) -> &[f64] {
        &self.0[row]
    }
}
