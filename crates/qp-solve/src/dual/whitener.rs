//! The change of variables that turns a positive definite matrix into the identity.

use crate::cholesky::Cholesky;
use crate::kernels::largest;
use crate::matrix::Columns;
use crate::problem::Hessian;
use crate::stack::Stack;
use crate::{Error, Result, tolerance};

/// A factor LLᵀ of a symmetric matrix. Variables that are coupled to no other are ordered last and
/// only scaled, so a diagonal or mostly empty matrix costs little.
pub(super) struct Whitener {
    order: Vec<usize>,
    coupled: Cholesky,
    inverse_roots: Vec<f64>,
}

impl Whitener {
    /// Factors `matrix` + diag(`shifts`), or names the variable whose pivot is not above
    /// `least_pivot` times its diagonal entry.
    pub fn new(matrix: Columns, shifts: Option<&[f64]>, least_pivot: f64) -> Result<Self, usize> {
        let is_coupled = |&j: &usize| {
            let (above, below) = matrix.column(j).split_at(j);
            has_nonzero(above) || has_nonzero(&below[1..])
        };
        let mut order = Vec::with_capacity(matrix.count());
        let mut alone = Vec::new();
        (0..matrix.count())
            .for_each(|j| if is_coupled(&j) { order.push(j) } else { alone.push(j) });

        let mut coupled = Cholesky::with_capacity(order.len());
        let sound = match shifts {
            None => coupled.extend(matrix, &order, least_pivot),
            Some(shifts) => {
                let mut shifted = Stack::with_capacity(order.len(), order.len());
                for (position, &j) in order.iter().enumerate() {
                    let (source, cells) = (matrix.column(j), shifted.push());
                    cells.iter_mut().zip(&order).for_each(|(cell, &i)| *cell = source[i]);
                    cells[position] += shifts[j];
                }
                coupled.extend(shifted.columns(), &Vec::from_iter(0..order.len()), least_pivot)
            }
        };
        if !sound {
            return Err(order[coupled.size()]);
        }
        let inverse_root = |&j: &usize| {
            let pivot = matrix.column(j)[j] + shifts.map_or(0.0, |shifts| shifts[j]);
            if pivot > 0.0 { Ok(pivot.sqrt().recip()) } else { Err(j) }
        };
        let inverse_roots = alone.iter().map(inverse_root).collect::<Result<_, _>>()?;
        order.append(&mut alone);
        Ok(Self { order, coupled, inverse_roots })
    }

    pub fn size(&self) -> usize {
        self.order.len()
    }

    /// The first half of `whitened = L⁻¹ vector`. The second is cheaper for many at once.
    pub fn begin(&self, vector: &[f64], whitened: &mut [f64]) {
        whitened.iter_mut().zip(&self.order).for_each(|(entry, &j)| *entry = vector[j]);
        self.scale_uncoupled(whitened);
    }

    /// The factor whose forward substitution completes [`Self::begin`].
    pub fn factor(&self) -> &Cholesky {
        &self.coupled
    }

    /// `sum += L⁻ᵀ step`, which leaves `step` zero.
    pub fn drain_step(&self, step: &mut [f64], sum: &mut [f64]) {
        self.coupled.solve_upper(step);
        self.scale_uncoupled(step);
        self.order.iter().zip(step).for_each(|(&j, change)| sum[j] += std::mem::take(change));
    }

    fn scale_uncoupled(&self, vector: &mut [f64]) {
        let uncoupled = vector[self.coupled.size()..].iter_mut().zip(&self.inverse_roots);
        uncoupled.for_each(|(entry, inverse_root)| *entry *= inverse_root);
    }
}

/// Stops early in a dense vector, and still uses vector instructions on an empty one.
fn has_nonzero(values: &[f64]) -> bool {
    values.chunks(16).any(|chunk| chunk.iter().fold(false, |any, &value| any | (value != 0.0)))
}

/// Refuses a P that is indefinite by more than rounding of its entries explains.
pub(crate) fn check_semidefinite(hessian: &Hessian) -> Result<()> {
    // A diagonal entry that should be zero inherits rounding from the largest.
    let noise = tolerance::CANCELLED * largest(hessian.roots.iter().copied()).powi(2);
    let shift = |root: &f64| tolerance::INDEFINITE * root * root + noise + f64::MIN_POSITIVE;
    let shifts: Vec<f64> = hessian.roots.iter().map(shift).collect();
    let factor = Whitener::new(hessian.columns(), Some(&shifts), 0.0);
    factor.map(drop).map_err(|variable| Error::Indefinite { variable })
}
