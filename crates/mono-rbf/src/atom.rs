//! Atoms, the functions of one column from which units are built, and the ways to join them.

use rbf_core::sigmoid::normal_cdf;

use crate::{Effect, MAX_LEVELS};

/// A function of one column, with values in [0, 1].
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Atom {
    pub column: usize,
    pub shape: Shape,
    /// The value where the column has a gap.
    pub gap: f64,
}

/// An atom's value where its column is present.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
pub(crate) enum Shape {
    /// Φ((x − centre)·slope), which falls if the slope is negative.
    Step { centre: f64, slope: f64 },
    /// 1 for this category alone.
    Is(u32),
    /// 1 for every other category.
    IsNot(u32),
    /// 0, so that the atom marks gaps.
    Missing,
    /// 1, so that the atom marks the absence of a gap.
    Present,
}

impl Atom {
    /// The atom at each of `x`. The shape is matched outside the loops, which then vectorise.
    #[inline(always)]
    pub fn evaluate(&self, x: &[f64], out: &mut [f64]) {
        match self.shape {
            Shape::Step { centre, slope } => {
                self.fill(x, out, |x| normal_cdf((x - centre) * slope));
            }
            Shape::Is(code) => self.fill(x, out, |x| f64::from(x == f64::from(code))),
            Shape::IsNot(code) => self.fill(x, out, |x| f64::from(x != f64::from(code))),
            Shape::Missing => self.fill(x, out, |_| 0.0),
            Shape::Present => self.fill(x, out, |_| 1.0),
        }
    }

    #[inline(always)]
    fn fill(&self, x: &[f64], out: &mut [f64], shape: impl Fn(f64) -> f64) {
        for (out, &x) in out.iter_mut().zip(x) {
            let value = shape(x);
            *out = if x.is_nan() { self.gap } else { value };
        }
    }

    /// The argument of Φ that gives the atom's value at `x`, where that is no gap.
    #[inline(always)]
    pub fn argument(&self, x: f64) -> f64 {
        if let Shape::Step { centre, slope } = self.shape {
            return (x - centre) * slope;
        }
        let mut value = [0.0];
        self.evaluate(&[x], &mut value);
        if value[0] > 0.0 { f64::INFINITY } else { f64::NEG_INFINITY }
    }

    /// One minus this atom.
    pub fn complement(self) -> Self {
        let shape = match self.shape {
            Shape::Step { centre, slope } => Shape::Step { centre, slope: -slope },
            Shape::Is(code) => Shape::IsNot(code),
            Shape::IsNot(code) => Shape::Is(code),
            Shape::Missing => Shape::Present,
            Shape::Present => Shape::Missing,
        };
        Self { shape, gap: 1.0 - self.gap, ..self }
    }

    /// Whether the atom depends on its column's value, and not just on whether there is one.
    pub fn reads_value(&self) -> bool {
        !matches!(self.shape, Shape::Missing | Shape::Present)
    }

    /// Whether a unit with this atom needs a weight of zero or more.
    pub fn is_constrained(&self, effect: Effect) -> bool {
        self.reads_value() && effect.is_constrained()
    }

    /// Whether the atom stays in [0, 1] and moves only as `effect` allows.
    pub fn obeys(&self, effect: Effect) -> bool {
        let shape_obeys = match self.shape {
            Shape::Step { centre, slope } => {
                let direction_obeys = match effect {
                    Effect::Increasing => slope > 0.0,
                    Effect::Decreasing => slope < 0.0,
                    Effect::Free => slope != 0.0,
                    Effect::Categorical => false,
                };
                direction_obeys && centre.is_finite() && slope.is_finite()
            }
            Shape::Is(code) | Shape::IsNot(code) => {
                effect == Effect::Categorical && (code as usize) < MAX_LEVELS
            }
            Shape::Missing | Shape::Present => true,
        };
        shape_obeys && (0.0..=1.0).contains(&self.gap)
    }
}

/// Joins two values in [0, 1] into a third, which never falls as either rises.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
pub(crate) enum Operator {
    And,
    Or,
}

impl Operator {
    /// Joins each of `right` into `left`.
    #[inline(always)]
    pub fn join(self, left: &mut [f64], right: &[f64]) {
        let pairs = left.iter_mut().zip(right);
        match self {
            Self::And => pairs.for_each(|(left, right)| *left *= right),
            // Unlike left + right − left·right, this form is still monotone after rounding.
            Self::Or => pairs.for_each(|(left, right)| *left = 1.0 - (1.0 - *left) * (1.0 - right)),
        }
    }
}
