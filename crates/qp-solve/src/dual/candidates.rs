//! The short list from which entering constraints are chosen.
//!
//! A scan of all constraints costs far more than a step. So one scan lists the most violated, and
//! steps choose among those until the list has gone stale.

use super::active_set::{Halfspace, Role};
use super::normals::Normals;
use crate::kernels::{column_dots, dot};
use crate::problem::Problem;
use crate::tolerance;

/// The list is stale once its worst violation has fallen to this share of what it was.
const STALE: f64 = 0.1;

#[derive(Clone, Copy)]
struct Candidate {
    halfspace: Halfspace,
    /// The distance past the limit at the scan: in scaled variables, and once listed, whitened.
    violation: f64,
}

#[derive(Default)]
pub(super) struct Candidates {
    listed: Vec<Candidate>,
    slots: Vec<usize>,
    /// How the step has changed each candidate's value. Empty until the first is taken.
    changes: Vec<f64>,
    stale_below: f64,
}

impl Candidates {
    /// A longer list saves scans, and makes every step dearer. Times are flat around this length.
    pub fn length_for(dimension: usize) -> usize {
        dimension / 8 + 8
    }

    /// Lists up to `most` of the watched constraints that `x`, with these `values`, violates most.
    pub fn scan(
        &mut self,
        problem: &Problem,
        roles: &[Role],
        values: &[f64],
        most: usize,
        is_real: impl Fn(usize, f64) -> bool,
    ) {
        let (limits, norms) = (&problem.limits, &problem.scaling.norms);
        // Written without branches, which the processor could not predict.
        let blank = Candidate { halfspace: Halfspace { index: 0, sign: 0.0 }, violation: 0.0 };
        self.listed.resize(values.len(), blank);
        let mut count = 0;
        let constraints = values.iter().zip(&limits.lower).zip(&limits.upper).zip(roles);
        for (index, (((value, lower), upper), &role)) in constraints.enumerate() {
            self.listed[count].halfspace.index = index;
            count += usize::from(((value > upper) | (value < lower)) & (role == Role::Watched));
        }
        self.listed.truncate(count);
        self.listed.retain_mut(|Candidate { halfspace: Halfspace { index, sign }, violation }| {
            let limit = limits.clamp(*index, values[*index]);
            let excess = values[*index] - limit;
            (*sign, *violation) = (excess.signum(), excess.abs() / norms[*index]);
            is_real(*index, limit)
        });
        if self.listed.len() > most {
            // Positive numbers are ordered as their bits are.
            self.listed.select_nth_unstable_by_key(most, |listed| !listed.violation.to_bits());
            self.listed.truncate(most);
        }
    }

    pub fn is_empty(&self) -> bool {
        self.listed.is_empty()
    }

    pub fn indices(&self) -> impl Iterator<Item = usize> {
        self.listed.iter().map(|candidate| candidate.halfspace.index)
    }

    /// Readies the list for [`Self::take_worst`], once its normals are whitened.
    pub fn whiten(&mut self, problem: &Problem, normals: &Normals) {
        self.slots.clear();
        self.slots.reserve(self.listed.len());
        let mut worst = 0.0f64;
        for Candidate { halfspace: Halfspace { index, .. }, violation } in &mut self.listed {
            *violation *= problem.scaling.norms[*index] * normals.factor(*index);
            worst = worst.max(*violation);
            self.slots.push(normals.slot(*index));
        }
        self.stale_below = STALE * worst;
        self.changes.clear();
    }

    /// Removes the candidate that is most violated after `step`, unless the list is stale.
    pub fn take_worst(&mut self, normals: &Normals, step: &[f64]) -> Option<(Halfspace, f64)> {
        let (is_first, mut noise) = (self.changes.is_empty(), 0.0);
        self.changes.resize(self.slots.len(), 0.0);
        if !is_first {
            column_dots(normals.units(), Some(&self.slots), step, &mut self.changes);
            noise = tolerance::DEPENDENT * dot(step, step).sqrt();
        }
        let (mut found, mut worst) = (None, self.stale_below.max(noise));
        for (position, (candidate, change)) in self.listed.iter().zip(&self.changes).enumerate() {
            let violation = candidate.violation + candidate.halfspace.sign * change;
            if violation >= worst {
                (found, worst) = (Some(position), violation);
            }
        }
        self.slots.swap_remove(found?);
        Some((self.listed.swap_remove(found?).halfspace, worst))
    }
}
