//! The dual active-set method for general problems: rounds, repeated until one passes the audit.

mod active_set;
mod candidates;
mod elimination;
mod metric;
mod normals;
mod round;
mod whitener;

pub(crate) use round::DualMethod;
use round::Stop;
pub(crate) use whitener::check_semidefinite;

use crate::audit::audit;
use crate::kernels::{add_product, add_scaled, dot};
use crate::problem::Problem;
use crate::{Residuals, Result, Solution, Status, tolerance};

/// Rounds that may pass without halving the residual before rounding is taken to be the limit.
const STALLED_ROUNDS: usize = 3;

/// After this many rounds with one proximal weight, a smaller one is worth a new factorisation.
const ROUNDS_PER_WEIGHT: usize = 8;

/// The factor by which the weight then falls.
const WEIGHT_DECAY: f64 = 1e-2;

/// How often it may fall. Past that, a round's first step is so long that no digit survives it.
const WEIGHT_DECAYS: usize = 4;

/// How hard a solve tries.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Rounds {
    /// A few rounds, which is all that most problems need.
    Plain,
    /// Many, with long steps between them that are safe only if the objective is bounded.
    Accelerated,
}

impl Rounds {
    fn most(self) -> usize {
        match self {
            Self::Plain => 4,
            Self::Accelerated => 200,
        }
    }
}

impl DualMethod {
    /// Runs rounds until there is a verdict, or no more progress.
    pub fn solve(
        &mut self,
        problem: &Problem,
        iteration_limit: usize,
        rounds: Rounds,
    ) -> Result<Solution> {
        self.active.changes = 0;
        let (mut best, mut stalled): (Option<Solution>, _) = (None, 0);
        for round in 0..rounds.most() {
            let is_accelerated = rounds == Rounds::Accelerated && self.is_proximal();
            let centre = is_accelerated.then(|| self.x.clone());
            let outcome = self.run_round(problem, iteration_limit);
            let solution = self.report(problem);
            match outcome {
                Err(Stop::Infeasible(certificate)) => return Ok(solution.proven(certificate)),
                Err(Stop::IterationLimit) => {
                    return Ok(Solution { status: Status::IterationLimit, ..solution });
                }
                Ok(()) if solution.residuals.are_final() => return Ok(solution),
                Ok(()) => {}
            }
            let Residuals { primal, .. } = solution.residuals;
            let residual = solution.residuals.worst();
            let least = best.as_ref().map_or(f64::INFINITY, |best| best.residuals.worst());
            stalled = if residual < 0.5 * least { 0 } else { stalled + 1 };
            if residual < least || best.is_none() {
                best = Some(solution);
            }
            // Proximal rounds lower the objective, but not always the residual.
            match centre
                .filter(|_| primal <= tolerance::SOLVED && residual.min(least) > tolerance::SOLVED)
            {
                Some(centre) => self.accelerate(problem, centre, round)?,
                None if stalled >= STALLED_ROUNDS => break,
                None => {}
            }
        }
        let best = best.expect("there is at least one round");
        Ok(Solution { iterations: self.active.changes, ..best })
    }

    pub fn is_proximal(&self) -> bool {
        self.metric.proximal_weight > 0.0
    }

    /// Lengthens the move from `centre`, and lowers the proximal weight if the rounds drag on or x
    /// has proved far larger than the scales expected.
    fn accelerate(&mut self, problem: &Problem, mut centre: Vec<f64>, round: usize) -> Result<()> {
        let decayed = WEIGHT_DECAY * self.metric.proximal_weight;
        let fitting =
            tolerance::PROXIMAL_WEIGHT * problem.scaling.pull / problem.scaling.largest(&self.x);
        centre.iter_mut().zip(&self.x).for_each(|(from, to)| *from = to - *from);
        self.extrapolate(problem, &centre);
        if round.is_multiple_of(ROUNDS_PER_WEIGHT) && round < WEIGHT_DECAYS * ROUNDS_PER_WEIGHT {
            let is_far_off = round == 0 && fitting > 0.0 && fitting < decayed;
            self.reweigh(problem, if is_far_off { fitting } else { decayed })?;
        }
        Ok(())
    }

    /// Audits the current point, with its variables put exactly within and on their bounds.
    fn report(&mut self, problem: &Problem) -> Solution {
        if self.active.step.iter().any(|&entry| entry != 0.0) {
            self.settle(problem);
        }
        self.active.multipliers.iter_mut().for_each(|multiplier| *multiplier = multiplier.max(0.0));
        let limits = &problem.limits;
        let mut x: Vec<f64> = self.x.iter().enumerate().map(|(j, &x)| limits.clamp(j, x)).collect();
        for member in self.active.members.iter().filter(|member| member.index < problem.size()) {
            x[member.index] = limits.towards(member.index, member.sign);
        }
        audit(problem, x, self.multipliers(problem), self.active.changes)
    }

    /// Carries on along the last round's move, to the lowest point before a constraint.
    ///
    /// Where the objective is flat, proximal rounds would creep there in equal steps.
    fn extrapolate(&mut self, problem: &Problem, direction: &[f64]) {
        let (mut bend, mut rates) = (vec![0.0; direction.len()], Vec::new());
        add_product(problem.hessian.columns(), direction, &mut bend);
        let slope = dot(&bend, &self.x) + dot(problem.q, direction);
        let rounding = tolerance::ROUNDING * problem.hessian.weigh(direction).powi(2);
        let mut length = -slope / dot(&bend, direction).max(rounding);
        problem.evaluate(direction, &mut rates);
        let drift = tolerance::SOLVED * problem.scaling.largest(&self.x);
        for (index, &rate) in rates.iter().enumerate().filter(|(_, rate)| **rate != 0.0) {
            let room = (problem.limits.towards(index, rate) - self.values[index]) / rate;
            length = length.min(room + drift * problem.scaling.norms[index] / rate.abs());
        }
        if length > 1.0 && length.is_finite() {
            add_scaled(length, direction, &mut self.x);
        }
    }

    /// Starts afresh with another proximal weight, from the same point and active set.
    pub fn reweigh(&mut self, problem: &Problem, weight: f64) -> Result<()> {
        let mut signs = vec![0.0; problem.limits.len()];
        self.active.members.iter().for_each(|member| signs[member.index] = member.sign);
        let changes = self.active.changes;
        *self = Self::new(problem, std::mem::take(&mut self.x), weight)?;
        self.assume_active(problem, signs.into_iter());
        self.active.changes = changes;
        Ok(())
    }
}
