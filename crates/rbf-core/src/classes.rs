//! Class labels going into a fit, and class probabilities coming out of a model.

use crate::{Error, Result};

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
pub struct Probabilities {
    values: Vec<f64>,
    classes: usize,
}

impl Probabilities {
    /// Takes the values of one row after another.
    pub fn from_row_major(values: Vec<f64>, classes: usize) -> Result<Self> {
        match values.len().checked_rem(classes) {
            Some(0) => Ok(Self { values, classes }),
            _ => Err(Error::Shape { values: values.len(), parts: classes }),
        }
    }

    /// The number of classes.
    pub fn classes(&self) -> usize {
        self.classes
    }

    /// Each row's probabilities, in class order.
    pub fn rows(&self) -> std::slice::ChunksExact<'_, f64> {
        self.values.chunks_exact(self.classes)
    }

    /// The values of one row after another.
    pub fn into_row_major(self) -> Vec<f64> {
        self.values
    }
}

/// Indexes by row: `probabilities[row][class]`.
impl std::ops::Index<usize> for Probabilities {
    type Output = [f64];

    fn index(&self, row: usize) -> &[f64] {
        &self.values[row * self.classes..][..self.classes]
    }
}
