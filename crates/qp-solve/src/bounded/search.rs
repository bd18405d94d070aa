//! The search for the face of the box that holds the minimum.

use super::face::Face;
use crate::problem::Limits;

/// Rounds of pivoting that may fail to lower the count of violations before descent takes over.
/// The count often rises once or twice on its way down, and a round is worth many descent steps.
const PIVOTING_PATIENCE: usize = 3;

/// Block principal pivoting, which is fast, and then Lawson and Hanson's descent, which is sure.
pub(crate) struct Search<'a, F> {
    pub face: F,
    limits: &'a Limits,
    pub x: Vec<f64>,
    slopes: Vec<f64>,
    pub iterations: usize,
    iteration_limit: usize,
}

impl<'a, F: Face> Search<'a, F> {
    /// Starts at the point of the box nearest to `x`, with the variables inside it free.
    pub fn new(mut face: F, limits: &'a Limits, mut x: Vec<f64>, iteration_limit: usize) -> Self {
        x.iter_mut().enumerate().for_each(|(j, value)| *value = limits.clamp(j, *value));
        let room = |j: usize| (x[j] - limits.lower[j]).min(limits.upper[j] - x[j]);
        let mut inside: Vec<usize> = (0..x.len()).filter(|&j| room(j) > 0.0).collect();
        // The likeliest to be fixed go last, where removing them from a factor costs least.
        let safety = |j: usize| room(j) * face.scales()[j];
        inside.sort_by(|&a, &b| safety(b).total_cmp(&safety(a)));
        face.release(&inside);
        Self { face, limits, slopes: vec![0.0; x.len()], x, iterations: 0, iteration_limit }
    }

    /// Says whether the search ended within its iteration limit. Either way `x` is in the box.
    pub fn run(&mut self) -> bool {
        self.pivot() || self.descend()
    }

    /// Corrects every wrong guess at once, for as long as that makes them fewer.
    fn pivot(&mut self) -> bool {
        let (mut fewest, mut patience) = (usize::MAX, PIVOTING_PATIENCE);
        loop {
            self.face.minimise(&mut self.x);
            let entering = self.find_entering();
            let leaving = self.clamp_free();
            let violations = entering.len() + leaving.len();
            if violations == 0 {
                return true;
            }
            self.face.fix(&leaving);
            if violations < fewest {
                (fewest, patience) = (violations, PIVOTING_PATIENCE);
            } else {
                patience -= 1;
            }
            if patience == 0 || !self.count_iteration() {
                return false;
            }
            self.face.release(&entering);
        }
    }

    /// Frees one variable at a time and never leaves the box, so the objective only falls.
    pub fn descend(&mut self) -> bool {
        let mut target = self.x.clone();
        self.face.minimise(&mut target);
        loop {
            while !self.advance(&target) {
                if !self.count_iteration() {
                    return false;
                }
                target.copy_from_slice(&self.x);
                self.face.minimise(&mut target);
            }
            if !self.find_entering().into_iter().any(|j| self.try_release(j, &mut target)) {
                return true;
            }
            if !self.count_iteration() {
                return false;
            }
        }
    }

    fn count_iteration(&mut self) -> bool {
        let allowed = self.iterations < self.iteration_limit;
        self.iterations += usize::from(allowed);
        allowed
    }

    /// The fixed variables that could move downhill, steepest first.
    fn find_entering(&mut self) -> Vec<usize> {
        self.face.slopes(&self.x, &mut self.slopes);
        self.face.free().iter().for_each(|&j| self.slopes[j] = 0.0);
        let Self { x, slopes, limits, .. } = &*self;
        let can_descend = |&j: &usize| {
            (slopes[j] < 0.0 && x[j] < limits.upper[j])
                || (slopes[j] > 0.0 && x[j] > limits.lower[j])
        };
        let mut entering: Vec<usize> = (0..x.len()).filter(can_descend).collect();
        let steepness = |j: usize| slopes[j].abs() / self.face.scales()[j];
        entering.sort_by(|&a, &b| steepness(b).total_cmp(&steepness(a)));
        entering
    }

    /// Brings the free variables back into the box, and returns the positions of those it moved.
    fn clamp_free(&mut self) -> Vec<usize> {
        let mut moved = Vec::new();
        for (position, &j) in self.face.free().iter().enumerate() {
            let inside = self.limits.clamp(j, self.x[j]);
            if inside != self.x[j] {
                self.x[j] = inside;
                moved.push(position);
            }
        }
        moved
    }

    /// Frees a variable and sets `target` to the new minimum, unless rounding sends it uphill.
    fn try_release(&mut self, variable: usize, target: &mut [f64]) -> bool {
        let position = self.face.free().len();
        self.face.release(&[variable]);
        if self.face.free().len() == position {
            return false;
        }
        target.copy_from_slice(&self.x);
        self.face.minimise(target);
        let downhill = (target[variable] - self.x[variable]) * self.slopes[variable].signum() < 0.0;
        if !downhill {
            self.face.fix(&[position]);
        }
        downhill
    }

    /// Moves to `target` and says so, or stops at the first bound on the way and fixes it.
    fn advance(&mut self, target: &[f64]) -> bool {
        let blocked = self.face.free().iter().enumerate().filter_map(|(position, &j)| {
            let bound = self.limits.clamp(j, target[j]);
            let share = (bound - self.x[j]) / (target[j] - self.x[j]);
            (bound != target[j]).then_some((share, position, bound))
        });
        let Some((share, position, bound)) = blocked.min_by(|a, b| a.0.total_cmp(&b.0)) else {
            self.x.copy_from_slice(target);
            return true;
        };
        for &j in self.face.free() {
            self.x[j] = self.limits.clamp(j, self.x[j] + share * (target[j] - self.x[j]));
        }
        self.x[self.face.free()[position]] = bound;
        self.face.fix(&[position]);
        false
    }
}
