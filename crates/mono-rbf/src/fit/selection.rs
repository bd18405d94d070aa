//! The exact half of a round of growth: which shortlisted units earn a place beside the others?

use faer::linalg::matmul::matmul;
use faer::{Accum, Mat, Par};

use super::chain::{Chain, feasible};
use super::factor::Factor;
use super::loss::Loss;
use super::pass;
use super::start::entry_bar;
use super::trainer::Trainer;

/// Later picks rest on ever staler residuals, and a new round finds better ones.
const UNITS_PER_ROUND: usize = 16;

impl Trainer<'_> {
    /// Adds the best of the candidates, with weights of zero, and returns how many.
    pub fn admit(&mut self, candidates: Vec<Chain>, factor: &Factor) -> usize {
        let pulls =
            pass::pulls(self.binned, &self.rows, &self.dictionary, &candidates, &self.evaluation);
        // The sample misjudged those whose exact pull is against their bound.
        let hopeful = |(chain, pull): &(Chain, f64)| feasible(*pull, chain.constrained) > 0.0;
        let (candidates, pulls): (Vec<Chain>, Vec<f64>) =
            candidates.into_iter().zip(pulls).filter(hopeful).unzip();
        let count = candidates.len();
        let columns = self.hessian.columns_of(&candidates, &self.dictionary);

        // Eliminate the parameters in use, from the candidates' Hessian and from their gradient,
        // which rides along as a last column.
        let between = self.hessian.between(&columns, &factor.positions);
        let descent = self.descent();
        let mut whitened = Mat::from_fn(factor.positions.len(), count + 1, |used, candidate| {
            if candidate < count {
                between[(candidate, used)]
            } else {
                descent[factor.positions[used]]
            }
        });
        factor.whiten(&mut whitened);
        let among = self.hessian.among(&columns);
        let ridge = self.prior.grown_ridge();
        let mut system = Mat::from_fn(count, count + 1, |i, j| match j {
            _ if j == count => self.centred(pulls[i], columns[i].mean),
            _ if j == i => among[(i, i)] + ridge,
            _ => among[(i.max(j), i.min(j))],
        });
        let explained = whitened.subcols(0, count).transpose();
        matmul(system.as_mut(), Accum::Add, explained, whitened.as_ref(), -1.0, Par::Seq);

        // Where the noise is larger than elsewhere, a larger effect arises by chance.
        let dispersions = match self.rows.loss {
            Loss::Squared => self.hessian.local_squared_errors(&columns, &self.rows),
            Loss::Ordinal { .. } => vec![1.0; count],
        };
        let bar = entry_bar(&self.dictionary);
        let bars: Vec<f64> =
            dispersions.iter().map(|d| bar * d.max(self.prior.dispersion)).collect();
        let chosen = select_forward(system, &candidates, &bars, ridge);

        let mut admitted_columns = Vec::new();
        for (index, (chain, column)) in candidates.into_iter().zip(columns).enumerate() {
            if chosen.contains(&index) {
                self.chains.push(chain);
                self.weights.push(0.0);
                self.evaluation.pulls.push(pulls[index]);
                admitted_columns.push(column);
            }
        }
        self.hessian.extend(admitted_columns);
        chosen.len()
    }
}

/// Picks candidates one at a time while gradient²/curvature reaches their bar, and eliminates each
/// from `system`: their Hessian, with their descent gradient as a last column.
fn select_forward(mut system: Mat<f64>, chains: &[Chain], bars: &[f64], ridge: f64) -> Vec<usize> {
    let count = chains.len();
    let mut chosen = Vec::new();
    while chosen.len() < UNITS_PER_ROUND {
        // No true curvature is below the ridge, but a rounded one may be.
        let curvature = |i: usize| system[(i, i)].max(ridge);
        let merit = |i: usize| {
            feasible(system[(i, count)], chains[i].constrained).powi(2) / (bars[i] * curvature(i))
        };
        let merits = (0..count).filter(|i| !chosen.contains(i)).map(|i| (i, merit(i)));
        let worthy = merits.filter(|(_, merit)| *merit >= 1.0);
        let Some((best, _)) = worthy.max_by(|a, b| a.1.total_cmp(&b.1)) else { break };
        chosen.push(best);

        let multipliers: Vec<f64> =
            (0..count).map(|i| system[(i, best)] / curvature(best)).collect();
        for j in 0..=count {
            let pivot_row = system[(best, j)];
            for (entry, multiplier) in system.col_as_slice_mut(j).iter_mut().zip(&multipliers) {
                *entry -= multiplier * pivot_row;
            }
        }
    }
    chosen
}
