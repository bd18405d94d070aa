//! The fit: one path for every size of table.
//!
//! Columns are binned to bytes, so that an atom is a table look-up (`survey`, `plane`,
//! `binned`, `dictionary`). The loss and its gradient are summed over all rows (`loss`, `rows`,
//! `pass`), and the Hessian over a sample (`sample`, `hessian`). From the units of
//! `start`, the `trainer` takes bound-constrained Newton steps by the `schedule`. Between them,
//! `prior` chooses the ridge, and `pairs`, `shortlist` and `selection` grow chains.

mod binned;
mod chain;
mod dictionary;
mod factor;
mod hessian;
mod kernels;
mod loss;
mod pairs;
mod pass;
mod plane;
mod prior;
mod products;
mod program;
mod rows;
mod sample;
mod schedule;
mod selection;
mod shortlist;
mod start;
mod survey;
mod trainer;

use rand::SeedableRng;
use rand::rngs::ChaCha8Rng;
use rbf_core::{
    Error, FitOptions, MatrixView, Result, RowIdentity, WeightedRows, Weights, copy_discount,
    row_fingerprints,
};

use crate::network::UncheckedNetwork;
use crate::{Effect, MAX_COLUMNS, Monotone};
use binned::Binned;
use dictionary::Dictionary;
pub(crate) use loss::Loss;
use rows::Rows;
use trainer::Trainer;

/// Fits a network and its offsets. `targets` has one entry for each of `rows`: a standardised
/// number, or the rank of a class.
pub(crate) fn run(
    settings: &Monotone,
    x: MatrixView<'_>,
    mut rows: WeightedRows,
    targets: Vec<f32>,
    loss: Loss,
    options: FitOptions<'_>,
) -> Result<(UncheckedNetwork, Vec<f64>)> {
    Error::check_limit("columns", MAX_COLUMNS, x.columns())?;
    let mut effects = settings.effects.clone();
    if effects.is_empty() {
        effects = vec![Effect::Free; x.columns()];
    }
    Error::check_length("effects, one for each column", x.columns(), effects.len())?;
    options.report(0.0)?;

    on_a_worker_thread(x.rows() * x.columns(), move || {
        let mut random = ChaCha8Rng::seed_from_u64(settings.seed);
        if !matches!(options.weights, Weights::Counts(_)) {
            discount_copies(x, &mut rows, &targets, loss);
        }
        let dictionary = Dictionary::new(x, &rows, &effects, &mut random)?;
        options.report(0.0)?;
        let binned = Binned::new(x, &rows.rows, &dictionary.planes);
        let rows = Rows::new(targets, rows, loss);
        let mut trainer = Trainer::new(&binned, dictionary, rows, random);
        trainer.run(settings.max_rounds, options)?;
        let Trainer { chains, weights, dictionary, offsets, .. } = trainer;
        Ok((chain::into_network(&chains, &weights, &dictionary, effects), offsets))
    })
}

/// From outside the pool, each of a fit's hundreds of parallel loops would wait for a thread to
/// wake. From inside, the caller just starts on the work.
fn on_a_worker_thread<T: Send>(cells: usize, work: impl FnOnce() -> T + Send) -> T {
    /// Smaller tables are fitted without a parallel loop, in little more than the time of a wake.
    const MIN_CELLS: usize = 2000;
    if cells < MIN_CELLS { work() } else { rayon::scope(|_| work()) }
}

fn discount_copies(x: MatrixView<'_>, rows: &mut WeightedRows, targets: &[f32], loss: Loss) {
    let identities = row_fingerprints(x, &rows.rows).into_iter().zip(targets).zip(&rows.weights);
    let discount = copy_discount(identities.map(|((inputs, &target), &weight)| RowIdentity {
        inputs,
        target: target.to_bits().into(),
        class: if loss == Loss::Squared { 0 } else { target as usize },
        weight,
    }));
    rows.weights.iter_mut().for_each(|weight| *weight *= discount);
}

#[cfg(test)]
mod tests;
