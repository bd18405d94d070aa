//! Dot products of every column in one list with every column in another.
//!
//! Units come and go between calls, so each keeps its own column. A matrix library would need them
//! copied side by side first, which at these sizes costs as much as the products.

use faer::Mat;
use pulp::Simd;
use rayon::prelude::*;

/// Columns are padded with zeros to a multiple of this: the widest vector.
pub const PADDING: usize = 16;
/// A tile of 3 × 4 sums, with its inputs, fills the sixteen registers of AVX2.
const LEFT_TILE: usize = 3;
const RIGHT_TILE: usize = 4;
/// Rows summed in single precision. A tile's share of them stays in the first-level cache.
const STRETCH_ROWS: usize = 1024;
/// The left columns of one task, whose stretch stays in the second-level cache.
const PANEL_COLUMNS: usize = 8 * LEFT_TILE;
/// Enough multiplications to repay handing them to another thread.
const TASK_PRODUCTS: usize = 1 << 20;

/// The matrix of leftᵢ·rightⱼ.
pub fn products(left: &[&[f32]], right: &[&[f32]]) -> Mat<f64> {
    products_below(left, right, right.len())
}

/// The matrix of leftᵢ·rightⱼ for j ≤ i. The other entries mean nothing.
pub fn lower_products(left: &[&[f32]], right: &[&[f32]]) -> Mat<f64> {
    products_below(left, right, 0)
}

fn products_below(left: &[&[f32]], right: &[&[f32]], diagonal: usize) -> Mat<f64> {
    let mut sums = vec![0.0; left.len() * right.len()];
    if !sums.is_empty() {
        let panel_products = PANEL_COLUMNS * right.len() * right[0].len().max(1);
        sums.par_chunks_mut(PANEL_COLUMNS * right.len())
            .zip(left.par_chunks(PANEL_COLUMNS))
            .enumerate()
            .with_min_len(TASK_PRODUCTS / panel_products)
            .with_max_len(1)
            .for_each(|(panel, (sums, left))| {
                let diagonal = diagonal + panel * PANEL_COLUMNS;
                pulp::Arch::new().dispatch(Panel { left, right, diagonal, sums });
            });
    }
    Mat::from_fn(left.len(), right.len(), |i, j| sums[i * right.len() + j])
}

struct Panel<'a> {
    left: &'a [&'a [f32]],
    right: &'a [&'a [f32]],
    diagonal: usize,
    sums: &'a mut [f64],
}

impl pulp::WithSimd for Panel<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let Self { left, right, diagonal, sums } = self;
        let rows = left[0].len();
        for start in (0..rows).step_by(STRETCH_ROWS) {
            let stretch = start..rows.min(start + STRETCH_ROWS);
            for j in (0..right.len()).step_by(RIGHT_TILE) {
                let right_tile = tile::<S, RIGHT_TILE>(&right[j..], stretch.clone());
                for i in (0..left.len()).step_by(LEFT_TILE) {
                    if j >= i + LEFT_TILE + diagonal {
                        continue;
                    }
                    let left_tile = tile::<S, LEFT_TILE>(&left[i..], stretch.clone());
                    let products = multiply(simd, left_tile, right_tile);
                    for (row, products) in (i..left.len()).zip(products) {
                        let sums = &mut sums[row * right.len()..][j..right.len()];
                        for (sum, product) in sums.iter_mut().zip(products) {
                            *sum += f64::from(product);
                        }
                    }
                }
            }
        }
    }
}

/// The first columns as vectors. Where they run out, the last is repeated.
#[inline(always)]
fn tile<'a, S: Simd, const COLUMNS: usize>(
    columns: &[&'a [f32]],
    rows: std::ops::Range<usize>,
) -> [&'a [S::f32s]; COLUMNS] {
    let mut tile = [&[][..]; COLUMNS];
    for (index, vectors) in tile.iter_mut().enumerate() {
        *vectors = S::as_simd_f32s(&columns[index.min(columns.len() - 1)][rows.clone()]).0;
    }
    tile
}

#[inline(always)]
fn multiply<S: Simd>(
    simd: S,
    left: [&[S::f32s]; LEFT_TILE],
    right: [&[S::f32s]; RIGHT_TILE],
) -> [[f32; RIGHT_TILE]; LEFT_TILE] {
    let length = left[0].len();
    assert!(left.iter().chain(&right).all(|column| column.len() == length));
    let mut sums = [[simd.splat_f32s(0.0); RIGHT_TILE]; LEFT_TILE];
    for position in 0..length {
        for j in 0..RIGHT_TILE {
            for i in 0..LEFT_TILE {
                sums[i][j] = simd.mul_add_e_f32s(left[i][position], right[j][position], sums[i][j]);
            }
        }
    }
    let mut totals = [[0.0; RIGHT_TILE]; LEFT_TILE];
    for (total, sum) in totals.as_flattened_mut().iter_mut().zip(sums.as_flattened()) {
        *total = simd.reduce_sum_f32s(*sum);
    }
    totals
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn products_equal_the_plain_sums() {
        let rows = STRETCH_ROWS + 3 * PADDING;
        let column = |seed: usize| (0..rows).map(|row| ((row * seed + seed) % 7) as f32).collect();
        let columns: Vec<Vec<f32>> = (0..PANEL_COLUMNS + 5).map(column).collect();
        let left: Vec<&[f32]> = columns.iter().map(Vec::as_slice).collect();
        let right = &left[2..];
        let (full, lower) = (products(&left, right), lower_products(&left, right));
        for (i, left) in left.iter().enumerate() {
            for (j, right) in right.iter().enumerate() {
                let expected: f32 = left.iter().zip(*right).map(|(a, b)| a * b).sum();
                assert_eq!(full[(i, j)], f64::from(expected));
                assert!(j > i || lower[(i, j)] == f64::from(expected));
            }
        }
    }
}
