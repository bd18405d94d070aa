//! The two nearest centres of many points.
//!
//! A matrix product would write every distance to memory and read it back, which with few columns
//! takes as long as the arithmetic. Here they never leave the registers.

use pulp::Simd;

use crate::Matrix;
use crate::kernel::vector::dot;

/// 3 vectors of points by 4 centres, with their inputs, fill the sixteen registers of AVX2.
const POINT_VECTORS: usize = 3;
const GROUP_CENTRES: usize = 4;

/// Centres in groups, laid out to score a point x by ‖c‖² − 2x·c.
pub struct Scorer {
    /// For each group: its squared norms, and then each column's values times −2.
    groups: Vec<[f64; GROUP_CENTRES]>,
}

/// A point's nearest centre, and its squared distances to that one and to the next.
pub struct Nearest {
    pub centre: usize,
    pub squared: [f64; 2],
}

impl Scorer {
    pub fn new(centres: &Matrix) -> Self {
        let depth = 1 + centres.columns();
        let mut groups = vec![[0.0; GROUP_CENTRES]; centres.rows().div_ceil(GROUP_CENTRES) * depth];
        // The places that no centre takes are infinitely far away.
        groups.iter_mut().step_by(depth).for_each(|norms| norms.fill(f64::INFINITY));
        for (index, centre) in centres.iter_rows().enumerate() {
            let (group, place) =
                (&mut groups[index / GROUP_CENTRES * depth..], index % GROUP_CENTRES);
            group[0][place] = dot(centre, centre);
            group[1..].iter_mut().zip(centre).for_each(|(cell, value)| cell[place] = -2.0 * value);
        }
        Self { groups }
    }

    /// Searches for the given rows of `points`.
    pub fn search(&self, points: &Matrix, rows: &[usize]) -> Vec<Nearest> {
        pulp::Arch::new().dispatch(Search { groups: &self.groups, points, rows })
    }
}

struct Search<'a> {
    groups: &'a [[f64; GROUP_CENTRES]],
    points: &'a Matrix,
    rows: &'a [usize],
}

impl pulp::WithSimd for Search<'_> {
    type Output = Vec<Nearest>;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> Vec<Nearest> {
        let batch_rows = POINT_VECTORS * S::F64_LANES;
        let mut batch = vec![[simd.splat_f64s(0.0); POINT_VECTORS]; self.points.columns()];
        let mut found = Vec::with_capacity(self.rows.len());
        for rows in self.rows.chunks(batch_rows) {
            let cells: &mut [f64] = pulp::bytemuck::cast_slice_mut(batch.as_flattened_mut());
            for (lane, &row) in rows.iter().enumerate() {
                for (column, &value) in cells.chunks_exact_mut(batch_rows).zip(&self.points[row]) {
                    column[lane] = value;
                }
            }
            let results = search_batch(simd, self.groups, &batch);
            let results: &[f64] = pulp::bytemuck::cast_slice(results.as_flattened());
            for lane in 0..rows.len() {
                let result = |part: usize| results[part * batch_rows + lane];
                found.push(Nearest { centre: result(0) as usize, squared: [result(1), result(2)] });
            }
        }
        found
    }
}

/// Takes a batch of points column by column. Returns their nearest centres, then the least squared
/// distances, then the next.
#[inline(always)]
fn search_batch<S: Simd>(
    simd: S,
    groups: &[[f64; GROUP_CENTRES]],
    batch: &[[S::f64s; POINT_VECTORS]],
) -> [[S::f64s; POINT_VECTORS]; 3] {
    let zeros = [simd.splat_f64s(0.0); POINT_VECTORS];
    let mut nearest = zeros;
    let mut least = [simd.splat_f64s(f64::INFINITY); POINT_VECTORS];
    let mut next = least;
    let mut centre = simd.splat_f64s(0.0);
    for group in groups.chunks_exact(1 + batch.len()) {
        let mut scores = [zeros; GROUP_CENTRES];
        for (scores, &norm) in scores.iter_mut().zip(&group[0]) {
            *scores = [simd.splat_f64s(norm); POINT_VECTORS];
        }
        for (points, centres) in batch.iter().zip(&group[1..]) {
            for (scores, &centre) in scores.iter_mut().zip(centres) {
                for (score, &point) in scores.iter_mut().zip(points) {
                    *score = simd.mul_add_e_f64s(point, simd.splat_f64s(centre), *score);
                }
            }
        }
        for scores in scores {
            for (vector, score) in scores.into_iter().enumerate() {
                let is_nearer = simd.less_than_f64s(score, least[vector]);
                nearest[vector] = simd.select_f64s(is_nearer, centre, nearest[vector]);
                next[vector] = simd.min_f64s(next[vector], simd.max_f64s(score, least[vector]));
                least[vector] = simd.min_f64s(score, least[vector]);
            }
            centre = simd.add_f64s(centre, simd.splat_f64s(1.0));
        }
    }
    let mut norms = zeros;
    for points in batch {
        for (norm, &point) in norms.iter_mut().zip(points) {
            *norm = simd.mul_add_e_f64s(point, point, *norm);
        }
    }
    for squared in [&mut least, &mut next] {
        for (squared, norm) in squared.iter_mut().zip(norms) {
            *squared = simd.max_f64s(simd.add_f64s(*squared, norm), zeros[0]);
        }
    }
    [nearest, least, next]
}
