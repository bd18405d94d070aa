//! The distinct values of a numeric column: its cells, its wild values and its moments.

/// The cells that outline a column. Wild values are sought in the outer two.
pub const COARSE_CELLS: usize = 8;
/// A jump this many times the range that leads up to it marks the values beyond as wild. A fence
/// at a quantile would also cut off real heavy tails.
const WILD_JUMP: f64 = 10.0;

/// A value, and the total weight of the rows that have it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Level {
    /// The value.
    pub value: f64,
    /// The weight of its rows.
    pub weight: f64,
}

/// A column's distinct values, rising. Wild ones are set apart, so that they stretch no cell.
#[derive(Debug, Default)]
pub struct Levels {
    /// The levels that are not wild.
    pub tame: Vec<Level>,
    /// From 0 to 1 along `tame`, with each level as long as the root of its weight: a very common
    /// value then neither swallows the cells nor counts as little as a rare one.
    pub ranks: Vec<f64>,
    /// The wild value nearest below the tame ones.
    pub wild_low: Option<f64>,
    /// The wild value nearest above the tame ones.
    pub wild_high: Option<f64>,
}

impl Levels {
    /// Takes finite values in any order, with repeats.
    pub fn new(mut levels: Vec<Level>) -> Self {
        sort_by_value(&mut levels);
        levels.dedup_by(|next, kept| {
            let repeat = next.value == kept.value;
            kept.weight += if repeat { next.weight } else { 0.0 };
            repeat
        });
        let mut levels = Self { ranks: ranks(&levels), tame: levels, ..Self::default() };
        if !levels.are_few() {
            levels.set_wild_values_apart();
        }
        levels
    }

    /// Whether each level is an edge of the coarse cells.
    pub fn are_few(&self) -> bool {
        self.tame.len() <= COARSE_CELLS + 1
    }

    /// The lowest and the highest value that is not wild. Among a few levels, which `tame` keeps
    /// whole, a rare one at either end is wild by the same rule of the jump.
    pub fn tame_range(&self) -> Option<(f64, f64)> {
        /// A level with more than this share of the weight is one of the column's usual values.
        const RARE: f64 = 0.1;
        let total: f64 = self.tame.iter().map(|level| level.weight).sum();
        let is_wild = |end: &Level, from: &Level, origin: &Level| {
            end.weight <= RARE * total && is_wild_jump(origin.value, from.value, end.value)
        };
        let mut tame = self.tame.as_slice();
        loop {
            tame = match tame {
                [first, .., inner, end] if self.are_few() && is_wild(end, inner, first) => {
                    &tame[..tame.len() - 1]
                }
                [end, inner, .., last] if self.are_few() && is_wild(end, inner, last) => &tame[1..],
                _ => return Some((tame.first()?.value, tame.last()?.value)),
            };
        }
    }

    /// The edges of at most `cells` cells.
    pub fn edges(&self, cells: usize) -> Vec<f64> {
        self.edge_positions(cells).into_iter().map(|position| self.tame[position].value).collect()
    }

    fn edge_positions(&self, cells: usize) -> Vec<usize> {
        /// Breaks ties the same way whatever the rounding of the ranks.
        const TIE: f64 = 1e-9;
        if self.tame.len() <= cells + 1 {
            return (0..self.tame.len()).collect();
        }
        let nearest = |edge: usize| {
            let goal = edge as f64 / cells as f64;
            let above = self.ranks.partition_point(|&rank| rank < goal);
            let above = above.clamp(1, self.ranks.len() - 1);
            above - usize::from(goal - self.ranks[above - 1] <= self.ranks[above] - goal + TIE)
        };
        let mut positions: Vec<usize> = (0..=cells).map(nearest).collect();
        positions.dedup();
        positions
    }

    /// Walks outward from the inner edges, and stops at the first wild jump on each side.
    fn set_wild_values_apart(&mut self) {
        let edges = self.edge_positions(COARSE_CELLS);
        let &[_, low, .., high, _] = edges.as_slice() else { return };
        let value = |position: usize| self.tame[position].value;
        let is_wild = |from, to, origin| is_wild_jump(value(origin), value(from), value(to));
        let last = (high..self.tame.len() - 1).find(|&from| is_wild(from, from + 1, low));
        let first = (1..=low).rev().find(|&from| is_wild(from, from - 1, high));
        self.wild_high = last.map(|last| value(last + 1));
        self.wild_low = first.map(|first| value(first - 1));
        if first.is_some() || last.is_some() {
            self.tame.truncate(last.map_or(usize::MAX, |last| last + 1));
            self.tame.drain(..first.unwrap_or(0));
            self.ranks = ranks(&self.tame);
        }
    }
}

fn is_wild_jump(origin: f64, from: f64, to: f64) -> bool {
    (to - from).abs() / WILD_JUMP > (from - origin).abs()
}

fn sort_by_value(levels: &mut [Level]) {
    levels.sort_unstable_by(|a, b| a.value.total_cmp(&b.value));
}

fn ranks(levels: &[Level]) -> Vec<f64> {
    let mut start = 0.0;
    let middle = |level: &Level| {
        let length = level.weight.sqrt();
        start += length;
        start - length / 2.0
    };
    let mut ranks: Vec<f64> = levels.iter().map(middle).collect();
    if let &[first, .., last] = ranks.as_slice() {
        let scale = 1.0 / (last - first);
        ranks.iter_mut().for_each(|rank| *rank = (*rank - first) * scale);
    }
    ranks
}

/// The weighted mean and standard deviation of finite values of any size.
pub fn mean_and_deviation(
    values: impl Iterator<Item = f64> + Clone,
    weights: &[f64],
) -> (f64, f64) {
    let (low, high) = values
        .clone()
        .fold((f64::MAX, f64::MIN), |(low, high), value| (low.min(value), high.max(value)));
    // In units of half the range, nothing overflows or underflows.
    let (middle, unit) = (low.midpoint(high), high / 2.0 - low / 2.0);
    if unit <= 0.0 {
        return (middle, 0.0);
    }
    let scaled = values.map(|value| (value - middle) / unit).zip(weights);
    let total: f64 = weights.iter().sum();
    let mean = scaled.clone().map(|(value, weight)| weight * value).sum::<f64>() / total;
    let squares: f64 = scaled.map(|(value, weight)| weight * (value - mean).powi(2)).sum();
    (middle + unit * mean, unit * (squares / total).sqrt())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn levels(values: impl IntoIterator<Item = f64>) -> Levels {
        Levels::new(values.into_iter().map(|value| Level { value, weight: 1.0 }).collect())
    }

    #[test]
    fn even_values_get_even_cells() {
        let edges = levels((0..=80).rev().map(f64::from)).edges(4);
        assert_eq!(edges, [0.0, 20.0, 40.0, 60.0, 80.0]);
    }

    #[test]
    fn wild_values_are_set_apart_but_a_heavy_tail_is_not() {
        let wild = levels((0..100).map(f64::from).chain([-1e9, 1e12, 2e12]));
        assert_eq!((wild.wild_low, wild.tame.len(), wild.wild_high), (Some(-1e9), 100, Some(1e12)));
        assert_eq!(levels((0..100).map(|power| 2f64.powi(power))).tame.len(), 100);
    }

    #[test]
    fn moments_survive_extreme_sizes() {
        for size in [1e-300, 1.0, f64::MAX] {
            assert_eq!(mean_and_deviation([-size, size].into_iter(), &[2.0, 2.0]), (0.0, size));
        }
    }
}
