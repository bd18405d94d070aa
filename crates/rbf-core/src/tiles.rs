//! Tables that are made a few rows at a time, and the passes that walk over them.

use std::ops::Range;

use rayon::prelude::*;

use crate::{Classes, Matrix, Result};

/// Enough rows for matrix products at full speed, and few enough to stay in cache.
pub(crate) const TILE_ROWS: usize = 192;

/// A table whose rows are made when asked for, so that it never has to exist as a whole.
///
/// A [`MatrixView`](crate::MatrixView) is one, and so are [`Classes`], as one-hot rows. Implement
/// it to put a kernel of your own under a [`Ridge`](crate::ridge::Ridge).
pub trait Tiles: Sync {
    /// The numbers of rows and of columns.
    fn shape(&self) -> (usize, usize);

    /// Writes the given rows into `tile`, one after another. They fill it exactly.
    fn fill(&self, rows: &[usize], tile: &mut [f64]);
}

impl Tiles for Classes<'_> {
    fn shape(&self) -> (usize, usize) {
        (self.labels().len(), self.count())
    }

    fn fill(&self, rows: &[usize], tile: &mut [f64]) {
        tile.fill(0.0);
        for (position, &row) in rows.iter().enumerate() {
            tile[position * self.count() + self.labels()[row]] = 1.0;
        }
    }
}

/// A copy of the given rows.
pub(crate) fn take_rows(table: &dyn Tiles, rows: impl IntoIterator<Item = usize>) -> Matrix {
    let rows: Vec<usize> = rows.into_iter().collect();
    let mut tile = Matrix::zeros(rows.len(), table.shape().1);
    table.fill(&rows, tile.values_mut());
    tile
}

/// Hands each tile of `out`, which has `columns` columns, to `fill` with the rows that it covers.
pub(crate) fn fill_by_tiles(
    out: &mut [f64],
    columns: usize,
    fill: &(dyn Fn(Range<usize>, &mut [f64]) + Sync),
) {
    // One tile is done at once, without waking a thread.
    if (1..=TILE_ROWS * columns).contains(&out.len()) {
        return fill(0..out.len() / columns, out);
    }
    out.par_chunks_mut(TILE_ROWS * columns).enumerate().for_each(|(index, tile)| {
        let first = index * TILE_ROWS;
        fill(first..first + tile.len() / columns, tile);
    });
}

/// The rows of one task in a pass over `rows` rows. It must not depend on the number of threads,
/// because it fixes the order in which sums are rounded.
pub(crate) fn block_rows(rows: usize) -> usize {
    /// Enough to share out evenly among the cores of a large machine.
    const BLOCKS: usize = 64;
    /// Fewer would not repay merging a block's totals; more would delay a cancellation.
    const TILES: (usize, usize) = (3, 64);
    rows.div_ceil(BLOCKS * TILE_ROWS).clamp(TILES.0, TILES.1) * TILE_ROWS
}

/// Takes each block's totals in parallel and merges them in order, with the share of rows done.
/// It holds one block's totals for each thread.
pub(crate) fn sum_blocks<Row: Sync, Totals: Send>(
    rows: &[Row],
    totals: impl Fn(&[Row]) -> Totals + Sync,
    mut merge: impl FnMut(Totals, f64) -> Result<()>,
) -> Result<()> {
    let block_rows = block_rows(rows.len());
    let mut done = 0;
    for wave in rows.chunks(block_rows * rayon::current_num_threads()) {
        done += wave.len();
        for block in wave.par_chunks(block_rows).map(&totals).collect::<Vec<_>>() {
            merge(block, done as f64 / rows.len() as f64)?;
        }
    }
    Ok(())
}
