//! A plane is one byte per row, taken from one column. A numeric column has one plane; a
//! categorical column has one for each 254 of its categories.

use rbf_core::levels::{Level, Levels};

/// The number of bins that a byte can name.
pub const BINS: usize = 256;
/// Bin 0 is for gaps.
pub const GAP_BIN: usize = 0;
/// Bin 1 of a categorical plane is for the categories of the column's other planes.
pub const CATEGORIES_PER_PLANE: usize = BINS - 2;
/// The bins left beside those for gaps and for wild values on either side.
const TAME_BINS: usize = BINS - 3;
/// Bins are spaced by a blend of rank and value, so that a long thin tail gets some too.
const RANK_SHARE: f64 = 0.75;
/// Binary searches that run side by side, to hide the latency of each.
const SEARCH_LANES: usize = 8;

/// A function of a plane's bin.
pub type Table = [f32; BINS];

pub struct Plane {
    pub column: usize,
    /// A typical value of the column in each bin.
    pub values: Vec<f64>,
    /// The weight of the rows in each bin, with none for wild values.
    pub weights: Vec<f64>,
    rule: Rule,
}

enum Rule {
    /// The least value of each bin, padded with infinities.
    Ranges(Box<[f64; BINS]>),
    /// The bin of each category code.
    Codes(Vec<u8>),
}

impl Plane {
    pub fn of_numbers(column: usize, levels: &Levels, gap_weight: f64) -> Self {
        let wild = |value: Option<f64>| value.map(|value| [Level { value, weight: 0.0 }]);
        let (low, high) = (wild(levels.wild_low), wild(levels.wild_high));
        let mut groups: Vec<&[Level]> = low.iter().map(|group| &group[..]).collect();
        groups.extend(group_into_bins(levels));
        groups.extend(high.iter().map(|group| &group[..]));

        let mut starts = Box::new([f64::INFINITY; BINS]);
        starts[..=GAP_BIN + 1].fill(f64::NEG_INFINITY);
        for (start, pair) in starts[GAP_BIN + 2..].iter_mut().zip(groups.windows(2)) {
            let (below, above) = (pair[0][pair[0].len() - 1].value, pair[1][0].value);
            *start = below.midpoint(above).max(below.next_up());
        }
        Self::new(column, gap_weight, groups.into_iter().map(merge), Rule::Ranges(starts))
    }

    /// The plane for `own`, which are some of a column's categories, whose total weight is given.
    pub fn of_categories(column: usize, own: &[Level], total: f64, gap_weight: f64) -> Self {
        let mut bins = vec![1; own.last().map_or(0, |last| last.value as usize + 1)];
        for (category, bin) in own.iter().zip(2..=u8::MAX) {
            bins[category.value as usize] = bin;
        }
        let own_weight: f64 = own.iter().map(|category| category.weight).sum();
        let others = Level { value: -1.0, weight: (total - own_weight).max(0.0) };
        let levels = std::iter::once(others).chain(own.iter().copied());
        Self::new(column, gap_weight, levels, Rule::Codes(bins))
    }

    fn new(column: usize, gap_weight: f64, bins: impl Iterator<Item = Level>, rule: Rule) -> Self {
        let bins = bins.map(|bin| (bin.value, bin.weight));
        let (values, weights) = std::iter::once((f64::NAN, gap_weight)).chain(bins).unzip();
        Self { column, values, weights, rule }
    }

    /// Writes the bin of each value.
    pub fn assign(&self, values: &[f64], bins: &mut [u8]) {
        match &self.rule {
            Rule::Ranges(starts) => {
                let first_stride = (self.values.len().next_power_of_two() / 2) as u8;
                let (value_groups, values_left) = values.as_chunks::<SEARCH_LANES>();
                let (bin_groups, bins_left) = bins.as_chunks_mut::<SEARCH_LANES>();
                for (bins, values) in bin_groups.iter_mut().zip(value_groups) {
                    *bins = search(starts, first_stride, values);
                }
                for (bin, &value) in bins_left.iter_mut().zip(values_left) {
                    [*bin] = search(starts, first_stride, &[value]);
                }
            }
            Rule::Codes(bin_of_code) => {
                for (bin, value) in bins.iter_mut().zip(values) {
                    let own = bin_of_code.get(*value as usize).copied().unwrap_or(1);
                    *bin = if value.is_nan() { GAP_BIN as u8 } else { own };
                }
            }
        }
    }
}

/// The last bin that starts at or below each value. NaN fails every comparison and stays in bin 0.
#[inline(always)]
fn search<const LANES: usize>(
    starts: &[f64; BINS],
    first_stride: u8,
    values: &[f64; LANES],
) -> [u8; LANES] {
    let mut bins = [0usize; LANES];
    let mut stride = usize::from(first_stride);
    while stride > 0 {
        for (bin, &value) in bins.iter_mut().zip(values) {
            let next = *bin + stride;
            *bin = std::hint::select_unpredictable(value >= starts[next % BINS], next, *bin);
        }
        stride /= 2;
    }
    bins.map(|bin| bin as u8)
}

fn group_into_bins(levels: &Levels) -> Vec<&[Level]> {
    let tame = levels.tame.as_slice();
    if tame.len() <= TAME_BINS {
        return tame.chunks(1).collect();
    }
    // Halves cannot overflow when subtracted.
    let low = tame[0].value / 2.0;
    let range = tame[tame.len() - 1].value / 2.0 - low;
    let bin = |(level, rank): (&Level, &f64)| {
        let along = (level.value / 2.0 - low) / range;
        let position = RANK_SHARE * rank + (1.0 - RANK_SHARE) * along;
        (position * (TAME_BINS - 1) as f64 + 0.5) as u8
    };
    let bins: Vec<u8> = tame.iter().zip(&levels.ranks).map(bin).collect();
    let mut rest = tame;
    bins.chunk_by(|a, b| a == b).filter_map(|same| rest.split_off(..same.len())).collect()
}

/// One level at the group's weighted mean.
fn merge(group: &[Level]) -> Level {
    let weight: f64 = group.iter().map(|level| level.weight).sum();
    let first = group[0].value;
    let shift = group[1..].iter().map(|level| (level.value - first) * (level.weight / weight));
    Level { value: first + shift.sum::<f64>(), weight }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn plane_of(values: &[f64]) -> (Plane, Vec<u8>) {
        let present = values.iter().filter(|value| !value.is_nan());
        let levels = Levels::new(present.map(|&value| Level { value, weight: 1.0 }).collect());
        let plane = Plane::of_numbers(0, &levels, 1.0);
        let mut bins = vec![0; values.len()];
        plane.assign(values, &mut bins);
        (plane, bins)
    }

    #[test]
    fn few_values_are_kept_exactly() {
        let values = [3.0, f64::NAN, -f64::MAX, 1.0, 1f64.next_up(), f64::MAX, 3.0, 0.0, 5e-324];
        let (plane, bins) = plane_of(&values);
        for (value, bin) in values.iter().zip(bins) {
            assert_eq!(plane.values[usize::from(bin)].to_bits(), value.to_bits());
        }
    }

    #[test]
    fn many_values_land_in_a_bin_close_by() {
        let values: Vec<f64> = (0..5001).map(f64::from).chain([1e12, -1e12]).collect();
        let (plane, bins) = plane_of(&values);
        assert_eq!(plane.values.len(), BINS);
        for (value, bin) in values.iter().zip(bins) {
            assert!((plane.values[usize::from(bin)] - value).abs() <= 10.0, "{value}");
        }
    }
}
