//! The nearest centre of many points.
//!
//! A matrix product would write every distance to memory and read it back, which with few columns
//! takes as long as the arithmetic. Here they never leave the registers. They are taken in single
//! precision, at twice the speed, and again in double for a point where rounding could matter.

use pulp::Simd;
use pulp::bytemuck::{cast_slice, cast_slice_mut};

use crate::Matrix;
use crate::kernel::vector::{dot, squared_distance};

/// 3 vectors of points by 4 centres, with their inputs, fill the sixteen registers of AVX2.
const POINT_VECTORS: usize = 3;
const GROUP_CENTRES: usize = 4;
/// Single precision holds the squared norms of centres with no value larger than this.
const LARGEST: f64 = 1e15;
/// Squared distances below this may have lost digits to underflow.
const UNDERFLOW: f32 = 1e-30;

/// Centres in groups, laid out to score a point x by ‖c‖² − 2x·c.
pub struct Scorer<'a> {
    centres: &'a Matrix,
    /// For each group: its squared norms, and then each column's values times −2.
    groups: Vec<[f32; GROUP_CENTRES]>,
}

/// A point's nearest centre, and how much nearer it is than any other, at least.
#[derive(Clone, Copy, Default)]
pub struct Assignment {
    pub label: usize,
    pub margin: f64,
}

impl<'a> Scorer<'a> {
    pub fn new(centres: &'a Matrix) -> Self {
        let depth = 1 + centres.columns();
        let mut groups = vec![[0.0; GROUP_CENTRES]; centres.rows().div_ceil(GROUP_CENTRES) * depth];
        // The places that no centre takes are infinitely far away.
        groups.iter_mut().step_by(depth).for_each(|norms| norms.fill(f32::INFINITY));
        for (index, centre) in centres.iter_rows().enumerate() {
            let (group, place) =
                (&mut groups[index / GROUP_CENTRES * depth..], index % GROUP_CENTRES);
            group[0][place] = dot(centre, centre) as f32;
            group[1..]
                .iter_mut()
                .zip(centre)
                .for_each(|(cell, value)| cell[place] = (-2.0 * value) as f32);
        }
        Self { centres, groups }
    }

    /// Assigns the given rows of `points`. `assignments` starts at row `first`.
    pub fn assign(
        &self,
        points: &Matrix,
        rows: &[usize],
        first: usize,
        assignments: &mut [Assignment],
    ) {
        pulp::Arch::new().dispatch(Search { scorer: self, points, rows, first, assignments });
    }

    #[inline(always)]
    fn assign_exactly(&self, point: &[f64]) -> Assignment {
        let (mut label, mut least, mut next) = (0, f64::INFINITY, f64::INFINITY);
        for (index, centre) in self.centres.iter_rows().enumerate() {
            let squared = squared_distance(point, centre);
            next = next.min(squared.max(least));
            if squared < least {
                (label, least) = (index, squared);
            }
        }
        Assignment { label, margin: next.sqrt() - least.sqrt() }
    }
}

struct Search<'a> {
    scorer: &'a Scorer<'a>,
    points: &'a Matrix,
    rows: &'a [usize],
    first: usize,
    assignments: &'a mut [Assignment],
}

impl pulp::WithSimd for Search<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let Self { scorer, points, rows, first, assignments } = self;
        let batch_rows = POINT_VECTORS * S::F32_LANES;
        let mut batch = vec![[simd.splat_f32s(0.0); POINT_VECTORS]; points.columns()];
        let in_range = scorer.centres.rows() <= 1 << f32::MANTISSA_DIGITS
            && scorer.centres.as_row_major().iter().all(|value| value.abs() < LARGEST);
        for rows in rows.chunks(batch_rows) {
            for (lane, &row) in rows.iter().enumerate() {
                for (column, &value) in batch.iter_mut().zip(&points[row]) {
                    cast_slice_mut(column)[lane] = value as f32;
                }
            }
            let [labels, margins] = search_batch(simd, &scorer.groups, &batch);
            let found = cast_slice::<_, f32>(&labels).iter().zip(cast_slice::<_, f32>(&margins));
            for (&row, (&label, &margin)) in rows.iter().zip(found) {
                assignments[row - first] = if in_range && margin > 0.0 {
                    Assignment { label: label as u32 as usize, margin: margin.into() }
                } else {
                    scorer.assign_exactly(&points[row])
                };
            }
        }
    }
}

/// Takes a batch of points column by column. Returns their nearest centres, and the margins that
/// rounding cannot have made. Only a positive one makes the centre certain.
#[inline(always)]
fn search_batch<S: Simd>(
    simd: S,
    groups: &[[f32; GROUP_CENTRES]],
    batch: &[[S::f32s; POINT_VECTORS]],
) -> [[S::f32s; POINT_VECTORS]; 2] {
    let zeros = [simd.splat_f32s(0.0); POINT_VECTORS];
    let mut nearest = zeros;
    let mut least = [simd.splat_f32s(f32::INFINITY); POINT_VECTORS];
    let mut next = least;
    let mut centre = simd.splat_f32s(0.0);
    for group in groups.chunks_exact(1 + batch.len()) {
        let mut scores = [zeros; GROUP_CENTRES];
        for (scores, &norm) in scores.iter_mut().zip(&group[0]) {
            *scores = [simd.splat_f32s(norm); POINT_VECTORS];
        }
        for (points, centres) in batch.iter().zip(&group[1..]) {
            for (scores, &centre) in scores.iter_mut().zip(centres) {
                for (score, &point) in scores.iter_mut().zip(points) {
                    *score = simd.mul_add_e_f32s(point, simd.splat_f32s(centre), *score);
                }
            }
        }
        for scores in scores {
            for (vector, score) in scores.into_iter().enumerate() {
                let is_nearer = simd.less_than_f32s(score, least[vector]);
                nearest[vector] = simd.select_f32s(is_nearer, centre, nearest[vector]);
                next[vector] = simd.min_f32s(next[vector], simd.max_f32s(score, least[vector]));
                least[vector] = simd.min_f32s(score, least[vector]);
            }
            centre = simd.add_f32s(centre, simd.splat_f32s(1.0));
        }
    }
    let mut norms = zeros;
    for points in batch {
        for (norm, &point) in norms.iter_mut().zip(points) {
            *norm = simd.mul_add_e_f32s(point, point, *norm);
        }
    }
    // A score's rounding is within (columns + 3)·ε/2 of (‖x‖ + ‖c‖)², which is at most
    // 8‖x‖² + 2‖x − c‖². An infinite `next`, as of a lone centre, gives NaN and so no certainty.
    let rounding = (batch.len() + 3) as f32 * f32::EPSILON;
    let mut margins = zeros;
    for (vector, margin) in margins.iter_mut().enumerate() {
        let [near, far] = [
            simd.add_f32s(least[vector], norms[vector]),
            simd.add_f32s(next[vector], norms[vector]),
        ];
        let size = simd.mul_add_e_f32s(norms[vector], simd.splat_f32s(4.0), simd.abs_f32s(far));
        let error =
            simd.mul_add_e_f32s(size, simd.splat_f32s(rounding), simd.splat_f32s(UNDERFLOW));
        let (near, far) = (simd.add_f32s(near, error), simd.sub_f32s(far, error));
        *margin = simd.sub_f32s(simd.sqrt_f32s(far), simd.sqrt_f32s(near));
    }
    [nearest, margins]
}
