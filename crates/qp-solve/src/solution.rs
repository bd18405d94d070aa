//! What a solve returns.

/// The verdict on a problem.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Status {
    /// `x` meets the optimality conditions.
    Solved,
    /// No point meets the constraints.
    Infeasible,
    /// The iterations ran out; `x` is the last iterate.
    IterationLimit,
    /// Rounding kept every verdict from passing its check; `x` is the last iterate.
    Inaccurate,
}

/// The outcome of a solve. Read `status` first.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Solution {
    /// The verdict.
    pub status: Status,
    /// The minimiser, or the last iterate. A variable on a bound equals it exactly.
    pub x: Vec<f64>,
    /// ½xᵀPx + qᵀx.
    pub objective: f64,
    /// How many times the active set changed.
    pub iterations: usize,
}
