//! The one error type of the method crates.

use std::fmt::Debug;
use std::ops::RangeInclusive;

/// The result of anything that checks its input.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why an input was refused, or a fit stopped. Rows and columns count from 0.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its fields")]
pub enum Error {
    /// A slice cannot be cut into equal rows or columns.
    #[error("{values} values do not divide into {parts} equal columns")]
    Shape { values: usize, parts: usize },

    /// Two inputs that must be equally long are not.
    #[error("expected {expected} {what}, found {found}")]
    Length { what: &'static str, expected: usize, found: usize },

    /// There is nothing to learn from or to measure.
    #[error("there are no rows")]
    NoRows,

    /// The inputs or the targets have no columns.
    #[error("there are no columns")]
    NoColumns,

    /// A cell of the inputs cannot be used.
    #[error("row {row}, column {column}: {value} is not {expected}")]
    Value { row: usize, column: usize, value: f64, expected: &'static str },

    /// A numeric target is NaN or infinite.
    #[error("row {row}: the target {value} is not a finite number")]
    Target { row: usize, value: f64 },

    /// A label is past the last class.
    #[error("row {row}: the label {label} is not one of the {classes} classes")]
    Label { row: usize, label: usize, classes: usize },

    /// Every row that carries weight has the same label.
    #[error("every row is of one class; at least two classes are needed")]
    SingleClass,

    /// A weight is negative, NaN or infinite.
    #[error("row {row}: the weight {value} is not a finite number of zero or more")]
    Weight { row: usize, value: f64 },

    /// No row carries weight.
    #[error("every weight is zero")]
    ZeroWeights,

    /// A setting is outside its range.
    #[error("{name}: {problem}")]
    Setting { name: &'static str, problem: String },

    /// The input is past a stated limit.
    #[error("{found} {what} are more than the limit of {limit}")]
    Limit { what: &'static str, found: usize, limit: usize },

    /// A loaded model breaks a condition that every fitted model meets.
    #[error("invalid model: {0}")]
    InvalidModel(String),

    /// The arithmetic of a fit broke down.
    #[error("the fit failed: {0}")]
    Numerical(String),

    /// The observer asked the fit to stop.
    #[error("the fit was cancelled")]
    Cancelled,
}

impl Error {
    /// Refuses a length other than the expected one. `what` is a plural noun.
    pub fn check_length(what: &'static str, expected: usize, found: usize) -> Result<()> {
        if expected == found { Ok(()) } else { Err(Self::Length { what, expected, found }) }
    }

    /// Refuses a setting outside its range.
    pub fn check_setting<T: PartialOrd + Debug>(
        name: &'static str,
        value: T,
        range: RangeInclusive<T>,
    ) -> Result<()> {
        let problem = match range.into_inner() {
            (low, high) if low <= value && value <= high => return Ok(()),
            (_, high) if value > high => format!("must be at most {high:?}, not {value:?}"),
            (low, _) => format!("must be at least {low:?}, not {value:?}"),
        };
        Err(Self::Setting { name, problem })
    }

    /// Refuses a model that breaks a condition.
    pub fn check_model(condition: bool, problem: impl std::fmt::Display) -> Result<()> {
        if condition { Ok(()) } else { Err(Self::InvalidModel(problem.to_string())) }
    }

    /// Refuses a count above its limit. `what` is a plural noun.
    pub fn check_limit(what: &'static str, limit: usize, found: usize) -> Result<()> {
        if found <= limit { Ok(()) } else { Err(Self::Limit { what, found, limit }) }
    }
}
