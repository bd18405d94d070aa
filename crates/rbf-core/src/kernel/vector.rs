//! Inner loops. They are plain code that the compiler vectorises, and are always inlined so that
//! they take on the instruction set that [`vectorised`] picks.

use std::f64::consts::{LN_2, LOG2_E};

/// Independent running sums: enough to fill the widest vector register.
const LANES: usize = 8;

/// Values that take each step together, in several registers. One register's steps would wait
/// for each other.
pub const GROUP: usize = 16;
pub type Group = [f64; GROUP];

/// Like `array::from_fn`, but sure to be inlined.
#[inline(always)]
pub fn group(value: impl Fn(usize) -> f64) -> Group {
    let mut values = [0.0; GROUP];
    for (index, slot) in values.iter_mut().enumerate() {
        *slot = value(index);
    }
    values
}

/// Runs an `#[inline(always)]` closure with the best instructions of this processor.
#[inline(always)]
pub fn vectorised<T>(work: impl FnOnce() -> T) -> T {
    pulp::Arch::new().dispatch(work)
}

/// Σ term(aᵢ, bᵢ) over two slices of one length, in an order that no processor changes.
#[inline(always)]
pub fn sum_terms(a: &[f64], b: &[f64], term: impl Fn(f64, f64) -> f64) -> f64 {
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<LANES>(), b.as_chunks::<LANES>());
    let mut sums = [0.0; LANES];
    for (a, b) in a.iter().zip(b) {
        sums = std::array::from_fn(|lane| sums[lane] + term(a[lane], b[lane]));
    }
    let halves: [f64; LANES / 2] = std::array::from_fn(|lane| sums[lane] + sums[lane + LANES / 2]);
    let total = (halves[0] + halves[2]) + (halves[1] + halves[3]);
    a_rest.iter().zip(b_rest).fold(total, |total, (&a, &b)| total + term(a, b))
}

#[inline(always)]
pub fn dot(a: &[f64], b: &[f64]) -> f64 {
    sum_terms(a, b, |a, b| a * b)
}

#[inline(always)]
pub fn sum(values: &[f64]) -> f64 {
    sum_terms(values, values, |value, _| value)
}

#[inline(always)]
pub fn squared_distance(a: &[f64], b: &[f64]) -> f64 {
    sum_terms(a, b, |a, b| (a - b) * (a - b))
}

/// totals += scale·values.
#[inline(always)]
pub fn add_multiple(totals: &mut [f64], scale: f64, values: &[f64]) {
    for (total, value) in totals.iter_mut().zip(values) {
        *total += scale * value;
    }
}

/// The larger of the two. `f64::max` costs three instructions, for the sake of NaN.
#[inline(always)]
pub fn at_least(value: f64, floor: f64) -> f64 {
    if value > floor { value } else { floor }
}

/// e⁻ˣ for x ≥ 0, as 2ᵏ times a Taylor series in the remainder. It is 0 from about x = 708.7.
#[inline(always)]
pub fn decay(x: Group) -> Group {
    /// Here the exponent field of 2ᵏ, and with it the result, is zero.
    const LOWEST_POWER: f64 = -709.0;
    /// Adding this rounds to a whole number k, and leaves the exponent field of 2ᵏ in the low bits.
    const ROUNDER: f64 = (3u64 << 51) as f64 + 1023.0;
    /// 1/n!, for as long as a term shows in double precision.
    const SERIES: [f64; 13] = {
        let (mut series, mut n) = ([1.0; 13], 1);
        while n < series.len() {
            series[n] = series[n - 1] / n as f64;
            n += 1;
        }
        series
    };
    let power = group(
        #[inline(always)]
        |i| at_least(-x[i], LOWEST_POWER),
    );
    let rounded = group(
        #[inline(always)]
        |i| power[i].mul_add(LOG2_E, ROUNDER),
    );
    let remainder = group(
        #[inline(always)]
        |i| (rounded[i] - ROUNDER).mul_add(-LN_2, power[i]),
    );
    let mut series = [SERIES[12]; GROUP];
    for &term in SERIES[..12].iter().rev() {
        series = group(
            #[inline(always)]
            |i| series[i].mul_add(remainder[i], term),
        );
    }
    group(
        #[inline(always)]
        |i| series[i] * f64::from_bits(rounded[i].to_bits() << (f64::MANTISSA_DIGITS - 1)),
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn decay_matches_the_library_function() {
        let decay = |x| decay([x; GROUP])[0];
        for x in (0..70_000).map(|step| f64::from(step) / 100.0) {
            let allowed = f64::EPSILON * (3.0 + x / 4.0);
            assert!((decay(x) / (-x).exp() - 1.0).abs() < allowed, "{x}");
        }
        assert_eq!([0.0, 710.0, f64::INFINITY].map(decay), [1.0, 0.0, 0.0]);
    }
}
