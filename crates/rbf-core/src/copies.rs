//! Rows that were copied, by oversampling or a doubled export, rather than observed again.
//!
//! Copies pass for fresh evidence and make a model overfit. They give themselves away by agreeing:
//! real repeats of the same inputs often differ in their target, and copies never do.

use rayon::prelude::*;

use crate::MatrixView;

/// Repeats are copies if they differ in target less than this share as often as unrelated rows.
const COPY_DISAGREEMENT: f64 = 0.25;
/// With more rows than this for each distinct one, the inputs simply have few possible values.
const MAX_COPIES: f64 = 20.0;
/// A row repeated over this many times as often as is usual in its class is a common case, such as
/// a row of zeros. Uncapped, one such row would discount the whole table.
const USUAL_COPIES_SPAN: f64 = 2.0;
/// Enough rows to judge by. A sample by fingerprint keeps each row with all its repeats.
const SAMPLE_ROWS: usize = 1 << 15;
/// Rows whose cache lines stay loaded while their columns are read in turn.
const TILE_ROWS: usize = 256;
/// Fewer tiles than this are not worth handing to another thread.
const TILES_PER_TASK: usize = 16;

/// What decides whether a row is a copy of another.
#[derive(Clone, Copy, Debug)]
pub struct RowIdentity {
    /// The fingerprint of its inputs, from [`row_fingerprints`].
    pub inputs: u64,
    /// Its class number, or the bits of its numeric target.
    pub target: u64,
    /// Its class number, or 0 if there are no classes: oversampling copies classes unequally.
    pub class: usize,
    /// Its weight.
    pub weight: f64,
}

/// A hash of each of the given rows. Equal rows, gaps included, get equal hashes.
///
/// # Panics
/// Like indexing, if a row is out of range.
pub fn row_fingerprints(x: MatrixView<'_>, rows: &[usize]) -> Vec<u64> {
    let mut fingerprints = vec![0; rows.len()];
    let tiles = fingerprints.par_chunks_mut(TILE_ROWS).zip(rows.par_chunks(TILE_ROWS));
    tiles.with_min_len(TILES_PER_TASK).for_each(|(fingerprints, rows)| {
        let mut values = [0.0; TILE_ROWS];
        for column in 0..x.columns() {
            x.gather(column, rows.iter().copied(), &mut values);
            for (fingerprint, value) in fingerprints.iter_mut().zip(&values) {
                // Adding zero turns -0 into 0.
                let bits = if value.is_nan() { u64::MAX } else { (value + 0.0).to_bits() };
                *fingerprint = scramble(*fingerprint ^ bits);
            }
        }
    });
    fingerprints
}

/// Folds a 128-bit product, so that every input bit reaches every output bit.
fn scramble(bits: u64) -> u64 {
    const GOLDEN_RATIO: u64 = 0x9e37_79b9_7f4a_7c15;
    let product = u128::from(bits ^ GOLDEN_RATIO.rotate_left(32)) * u128::from(GOLDEN_RATIO);
    (product >> 64) as u64 ^ product as u64
}

/// The factor, at most 1, by which to multiply all weights so that copies add no evidence.
/// It is ⅓ for a table whose every row appears three times, and 1 if repeats look real.
pub fn copy_discount(rows: impl ExactSizeIterator<Item = RowIdentity>) -> f64 {
    let cutoff = u64::MAX / rows.len().div_ceil(SAMPLE_ROWS).max(1) as u64;
    let mut rows: Vec<RowIdentity> = rows.filter(|row| row.inputs <= cutoff).collect();
    rows.sort_unstable_by_key(|row| (row.inputs, row.target));
    if !repeats_are_copies(&rows) {
        return 1.0;
    }

    let mut originals: Vec<&[RowIdentity]> =
        rows.chunk_by(|a, b| (a.inputs, a.target) == (b.inputs, b.target)).collect();
    originals.sort_by_key(|copies| (copies[0].class, copies.len()));
    let (mut apart, mut merged) = (0.0, 0.0);
    for class in originals.chunk_by(|a, b| a[0].class == b[0].class) {
        let most_copies = USUAL_COPIES_SPAN * class[class.len() / 2].len() as f64;
        for copies in class {
            let count = (copies.len() as f64).min(most_copies);
            let weight = copies.iter().map(|row| row.weight).sum::<f64>() / copies.len() as f64;
            apart += count * weight * weight;
            merged += (count * weight).powi(2);
        }
    }
    apart / merged
}

/// Takes rows sorted by inputs, then target.
fn repeats_are_copies(rows: &[RowIdentity]) -> bool {
    let (mut distinct, mut repeated, mut disagreeing) = (0.0, 0.0, 0.0);
    for repeats in rows.chunk_by(|a, b| a.inputs == b.inputs) {
        distinct += 1.0;
        repeated += f64::from(repeats.len() > 1);
        disagreeing += f64::from(repeats[0].target != repeats[repeats.len() - 1].target);
    }
    repeated > 0.0
        && rows.len() as f64 <= MAX_COPIES * distinct
        && disagreeing < COPY_DISAGREEMENT * repeated * chance_of_disagreement(rows)
}

/// How often two rows drawn at random differ in their target.
fn chance_of_disagreement(rows: &[RowIdentity]) -> f64 {
    let mut targets: Vec<u64> = rows.iter().map(|row| row.target).collect();
    targets.sort_unstable();
    let shares = targets.chunk_by(|a, b| a == b).map(|same| same.len() as f64 / rows.len() as f64);
    1.0 - shares.map(|share| share * share).sum::<f64>()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The discount of rows given as (input, class, times repeated).
    fn discount(rows: impl Iterator<Item = (u64, usize, usize)>) -> f64 {
        let copies = rows.flat_map(|(input, class, times)| {
            let row =
                RowIdentity { inputs: scramble(input), target: class as u64, class, weight: 1.0 };
            std::iter::repeat_n(row, times)
        });
        copy_discount(copies.collect::<Vec<_>>().into_iter())
    }

    #[test]
    fn a_tripled_table_counts_once_at_any_size() {
        for rows in [100, 50_000] {
            assert_eq!(discount((0..rows).map(|row| (row, row as usize % 2, 3))), 1.0 / 3.0);
        }
    }

    #[test]
    fn an_oversampled_class_counts_as_its_relative_weights_would() {
        let rows = (0..100).map(|row| if row < 10 { (row, 1, 9) } else { (row, 0, 1) });
        assert_eq!(discount(rows), (90.0 + 90.0) / (90.0 + 810.0));
    }

    #[test]
    fn repeats_that_disagree_count_in_full() {
        assert_eq!(discount((0..200).map(|row| (row / 2, row as usize % 2, 3))), 1.0);
    }

    #[test]
    fn one_very_common_row_does_not_discount_the_rest() {
        let rows = (0..500).map(|row| (row, row as usize % 2, if row == 0 { 2000 } else { 1 }));
        assert!(discount(rows) > 0.99);
    }

    #[test]
    fn fingerprints_match_exactly_the_equal_rows() {
        let x = [[0.0, f64::NAN], [-0.0, -f64::NAN], [f64::NAN, 0.0], [1.0, 2.0], [2.0, 1.0]];
        let mut fingerprints = row_fingerprints((&x).into(), &[0, 1, 2, 3, 4]);
        assert_eq!(fingerprints[0], fingerprints[1]);
        fingerprints.sort_unstable();
        fingerprints.dedup();
        assert_eq!(fingerprints.len(), 4);
    }
}
