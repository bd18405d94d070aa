//! The two sides of every constraint.

use crate::Result;
use crate::error::check_vector;

/// Lower and upper limits, infinite where there is none.
#[derive(Clone)]
pub(crate) struct Limits {
    pub lower: Vec<f64>,
    pub upper: Vec<f64>,
}

impl Limits {
    pub fn with_capacity(capacity: usize) -> Self {
        Self { lower: Vec::with_capacity(capacity), upper: Vec::with_capacity(capacity) }
    }

    /// Appends `count` pairs. Each side comes with its name, for errors.
    pub fn extend(
        &mut self,
        count: usize,
        lower: (&'static str, Option<&[f64]>),
        upper: (&'static str, Option<&[f64]>),
    ) -> Result<()> {
        let sides =
            [(&mut self.lower, lower, f64::NEG_INFINITY), (&mut self.upper, upper, f64::INFINITY)];
        for (limits, (name, given), absent) in sides {
            match given {
                Some(given) => {
                    check_vector(name, given, count, |limit| limit.is_finite() || limit == absent)?;
                    limits.extend_from_slice(given);
                }
                None => limits.resize(limits.len() + count, absent),
            }
        }
        Ok(())
    }

    /// The first pair whose lower limit is above its upper one.
    pub fn find_crossed(&self) -> Option<usize> {
        self.lower.iter().zip(&self.upper).position(|(lower, upper)| lower > upper)
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.lower.len()
    }

    #[inline]
    pub fn is_equality(&self, index: usize) -> bool {
        self.lower[index] == self.upper[index]
    }

    /// The upper limit for a positive `sign`, and otherwise the lower one.
    #[inline]
    pub fn towards(&self, index: usize, sign: f64) -> f64 {
        if sign > 0.0 { self.upper[index] } else { self.lower[index] }
    }

    #[inline]
    pub fn clamp(&self, index: usize, value: f64) -> f64 {
        value.max(self.lower[index]).min(self.upper[index])
    }
}
