//! Every tolerance of the crate. All are relative, so that units never change an answer.

// The input.

/// P[i, j] and P[j, i] may differ by this share of √(P[i, i]·P[j, j]), as they do in the computed
/// inverse of an ill-conditioned matrix.
pub const ASYMMETRY: f64 = 1e-7;

/// P counts as semidefinite if raising its diagonal by this share makes it definite. That forgives
/// a matrix whose entries were rounded to five or six digits.
pub const INDEFINITE: f64 = 1e-4;

// The verdicts.

/// The largest residual in a solution that is called solved.
pub const SOLVED: f64 = 1e-9;

/// A residual is measured against the terms of its own sum, plus this share of the largest that
/// such terms could be: an entry that should be zero inherits rounding from all the others.
pub const SPILL: f64 = 1e-3;

/// Rounding never excuses a duality gap above this share of qᵀx.
pub const EXCUSED_GAP: f64 = 1e-3;

/// The sums that a certificate needs to vanish must fall below this share of their terms.
pub const CERTIFICATE_RESIDUAL: f64 = 1e-11;

/// The limits that a certificate combines must contradict each other by this share of their size.
/// It is below `SOLVED`, so that no contradiction is too small to prove and too large to forgive.
pub const CERTIFICATE_MARGIN: f64 = 1e-10;

/// Along a ray the objective must fall by this share of its terms. A direction whose curvature is
/// lost in rounding can still have a slope of about √ε in a least-squares problem, which is bounded.
pub const RAY_SLOPE: f64 = 1e-7;

// The iterations.

/// The residual that iterations aim for, far enough below `SOLVED` to leave room for rounding.
pub const TARGET: f64 = 1e-12;

/// A sum is taken for zero below this share of its terms' sizes: a few roundings.
pub const ROUNDING: f64 = 4.0 * f64::EPSILON;

/// The result of a chain of eliminations is taken for zero below this share of what went in.
pub const CANCELLED: f64 = 1e-13;

/// A constraint depends on others if less than this share of its normal lies outside their span.
pub const DEPENDENT: f64 = 1e-12;

/// A Cholesky pivot below this share of its diagonal entry has no correct digit left.
pub const LOST_PIVOT: f64 = 1e-14;

/// With a pivot below this share of its diagonal entry, P is treated as singular.
pub const SINGULAR_PIVOT: f64 = 1e-10;

/// The first weight of the proximal term, against a scaled P of unit diagonal. Less would need
/// fewer outer iterations, and lose more digits in each.
pub const PROXIMAL_WEIGHT: f64 = 1e-6;

/// However small that weight, P's diagonal is raised by this share, which outweighs its rounding.
pub const LEAST_SHIFT: f64 = 1e-12;

/// A new basis vector is orthogonalised again if its overlap with the others exceeds this.
pub const OVERLAP: f64 = 1e-12;

/// It is also orthogonalised again if less than this share of it survived the first pass.
pub const SURVIVING: f64 = 1e-2;

// Least squares.

/// AᵀA stands in for A only if no pivot is below this share of its diagonal entry, which leaves
/// about ten correct digits.
pub const GRAM_PIVOT: f64 = 1e-6;

/// A squared residual below this share of its terms is recomputed from A, as it has cancelled.
pub const CLOSE_FIT: f64 = 1e-4;
