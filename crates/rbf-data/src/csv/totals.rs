//! The row of totals under a spreadsheet's table, which would pass for one enormous case.

use crate::column::{Cell, Column};
use crate::text::fold;
use crate::{Note, Table};

/// The words by which spreadsheets, in several languages, head a row of totals.
const HEADINGS: &[&str] = &["total", "totals", "totale", "totaal", "sum", "summe", "gesamt"];
/// A total is shown rounded, as are the numbers above it.
const TOLERANCE: f64 = 1e-3;

/// Removes the last row if it is headed as a total and really holds the sum of some column.
pub(super) fn remove_total_row(table: &mut Table<'_>) {
    let first_cell = |row| {
        let mut cells = table.columns.iter().map(|column| (column, column.cell(row)));
        cells
            .find(|&(_, cell)| cell != Cell::Blank)
            .map(|(column, cell)| (row, column.spelling(cell)))
    };
    let Some((last, heading)) = (0..table.rows()).rev().find_map(first_cell) else { return };
    let is_heading = fold(&heading).split([' ', ':']).any(|word| HEADINGS.contains(&word));
    if is_heading && table.columns.iter().any(|column| sums_the_rows_above(column, last)) {
        table.notes.push(Note::TotalRow { place: table.places.of(last) });
        table.retain(&(0..table.rows()).map(|row| row != last).collect::<Vec<_>>());
    }
}

fn sums_the_rows_above(column: &Column<'_>, row: usize) -> bool {
    let terms = || column.cells[..row].iter().filter(|value| value.abs() > 0.0);
    let (sum, total) = (terms().sum::<f64>(), column.cells[row]);
    terms().count() > 2 && (sum - total).abs() < TOLERANCE * total.abs()
}
