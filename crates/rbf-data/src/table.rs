//! Named columns of equal length.

use crate::column::{Cell, Column};
use crate::text::Names;
use crate::{Note, Place, Result};

/// Fewer cells than this are dealt with sooner than they are handed to another thread.
const CELLS_PER_TASK: usize = 1 << 16;

/// Named columns of equal length, read from a file or put together in memory.
#[derive(Clone, Debug)]
pub struct Table<'a> {
    pub(crate) columns: Vec<Column<'a>>,
    pub(crate) places: Places,
    /// What was done in reading it, which is passed on with its numbers.
    pub(crate) notes: Vec<Note>,
}

impl<'a> Table<'a> {
    /// Refuses columns of unequal length, and a repeated name.
    pub fn new(columns: Vec<Column<'a>>) -> Result<Self> {
        let table = Self { columns, places: Places::Positions, notes: Vec::new() };
        for column in &table.columns {
            rbf_core::Error::check_length(
                "rows in every column",
                table.rows(),
                column.cells.len(),
            )?;
        }
        table.names()?;
        Ok(table)
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.columns.first().map_or(0, |column| column.cells.len())
    }

    /// The columns, in their order.
    pub fn columns(&self) -> &[Column<'a>] {
        &self.columns
    }

    /// Removes the rows whose every cell is blank, and says how many there were.
    pub fn remove_empty_rows(&mut self) -> usize {
        let filled = |row| self.columns.iter().any(|column| column.cell(row) != Cell::Blank);
        let keep: Vec<bool> = (0..self.rows()).map(filled).collect();
        self.retain(&keep);
        keep.len() - self.rows()
    }

    /// The fewest columns that are worth a thread's while.
    pub(crate) fn columns_per_task(&self) -> usize {
        CELLS_PER_TASK.div_ceil(self.rows().max(1))
    }

    pub(crate) fn names(&self) -> Result<Names<'_>> {
        Names::new(self.columns.iter().map(Column::name))
    }

    /// Keeps the rows marked true. Each remembers where it came from.
    pub(crate) fn retain(&mut self, keep: &[bool]) {
        if keep.contains(&false) {
            self.columns.iter_mut().for_each(|column| column.retain(keep));
            let kept: Vec<usize> = (0..keep.len()).filter(|&row| keep[row]).collect();
            self.places = self.places.select(&kept);
        }
    }
}

/// Where each row came from.
#[derive(Clone, Debug)]
pub(crate) enum Places {
    /// Each row is where its owner put it.
    Positions,
    Rows(Vec<usize>),
    Lines(Vec<u64>),
}

impl Places {
    pub(crate) fn of(&self, row: usize) -> Place {
        match self {
            Self::Positions => Place::Row(row),
            Self::Rows(rows) => Place::Row(rows[row]),
            Self::Lines(lines) => Place::Line(lines[row]),
        }
    }

    pub(crate) fn select(&self, selected: &[usize]) -> Self {
        match self {
            Self::Positions => Self::Rows(selected.to_vec()),
            Self::Rows(rows) => Self::Rows(selected.iter().map(|&row| rows[row]).collect()),
            Self::Lines(lines) => Self::Lines(selected.iter().map(|&row| lines[row]).collect()),
        }
    }
}
