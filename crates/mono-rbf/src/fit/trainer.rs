//! The state of a fit, and its bound-constrained Newton step.
//!
//! Vectors over the parameters hold the offsets first and then the weights, as the Hessian does.

use qp_solve::BoundedQp;
use rand::rngs::ChaCha8Rng;
use rbf_core::{Error, Result};

use super::binned::Binned;
use super::chain::{Chain, retain_marked};
use super::dictionary::{AtomId, Dictionary};
use super::factor::Factor;
use super::hessian::Hessian;
use super::pass::{Evaluation, evaluate};
use super::prior::Prior;
use super::rows::Rows;
use super::start::Start;

/// A step that fails at a thousandth of its length fails by rounding, not by overshooting.
const MAX_HALVINGS: i32 = 10;
/// A step expected to gain less than this share of the objective is lost in the loss's rounding.
const MEASURABLE_GAIN: f64 = 1e-7;

/// The shares by which the diagonal is raised, in turn, while the Hessian cannot be factored.
const EXTRA_DAMPING: [f64; 4] = [1e-5, 1e-4, 1e-2, 1.0];

pub struct Trainer<'a> {
    pub binned: &'a Binned,
    pub dictionary: Dictionary,
    pub rows: Rows,
    /// Atoms that growth may add on their own.
    pub spare_atoms: Vec<AtomId>,
    pub chains: Vec<Chain>,
    pub weights: Vec<f64>,
    pub offsets: Vec<f64>,
    /// Always at the current weights and offsets, as are the residuals in `rows`.
    pub evaluation: Evaluation,
    pub hessian: Hessian<'a>,
    pub prior: Prior,
    random: ChaCha8Rng,
}

impl<'a> Trainer<'a> {
    /// Starts with every weight at zero.
    pub fn new(
        binned: &'a Binned,
        mut dictionary: Dictionary,
        mut rows: Rows,
        mut random: ChaCha8Rng,
    ) -> Self {
        let offsets = rows.loss.starting_offsets(&rows.class_weights);
        let mut evaluation = evaluate(binned, &mut rows, &dictionary, (&[], &[]), &offsets);
        let start = Start::new(&mut dictionary, &evaluation, rows.total_weight);
        start.set_rarities(binned, &dictionary, &mut rows);
        let Start { chains, spare_atoms, prior } = start;
        let pull = |chain: &Chain| evaluation.pull(&dictionary.entries[chain.links[0].atom]);
        evaluation.pulls = chains.iter().map(pull).collect();
        Self {
            hessian: Hessian::new(binned, &mut rows, &dictionary, &chains, &mut random),
            weights: vec![0.0; chains.len()],
            prior,
            binned,
            dictionary,
            rows,
            spare_atoms,
            chains,
            offsets,
            evaluation,
            random,
        }
    }

    /// The loss plus the penalty.
    pub fn objective(&self) -> f64 {
        let penalty = |(chain, weight): (&Chain, &f64)| self.prior.ridge(chain) * weight * weight;
        let penalties = self.chains.iter().zip(&self.weights).map(penalty);
        self.evaluation.loss.value + penalties.sum::<f64>() / 2.0
    }

    /// Turns Σ residual·u into Σ residual·(u − mean).
    pub fn centred(&self, pull: f64, mean: f64) -> f64 {
        pull - mean * self.evaluation.loss.residual
    }

    /// Minus the objective's gradient, with units centred as in the Hessian.
    pub fn descent(&self) -> Vec<f64> {
        let offsets = self.evaluation.loss.offset_gradient.iter().map(|gradient| -gradient);
        let weights = self.hessian.unit_means().enumerate().map(|(unit, mean)| {
            let shrinkage = self.prior.ridge(&self.chains[unit]) * self.weights[unit];
            self.centred(self.evaluation.pulls[unit], mean) - shrinkage
        });
        offsets.chain(weights).collect()
    }

    fn ridges(&self) -> Vec<f64> {
        let offsets = self.offsets.iter().map(|_| 0.0);
        offsets.chain(self.chains.iter().map(|chain| self.prior.ridge(chain))).collect()
    }

    /// Brings the Hessian up to date and chooses the penalty anew.
    pub fn update_curvature_and_penalty(&mut self) -> Result<Factor> {
        if self.hessian.is_stale(&self.rows) {
            let Self { binned, rows, dictionary, chains, random, .. } = self;
            self.hessian.release();
            self.hessian = Hessian::new(binned, rows, dictionary, chains, random);
        }
        self.hessian.set_offsets(&self.offsets, &self.evaluation.loss, &self.rows.class_weights);

        let offsets = self.offsets.len();
        let in_use: Vec<usize> =
            (0..self.chains.len()).filter(|&unit| self.weights[unit] != 0.0).collect();
        let positions: Vec<usize> =
            (0..offsets).chain(in_use.iter().map(|u| offsets + u)).collect();
        let factor = self.damp_until(|trainer| {
            Factor::new(&trainer.hessian.matrix, &trainer.ridges(), positions.clone())
        })?;
        let units = in_use.into_iter().zip(factor.inverse_diagonal().into_iter().skip(offsets));
        let units = units.map(|(unit, inverse)| (&self.chains[unit], self.weights[unit], inverse));
        self.prior.update(units, &self.rows, self.evaluation.loss.value);
        Ok(factor)
    }

    /// With collinear units and little noise, rounding can leave the Hessian indefinite.
    fn damp_until<T>(&mut self, attempt: impl Fn(&Self) -> Result<T>) -> Result<T> {
        let mut result = attempt(self);
        for share in EXTRA_DAMPING {
            if result.is_err() {
                self.hessian.damp(share);
                result = attempt(self);
            }
        }
        result
    }

    /// One round of growth. Returns the number of units added.
    pub fn grow(&mut self, factor: &Factor) -> usize {
        let mut random = rand::SeedableRng::from_rng(&mut self.random);
        let candidates = self.shortlist(&mut random);
        self.admit(candidates, factor)
    }

    /// Takes one Newton step, and returns the fall of the objective.
    pub fn step(&mut self) -> Result<f64> {
        let descent = self.descent();
        let step = self.damp_until(|trainer| trainer.newton_step(&descent))?;
        let expected_gain: f64 = step.iter().zip(&descent).map(|(step, slope)| step * slope).sum();
        let worth_trying = expected_gain > MEASURABLE_GAIN * self.objective();
        let gain = if worth_trying { self.line_search(&step) } else { 0.0 };
        self.drop_unused();
        Ok(gain)
    }

    /// The change of the parameters that minimises the quadratic model within the bounds.
    fn newton_step(&self, descent: &[f64]) -> Result<Vec<f64>> {
        let mut matrix = self.hessian.matrix.clone();
        for (position, ridge) in self.ridges().into_iter().enumerate() {
            matrix[(position, position)] += ridge;
        }
        let gradient: Vec<f64> = descent.iter().map(|slope| -slope).collect();
        let mut lower = vec![f64::NEG_INFINITY; self.offsets.len()];
        let bound = |(chain, weight): (&Chain, &f64)| {
            if chain.constrained { -weight } else { f64::NEG_INFINITY }
        };
        lower.extend(self.chains.iter().zip(&self.weights).map(bound));
        let no_change = vec![0.0; lower.len()];
        // Any status will do: every iterate is within the bounds, and the line search judges it.
        let solution = BoundedQp::new(&matrix, &gradient).lower(&lower).start(&no_change).solve();
        solution.map(|solution| solution.x).map_err(|error| Error::Numerical(error.to_string()))
    }

    /// Halves the step until the objective falls, and returns the fall.
    fn line_search(&mut self, step: &[f64]) -> f64 {
        let (offset_step, weight_step) = step.split_at(self.offsets.len());
        // The step is for centred units, whose means the offsets must now absorb.
        let shift: f64 = self.hessian.unit_means().zip(weight_step).map(|(m, step)| m * step).sum();
        let offset_step: Vec<f64> = offset_step.iter().map(|step| step + shift).collect();

        let before = self.objective();
        let (weights, offsets) = (self.weights.clone(), self.offsets.clone());
        for length in (0..=MAX_HALVINGS).map(|halvings| 0.5f64.powi(halvings)) {
            let along = |start: &[f64], step: &[f64]| -> Vec<f64> {
                start.iter().zip(step).map(|(start, step)| start + length * step).collect()
            };
            let new_offsets = along(&offsets, &offset_step);
            if new_offsets.is_sorted_by(|a, b| a < b) {
                self.move_to(along(&weights, weight_step), new_offsets);
                if self.objective() < before {
                    return before - self.objective();
                }
            }
        }
        self.move_to(weights, offsets);
        0.0
    }

    fn move_to(&mut self, weights: Vec<f64>, offsets: Vec<f64>) {
        let units = (&self.chains[..], &weights[..]);
        self.evaluation = evaluate(self.binned, &mut self.rows, &self.dictionary, units, &offsets);
        (self.weights, self.offsets) = (weights, offsets);
    }

    /// Drops the grown units whose weight is zero.
    fn drop_unused(&mut self) {
        let units = self.chains.iter().zip(&self.weights);
        let kept: Vec<bool> = units.map(|(chain, &weight)| !chain.grown || weight != 0.0).collect();
        if kept.contains(&false) {
            retain_marked(&mut self.chains, &kept);
            retain_marked(&mut self.weights, &kept);
            retain_marked(&mut self.evaluation.pulls, &kept);
            self.hessian.retain(&kept);
        }
    }
}
