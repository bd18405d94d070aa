//! How well a method does on rows that it did not see.

use std::ops::ControlFlow;
use std::sync::{Mutex, PoisonError};

use rayon::prelude::*;
use rbf_core::{FitOptions, Observer, Weights, folds};
use rbf_data::{Dataset, Outcomes};

use crate::evaluation::{Forecast, Trial, row_weights};
use crate::{Evaluation, Method, Result};

const QUICK_FOLDS: usize = 5;
/// Above this many rows, one held-out fold is large enough to measure by.
const QUICK_ALL_FOLDS_ROWS: usize = 10_000;
/// A fold of this many rows pins accuracy down to about 0.002, and more would only cost time.
const QUICK_FOLD_ROWS: usize = 50_000;
/// Fits of fewer cells leave threads idle and need little memory, so folds run side by side.
const SIDE_BY_SIDE_CELLS: usize = 1 << 20;

/// Which rows are held out. Folds are stratified, and copies of a row stay in one fold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Split {
    /// An estimate that costs little at any size: five folds of a small table, and one fifth of a
    /// large one. Of a very large table it uses a sample, which if anything understates the model.
    Quick,
    /// Each of this many folds in turn.
    Folds(usize),
    /// Each of the data's own [folds](Dataset::folds) in turn, as they are.
    Given,
}

/// How well a method did on rows that it did not see.
#[derive(Clone, Debug, PartialEq)]
pub struct Validation {
    /// Over all held-out rows together.
    pub pooled: Evaluation,
    /// Over each fold that was held out.
    pub folds: Vec<Evaluation>,
    /// The rows that the first of the models was fitted to.
    pub training_rows: usize,
}

/// Each row's fold. Folds below `tested` are held out in turn, and those from `used` play no part.
struct Plan {
    fold_of_row: Vec<usize>,
    tested: usize,
    used: usize,
}

impl Method {
    /// Fits to some rows and predicts the others. The observer hears of all the fits as one.
    pub fn validate(
        &self,
        data: &Dataset<'_>,
        split: Split,
        observer: Option<&dyn Observer>,
    ) -> Result<Validation> {
        let plan = Plan::new(data, split, self.seed())?;
        let shares_done = Mutex::new(vec![0.0; plan.tested]);
        let report = |fold: usize, share: f64| {
            let Some(observer) = observer else { return ControlFlow::Continue(()) };
            let mut shares = shares_done.lock().unwrap_or_else(PoisonError::into_inner);
            shares[fold] = share;
            observer.progress(shares.iter().sum::<f64>() / plan.tested as f64)
        };
        let try_fold = |fold| self.try_fold(data, &plan, fold, &|share| report(fold, share));
        let trials: Vec<Trial> = if data.rows() * data.schema().inputs.len() < SIDE_BY_SIDE_CELLS {
            (0..plan.tested).into_par_iter().map(try_fold).collect::<Result<_>>()?
        } else {
            (0..plan.tested).map(try_fold).collect::<Result<_>>()?
        };

        let folds = trials.iter().map(|trial| trial.evaluate(data)).collect::<Result<_>>()?;
        let pooled = trials.into_iter().fold(Trial::default(), Trial::merge).evaluate(data)?;
        let training_rows = (0..data.rows()).filter(|&row| plan.trains(row, 0)).count();
        Ok(Validation { pooled, folds, training_rows })
    }

    fn try_fold(
        &self,
        data: &Dataset<'_>,
        plan: &Plan,
        fold: usize,
        observer: &dyn Observer,
    ) -> Result<Trial> {
        // A weight of zero removes a row, with no copy of the table.
        let mut training = row_weights(data);
        (0..data.rows()).filter(|&row| !plan.trains(row, fold)).for_each(|row| training[row] = 0.0);
        let weights = match data.weights() {
            Weights::Counts(_) => Weights::Counts(&training),
            _ => Weights::Relative(&training),
        };
        let rows: Vec<usize> =
            (0..data.rows()).filter(|&row| plan.fold_of_row[row] == fold).collect();
        let baseline = Forecast::base_rate(data, &training, rows.len());
        let model = match self.fit_weighted(data, FitOptions { weights, observer: Some(observer) })
        {
            Ok(model) => Forecast::of(&model, &data.inputs().select(&rows))?,
            // This fold holds all of a rare class, so the rest teaches nothing but the base rate.
            Err(crate::Error::Data(rbf_data::Error::Numbers(rbf_core::Error::SingleClass))) => {
                baseline.clone()
            }
            Err(error) => return Err(error),
        };
        Ok(Trial { rows, model, baseline })
    }
}

impl Plan {
    fn new(data: &Dataset<'_>, split: Split, seed: u64) -> Result<Self> {
        let (count, tested, used) = match split {
            Split::Given => return Self::given(data),
            Split::Folds(count) => (count, count, count),
            Split::Quick if data.rows() <= QUICK_ALL_FOLDS_ROWS => {
                (QUICK_FOLDS, QUICK_FOLDS, QUICK_FOLDS)
            }
            Split::Quick => (QUICK_FOLDS.max(data.rows() / QUICK_FOLD_ROWS), 1, QUICK_FOLDS),
        };
        let strata = match data.outcomes() {
            Outcomes::Numbers(numbers) => &folds::numeric_strata(numbers),
            Outcomes::Classes(labels) => labels,
            Outcomes::Vectors(y) => {
                &folds::numeric_strata(&Vec::from_iter(y.iter_rows().map(|row| row[0])))
            }
        };
        let groups = data.inputs().with_view(|x| folds::copy_groups(x, strata))?;
        let fold_of_row = folds::stratified(strata, Some(&groups), count, seed)?;
        Ok(Self { fold_of_row, tested, used })
    }

    fn given(data: &Dataset<'_>) -> Result<Self> {
        let fold_of_row = data.folds().unwrap_or_default().to_vec();
        let count = fold_of_row.iter().max().map_or(0, |last| last + 1);
        if count < 2 {
            let problem = "the data must name at least two".into();
            return Err(rbf_core::Error::Setting { name: "folds", problem }.into());
        }
        Ok(Self { fold_of_row, tested: count, used: count })
    }

    fn trains(&self, row: usize, held_out: usize) -> bool {
        self.fold_of_row[row] != held_out && self.fold_of_row[row] < self.used
    }
}
