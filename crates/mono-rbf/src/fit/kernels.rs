//! The inner loops over rows. They are plain loops that the compiler vectorises, and are always
//! inlined so that they take on the instruction set that `vectorised` picks.

use super::plane::{BINS, Table};

/// Independent running sums: enough to fill two vector registers, or one of the widest.
const LANES: usize = 16;
/// Planes that are read together. A row's score then stays in a register, and histograms with few
/// bins do not wait on their own last update.
const PLANES_TOGETHER: usize = 4;

/// Σ term(aᵢ, bᵢ) over two slices of one length.
#[inline(always)]
pub fn sum_pairs(a: &[f32], b: &[f32], term: impl Fn(f32, f32) -> f32) -> f64 {
    let ((a_groups, a_rest), (b_groups, b_rest)) = (a.as_chunks::<LANES>(), b.as_chunks::<LANES>());
    let mut sums = [0.0; LANES];
    for (a, b) in a_groups.iter().zip(b_groups) {
        for lane in 0..LANES {
            sums[lane] += term(a[lane], b[lane]);
        }
    }
    let rest: f32 = a_rest.iter().zip(b_rest).map(|(&a, &b)| term(a, b)).sum();
    f64::from(sum_lanes(sums) + rest)
}

/// Not inlined: seeing this sum, the compiler would shuffle the lanes inside the loop that feeds it.
#[inline(never)]
fn sum_lanes(sums: [f32; LANES]) -> f32 {
    let quarter = |lane: usize| (sums[lane] + sums[lane + 4]) + (sums[lane + 8] + sums[lane + 12]);
    (quarter(0) + quarter(1)) + (quarter(2) + quarter(3))
}

#[inline(always)]
pub fn dot(a: &[f32], b: &[f32]) -> f64 {
    sum_pairs(a, b, |a, b| a * b)
}

#[inline(always)]
pub fn sum(values: &[f32]) -> f64 {
    sum_pairs(values, values, |value, _| value)
}

#[inline(always)]
pub fn add_scaled(totals: &mut [f32], scale: f32, values: &[f32]) {
    totals.iter_mut().zip(values).for_each(|(total, value)| *total += scale * value);
}

/// Not inlined: with vector instructions this becomes gathers, which are slower on most processors.
#[inline(never)]
pub fn look_up<T: Copy>(table: &[T; BINS], bins: &[u8], values: &mut [T]) {
    values.iter_mut().zip(bins).for_each(|(value, &bin)| *value = table[usize::from(bin)]);
}

/// Adds to each row's total its entry in every plane's table.
#[inline(never)]
pub fn add_look_ups<'a>(tables: &[Table], plane: impl Fn(usize) -> &'a [u8], totals: &mut [f32]) {
    fn add<const PLANES: usize>(
        tables: &[Table; PLANES],
        bins: [&[u8]; PLANES],
        totals: &mut [f32],
    ) {
        let bins = bins.map(|bins| &bins[..totals.len()]);
        for (row, total) in totals.iter_mut().enumerate() {
            *total = (0..PLANES).fold(*total, |sum, i| sum + tables[i][usize::from(bins[i][row])]);
        }
    }
    let (groups, rest) = tables.as_chunks::<PLANES_TOGETHER>();
    for (group, first) in groups.iter().zip((0..).step_by(PLANES_TOGETHER)) {
        add(group, std::array::from_fn(|i| plane(first + i)), totals);
    }
    for (table, index) in rest.iter().zip(groups.len() * PLANES_TOGETHER..) {
        add(std::array::from_ref(table), [plane(index)], totals);
    }
}

/// Adds each row's value to its bin in every plane's histogram.
#[inline(never)]
pub fn add_to_histograms<'a>(
    histograms: &mut [Table],
    plane: impl Fn(usize) -> &'a [u8],
    values: &[f32],
) {
    fn add<const PLANES: usize>(
        tables: &mut [Table; PLANES],
        bins: [&[u8]; PLANES],
        values: &[f32],
    ) {
        let bins = bins.map(|bins| &bins[..values.len()]);
        for (row, value) in values.iter().enumerate() {
            (0..PLANES).for_each(|i| tables[i][usize::from(bins[i][row])] += value);
        }
    }
    let (groups, rest) = histograms.as_chunks_mut::<PLANES_TOGETHER>();
    for (group, first) in groups.iter_mut().zip((0..).step_by(PLANES_TOGETHER)) {
        add(group, std::array::from_fn(|i| plane(first + i)), values);
    }
    for (table, index) in rest.iter_mut().zip(groups.len() * PLANES_TOGETHER..) {
        add(std::array::from_mut(table), [plane(index)], values);
    }
}

/// ln(1 + eˣ) and its first two derivatives.
pub struct Softplus {
    pub value: f32,
    pub slope: f32,
    pub bend: f32,
}

#[inline(always)]
pub fn softplus(x: f32) -> Softplus {
    let small = exp_of_negative(x.abs());
    let likelier = 1.0 / (1.0 + small);
    Softplus {
        value: if x > 0.0 { x } else { 0.0 } + ln_of_one_plus(small),
        slope: if x > 0.0 { likelier } else { small * likelier },
        bend: small * likelier * likelier,
    }
}

/// e⁻ˣ for x ≥ 0, as 2ᵏ times a Taylor series in the remainder.
#[inline(always)]
fn exp_of_negative(x: f32) -> f32 {
    /// Levelling off here keeps every curvature positive, and clear of the subnormal numbers.
    const LARGEST: f32 = 25.0;
    /// Adding this rounds to a whole number k, and leaves the exponent field of 2ᵏ in the low bits.
    const ROUNDER: f32 = 12_582_912.0 + 127.0;
    const SERIES: [f32; 6] = [1.0 / 120.0, 1.0 / 24.0, 1.0 / 6.0, 0.5, 1.0, 1.0];
    let power = if x < LARGEST { x } else { LARGEST } * -std::f32::consts::LOG2_E;
    let rounded = power + ROUNDER;
    let remainder = (power - (rounded - ROUNDER)) * std::f32::consts::LN_2;
    let series = SERIES.iter().fold(1.0 / 720.0, |sum, term| sum * remainder + term);
    series * f32::from_bits(rounded.to_bits() << (f32::MANTISSA_DIGITS - 1))
}

/// ln(1 + x) for x in [0, 1], as 2·artanh(x/(2 + x)).
#[inline(always)]
fn ln_of_one_plus(x: f32) -> f32 {
    const SERIES: [f32; 5] = [2.0 / 9.0, 2.0 / 7.0, 2.0 / 5.0, 2.0 / 3.0, 2.0];
    let ratio = x / (2.0 + x);
    let square = ratio * ratio;
    ratio * SERIES.iter().fold(2.0 / 11.0, |sum, term| sum * square + term)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn softplus_matches_the_library_functions() {
        for x in (-2400..2400).map(|step| step as f32 / 100.0) {
            let exponential = f64::from(x).exp();
            let slope = exponential / (1.0 + exponential);
            let Softplus { value, slope: our_slope, bend } = softplus(x);
            let expected = [exponential.ln_1p(), slope, slope / (1.0 + exponential)];
            for (ours, expected) in [value, our_slope, bend].into_iter().zip(expected) {
                assert!((f64::from(ours) / expected - 1.0).abs() < 3e-6, "{x}");
            }
        }
    }
}
