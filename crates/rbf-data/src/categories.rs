//! Which levels of a text column a model keeps, and which columns only identify rows.
//!
//! A value that belongs to one row says nothing of any other, and would put that row in the model
//! file.

use std::cmp::Reverse;

use crate::column::Column;
use crate::csv::UNNAMED;
use crate::levels::{Levels, MAX_LEVELS};
use crate::{InputKind, Note};

/// Up to this many levels are a fixed vocabulary, which is kept whole.
const FEW_LEVELS: usize = 32;
/// A column is an ID if this share of its rows have a value of their own.
const IDENTIFIER_SHARE: f64 = 0.9;
/// With fewer levels, a tiny table's categories would pass for IDs.
const MIN_IDENTIFIERS: usize = 5;
/// With only a category and a target to go by, equal rows are no sign of copying.
const MIN_COLUMNS_TO_TELL_COPIES: usize = 3;

/// Whether a column is an ID that needs no comparing of rows or spellings to be seen as one.
pub(crate) fn is_plain_identifier(column: &Column<'_>) -> bool {
    is_row_index(column) || has_a_word_per_row(column)
}

/// The index that pandas and R write: a column with no name, and many different whole numbers.
fn is_row_index(column: &Column<'_>) -> bool {
    column.name.starts_with(UNNAMED)
        && column.cells.iter().all(|value| value.fract() == 0.0)
        && Levels::of(column).levels.len() >= column.cells.len().min(FEW_LEVELS)
}

fn has_a_word_per_row(column: &Column<'_>) -> bool {
    let rows = column.cells.len();
    are_identifiers(column.words.len(), rows)
        && are_identifiers(column.word_rows().into_iter().filter(|&rows| rows == 1).count(), rows)
}

fn are_identifiers(own_values: usize, rows: usize) -> bool {
    own_values >= MIN_IDENTIFIERS && own_values as f64 >= IDENTIFIER_SHARE * rows as f64
}

/// The levels of a text column, and which of them belong to a single row.
pub(crate) struct Categories {
    levels: Levels,
    lone: Vec<bool>,
}

impl Categories {
    /// Rows that agree in all of `row_contents` are copies of one row.
    pub(crate) fn of(column: &Column<'_>, row_contents: &[&Column<'_>]) -> Self {
        let levels = Levels::of(column);
        let mut lone: Vec<bool> = levels.levels.iter().map(|level| level.rows == 1).collect();
        // An oversampled file repeats each ID, but only in copies of one row.
        if lone.len() > FEW_LEVELS && row_contents.len() >= MIN_COLUMNS_TO_TELL_COPIES {
            lone.fill(true);
            let mut first_rows = vec![None; lone.len()];
            for (row, level) in levels.of_rows(column).enumerate() {
                let Some(level) = level.filter(|&level| lone[level]) else { continue };
                let first = *first_rows[level].get_or_insert(row);
                lone[level] = row_contents.iter().all(|other| other.cell(row) == other.cell(first));
            }
        }
        Self { levels, lone }
    }

    pub(crate) fn identify_rows(&self) -> bool {
        let levels = || self.levels.levels.iter().zip(&self.lone);
        let lone_rows = levels().filter(|(_, lone)| **lone).map(|(level, _)| level.rows).sum();
        are_identifiers(lone_rows, levels().map(|(level, _)| level.rows).sum())
    }

    /// Keeps all of a few levels. Of many, it pools the lone ones and the rarest.
    pub(crate) fn into_kind(
        self,
        column: &str,
        max_levels: usize,
        notes: &mut Vec<Note>,
    ) -> InputKind {
        let Self { levels: Levels { levels, note }, lone } = self;
        let mut kept: Vec<usize> =
            (0..levels.len()).filter(|&level| levels.len() <= FEW_LEVELS || !lone[level]).collect();
        kept.sort_by_key(|&level| Reverse(levels[level].rows));
        kept.truncate(max_levels.min(MAX_LEVELS));
        kept.sort_unstable();

        notes.extend(note);
        let pooled = levels.len() - kept.len();
        if pooled > 0 {
            notes.push(Note::PooledLevels { column: column.into(), pooled, kept: kept.len() });
        }
        let levels = kept.into_iter().map(|level| levels[level].label.clone()).collect();
        InputKind::Categorical { levels, pooled: pooled > 0 }
    }
}
