//! Why an input was refused.

/// The result of anything that checks its input.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why an input was refused. Rows, columns and entries count from 0.
///
/// A well-formed problem without a solution is no error: see [`Status`](crate::Status).
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its fields")]
pub enum Error {
    /// A slice cannot be cut into equal rows or columns.
    #[error("{values} values do not fill {rows} rows of {columns} columns")]
    Shape { values: usize, rows: usize, columns: usize },

    /// Two inputs disagree about a size.
    #[error("expected {expected} {what} in {name}, found {found}")]
    Length { name: &'static str, what: &'static str, expected: usize, found: usize },

    /// An entry of a vector is NaN, or infinite where that means nothing.
    #[error("{name}[{index}] is {value}, which is not allowed there")]
    Entry { name: &'static str, index: usize, value: f64 },

    /// A cell of a matrix is NaN or infinite.
    #[error("{name}[{row}, {column}] is {value}, not a finite number")]
    Cell { name: &'static str, row: usize, column: usize, value: f64 },

    /// P differs from its transpose by more than rounding.
    #[error("P[{row}, {column}] differs from P[{column}, {row}]: give the whole symmetric matrix")]
    Asymmetric { row: usize, column: usize },

    /// P has a clearly negative eigenvalue.
    #[error("P is not positive semidefinite: negative curvature shows at variable {variable}")]
    Indefinite { variable: usize },

    /// A row that was named does not exist.
    #[error("there is no row {row} among the {rows} rows of C")]
    NoSuchRow { row: usize, rows: usize },

    /// A least-squares problem has a Gram matrix too large to hold.
    #[error("{columns} columns are more than the limit of {limit}")]
    TooLarge { columns: usize, limit: usize },
}

pub(crate) fn check_length(
    name: &'static str,
    what: &'static str,
    expected: usize,
    found: usize,
) -> Result<()> {
    if expected == found { Ok(()) } else { Err(Error::Length { name, what, expected, found }) }
}

/// Refuses a vector of another length, or with an entry that is not `allowed`.
pub(crate) fn check_vector(
    name: &'static str,
    values: &[f64],
    length: usize,
    allowed: impl Fn(f64) -> bool,
) -> Result<()> {
    check_length(name, "entries", length, values.len())?;
    match values.iter().position(|&value| !allowed(value)) {
        Some(index) => Err(Error::Entry { name, index, value: values[index] }),
        None => Ok(()),
    }
}
