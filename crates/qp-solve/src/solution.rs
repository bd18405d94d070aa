//! What a solve returns.

use crate::{Certificate, tolerance};

/// The verdict on a problem. The first three are given only once checked on the original data.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Status {
    /// `x` meets the optimality conditions: no residual is above 1e-9.
    Solved,
    /// No point meets the constraints, as the certificate proves.
    Infeasible,
    /// `x` is feasible, and from it the objective falls for ever along the certificate's ray.
    Unbounded,
    /// The iterations ran out; `x` is the last iterate.
    IterationLimit,
    /// Rounding kept every verdict from passing its check; `x` is the best iterate.
    Inaccurate,
}

impl Status {
    /// The name in snake case, as the command and the Python package report it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Solved => "solved",
            Self::Infeasible => "infeasible",
            Self::Unbounded => "unbounded",
            Self::IterationLimit => "iteration_limit",
            Self::Inaccurate => "inaccurate",
        }
    }
}

/// One two-sided constraint.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Constraint {
    /// The bounds of this variable.
    Bound(usize),
    /// The limits of this row of A.
    Row(usize),
}

/// The limit at which a constraint is held.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    /// The lower limit; its multiplier is negative.
    Lower,
    /// The upper limit; its multiplier is positive.
    Upper,
}

/// How far a point is from meeting the optimality conditions.
///
/// Each is the worst of its kind, as a share of the terms that make it up, so it has no units.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Residuals {
    /// The violation of a constraint.
    pub primal: f64,
    /// An entry of Px + q + Aᵀy + z.
    pub dual: f64,
    /// The duality gap, or the slack of a constraint that has a multiplier.
    pub gap: f64,
}

impl Residuals {
    pub(crate) fn worst(&self) -> f64 {
        self.primal.max(self.dual).max(self.gap)
    }

    /// Whether more iterations have nothing left to gain.
    pub(crate) fn are_final(&self) -> bool {
        self.primal.max(self.dual) <= 10.0 * tolerance::TARGET && self.gap <= tolerance::SOLVED
    }
}

/// The outcome of a solve. Read `status` first.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Solution {
    /// The verdict.
    pub status: Status,
    /// The minimiser, or the last iterate. A variable on a bound equals it exactly.
    pub x: Vec<f64>,
    /// The objective at `x`; +∞ if the problem is infeasible and −∞ if it is unbounded.
    pub objective: f64,
    /// The y of Px + q + Aᵀy + z = 0: positive at a row's upper limit, negative at its lower one.
    pub row_multipliers: Vec<f64>,
    /// The z of the same equation, one for each variable.
    pub bound_multipliers: Vec<f64>,
    /// How many times the active set changed.
    pub iterations: usize,
    /// How far `x` and the multipliers are from optimal.
    pub residuals: Residuals,
    /// The proof that the problem is infeasible or unbounded.
    pub certificate: Option<Certificate>,
}

impl Solution {
    /// The constraints that hold `x` in place, which are those with a multiplier.
    pub fn active_set(&self) -> impl Iterator<Item = (Constraint, Side)> {
        let bounds = (0..).map(Constraint::Bound).zip(&self.bound_multipliers);
        let rows = (0..).map(Constraint::Row).zip(&self.row_multipliers);
        bounds.chain(rows).filter(|(_, multiplier)| **multiplier != 0.0).map(
            |(constraint, &multiplier)| {
                (constraint, if multiplier > 0.0 { Side::Upper } else { Side::Lower })
            },
        )
    }

    /// Gives the verdict that a checked certificate proves.
    pub(crate) fn proven(self, certificate: Certificate) -> Self {
        let (status, objective) = match certificate {
            Certificate::Ray(_) => (Status::Unbounded, f64::NEG_INFINITY),
            _ => (Status::Infeasible, f64::INFINITY),
        };
        Self { status, objective, certificate: Some(certificate), ..self }
    }
}
