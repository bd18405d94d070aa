//! Why a file, a table or a schema was refused.

use std::fmt;

use crate::text::{Listed, Quoted};

/// The result of anything that reads or checks data.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Where a row came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    /// A line of a file, counted from 1 as an editor does.
    Line(u64),
    /// A position in memory, counted from 0.
    Row(usize),
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Line(line) => write!(f, "line {line}"),
            Self::Row(row) => write!(f, "row {row}"),
        }
    }
}

/// Why a file, a table or a schema was refused. A message names the cause and the place; the
/// remedy is left to the caller, who knows what its own options are called.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its fields")]
pub enum Error {
    /// The file could not be read.
    #[error(transparent)]
    Io(#[from] std::io::Error),

    /// The numbers themselves are unusable, or past a limit.
    #[error(transparent)]
    Numbers(#[from] rbf_core::Error),

    /// The file has not even a header.
    #[error("the file is empty")]
    EmptyFile,

    /// The file is a workbook, an archive or the like.
    #[error("the file is not text; save it as CSV")]
    NotText,

    /// A row has more or fewer cells than the header.
    #[error("line {line} has {found} cells, but the header on line {header} has {expected}")]
    RowLength { line: u64, found: usize, header: u64, expected: usize },

    /// A quoted cell runs to the end of the file.
    #[error("line {line}: a quotation mark is never closed")]
    UnclosedQuote { line: u64 },

    /// Two columns have the same name.
    #[error("the column name {} is repeated (columns {} and {})", Quoted(name), first + 1, second + 1)]
    RepeatedColumn { name: String, first: usize, second: usize },

    /// No column has the name.
    #[error("there is no column {}; {}", Quoted(name), match similar {
        Some(similar) => format!("did you mean {}?", Quoted(similar)),
        None => format!("the columns are {}", Listed(columns)),
    })]
    UnknownColumn { name: String, similar: Option<String>, columns: Vec<String> },

    /// A model's inputs are not all in the table.
    #[error("columns that the model needs are missing: {}", Listed(names))]
    MissingColumns { names: Vec<String> },

    /// One column was given two roles that exclude each other.
    #[error("column {} cannot be both {first} and {second}", Quoted(column))]
    TwoRoles { column: String, first: &'static str, second: &'static str },

    /// Only the target is left.
    #[error("there is no column to learn from{}", match identifiers.as_slice() {
        [] => String::new(),
        names => format!("; {} only identifies rows", Listed(names)),
    })]
    NoInputs { identifiers: Vec<String> },

    /// A word stands in a column of numbers.
    #[error("{place}, column {}: {} is not a number", Quoted(column), Quoted(word))]
    NotANumber { place: Place, column: String, word: String },

    /// A number's marks can be read in two ways, or contradict the rest of the file.
    #[error(
        "{place}, column {}: it is unclear whether {} has a decimal mark or a thousands separator",
        Quoted(column),
        Quoted(word)
    )]
    AmbiguousNumber { place: Place, column: String, word: String },

    /// A value is infinite.
    #[error("{place}, column {}: the value is infinite", Quoted(column))]
    Infinite { place: Place, column: String },

    /// A value has no place among the ordered levels or the classes.
    #[error(
        "{place}, column {}: {} is not one of {}",
        Quoted(column),
        Quoted(label),
        Listed(known)
    )]
    UnknownLabel { place: Place, column: String, label: String, known: Vec<String> },

    /// A list of levels or classes names one twice.
    #[error("column {}: {} is listed twice", Quoted(column), Quoted(label))]
    RepeatedLabel { column: String, label: String },

    /// A text column must have an order, and has none.
    #[error("column {} holds text whose order is not known: {}", Quoted(column), Listed(levels))]
    UnorderedLevels { column: String, levels: Vec<String> },

    /// The target has only one value.
    #[error(
        "column {} holds only one class, {}; at least two are needed",
        Quoted(column),
        Quoted(label)
    )]
    SingleClass { column: String, label: String },

    /// The positive label is not one of exactly two classes.
    #[error(
        "{} is not one of two classes: column {} holds {}",
        Quoted(label),
        Quoted(column),
        Listed(classes)
    )]
    Positive { column: String, label: String, classes: Vec<String> },

    /// No row has a target.
    #[error("column {} has no values", Quoted(column))]
    EmptyTarget { column: String },

    /// A weight or a fold is missing, or a weight is negative.
    #[error("{place}, column {}: expected {expected}", Quoted(column))]
    Unusable { place: Place, column: String, expected: &'static str },

    /// A loaded schema breaks a condition that every learned one meets.
    #[error("invalid schema: {0}")]
    InvalidSchema(String),
}
