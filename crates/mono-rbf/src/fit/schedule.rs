//! The three stages of a fit: settle the starting units, grow, and polish.

use rbf_core::{FitOptions, Result};

use super::trainer::Trainer;

/// Growth waits until a step gains less than this share of the objective, lest it spend units on
/// what the starting ones can do.
const SETTLED_GAIN: f64 = 1e-3;
const MAX_SETTLING_STEPS: usize = 11;
/// After this many rounds, growth goes on only while it clearly pays.
const USUAL_ROUNDS: usize = 8;
/// The share of the objective that two rounds together must then gain. One round alone is too
/// noisy a guide, because each searches a different sample.
const PAYING_GAIN: f64 = 0.02;
/// Polishing ends once a step gains less log-likelihood than one useless parameter would...
const POLISHED_LIKELIHOOD_GAIN: f64 = 0.5;
/// ...or, in a large table, a share of the objective that no one could notice.
const POLISHED_GAIN: f64 = 1e-4;
const MAX_POLISHING_STEPS: usize = 4;
/// The shares of a usual fit's time at which each stage starts.
const SETTLING_STARTS: f64 = 0.15;
const GROWTH_STARTS: f64 = 0.3;
const POLISHING_STARTS: f64 = 0.95;

impl Trainer<'_> {
    pub fn run(&mut self, max_rounds: usize, options: FitOptions<'_>) -> Result<()> {
        for _ in 0..MAX_SETTLING_STEPS {
            options.report(SETTLING_STARTS)?;
            self.update_curvature_and_penalty()?;
            if self.step()? < SETTLED_GAIN * self.objective() {
                break;
            }
        }

        let mut gain = f64::INFINITY;
        for round in 0..max_rounds {
            let share = (round as f64 / USUAL_ROUNDS as f64).min(1.0);
            options.report(GROWTH_STARTS + share * (POLISHING_STARTS - GROWTH_STARTS))?;
            let factor = self.update_curvature_and_penalty()?;
            let has_room = self.prior.degrees_of_freedom <= self.rows.total_weight / 2.0;
            let added = if has_room { self.grow(&factor) } else { 0 };
            let previous_gain = std::mem::replace(&mut gain, self.step()?);
            let pays = gain + previous_gain >= PAYING_GAIN * self.objective();
            if added == 0 || (round + 1 >= USUAL_ROUNDS && !pays) {
                break;
            }
        }

        for _ in 0..MAX_POLISHING_STEPS {
            if gain < POLISHED_LIKELIHOOD_GAIN * self.prior.dispersion
                || gain < POLISHED_GAIN * self.objective()
            {
                break;
            }
            options.report(POLISHING_STARTS)?;
            self.update_curvature_and_penalty()?;
            gain = self.step()?;
        }
        options.report(1.0)
    }
}
