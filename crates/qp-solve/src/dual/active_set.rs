//! The steps of Goldfarb and Idnani's dual method, in whitened coordinates.
//!
//! Between steps, the point is the minimum subject to the active constraints, and no multiplier is
//! negative. Each step takes in a violated constraint, and drops those that it makes redundant.

use super::normals::Normals;
use crate::basis::{Basis, Split};
use crate::kernels::{add_product, add_scaled, largest, padded};
use crate::tolerance;

/// One side of a constraint.
#[derive(Clone, Copy)]
pub(super) struct Halfspace {
    pub index: usize,
    /// +1 for the upper limit, −1 for the lower.
    pub sign: f64,
}

/// What the search for violated constraints does with one.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    Watched,
    Active,
    Eliminated,
    /// It contradicts the active ones by no more than rounding, and is ignored for this round.
    Excused,
}

pub(super) struct ActiveSet {
    pub members: Vec<Halfspace>,
    /// One for each member's outward unit normal.
    pub multipliers: Vec<f64>,
    pub roles: Vec<Role>,
    /// The whitened move that x has yet to make.
    pub step: Vec<f64>,
    /// How many constraints have been added or dropped.
    pub changes: usize,
    dimension: usize,
    basis: Basis,
    split: Split,
    /// The members' combination that is nearest to the vector last split.
    pub combination: Vec<f64>,
}

impl ActiveSet {
    pub fn new(dimension: usize) -> Self {
        let length = padded(dimension);
        Self {
            members: Vec::with_capacity(dimension),
            multipliers: Vec::with_capacity(dimension),
            roles: Vec::new(),
            step: vec![0.0; length],
            changes: 0,
            dimension,
            basis: Basis::new(length, dimension),
            split: Split::new(length),
            combination: Vec::with_capacity(dimension),
        }
    }

    /// Moves onto a constraint that is violated by this whitened distance.
    ///
    /// Returns false if the members forbid it: its normal is then their `combination`.
    pub fn enter(&mut self, normals: &Normals, entering: Halfspace, mut violation: f64) -> bool {
        normals.write(entering.index, entering.sign, &mut self.split.outside);
        self.basis.split(&mut self.split);
        let mut multiplier = 0.0;
        loop {
            let noise = self.combine();
            let independent = self.is_independent(noise);
            let full =
                if independent { violation / self.split.outside_squared } else { f64::INFINITY };
            let blocking = self.find_blocking(full, if independent { 0.0 } else { noise });
            let length = blocking.map_or(full, |(_, length)| length);
            if !length.is_finite() {
                return false;
            }
            let rates = self.multipliers.iter_mut().zip(&self.combination);
            rates.for_each(|(multiplier, rate)| *multiplier -= length * rate);
            multiplier += length;
            if independent {
                add_scaled(-length, &self.split.outside, &mut self.step);
                violation -= length * self.split.outside_squared;
            }
            self.changes += 1;
            match blocking {
                Some((position, _)) => self.remove(position),
                None => break,
            }
        }
        self.push(entering, multiplier);
        true
    }

    /// Makes a constraint a member with no multiplier, unless it depends on the members.
    pub fn assume(&mut self, normals: &Normals, halfspace: Halfspace) {
        normals.write(halfspace.index, halfspace.sign, &mut self.split.outside);
        self.basis.split(&mut self.split);
        let noise = self.combine();
        if self.is_independent(noise) {
            self.push(halfspace, 0.0);
        }
    }

    /// Steps to the minimum on the members, given a way to write the Lagrangian's whitened gradient.
    pub fn minimise(&mut self, write_gradient: impl FnOnce(&mut [f64])) {
        self.split.outside.fill(0.0);
        write_gradient(&mut self.split.outside);
        self.basis.split(&mut self.split);
        self.combine();
        add_scaled(-1.0, &self.combination, &mut self.multipliers);
        if self.basis.len() < self.dimension {
            add_scaled(-1.0, &self.split.outside, &mut self.step);
        }
    }

    /// Drops members, the most negative multiplier first, until none is negative.
    pub fn drop_negative(&mut self, normals: &Normals) {
        loop {
            let negative = self.multipliers.iter().copied().enumerate().filter(|(_, m)| *m < 0.0);
            let Some((position, multiplier)) = negative.min_by(|a, b| a.1.total_cmp(&b.1)) else {
                return;
            };
            let Halfspace { index, sign } = self.members[position];
            self.remove(position);
            self.changes += 1;
            self.minimise(|gradient| normals.write(index, -multiplier * sign, gradient));
        }
    }

    /// Takes the shortest step that undoes these whitened violations of the members.
    pub fn restore(&mut self, violation: impl Fn(Halfspace) -> f64) {
        self.combination.clear();
        self.combination.extend(self.members.iter().map(|&member| -violation(member)));
        self.basis.triangle.solve_lower(&mut self.combination);
        add_product(self.basis.orthonormal(), &self.combination, &mut self.step);
    }

    /// Sets `combination` from the split, and returns the rounding to expect in both.
    fn combine(&mut self) -> f64 {
        self.combination.clone_from(&self.split.coordinates);
        self.basis.triangle.solve_upper(&mut self.combination);
        tolerance::DEPENDENT * largest(self.combination.iter().copied()).max(1.0)
    }

    fn is_independent(&self, noise: f64) -> bool {
        self.basis.len() < self.dimension && self.split.outside_squared > noise * noise
    }

    /// The member whose multiplier reaches zero first, if one does before `longest`, and when.
    fn find_blocking(&self, longest: f64, least_rate: f64) -> Option<(usize, f64)> {
        let (mut blocking, mut length) = (None, longest);
        for (position, (&rate, &multiplier)) in
            self.combination.iter().zip(&self.multipliers).enumerate()
        {
            if (multiplier < length * rate) & (rate > least_rate) {
                (blocking, length) = (Some(position), multiplier / rate);
            }
        }
        blocking.map(|position| (position, length.max(0.0)))
    }

    fn push(&mut self, member: Halfspace, multiplier: f64) {
        self.basis.push(&self.split);
        self.members.push(member);
        self.multipliers.push(multiplier);
        self.roles[member.index] = Role::Active;
    }

    fn remove(&mut self, position: usize) {
        self.basis.remove(position, &mut self.split);
        self.multipliers.remove(position);
        self.roles[self.members.remove(position).index] = Role::Watched;
    }
}
