//! Where the centres go.

use std::collections::HashSet;

use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

use crate::cluster::KMeans;
use crate::kernel::centres::Centres;
use crate::kernel::vector::add_multiple;
use crate::ridge::MAX_UNITS;
use crate::tiles::{TILE_ROWS, fill_by_tiles, take_rows};
use crate::{Error, Matrix, MatrixView, Observation, Result, Scaling, row_fingerprints};

/// How many fellow centres a centre is blended with.
const NEIGHBOURS: usize = 3;
/// How far it moves towards them. Less would leave the row in view; more costs accuracy.
const BLEND: std::ops::Range<f64> = 0.3..0.6;
/// The orders in this many columns are past guessing.
const SECRET_COLUMNS: usize = 16;
/// The fewest distinct rows behind a cluster's mean.
const CLUSTER_ROWS: usize = 5;
/// The rows that are clustered, for each centre that is wanted.
const SAMPLE_PER_CLUSTER: usize = 10;
/// Centres need not be a converged clustering.
const CLUSTER_ITERATIONS: usize = 10;

/// Where a network's centres go. They are saved with it, so this decides what a model file shows
/// of the training rows. No choice is a formal guarantee of privacy.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Placement {
    /// Random rows, each moved 30 to 60% of the way to a random mix of its three nearest fellows.
    #[default]
    Blended,
    /// Random rows, as they are. Often a little more accurate, but the model then holds them.
    Rows,
    /// The means of k-means clusters of five rows or more.
    ClusterMeans,
}

impl Placement {
    /// At most `count` centres in the scaled space, from the first distinct rows among the
    /// observations, which should be shuffled.
    pub fn centres(
        self,
        x: MatrixView<'_>,
        observations: &[Observation],
        scaling: &Scaling,
        count: usize,
        seed: u64,
    ) -> Result<Matrix> {
        Observation::check(observations, x.rows())?;
        Error::check_length("columns", scaling.columns(), x.columns())?;
        Error::check_setting("the number of centres", count, 1..=MAX_UNITS)?;
        let points = |count| distinct_points(x, observations, scaling, count);
        match self {
            Self::Blended => {
                // Even a single centre needs fellows.
                let blended = blend(&points(count.max(NEIGHBOURS + 1))?, seed);
                Ok(take_rows(&MatrixView::from(&blended), 0..count.min(blended.rows())))
            }
            Self::Rows => points(count),
            Self::ClusterMeans => cluster_means(&points(count * SAMPLE_PER_CLUSTER)?, count, seed),
        }
    }
}

/// The first `count` scaled rows that differ from each other.
fn distinct_points(
    x: MatrixView<'_>,
    observations: &[Observation],
    scaling: &Scaling,
    count: usize,
) -> Result<Matrix> {
    let (mut known, mut values) = (HashSet::new(), Vec::new());
    for tile in observations.chunks(TILE_ROWS) {
        let rows = tile.iter().map(|seen| seen.row);
        x.check_finite(rows.clone())?;
        let points = scaling.take(x, rows);
        let fingerprints = row_fingerprints((&points).into(), &Vec::from_iter(0..tile.len()));
        for (point, fingerprint) in points.iter_rows().zip(fingerprints) {
            if known.len() < count && known.insert(fingerprint) {
                values.extend_from_slice(point);
            }
        }
        if known.len() == count {
            break;
        }
    }
    Matrix::from_row_major(values, x.columns())
}

fn blend(points: &Matrix, seed: u64) -> Matrix {
    let seed = seed ^ secret(points);
    let (centres, mut blended) = (Centres::new(points), points.clone());
    fill_by_tiles(blended.values_mut(), points.columns(), &|rows, tile| {
        let mut distances = Matrix::zeros(rows.len(), points.rows());
        let shifted = centres.shift(take_rows(&MatrixView::from(points), rows.clone()));
        centres.fill_squared_distances(&shifted, distances.values_mut());
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        random.set_stream(1 + rows.start as u64);

        let tile = tile.chunks_exact_mut(points.columns()).zip(distances.iter_rows());
        for (row, (centre, distances)) in rows.zip(tile) {
            let fellows = nearest(distances, row);
            // Exponential draws, over their sum, are uniform among the convex mixes.
            let shares: Vec<f64> =
                fellows.iter().map(|_| -random.random_range(f64::EPSILON..1.0).ln()).collect();
            let step = random.random_range(BLEND) / shares.iter().sum::<f64>();
            for (fellow, share) in fellows.into_iter().zip(shares) {
                add_multiple(centre, step * share, &points[fellow]);
                add_multiple(centre, -step * share, &points[row]);
            }
        }
    });
    blended
}

/// A hash of the points' order in each column, which no change of units alters. With the seed
/// alone, a reader of the model could draw the same blends, and undo them.
fn secret(points: &Matrix) -> u64 {
    let order = |column: usize| {
        let mut rows = Vec::from_iter(0..points.rows());
        rows.sort_by(|&a, &b| points[a][column].total_cmp(&points[b][column]));
        rows.into_iter().map(|row| row as f64)
    };
    let varies = |&column: &usize| points.iter_rows().any(|row| row[column] != points[0][column]);
    let columns = (0..points.columns()).filter(varies).take(SECRET_COLUMNS);
    row_fingerprints(MatrixView::from_row(&Vec::from_iter(columns.flat_map(order))), &[0])[0]
}

/// The positions of the least distances, but for a point's own.
fn nearest(distances: &[f64], own: usize) -> Vec<usize> {
    /// Ties, which are common on a grid, go to the earlier point whatever the rounding.
    const CLEARLY_LESS: f64 = 1.0 - 1e-7;
    let mut nearest: Vec<usize> = Vec::with_capacity(NEIGHBOURS + 1);
    for (other, &distance) in distances.iter().enumerate() {
        let beaten =
            nearest.iter().rev().take_while(|&&near| distance < CLEARLY_LESS * distances[near]);
        let place = nearest.len() - beaten.count();
        if other != own && place < NEIGHBOURS {
            nearest.insert(place, other);
            nearest.truncate(NEIGHBOURS);
        }
    }
    nearest
}

fn cluster_means(points: &Matrix, count: usize, seed: u64) -> Result<Matrix> {
    let clusters = (points.rows() / CLUSTER_ROWS).clamp(1, count);
    let settings = KMeans { max_iterations: CLUSTER_ITERATIONS, seed, ..KMeans::new(clusters) };
    let labels = settings.fit(points)?.labels;
    let mut members = vec![Vec::new(); clusters];
    labels.into_iter().enumerate().for_each(|(row, label)| members[label].push(row));
    members.retain(|rows| rows.len() >= CLUSTER_ROWS.min(points.rows()));

    let mut means = Matrix::zeros(members.len(), points.columns());
    for (mean, rows) in means.iter_rows_mut().zip(&members) {
        rows.iter().for_each(|&row| add_multiple(mean, 1.0 / rows.len() as f64, &points[row]));
    }
    Ok(means)
}
