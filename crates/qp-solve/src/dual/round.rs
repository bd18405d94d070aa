//! One round of the dual method: from any point to the minimum of the objective plus a proximal
//! term centred there.
//!
//! The round starts from the residuals of the original data. So for a definite P, where there is no
//! proximal term, a second round is a step of iterative refinement.

use super::active_set::{ActiveSet, Halfspace, Role};
use super::candidates::Candidates;
use super::metric::Metric;
use super::normals::Normals;
use crate::certificate::weighted_limits;
use crate::problem::Problem;
use crate::{Certificate, Result, tolerance};

/// Corrections of drift from the active constraints between two scans. Each gains many digits.
const RESTORATIONS: usize = 2;

/// Why a round ended early.
pub(super) enum Stop {
    Infeasible(Certificate),
    IterationLimit,
}

/// The state of the dual method, which later rounds and later solves continue from.
pub(crate) struct DualMethod {
    pub(super) x: Vec<f64>,
    pub(super) metric: Metric,
    pub(super) active: ActiveSet,
    normals: Normals,
    candidates: Candidates,
    /// Of every constraint, at `x`.
    pub(super) values: Vec<f64>,
}

impl DualMethod {
    /// Starts at `x`, with a proximal term of at least `least_weight`.
    pub fn new(problem: &Problem, x: Vec<f64>, least_weight: f64) -> Result<Self> {
        let metric = Metric::new(problem, least_weight)?;
        let mut active = ActiveSet::new(metric.size());
        active.roles.resize(problem.limits.len(), Role::Watched);
        for &index in metric.elimination.iter().flat_map(|elimination| &elimination.equalities) {
            active.roles[index] = Role::Eliminated;
        }
        let normals = Normals::new(problem, &metric);
        Ok(Self {
            x,
            metric,
            active,
            normals,
            candidates: Candidates::default(),
            values: Vec::new(),
        })
    }

    /// Takes the constraints that have one of these multipliers as active, for a warm start.
    pub fn assume_active(&mut self, problem: &Problem, multipliers: impl Iterator<Item = f64>) {
        let halfspaces = multipliers.enumerate().filter_map(|(index, multiplier)| {
            let usable = multiplier != 0.0
                && self.active.roles[index] == Role::Watched
                && problem.limits.towards(index, multiplier.signum()).is_finite();
            usable.then_some(Halfspace { index, sign: multiplier.signum() })
        });
        let halfspaces: Vec<Halfspace> = halfspaces.collect();
        self.normals.prepare(problem, &mut self.metric, halfspaces.iter().map(|side| side.index));
        halfspaces.into_iter().for_each(|halfspace| self.active.assume(&self.normals, halfspace));
    }

    pub(super) fn run_round(
        &mut self,
        problem: &Problem,
        iteration_limit: usize,
    ) -> Result<(), Stop> {
        self.active.roles.resize(problem.limits.len(), Role::Watched);
        for role in self.active.roles.iter_mut().filter(|role| **role == Role::Excused) {
            *role = Role::Watched;
        }
        self.minimise_on_active(problem);
        self.active.drop_negative(&self.normals);
        let list_length = Candidates::length_for(self.metric.size());
        // Rounding can make a degenerate vertex cycle, so the tolerance loosens if a round drags on.
        let (mut allowed, patience) = (tolerance::TARGET, problem.limits.len());
        for scan in 1.. {
            if scan % patience.max(1) == 0 {
                allowed = tolerance::SOLVED.min(4.0 * allowed);
            }
            self.settle(problem);
            let gauge = Gauge::new(problem, &self.x, &self.values, allowed);
            let is_real = |index, limit| gauge.is_off(index, limit);
            self.candidates.scan(problem, &self.active.roles, &self.values, list_length, is_real);
            if self.candidates.is_empty() {
                break;
            }
            if scan > iteration_limit.saturating_add(patience) {
                return Err(Stop::IterationLimit);
            }
            self.enter_candidates(problem, iteration_limit)?;
        }
        Ok(())
    }

    fn enter_candidates(&mut self, problem: &Problem, iteration_limit: usize) -> Result<(), Stop> {
        self.normals.prepare(problem, &mut self.metric, self.candidates.indices());
        self.candidates.whiten(problem, &self.normals);
        while let Some((entering, violation)) =
            self.candidates.take_worst(&self.normals, &self.active.step)
        {
            if self.active.changes >= iteration_limit {
                return Err(Stop::IterationLimit);
            }
            if !self.active.enter(&self.normals, entering, violation) {
                self.judge_conflict(problem, entering)?;
            }
        }
        Ok(())
    }

    /// Steps to the minimum with the active constraints held at their limits.
    pub(super) fn minimise_on_active(&mut self, problem: &Problem) {
        let gradient = if self.active.members.is_empty() && self.metric.elimination.is_none() {
            problem.gradient(&self.x)
        } else {
            self.settle(problem);
            let mut gradient = problem.gradient(&self.x);
            problem.add_normals(&self.multipliers(problem), &mut gradient);
            gradient
        };
        self.active.minimise(|whitened| self.metric.whiten(&gradient, whitened));
    }

    /// Applies the pending step to `x`, and undoes any drift from the constraints that should hold.
    pub(super) fn settle(&mut self, problem: &Problem) {
        let limits = &problem.limits;
        for attempt in 0..=RESTORATIONS {
            self.metric.drain_step(&mut self.active.step, &mut self.x);
            problem.evaluate(&self.x, &mut self.values);
            if attempt == RESTORATIONS {
                break;
            }
            let gauge = Gauge::new(problem, &self.x, &self.values, 0.1 * tolerance::TARGET);
            let limit = |member: &Halfspace| limits.towards(member.index, member.sign);
            let mut drifted = self.active.members.iter().any(|m| gauge.is_off(m.index, limit(m)));
            if let Some(elimination) = &self.metric.elimination
                && elimination.equalities.iter().any(|&i| gauge.is_off(i, limits.lower[i]))
            {
                elimination.restore(problem, &self.values, &mut self.x);
                problem.evaluate(&self.x, &mut self.values);
                drifted = true;
            }
            if !drifted {
                break;
            }
            self.active.restore(|member| {
                let excess = self.values[member.index] - limit(&member);
                member.sign * excess * self.normals.factor(member.index)
            });
        }
    }

    /// Decides whether a constraint that cannot enter proves the problem infeasible.
    fn judge_conflict(&mut self, problem: &Problem, entering: Halfspace) -> Result<(), Stop> {
        let Halfspace { index, sign } = entering;
        let unit = self.normals.factor(index);
        let opposing = self.active.combination.iter().map(|rate| (-rate).max(0.0) / unit);
        let mut weights = self.spread(problem, opposing);
        weights[index] = sign;
        self.complete(problem, || vec![0.0; problem.size()], &mut weights);
        let (total, _) = weighted_limits(problem, &weights);
        let (limit, magnitude) =
            (problem.limits.towards(index, sign), problem.scaling.magnitude(&self.x));
        let forgiven =
            0.5 * tolerance::SOLVED * problem.constraint_size(index, limit, &self.x, magnitude);
        // A far-off x would excuse any contradiction, so it must be small beside the data too.
        let norms: f64 =
            weights.iter().zip(&problem.scaling.norms).map(|(w, norm)| w.abs() * norm).sum();
        let slight = tolerance::CERTIFICATE_MARGIN * norms * problem.scaling.least_magnitude;
        if -total > forgiven.min(slight)
            && let Some(certificate) = Certificate::contradiction(problem, weights)
        {
            return Err(Stop::Infeasible(certificate));
        }
        self.active.roles[index] = Role::Excused;
        Ok(())
    }

    /// The multiplier of every constraint.
    pub(super) fn multipliers(&self, problem: &Problem) -> Vec<f64> {
        let mut multipliers = self.spread(problem, self.active.multipliers.iter().copied());
        self.complete(problem, || problem.gradient(&self.x), &mut multipliers);
        multipliers
    }

    /// Turns weights of the members' unit normals into weights of all constraints.
    fn spread(&self, problem: &Problem, whitened: impl Iterator<Item = f64>) -> Vec<f64> {
        let mut weights = vec![0.0; problem.limits.len()];
        for (member, weight) in self.active.members.iter().zip(whitened) {
            weights[member.index] = member.sign * weight * self.normals.factor(member.index);
        }
        weights
    }

    /// Gives the equalities the weights that best cancel `force` and the other weighted normals.
    fn complete(&self, problem: &Problem, force: impl FnOnce() -> Vec<f64>, weights: &mut [f64]) {
        let Some(elimination) = &self.metric.elimination else { return };
        let force = force();
        // The second pass refines the first.
        for _ in 0..2 {
            let mut remaining = force.clone();
            problem.add_normals(weights, &mut remaining);
            elimination.add_multipliers(problem, &remaining, weights);
        }
    }
}

/// Tells a real distance from a limit from rounding.
struct Gauge<'a> {
    problem: &'a Problem<'a>,
    x: &'a [f64],
    values: &'a [f64],
    magnitude: f64,
    /// At least the length of `x`, in scaled variables.
    length: f64,
    allowed: f64,
}

impl<'a> Gauge<'a> {
    fn new(problem: &'a Problem, x: &'a [f64], values: &'a [f64], allowed: f64) -> Self {
        let length = problem.scaling.largest(x) * x.len() as f64;
        Self { problem, x, values, length, magnitude: problem.scaling.magnitude(x), allowed }
    }

    /// Reads the constraint's row only if the distance lies between two bounds on its size.
    #[inline]
    fn is_off(&self, index: usize, limit: f64) -> bool {
        let Self { problem, x, magnitude, allowed, .. } = *self;
        let distance = (self.values[index] - limit).abs();
        let least = problem.least_constraint_size(index, limit, magnitude);
        let most = || least + problem.scaling.norms[index] * self.length;
        distance > allowed * least
            && (distance > allowed * most()
                || distance > allowed * problem.constraint_size(index, limit, x, magnitude))
    }
}
