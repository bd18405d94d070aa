//! Fuzzy c-means, and the Gaussian units that its clusters suggest.

use faer::linalg::matmul::matmul;
use faer::{Accum, Mat, Par};

use super::points::Points;
use crate::kernel::centres::{Centres, translate};
use crate::kernel::vector::{add_multiple, at_least, squared_distance, sum, vectorised};
use crate::tiles::{fill_by_tiles, sum_blocks, take_rows};
use crate::{Basis, Error, FitOptions, Matrix, MatrixView, Result, Units};

/// Distances count as at least this, so that a row on a centre belongs to it without a division
/// by zero. Its inverse can be summed over any number of centres.
const LEAST_SQUARED_DISTANCE: f64 = 1e-290;
/// A tile is read four times, so it should stay in the first-level cache.
const FUZZY_TILE_ROWS: usize = 48;
/// A cluster with less than this share of the squared distance to the next has no spread at all.
const NO_SPREAD: f64 = 1e-12;

/// Settings of fuzzy c-means, which minimises Σᵢⱼ wᵢ·uᵢⱼᵐ‖xᵢ − cⱼ‖², where each row's memberships
/// uᵢⱼ sum to 1 and m is the fuzziness.
#[derive(Clone, Debug, PartialEq)]
pub struct FuzzyCMeans {
    /// The most clusters.
    pub clusters: usize,
    /// Near 1 this is k-means. The usual 2 is much the fastest, but with many columns it draws
    /// all the centres together, and less is better.
    pub fuzziness: f64,
    /// The centres have settled when none moves by over this share of the rows' typical distance
    /// from their centres.
    pub tolerance: f64,
    /// The most times that the centres move.
    pub max_iterations: usize,
    /// One centre for each cluster to start from, in place of k-means++.
    pub start: Option<Matrix>,
    /// Seeds k-means++.
    pub seed: u64,
}

/// The result of [`FuzzyCMeans`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct FuzzyClusters {
    /// One row for each cluster.
    pub centres: Matrix,
    /// Each cluster's positive width: the root of Σᵢ wᵢuᵢⱼ‖xᵢ − cⱼ‖² / Σᵢ wᵢuᵢⱼ. A cluster of one
    /// point gets half the distance to the next centre, or 1 if there is none.
    pub widths: Vec<f64>,
    /// The sum that was minimised, as it stood before the last move.
    pub objective: f64,
    /// How many times the centres moved.
    pub iterations: usize,
    /// Whether they settled.
    pub converged: bool,
    fuzziness: f64,
}

impl FuzzyCMeans {
    /// The default settings for so many clusters.
    pub fn new(clusters: usize) -> Self {
        Self {
            clusters,
            fuzziness: 2.0,
            tolerance: 1e-5,
            max_iterations: 300,
            start: None,
            seed: 0,
        }
    }

    /// Clusters the rows.
    pub fn fit<'x>(&self, x: impl Into<MatrixView<'x>>) -> Result<FuzzyClusters> {
        self.fit_with(x, FitOptions::default())
    }

    /// [`fit`](Self::fit) with sample weights or an observer.
    pub fn fit_with<'x>(
        &self,
        x: impl Into<MatrixView<'x>>,
        options: FitOptions,
    ) -> Result<FuzzyClusters> {
        Error::check_setting("fuzziness", self.fuzziness, 1.001..=20.0)?;
        Error::check_setting("tolerance", self.tolerance, 0.0..=1.0)?;
        Error::check_setting("max_iterations", self.max_iterations, 1..=usize::MAX)?;
        self.iterate(&Points::new(x.into(), options.weights)?, options)
    }

    fn iterate(&self, points: &Points, options: FitOptions) -> Result<FuzzyClusters> {
        let mut centres = points.start(self.start.as_ref(), self.clusters, self.seed, options)?;
        let (mut iterations, mut converged, mut objective) = (0, false, 0.0);
        while !converged && iterations < self.max_iterations {
            options.report(iterations as f64 / self.max_iterations as f64)?;
            let totals = Totals::new(points, &centres, self.fuzziness, self.fuzziness)?;
            let moves = Points::move_centres(&mut centres, totals.sums.as_ref(), &totals.weights);
            objective = sum(&totals.squares);
            let typical = (objective / sum(&totals.weights)).sqrt();
            converged = moves.iter().all(|&moved| moved <= self.tolerance * typical);
            iterations += 1;
        }
        let widths = widths(&centres, &Totals::new(points, &centres, self.fuzziness, 1.0)?);
        options.report(1.0)?;
        Ok(FuzzyClusters {
            centres: translate(centres, 1.0, &points.origin),
            widths,
            objective: objective * points.weight_unit,
            iterations,
            converged,
            fuzziness: self.fuzziness,
        })
    }
}

impl FuzzyClusters {
    /// How much each row belongs to each cluster, as a rows × clusters matrix.
    pub fn memberships<'x>(&self, x: impl Into<MatrixView<'x>>) -> Result<Matrix> {
        let mut memberships = crate::squared_distances(x, &self.centres)?;
        let clusters = memberships.columns();
        fill_by_tiles(memberships.values_mut(), clusters, &|_, tile| {
            let mut shares = vec![0.0; clusters];
            for row in tile.chunks_exact_mut(clusters) {
                let scale = closeness(row, self.fuzziness, &mut shares);
                row.iter_mut().zip(&shares).for_each(|(cell, share)| *cell = scale * share);
            }
        });
        Ok(memberships)
    }

    /// The units exp(−‖x − cⱼ‖²/δⱼ), where δⱼ is `scale` times the squared width.
    pub fn units(&self, scale: f64) -> Result<Units> {
        let widths = self.widths.iter().map(|width| width * scale.sqrt()).collect();
        Units::with_widths(Basis::Gaussian, &self.centres, widths)
    }
}

/// Sums for each cluster, in which a row counts by its weight times a power of its membership.
struct Totals {
    weights: Vec<f64>,
    /// Held column by column, in which order their matrix product is fastest.
    sums: Mat<f64>,
    /// Of the squared distances to the centre.
    squares: Vec<f64>,
}

impl Totals {
    fn new(points: &Points, centres: &Matrix, fuzziness: f64, power: f64) -> Result<Self> {
        let prepared =
            Centres::around(vec![0.0; centres.columns()], centres, &vec![1.0; centres.rows()]);
        let zeros = || Self {
            weights: vec![0.0; centres.rows()],
            sums: Mat::zeros(centres.rows(), centres.columns()),
            squares: vec![0.0; centres.rows()],
        };
        let sum_block = |rows: &[usize]| {
            let mut totals = zeros();
            for tile in rows.chunks(FUZZY_TILE_ROWS) {
                totals.add(points, tile, &prepared, fuzziness, power);
            }
            totals
        };
        let mut totals = zeros();
        sum_blocks(&Vec::from_iter(0..points.weights.len()), sum_block, |block, _| {
            add_multiple(&mut totals.weights, 1.0, &block.weights);
            totals.sums += &block.sums;
            add_multiple(&mut totals.squares, 1.0, &block.squares);
            Ok(())
        })?;
        Ok(totals)
    }

    fn add(
        &mut self,
        points: &Points,
        rows: &[usize],
        centres: &Centres,
        fuzziness: f64,
        power: f64,
    ) {
        let tile = take_rows(&MatrixView::from(&points.shifted), rows.iter().copied());
        let mut pulls = Matrix::zeros(rows.len(), centres.count());
        centres.fill_squared_distances(&tile, pulls.values_mut());
        let mut shares = vec![0.0; centres.count()];
        vectorised(
            #[inline(always)]
            || {
                for (cells, &row) in pulls.iter_rows_mut().zip(rows) {
                    let (scale, weight) =
                        (closeness(cells, fuzziness, &mut shares), points.weights[row]);
                    if power == 2.0 {
                        self.add_row(cells, &shares, |share| {
                            weight * scale * share * (scale * share)
                        });
                    } else if power == 1.0 {
                        self.add_row(cells, &shares, |share| weight * scale * share);
                    } else {
                        self.add_row(cells, &shares, |share| weight * (scale * share).powf(power));
                    }
                }
            },
        );
        let sums = &mut self.sums;
        matmul(sums, Accum::Add, pulls.as_faer().transpose(), tile.as_faer(), 1.0, Par::Seq);
    }

    /// Adds a row's squared distances, and replaces them by its pull on each centre.
    #[inline(always)]
    fn add_row(&mut self, cells: &mut [f64], shares: &[f64], pull: impl Fn(f64) -> f64) {
        let totals = self.weights.iter_mut().zip(&mut self.squares);
        for ((cell, &share), (weight, square)) in cells.iter_mut().zip(shares).zip(totals) {
            let pull = pull(share);
            *weight += pull;
            *square += pull * *cell;
            *cell = pull;
        }
    }
}

/// Writes shares in proportion to a row's memberships, and returns 1 over their sum.
#[inline(always)]
fn closeness(squared_distances: &[f64], fuzziness: f64, shares: &mut [f64]) -> f64 {
    for (share, &squared) in shares.iter_mut().zip(squared_distances) {
        *share = 1.0 / at_least(squared, LEAST_SQUARED_DISTANCE);
    }
    if fuzziness != 2.0 {
        // As shares of the largest, the powers cannot overflow.
        let largest = shares.iter().copied().fold(0.0, f64::max);
        shares
            .iter_mut()
            .for_each(|share| *share = (*share / largest).powf(1.0 / (fuzziness - 1.0)));
    }
    1.0 / sum(shares)
}

fn widths(centres: &Matrix, totals: &Totals) -> Vec<f64> {
    let width = |(cluster, centre)| {
        let distances = centres.iter_rows().map(|other| squared_distance(centre, other));
        let next = distances.filter(|&squared| squared > 0.0).reduce(f64::min);
        let spread: f64 = totals.squares[cluster] / totals.weights[cluster];
        if spread > NO_SPREAD * next.unwrap_or(0.0) {
            spread.sqrt()
        } else {
            next.map_or(1.0, |squared| squared.sqrt() / 2.0)
        }
    };
    (0..centres.rows()).zip(centres.iter_rows()).map(width).collect()
}
