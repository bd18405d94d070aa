//! Sigmoids that never fall, even in their last bit.
//!
//! Rounding keeps order: the rounded sum or product of two non-negative values that never fall
//! never falls either. Each function here is built from such steps alone, as a polynomial in |x|
//! with positive coefficients that is then squared repeatedly. A general polynomial or a library
//! `exp` makes no such promise. They are also free of branches and fused operations, so they
//! vectorise, and give the same bits on every machine.

/// Formula 26.2.19 of Abramowitz and Stegun, highest power first.
const NORMAL_TAIL: [f64; 7] =
    [0.0000053830, 0.0000488906, 0.0000380036, 0.0032776263, 0.0211410061, 0.0498673470, 1.0];

/// The Taylor series of eˣ, highest power first.
const EXPONENTIAL: [f64; 7] = [1.0 / 720.0, 1.0 / 120.0, 1.0 / 24.0, 1.0 / 6.0, 0.5, 1.0, 1.0];

/// eˣ = (e^(x/2ᵏ))^(2ᵏ). At this k the series' error is about that of the squarings' rounding.
const EXPONENTIAL_SQUARINGS: u32 = 8;

/// The normal distribution function Φ, the integral of a Gaussian bump, to within 1.5e-7.
#[inline(always)]
pub fn normal_cdf(x: f64) -> f64 {
    mirror(x, 0.5 / square_repeatedly(polynomial(&NORMAL_TAIL, x.abs()), 4))
}

/// The logistic function 1/(1 + e⁻ˣ), to within 1e-13.
#[inline(always)]
pub fn logistic(x: f64) -> f64 {
    let root = polynomial(&EXPONENTIAL, x.abs() / f64::from(1 << EXPONENTIAL_SQUARINGS));
    mirror(x, 1.0 / (1.0 + square_repeatedly(root, EXPONENTIAL_SQUARINGS)))
}

#[inline(always)]
fn polynomial(coefficients: &[f64; 7], x: f64) -> f64 {
    coefficients[1..].iter().fold(coefficients[0], |sum, coefficient| sum * x + coefficient)
}

#[inline(always)]
fn square_repeatedly(x: f64, times: u32) -> f64 {
    (0..times).fold(x, |power, _| power * power)
}

/// Joins the two halves, which meet at exactly ½.
#[inline(always)]
fn mirror(x: f64, tail: f64) -> f64 {
    if x < 0.0 { tail } else { 1.0 - tail }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn grid() -> impl Iterator<Item = f64> {
        (-40_000..=40_000).map(|step| f64::from(step) / 1000.0)
    }

    #[test]
    fn values_match_the_library_functions() {
        for x in grid() {
            assert!((normal_cdf(x) - 0.5 * libm::erfc(-x / 2f64.sqrt())).abs() < 1.5e-7, "{x}");
            assert!((logistic(x) - 1.0 / (1.0 + (-x).exp())).abs() < 1e-13, "{x}");
        }
    }

    #[test]
    fn neighbouring_floats_never_reverse() {
        for sigmoid in [normal_cdf, logistic] {
            for start in grid().chain([-1e300, -1e-300, 1e-300, 1e300]) {
                let mut x = start.next_down();
                for _ in 0..8 {
                    assert!(sigmoid(x.next_up()) >= sigmoid(x), "{x}");
                    x = x.next_up();
                }
            }
            assert_eq!([f64::NEG_INFINITY, 0.0, f64::INFINITY].map(sigmoid), [0.0, 0.5, 1.0]);
        }
    }
}
