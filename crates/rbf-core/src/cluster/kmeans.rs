//! Lloyd's algorithm, which skips the rows that cannot have changed cluster.

use super::nearest::{Assignment, Scorer};
use super::points::Points;
use crate::kernel::centres::translate;
use crate::kernel::vector::{add_multiple, squared_distance, vectorised};
use crate::{Error, FitOptions, Matrix, MatrixView, Result};

/// Only very large tables with no clear clusters take longer to settle.
const DEFAULT_MAX_ITERATIONS: usize = 300;

/// Settings of k-means, which minimises Σᵢ wᵢ‖xᵢ − nearest centre‖².
///
/// ```
/// let x = [[0.0, 0.0], [0.0, 2.0], [9.0, 0.0], [9.0, 2.0]];
/// let clusters = rbf_core::cluster::KMeans::new(2).fit(&x)?;
/// assert_eq!(clusters.centres[clusters.labels[3]], [9.0, 1.0]);
/// # Ok::<(), rbf_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct KMeans {
    /// The most clusters.
    pub clusters: usize,
    /// The most times that the centres move. They stop sooner when no row changes cluster.
    pub max_iterations: usize,
    /// One centre for each cluster to start from, in place of k-means++.
    pub start: Option<Matrix>,
    /// Seeds k-means++.
    pub seed: u64,
}

/// The result of [`KMeans`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Clusters {
    /// One row for each cluster.
    pub centres: Matrix,
    /// Each row's nearest centre.
    pub labels: Vec<usize>,
    /// The weighted sum of the squared distances to those centres.
    pub inertia: f64,
    /// How many times the centres moved.
    pub iterations: usize,
    /// Whether they came to rest.
    pub converged: bool,
}

/// The weighted sum and the weight of each cluster's rows.
struct Totals {
    sums: Matrix,
    weights: Vec<f64>,
}

impl KMeans {
    /// The default settings for so many clusters.
    pub fn new(clusters: usize) -> Self {
        Self { clusters, max_iterations: DEFAULT_MAX_ITERATIONS, start: None, seed: 0 }
    }

    /// Clusters the rows.
    pub fn fit<'x>(&self, x: impl Into<MatrixView<'x>>) -> Result<Clusters> {
        self.fit_with(x, FitOptions::default())
    }

    /// [`fit`](Self::fit) with sample weights or an observer.
    pub fn fit_with<'x>(
        &self,
        x: impl Into<MatrixView<'x>>,
        options: FitOptions,
    ) -> Result<Clusters> {
        Error::check_setting("max_iterations", self.max_iterations, 1..=usize::MAX)?;
        self.iterate(&Points::new(x.into(), options.weights)?, options)
    }

    fn iterate(&self, points: &Points, options: FitOptions) -> Result<Clusters> {
        let mut centres = points.start(self.start.as_ref(), self.clusters, self.seed, options)?;
        let mut assignments = vec![Assignment::default(); points.weights.len()];
        let mut moves = vec![0.0; centres.rows()];
        let mut iterations = 0;
        let converged = loop {
            options.report(iterations as f64 / self.max_iterations as f64)?;
            let totals = assign(points, &centres, &moves, &mut assignments);
            let mut moved = centres.clone();
            moves = Points::move_centres(&mut moved, totals.sums.as_faer(), &totals.weights);
            if let Some(empty) = totals.weights.iter().position(|&weight| weight == 0.0) {
                moves[empty] = revive(points, &assignments, &mut moved, empty);
            }
            if moved == centres || iterations == self.max_iterations {
                break moved == centres;
            }
            (centres, iterations) = (moved, iterations + 1);
        };
        options.report(1.0)?;
        let inertia = costs(points, &assignments, &centres).sum::<f64>() * points.weight_unit;
        let labels = assignments.iter().map(|assignment| assignment.label).collect();
        let centres = translate(centres, 1.0, &points.origin);
        Ok(Clusters { centres, labels, inertia, iterations, converged })
    }
}

/// Gives each row its nearest centre, after each centre has moved by the given distance. While
/// its margin exceeds what the centres have moved, a row needs no search (Hamerly, 2010).
fn assign(points: &Points, centres: &Matrix, moves: &[f64], rows: &mut [Assignment]) -> Totals {
    let scorer = Scorer::new(centres);
    let furthest = moves.iter().copied().fold(0.0, f64::max);
    let zeros = || Totals {
        sums: Matrix::zeros(centres.rows(), centres.columns()),
        weights: vec![0.0; centres.rows()],
    };
    let blocks = points.for_blocks(rows, |first, block| {
        let (mut doubtful, mut count) = (vec![0; block.len()], 0);
        for (row, assignment) in (first..).zip(&mut *block) {
            assignment.margin -= moves[assignment.label] + furthest;
            // A branch here would often be mispredicted.
            doubtful[count] = row;
            count += usize::from(assignment.margin <= 0.0);
        }
        scorer.assign(&points.shifted, &doubtful[..count], first, block);
        let mut totals = zeros();
        vectorised(
            #[inline(always)]
            || {
                let rows = points.shifted.iter_rows().skip(first).zip(&points.weights[first..]);
                for ((point, &weight), &Assignment { label, .. }) in rows.zip(&*block) {
                    add_multiple(&mut totals.sums[label], weight, point);
                    totals.weights[label] += weight;
                }
            },
        );
        totals
    });
    let mut totals = zeros();
    for block in blocks {
        add_multiple(totals.sums.values_mut(), 1.0, block.sums.as_row_major());
        add_multiple(&mut totals.weights, 1.0, &block.weights);
    }
    totals
}

/// Moves a centre that has no rows to the row that is served worst. Returns how far it went.
fn revive(points: &Points, rows: &[Assignment], centres: &mut Matrix, empty: usize) -> f64 {
    let worst = costs(points, rows, centres).enumerate().max_by(|a, b| a.1.total_cmp(&b.1));
    let Some((row, _)) = worst.filter(|&(_, cost)| cost > 0.0) else { return 0.0 };
    let distance = squared_distance(&centres[empty], &points.shifted[row]).sqrt();
    centres[empty].copy_from_slice(&points.shifted[row]);
    distance
}

fn costs(points: &Points, rows: &[Assignment], centres: &Matrix) -> impl Iterator<Item = f64> {
    rows.iter().enumerate().map(|(row, assignment)| {
        points.weights[row] * squared_distance(&points.shifted[row], &centres[assignment.label])
    })
}
