//! Seeded folds for cross-validation.
//!
//! ```
//! use rbf_core::folds;
//!
//! let classes = [0, 0, 0, 0, 1, 1];
//! let fold_of_row = folds::stratified(&classes, None, 2, 0)?;
//! assert_ne!(fold_of_row[4], fold_of_row[5]);
//! # Ok::<(), rbf_core::Error>(())
//! ```

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rand::SeedableRng;
use rand::rngs::ChaCha8Rng;
use rand::seq::SliceRandom;
use rayon::prelude::*;

use crate::{Error, MatrixView, Result, row_fingerprints};

/// Deciles balance a numeric target well, and leave the seed something to choose.
const NUMERIC_STRATA: usize = 10;
/// Enough targets to place the deciles by.
const STRATA_SAMPLE: usize = 1 << 14;
/// Inputs seen more often than this, with differing targets, are a common case and not copies.
const MAX_DISAGREEING_COPIES: usize = 20;

/// The fold, from 0 to `count - 1`, of each row. Every stratum, such as a class, is spread as
/// evenly as it can be, and no fold is empty.
///
/// Rows with the same entry in `groups` stay together. That entry is a row, whose stratum stands
/// for the group's.
pub fn stratified(
    strata: &[usize],
    groups: Option<&[usize]>,
    count: usize,
    seed: u64,
) -> Result<Vec<usize>> {
    let rows = strata.len();
    Error::check_length("groups", rows, groups.map_or(rows, <[_]>::len))?;
    let group_of = |row| groups.map_or(row, |groups| groups[row]);
    let mut group_sizes = vec![0; rows];
    for group in (0..rows).map(group_of) {
        let no_row = || Error::Setting { name: "groups", problem: format!("{group} is not a row") };
        *group_sizes.get_mut(group).ok_or_else(no_row)? += 1;
    }
    let group = |row: usize| Group { row, stratum: strata[row], size: group_sizes[row] };
    let mut groups: Vec<Group> = (0..rows).map(group).filter(|group| group.size > 0).collect();
    if !(2..=groups.len()).contains(&count) {
        let problem = format!("{count} is not between 2 and the {} distinct rows", groups.len());
        return Err(Error::Setting { name: "folds", problem });
    }
    groups.shuffle(&mut ChaCha8Rng::seed_from_u64(seed));
    // Large groups go first, so that small ones can even out the folds after them.
    groups.sort_by_key(|group| (group.stratum, Reverse(group.size)));

    let mut fold_of_group = vec![0; rows];
    let mut sizes = vec![0; count];
    for stratum in groups.chunk_by(|a, b| a.stratum == b.stratum) {
        let mut emptiest: BinaryHeap<_> =
            (0..count).map(|fold| Reverse((0, sizes[fold], fold))).collect();
        for group in stratum {
            let mut next = emptiest.peek_mut().expect("there are at least two folds");
            let Reverse((in_stratum, _, fold)) = *next;
            fold_of_group[group.row] = fold;
            sizes[fold] += group.size;
            *next = Reverse((in_stratum + group.size, sizes[fold], fold));
        }
    }
    Ok((0..rows).map(|row| fold_of_group[group_of(row)]).collect())
}

struct Group {
    row: usize,
    stratum: usize,
    size: usize,
}

/// Strata for a numeric target: each value's decile.
pub fn numeric_strata(targets: &[f64]) -> Vec<usize> {
    let step = targets.len().div_ceil(STRATA_SAMPLE).max(1);
    let mut sample: Vec<f64> = targets.iter().copied().step_by(step).collect();
    sample.sort_unstable_by(f64::total_cmp);
    let cuts: Vec<f64> = (1..NUMERIC_STRATA)
        .filter_map(|decile| sample.get(decile * sample.len() / NUMERIC_STRATA).copied())
        .collect();
    targets.iter().map(|target| cuts.iter().filter(|&cut| cut <= target).count()).collect()
}

/// Groups that keep each row with its copies, so that no model is tested on a row it was fitted
/// to. A row's group is the first row with the same inputs.
pub fn copy_groups(x: MatrixView<'_>, strata: &[usize]) -> Result<Vec<usize>> {
    Error::check_length("strata", x.rows(), strata.len())?;
    let mut groups: Vec<usize> = (0..x.rows()).collect();
    let mut rows: Vec<(u64, usize)> = row_fingerprints(x, &groups).into_iter().zip(0..).collect();
    rows.par_sort_unstable();
    for repeats in rows.chunk_by(|a, b| a.0 == b.0) {
        let first = repeats[0].1;
        let agree = || repeats.iter().all(|&(_, row)| strata[row] == strata[first]);
        if repeats.len() <= MAX_DISAGREEING_COPIES || agree() {
            repeats.iter().for_each(|&(_, row)| groups[row] = first);
        }
    }
    Ok(groups)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(0), ..Default::default() })]

        #[test]
        fn folds_differ_by_at_most_one_row_in_all_and_of_each_stratum(
            strata in prop::collection::vec(0..4_usize, 7..60),
            count in 2..=7_usize,
            seed: u64,
        ) {
            let folds = stratified(&strata, None, count, seed).unwrap();
            for only in [None, Some(0), Some(1), Some(2), Some(3)] {
                let mut sizes = vec![0; count];
                for (&fold, &stratum) in folds.iter().zip(&strata) {
                    sizes[fold] += usize::from(only.is_none_or(|only| only == stratum));
                }
                prop_assert!(sizes.iter().max().unwrap() - sizes.iter().min().unwrap() <= 1);
            }
        }

        #[test]
        fn copies_share_a_fold_and_no_fold_is_empty(
            copies in prop::collection::vec(1..40_usize, 3..20),
            seed: u64,
        ) {
            let originals: Vec<usize> =
                (0..copies.len()).flat_map(|row| vec![row; copies[row]]).collect();
            let x: Vec<[f64; 2]> = originals.iter().map(|&row| [row as f64, f64::NAN]).collect();
            let strata: Vec<usize> = originals.iter().map(|row| row % 2).collect();
            let groups = copy_groups((&x).into(), &strata).unwrap();
            let folds = stratified(&strata, Some(&groups), 3, seed).unwrap();
            for row in 1..folds.len() {
                prop_assert!(originals[row] != originals[row - 1] || folds[row] == folds[row - 1]);
            }
            prop_assert!((0..3).all(|fold| folds.contains(&fold)));
        }
    }

    #[test]
    fn the_seed_alone_decides() {
        let folds = |seed| stratified(&[0; 50], None, 5, seed).unwrap();
        assert_eq!(folds(1), folds(1));
        assert_ne!(folds(1), folds(2));
    }

    #[test]
    fn a_common_case_with_differing_targets_is_split() {
        let strata: Vec<usize> = (0..30).map(|row| row % 2).collect();
        let groups = copy_groups((&[[1.0]; 30]).into(), &strata).unwrap();
        assert!(groups.into_iter().eq(0..30));
    }

    #[test]
    fn numeric_strata_are_deciles() {
        let targets: Vec<f64> = (0..100).rev().map(f64::from).collect();
        assert!(numeric_strata(&targets).into_iter().eq((0..100).rev().map(|rank| rank / 10)));
    }

    #[test]
    fn impossible_counts_are_errors() {
        for count in [0, 1, 3] {
            let folds = stratified(&[0, 0, 1], Some(&[0, 0, 2]), count, 0);
            assert!(matches!(folds, Err(Error::Setting { name: "folds", .. })));
        }
    }
}
