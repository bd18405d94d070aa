//! The training table as bytes, in blocks of rows.

use rayon::prelude::*;
use rbf_core::MatrixView;

use super::plane::Plane;

/// Rows that are worked on together. Their scores and residuals stay in the first-level cache,
/// and they are many enough to repay loading each plane's table.
pub const BLOCK_ROWS: usize = 2048;
/// Rows for work that touches many columns or units at once, and must keep them all in cache.
pub const TILE_ROWS: usize = 256;

pub struct Binned {
    pub blocks: Vec<BinnedBlock>,
    pub planes: usize,
}

/// Up to `BLOCK_ROWS` rows, one plane after another.
pub struct BinnedBlock {
    rows: usize,
    bins: Vec<u8>,
}

impl Binned {
    pub fn new(x: MatrixView<'_>, rows: &[usize], planes: &[Plane]) -> Self {
        let blocks = rows.par_chunks(BLOCK_ROWS).map(|rows| BinnedBlock::new(x, rows, planes));
        Self { blocks: blocks.collect(), planes: planes.len() }
    }

    #[inline(always)]
    pub fn bin(&self, plane: usize, row: usize) -> u8 {
        let block = &self.blocks[row / BLOCK_ROWS];
        block.bins[plane * block.rows + row % BLOCK_ROWS]
    }
}

impl BinnedBlock {
    fn new(x: MatrixView<'_>, rows: &[usize], planes: &[Plane]) -> Self {
        let mut bins = vec![0; rows.len() * planes.len()];
        let mut buffer = [0.0; TILE_ROWS];
        for (tile, start) in rows.chunks(TILE_ROWS).zip((0..).step_by(TILE_ROWS)) {
            for (plane, bins) in planes.iter().zip(bins.chunks_exact_mut(rows.len())) {
                let values = &mut buffer[..tile.len()];
                x.gather(plane.column, tile.iter().copied(), values);
                plane.assign(values, &mut bins[start..][..tile.len()]);
            }
        }
        Self { rows: rows.len(), bins }
    }

    #[inline(always)]
    pub fn plane(&self, plane: usize) -> &[u8] {
        &self.bins[plane * self.rows..][..self.rows]
    }
}
