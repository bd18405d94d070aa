//! Passes over all the rows. Each is a sum of totals over fixed groups of blocks, merged in order,
//! so the result does not depend on the number of threads.

use std::ops::Range;

use rayon::prelude::*;
use rbf_core::vectorised;

use super::binned::{BLOCK_ROWS, Binned, BinnedBlock, TILE_ROWS};
use super::chain::Chain;
use super::dictionary::{Dictionary, Entry};
use super::kernels::{add_look_ups, add_scaled, add_to_histograms, dot};
use super::loss::{Loss, LossTotals, add_to};
use super::plane::{BINS, Table};
use super::program::{Program, Words};
use super::rows::{RowBlock, Rows};

/// The most groups of blocks whose totals are held at once: enough to keep many threads busy.
const MAX_TASKS: usize = 64;

/// The loss and its gradient at one point.
pub struct Evaluation {
    pub loss: LossTotals,
    /// Σ residual·u for each unit: minus the loss's gradient.
    pub pulls: Vec<f64>,
    /// The residuals summed by bin, for each plane.
    histograms: Vec<Table>,
}

impl Evaluation {
    /// Σ residual·atom, for any atom.
    pub fn pull(&self, entry: &Entry) -> f64 {
        vectorised(
            #[inline(always)]
            || dot(&self.histograms[entry.plane], &entry.table[..]),
        )
    }

    fn merge(mut self, other: Self) -> Self {
        self.loss.merge(&other.loss);
        add_to(&mut self.pulls, &other.pulls);
        add_scaled(self.histograms.as_flattened_mut(), 1.0, other.histograms.as_flattened());
        self
    }
}

/// Evaluates the network on all rows, and leaves their residuals and curvatures in `rows`.
pub fn evaluate(
    binned: &Binned,
    rows: &mut Rows,
    dictionary: &Dictionary,
    (chains, weights): (&[Chain], &[f64]),
    offsets: &[f64],
) -> Evaluation {
    // Single atoms fold into one table per plane, however many there are.
    let mut tables = vec![[0.0; BINS]; binned.planes];
    let (mut long_chains, mut long_weights) = (Vec::new(), Vec::new());
    for (chain, &weight) in chains.iter().zip(weights) {
        if let Some(atom) = chain.single_atom() {
            let entry = &dictionary.entries[atom];
            add_scaled(&mut tables[entry.plane], weight as f32, &entry.table[..]);
        } else {
            long_chains.push(&chain.links[..]);
            long_weights.push(weight as f32);
        }
    }
    let program = Program::new(long_chains.into_iter(), dictionary);
    let pass = Pass { tables, program, weights: long_weights, offsets, loss: rows.loss };

    let per_task = binned.blocks.len().div_ceil(MAX_TASKS);
    let tasks = binned.blocks.par_chunks(per_task).zip(rows.blocks.par_chunks_mut(per_task));
    let parts: Vec<Evaluation> = tasks.map(|(bins, rows)| pass.over(bins, rows)).collect();
    let mut total = parts.into_iter().reduce(Evaluation::merge).expect("a fit has rows");
    total.loss.add_spacing_terms(offsets, &rows.class_weights);
    total.pulls = pulls_in_order(chains, &total.pulls, &total, dictionary);
    total
}

/// Σ residual·u for units outside the network, at the point of the last evaluation.
pub fn pulls(
    binned: &Binned,
    rows: &Rows,
    dictionary: &Dictionary,
    chains: &[Chain],
    evaluation: &Evaluation,
) -> Vec<f64> {
    let long_chains = chains.iter().filter(|chain| chain.single_atom().is_none());
    let program = Program::new(long_chains.map(|chain| &chain.links[..]), dictionary);
    let per_task = binned.blocks.len().div_ceil(MAX_TASKS);
    let tasks = binned.blocks.par_chunks(per_task).zip(rows.blocks.par_chunks(per_task));
    let parts: Vec<Vec<f64>> =
        tasks.map(|(bins, rows)| program_pulls(&program, bins, rows)).collect();
    let mut long_pulls = vec![0.0; program.len()];
    parts.iter().for_each(|part| add_to(&mut long_pulls, part));
    pulls_in_order(chains, &long_pulls, evaluation, dictionary)
}

/// Fills in the single atoms' pulls, from the histograms, between those of the longer chains.
fn pulls_in_order(
    chains: &[Chain],
    long_pulls: &[f64],
    evaluation: &Evaluation,
    dictionary: &Dictionary,
) -> Vec<f64> {
    let mut long_pulls = long_pulls.iter().copied();
    let pull = |chain: &Chain| match chain.single_atom() {
        Some(atom) => Some(evaluation.pull(&dictionary.entries[atom])),
        None => long_pulls.next(),
    };
    chains.iter().filter_map(pull).collect()
}

struct Pass<'a> {
    tables: Vec<Table>,
    program: Program,
    weights: Vec<f32>,
    offsets: &'a [f64],
    loss: Loss,
}

impl Pass<'_> {
    /// The totals of some blocks, with pulls for the program's chains alone.
    fn over(&self, binned: &[BinnedBlock], rows: &mut [RowBlock]) -> Evaluation {
        let mut totals = Evaluation {
            loss: LossTotals::zero(self.offsets.len()),
            pulls: vec![0.0; self.weights.len()],
            histograms: vec![[0.0; BINS]; self.tables.len()],
        };
        let mut words = Words::default();
        let mut chains = vec![[0.0; TILE_ROWS]; self.weights.len()];
        for (bins, rows) in binned.iter().zip(rows) {
            let scores = &mut [0.0; BLOCK_ROWS][..rows.targets.len()];
            add_look_ups(&self.tables, |plane| bins.plane(plane), scores);
            vectorised(
                #[inline(always)]
                || {
                    for tile in tiles(scores.len()) {
                        let scores = &mut scores[tile.clone()];
                        let tile_bins = |plane| &bins.plane(plane)[tile.clone()];
                        self.program.load(tile.len(), tile_bins, &mut words);
                        for (chain, values) in chains.iter_mut().enumerate() {
                            self.program.evaluate(chain, &words, values);
                            add_scaled(scores, self.weights[chain], values);
                        }
                        self.loss.evaluate(
                            scores,
                            self.offsets,
                            rows,
                            tile.start,
                            &mut totals.loss,
                        );
                        for (pull, values) in totals.pulls.iter_mut().zip(&chains) {
                            *pull += dot(&values[..tile.len()], &rows.residuals[tile.clone()]);
                        }
                    }
                },
            );
            add_to_histograms(&mut totals.histograms, |plane| bins.plane(plane), &rows.residuals);
        }
        totals
    }
}

fn tiles(rows: usize) -> impl Iterator<Item = Range<usize>> {
    (0..rows).step_by(TILE_ROWS).map(move |start| start..rows.min(start + TILE_ROWS))
}

/// The pulls of a program's chains over some blocks.
fn program_pulls(program: &Program, binned: &[BinnedBlock], rows: &[RowBlock]) -> Vec<f64> {
    let mut pulls = vec![0.0; program.len()];
    let mut words = Words::default();
    for (bins, rows) in binned.iter().zip(rows) {
        let values = &mut [0.0; BLOCK_ROWS][..rows.residuals.len()];
        program.load(values.len(), |plane| bins.plane(plane), &mut words);
        vectorised(
            #[inline(always)]
            || {
                for (chain, pull) in pulls.iter_mut().enumerate() {
                    program.evaluate(chain, &words, values);
                    *pull += dot(values, &rows.residuals);
                }
            },
        );
    }
    pulls
}
