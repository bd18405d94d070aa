//! Every tolerance of the crate. All are relative, so that units never change an answer.

/// P[i, j] and P[j, i] may differ by this share of √(P[i, i]·P[j, j]), as they do in the computed
/// inverse of an ill-conditioned matrix.
pub const ASYMMETRY: f64 = 1e-7;

/// A sum is taken for zero below this share of its terms' sizes: a few roundings.
pub const ROUNDING: f64 = 4.0 * f64::EPSILON;

/// A Cholesky pivot below this share of its diagonal entry has no correct digit left.
pub const LOST_PIVOT: f64 = 1e-14;

/// The largest residual of the optimality conditions in a solution that is called solved.
pub const SOLVED: f64 = 1e-9;
