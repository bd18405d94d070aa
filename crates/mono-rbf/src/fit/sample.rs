//! Weighted samples of the rows, for the sums that are too dear to take over all of them.

use std::sync::OnceLock;

use rand::rngs::ChaCha8Rng;
use rand::{Rng, RngExt, SeedableRng};
use rayon::prelude::*;
use rbf_core::vectorised;

use super::binned::{BLOCK_ROWS, Binned};
use super::chain::Link;
use super::dictionary::Dictionary;
use super::kernels::{look_up, sum};
use super::products::PADDING;
use super::program::{Program, Words};
use super::rows::{RowBlock, Rows};

/// Enough values to repay handing them to another thread.
const TASK_VALUES: usize = 1 << 15;

/// Rows below this share of the mean importance are already fitted with all but certainty.
const NEGLIGIBLE_IMPORTANCE: f64 = 0.01;

/// A drawn row.
#[derive(Clone, Copy)]
pub struct Draw {
    pub row: usize,
    /// One over its probability of being drawn.
    pub stands_for: f32,
}

/// Draws about `size` rows, each with a probability in proportion to its importance. Of a table
/// that is no larger, it takes every row that matters and leaves nothing to chance.
pub fn draw(
    rows: &Rows,
    size: usize,
    importance: impl Fn(&RowBlock, &mut [f32]) + Sync,
    random: &mut ChaCha8Rng,
) -> Vec<Draw> {
    let importances = |block: &RowBlock| {
        let mut values = [0.0; BLOCK_ROWS];
        importance(block, &mut values);
        values
    };
    let totals: Vec<f64> = rows.blocks.par_iter().map(|block| sum(&importances(block))).collect();
    let total: f64 = totals.iter().sum();
    if rows.count <= size {
        let floor = (NEGLIGIBLE_IMPORTANCE * total / rows.total_weight) as f32;
        let pairs = rows.blocks.iter().flat_map(|b| importances(b).into_iter().zip(&b.weights));
        let kept =
            pairs.enumerate().filter(|(_, (importance, weight))| *importance >= floor * *weight);
        return kept.map(|(row, _)| Draw { row, stands_for: 1.0 }).collect();
    }
    let scale = (size as f64 / total).min(f32::MAX.into()) as f32;
    let seed = random.next_u64();

    let draw_block = |(index, block): (usize, &RowBlock)| {
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        random.set_stream(index as u64);
        let mut lots = [0u32; BLOCK_ROWS];
        random.fill(&mut lots);
        let mut draws = Vec::new();
        for (position, (importance, lot)) in importances(block).iter().zip(lots).enumerate() {
            let probability = importance * scale;
            if (lot as f32) < probability * u32::MAX as f32 {
                let row = index * BLOCK_ROWS + position;
                draws.push(Draw { row, stands_for: 1.0 / probability.min(1.0) });
            }
        }
        draws
    };
    rows.blocks.par_iter().enumerate().map(draw_block).collect::<Vec<_>>().concat()
}

/// Drawn rows, on which units can be evaluated. Its columns are padded with zeros.
pub struct Sample<'a> {
    binned: &'a Binned,
    pub draws: Vec<Draw>,
    /// The bins of each plane, gathered when first needed.
    planes: Vec<OnceLock<Vec<u8>>>,
}

impl<'a> Sample<'a> {
    pub fn new(binned: &'a Binned, draws: Vec<Draw>) -> Self {
        Self { binned, draws, planes: vec![OnceLock::new(); binned.planes] }
    }

    /// A uniform sample of about `size` of these rows.
    pub fn thinned(&self, size: usize, random: &mut ChaCha8Rng) -> Self {
        let share = (size as f32 / self.draws.len() as f32).min(1.0);
        let kept = self.draws.iter().filter(|_| random.random::<f32>() < share);
        let draws = kept.map(|draw| Draw { stands_for: draw.stands_for / share, ..*draw });
        Self::new(self.binned, draws.collect())
    }

    fn padded_rows(&self) -> usize {
        self.draws.len().next_multiple_of(PADDING)
    }

    /// A column of some quantity, given each row's block, position there and draw.
    pub fn column(&self, rows: &Rows, of: impl Fn(&RowBlock, usize, Draw) -> f32) -> Vec<f32> {
        let mut values = vec![0.0; self.padded_rows()];
        for (value, &draw) in values.iter_mut().zip(&self.draws) {
            let (block, position) = rows.locate(draw.row);
            *value = of(block, position, draw);
        }
        values
    }

    /// Each row's curvature, times the number of rows that it stands for.
    pub fn curvatures(&self, rows: &Rows) -> Vec<f32> {
        self.column(rows, |block, row, draw| block.curvatures[row] * draw.stands_for)
    }

    /// Evaluates each chain, and hands its position and values to an `#[inline(always)]` closure.
    pub fn map_chains<T: Send>(
        &self,
        chains: &[&[Link]],
        dictionary: &Dictionary,
        finish: impl Fn(usize, Vec<f32>) -> T + Sync,
    ) -> Vec<T> {
        // A lone atom takes one look-up either way, so it keeps its full precision.
        let is_lone = |links: &[Link]| links.len() == 1;
        let long_chains = chains.iter().map(|&links| if is_lone(links) { &[] } else { links });
        let program = Program::new(long_chains, dictionary);
        let mut words = Words::default();
        program.load(self.padded_rows(), |plane| self.plane(plane), &mut words);

        let evaluate = |(index, &links): (usize, &&[Link])| {
            let mut values = vec![0.0; self.padded_rows()];
            if is_lone(links) {
                let entry = &dictionary.entries[links[0].atom];
                look_up(&entry.table, self.plane(entry.plane), &mut values);
            }
            vectorised(
                #[inline(always)]
                || {
                    program.evaluate(index, &words, &mut values);
                    finish(index, values)
                },
            )
        };
        let tasks = chains.par_iter().enumerate();
        tasks.with_min_len(TASK_VALUES / self.padded_rows().max(1)).map(evaluate).collect()
    }

    fn plane(&self, plane: usize) -> &[u8] {
        self.planes[plane].get_or_init(|| {
            self.draws.iter().map(|draw| self.binned.bin(plane, draw.row)).collect()
        })
    }
}
