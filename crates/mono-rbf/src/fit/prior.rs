//! The ridge penalty, which the fit chooses for itself.
//!
//! The penalty is a Gaussian prior on the weights, and λ is the value under which the data is most
//! likely: λ = dispersion × degrees of freedom ÷ Σ w²/v (MacKay's rule). The minor features of a
//! wide table get a λ of their own. With a shared one, a thousand columns of noise would drive it
//! up and flatten the few that matter.

use super::chain::{Chain, GROWN_VARIANCE};
use super::loss::Loss;
use super::rows::Rows;

pub const STARTING_PENALTY: f64 = 10.0;
/// The floor keeps weights finite when the classes can be parted exactly.
const MIN_PENALTY: f64 = 1e-4;
const MAX_PENALTY: f64 = 1e4;
/// Keeps the penalty and the entry bar positive when the fit is exact.
const MIN_DISPERSION: f64 = 1e-12;

pub struct Prior {
    /// λ for the units of major features, then for those of minor ones.
    penalties: [f64; 2],
    luck: f64,
    /// The noise variance in regression, and otherwise 1.
    pub dispersion: f64,
    /// The effective number of weights.
    pub degrees_of_freedom: f64,
}

impl Prior {
    /// `luck` is the sum of squared z-scores that the major features would show by chance alone,
    /// for having been picked as the best of many. They earn a small λ only by showing more.
    pub fn new(luck: f64) -> Self {
        Self { penalties: [STARTING_PENALTY; 2], luck, dispersion: 1.0, degrees_of_freedom: 0.0 }
    }

    /// λ/v: the penalty's second derivative in a unit's weight.
    pub fn ridge(&self, chain: &Chain) -> f64 {
        self.penalties[usize::from(chain.minor)] / chain.variance
    }

    pub fn grown_ridge(&self) -> f64 {
        self.penalties[0] / GROWN_VARIANCE
    }

    /// Takes each unit in use, with its weight and that weight's entry on the diagonal of the
    /// inverse penalised Hessian.
    pub fn update<'a>(
        &mut self,
        units: impl Iterator<Item = (&'a Chain, f64, f64)>,
        rows: &Rows,
        loss: f64,
    ) {
        let (mut freedoms, mut sizes) = ([0.0; 2], [0.0; 2]);
        for (chain, weight, inverse_curvature) in units {
            let group = usize::from(chain.minor);
            freedoms[group] += (1.0 - self.ridge(chain) * inverse_curvature).max(0.0);
            sizes[group] += weight * weight / chain.variance;
        }
        self.degrees_of_freedom = freedoms.iter().sum();
        if rows.loss == Loss::Squared {
            let left_for_noise = (rows.total_weight - 1.0 - self.degrees_of_freedom).max(1.0);
            self.dispersion = (2.0 * loss / left_for_noise).max(MIN_DISPERSION);
        }
        freedoms[0] += self.luck;
        for ((penalty, freedom), size) in self.penalties.iter_mut().zip(freedoms).zip(sizes) {
            if size > 0.0 {
                *penalty = (self.dispersion * freedom / size).clamp(MIN_PENALTY, MAX_PENALTY);
            }
        }
        // However lucky, a major feature is no less likely to matter than a minor one.
        if sizes[1] > 0.0 {
            self.penalties[0] = self.penalties[0].min(self.penalties[1]);
        }
    }
}
