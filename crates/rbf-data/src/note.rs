//! What was done with the data that its owner should know of.

use std::fmt;

use crate::Place;
use crate::text::{Listed, Quoted};

/// Something that was done with the data, to be told to its owner.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its fields")]
pub enum Note {
    /// Rows with a gap for a target were left out.
    RowsWithoutTarget { rows: usize },
    /// A file's last row holds the totals of the others, and was left out.
    TotalRow { place: Place },
    /// A column that only names or numbers the rows is not used.
    Identifier { column: String },
    /// A column's rarest levels share one category.
    PooledLevels { column: String, pooled: usize, kept: usize },
    /// Spellings that differ in case or spacing were taken for one level.
    MergedSpellings { column: String, spellings: [String; 2] },
    /// A column of numbers and words was taken for categories.
    NumbersAsCategories { column: String, word: String },
    /// Rows hold categories that the model was not fitted to.
    UnseenCategories { column: String, rows: usize, example: String },
}

impl fmt::Display for Note {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let rows_have =
            |rows| if rows == 1 { "1 row has".into() } else { format!("{rows} rows have") };
        match self {
            Self::RowsWithoutTarget { rows } => {
                write!(f, "{} no target, and took no part", rows_have(*rows))
            }
            Self::TotalRow { place } => write!(f, "{place} holds totals, and was left out"),
            Self::Identifier { column } => write!(
                f,
                "column {} was set aside: like an ID, it differs in nearly every row",
                Quoted(column)
            ),
            Self::PooledLevels { column, pooled, kept } => write!(
                f,
                "column {} keeps its {kept} commonest levels, and pools the other {pooled}",
                Quoted(column)
            ),
            Self::MergedSpellings { column, spellings } => write!(
                f,
                "in column {}, spellings such as {} count as one",
                Quoted(column),
                Listed(spellings)
            ),
            Self::NumbersAsCategories { column, word } => write!(
                f,
                "column {} was read as categories, as it has words such as {} among its numbers",
                Quoted(column),
                Quoted(word)
            ),
            Self::UnseenCategories { column, rows, example } => write!(
                f,
                "{} a category in column {} that the model has not seen, such as {}",
                rows_have(*rows),
                Quoted(column),
                Quoted(example)
            ),
        }
    }
}
