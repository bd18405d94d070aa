//! Column scales that bring the nonzero entries of each row close together.
//!
//! The rows are those of A, with q and √diag(P) as two more. All the work is in binary logarithms.

use super::Problem;
use crate::kernels::largest;

/// Balancing ends after this many passes, or once no scale changes by a factor of two.
const MOST_PASSES: usize = 12;

/// An entry counts as no more than this many binary orders below its row's largest, so that a
/// cos(π/2) that stands for zero does not drag its column's scale away.
const DEEPEST_ENTRY: f64 = 16.0;

/// A variable and the logarithm of its coefficient.
type Entry = (usize, f64);

pub(super) struct Balance {
    /// Comparable within a group only.
    pub scales: Vec<f64>,
    /// Variables share a group if a chain of rows links them. Groups count from 0.
    pub groups: Vec<usize>,
}

/// Balances by alternating geometric means.
pub(super) fn balance(problem: &Problem) -> Balance {
    let size = problem.size();
    let mut entries: Vec<Entry> = Vec::with_capacity(2 * (size + problem.row_count()));
    let mut starts = Vec::with_capacity(problem.row_count() + 3);
    let entry = |j: usize, cell: f64| cell.is_normal().then(|| (j, rough_log2(cell)));
    for row in [&problem.hessian.roots, problem.q] {
        starts.push(entries.len());
        entries.extend(row.iter().enumerate().filter_map(|(j, &cell)| entry(j, cell)));
    }
    for row in 0..problem.row_count() {
        starts.push(entries.len());
        problem.rows.visit(row, |j, cell| entries.extend(entry(j, cell)));
    }
    starts.push(entries.len());
    let rows = starts.windows(2).map(|range| &entries[range[0]..range[1]]);
    let rows: Vec<&[Entry]> = rows.filter(|row| row.len() > 1).collect();

    // The passes cannot undo wild units, and propagation can; but it also magnifies odd entries.
    let (propagated, groups) = propagate(rows.clone(), size);
    let (given, mut excesses) = (vec![0.0; size], vec![0.0; size]);
    let mut spread = |logs: &[f64]| add_excesses(&rows, logs, &mut excesses);
    let mut logs = if spread(&propagated) < spread(&given) { propagated } else { given };

    let mut counts = vec![0.0f64; size];
    rows.iter().flat_map(|row| row.iter()).for_each(|&(j, _)| counts[j] += 1.0);
    for _ in 0..MOST_PASSES {
        excesses.fill(0.0);
        add_excesses(&rows, &logs, &mut excesses);
        excesses.iter_mut().zip(&counts).for_each(|(excess, count)| *excess /= count.max(1.0));
        logs.iter_mut().zip(&excesses).for_each(|(log, change)| *log += change);
        if largest(excesses.iter().copied()) < 1.0 {
            break;
        }
    }
    logs.iter_mut().for_each(|log| *log = log.exp2());
    Balance { scales: logs, groups }
}

/// Scales each variable by the first row that links it to scaled ones, and finds the groups.
fn propagate(mut pending: Vec<&[Entry]>, size: usize) -> (Vec<f64>, Vec<usize>) {
    const UNREACHED: usize = usize::MAX;
    let (mut logs, mut groups, mut group) = (vec![0.0; size], vec![UNREACHED; size], 0);
    while let Some(first) = pending.first() {
        groups[first[0].0] = group;
        let mut waiting = usize::MAX;
        while pending.len() < waiting {
            waiting = pending.len();
            pending.retain(|row| {
                let reached = row.iter().filter(|&&(j, _)| groups[j] != UNREACHED);
                let level = reached.map(|&(j, log)| log - logs[j]).reduce(f64::max);
                let Some(level) = level else { return true };
                for &(j, log) in *row {
                    if groups[j] == UNREACHED {
                        (logs[j], groups[j]) = (log - level, group);
                    }
                }
                false
            });
            // A chain of rows is followed in one sweep, whichever way it runs.
            pending.reverse();
        }
        group += 1;
    }
    let alone = groups.iter_mut().filter(|group| **group == UNREACHED);
    alone.zip(group..).for_each(|(unreached, group)| *unreached = group);
    (logs, groups)
}

/// Adds to each column how far its entries exceed their rows' means. Returns the sum of magnitudes.
fn add_excesses(rows: &[&[Entry]], logs: &[f64], excesses: &mut [f64]) -> f64 {
    let mut spread = 0.0;
    for row in rows {
        let scaled = || row.iter().map(|&(j, log)| log - logs[j]);
        let floor = scaled().fold(f64::NEG_INFINITY, f64::max) - DEEPEST_ENTRY;
        let mean = scaled().map(|log| log.max(floor)).sum::<f64>() / row.len() as f64;
        for (&(j, _), log) in row.iter().zip(scaled()) {
            excesses[j] += log.max(floor) - mean;
            spread += (log - mean).abs();
        }
    }
    spread
}

/// log₂|value| to within 0.09, read off the bits of a normal number.
fn rough_log2(value: f64) -> f64 {
    let one = 1f64.to_bits() as i64;
    (value.abs().to_bits() as i64 - one) as f64 * f64::EPSILON
}
