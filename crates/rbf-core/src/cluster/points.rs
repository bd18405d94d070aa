//! The rows being clustered, and the centres that a clustering starts from.

use faer::MatRef;
use rand::distr::weighted::WeightedIndex;
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};
use rayon::prelude::*;

use crate::kernel::centres::{copy_points, middle, translate};
use crate::kernel::vector::{add_multiple, squared_distance, vectorised};
use crate::tiles::{block_rows, take_rows};
use crate::weights::largest_weight;
use crate::{Error, FitOptions, Matrix, MatrixView, Result, Weights};

/// Rows measured from their middle, so that large offsets do not cancel.
pub struct Points {
    pub shifted: Matrix,
    pub origin: Vec<f64>,
    /// At most 1, and 0 for a row that is labelled but moves no centre.
    pub weights: Vec<f64>,
    /// What the weights were divided by.
    pub weight_unit: f64,
}

impl Points {
    pub fn new(x: MatrixView<'_>, weights: Weights<'_>) -> Result<Self> {
        let points = copy_points(x)?;
        let (weights, weight_unit) = match weights {
            Weights::Equal => (vec![1.0; x.rows()], 1.0),
            Weights::Relative(given) | Weights::Counts(given) => {
                let largest = largest_weight(given, x.rows())?;
                (given.iter().map(|weight| weight / largest).collect(), largest)
            }
        };
        let origin = middle(&points);
        Ok(Self { shifted: translate(points, -1.0, &origin), origin, weights, weight_unit })
    }

    /// The given centres, shifted, or else at most `count` chosen ones.
    pub fn start(
        &self,
        given: Option<&Matrix>,
        count: usize,
        seed: u64,
        options: FitOptions,
    ) -> Result<Matrix> {
        Error::check_setting("clusters", count, 1..=usize::MAX)?;
        let Some(given) = given else { return self.spread_out(count, seed, options) };
        Error::check_length("starting centres", count, given.rows())?;
        Error::check_length("columns in the starting centres", self.origin.len(), given.columns())?;
        Ok(translate(copy_points(given.into())?, -1.0, &self.origin))
    }

    /// Moves each centre that has any weight to its mean, given the weighted sums of its points.
    /// Returns how far each went.
    pub fn move_centres(centres: &mut Matrix, sums: MatRef<f64>, weights: &[f64]) -> Vec<f64> {
        let shift = |(cluster, centre): (usize, &mut [f64])| {
            if weights[cluster] == 0.0 {
                return 0.0;
            }
            let mean: Vec<f64> =
                sums.row(cluster).iter().map(|sum| sum / weights[cluster]).collect();
            let distance = squared_distance(centre, &mean).sqrt();
            centre.copy_from_slice(&mean);
            distance
        };
        centres.iter_rows_mut().enumerate().map(shift).collect()
    }

    /// Greedy k-means++: draws a few rows by their squared distance from the centres so far, and
    /// keeps the one that lowers the total most. It stops early when every row is a centre.
    fn spread_out(&self, count: usize, seed: u64, options: FitOptions) -> Result<Matrix> {
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        let trials = 2 + (count.min(self.weights.len()) as f64).ln() as usize;
        let mut chosen = draw(&self.weights, 1, &mut random);
        let mut costs = vec![f64::INFINITY; self.weights.len()];
        while chosen.len() < count {
            options.report(0.0)?;
            let newest = chosen[chosen.len() - 1];
            self.for_blocks(&mut costs, |first, costs| {
                for (row, cost) in (first..).zip(costs) {
                    *cost = cost.min(self.cost(row, newest));
                }
            });
            let candidates = draw(&costs, trials, &mut random);
            let totals = self.totals_with(&candidates, &mut costs);
            match totals.iter().zip(candidates).min_by(|a, b| a.0.total_cmp(b.0)) {
                Some((_, best)) => chosen.push(best),
                None => break,
            }
        }
        Ok(take_rows(&MatrixView::from(&self.shifted), chosen))
    }

    /// The total cost if each candidate in turn became a centre.
    fn totals_with(&self, candidates: &[usize], costs: &mut [f64]) -> Vec<f64> {
        let blocks = self.for_blocks(costs, |first, costs| {
            let mut totals = vec![0.0; candidates.len()];
            vectorised(
                #[inline(always)]
                || {
                    for (row, cost) in (first..).zip(&*costs) {
                        for (total, &candidate) in totals.iter_mut().zip(candidates) {
                            *total += cost.min(self.cost(row, candidate));
                        }
                    }
                },
            );
            totals
        });
        let mut totals = vec![0.0; candidates.len()];
        blocks.iter().for_each(|block| add_multiple(&mut totals, 1.0, block));
        totals
    }

    /// Hands each block of a value for every row to `work`, with its first row.
    pub fn for_blocks<Value: Send, Totals: Send>(
        &self,
        values: &mut [Value],
        work: impl Fn(usize, &mut [Value]) -> Totals + Sync,
    ) -> Vec<Totals> {
        let block_rows = block_rows(self.weights.len());
        let blocks = values.par_chunks_mut(block_rows).enumerate();
        blocks.map(|(block, values)| work(block * block_rows, values)).collect()
    }

    #[inline(always)]
    fn cost(&self, row: usize, centre: usize) -> f64 {
        self.weights[row] * squared_distance(&self.shifted[row], &self.shifted[centre])
    }
}

/// Draws positions in proportion to their chances, or none if every chance is 0.
fn draw(chances: &[f64], count: usize, random: &mut ChaCha8Rng) -> Vec<usize> {
    let Ok(lottery) = WeightedIndex::new(chances) else { return Vec::new() };
    (0..count).map(|_| random.sample(&lottery)).collect()
}
