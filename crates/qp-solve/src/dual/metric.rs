//! Coordinates in which the equalities are gone and the objective is half a squared distance.
//!
//! With Z from the [`Elimination`] and LLᵀ = ZᵀPZ + W, a step u moves x by ZL⁻ᵀu, and a gradient or
//! a normal g becomes L⁻¹Zᵀg. W is the diagonal weight of the proximal term: zero if it can be.

use super::elimination::Elimination;
use super::whitener::{Whitener, check_semidefinite};
use crate::kernels::largest;
use crate::matrix::Columns;
use crate::problem::Problem;
use crate::stack::Stack;
use crate::{Error, Result, tolerance};

/// The factor by which the proximal weight rises until ZᵀPZ + W is definite.
const WEIGHT_GROWTH: f64 = 10.0;

pub(super) struct Metric {
    pub elimination: Option<Elimination>,
    whitener: Whitener,
    /// W, as a share of the squared scales.
    pub proximal_weight: f64,
    reduced: Vec<f64>,
    scratch: Vec<f64>,
}

impl Metric {
    /// Adds a proximal term of at least `least_weight`, and a larger one if P is singular.
    pub fn new(problem: &Problem, least_weight: f64) -> Result<Self> {
        let elimination = Elimination::new(problem);
        let reduced = elimination.as_ref().map(|equalities| equalities.reduce_hessian(problem));
        let hessian = reduced.as_ref().map_or(problem.hessian.columns(), Stack::columns);
        let squared = |scales: &[f64]| match &elimination {
            Some(equalities) => equalities.squared_lengths(scales),
            None => scales.iter().map(|scale| scale * scale).collect(),
        };
        let squared_scales = || squared(&problem.scaling.scales);
        // Elimination can leave a diagonal entry that is nothing but rounding.
        let has_curvature = || {
            let mut diagonal = squared_scales().into_iter().enumerate();
            diagonal.all(|(j, size)| hessian.column(j)[j] > tolerance::SINGULAR_PIVOT * size)
        };
        let definite = (least_weight == 0.0 && (elimination.is_none() || has_curvature()))
            .then(|| Whitener::new(hessian, None, tolerance::SINGULAR_PIVOT).ok())
            .flatten();
        if definite.is_none() || elimination.is_some() {
            check_semidefinite(&problem.hessian)?;
        }
        let (whitener, proximal_weight) = match definite {
            Some(whitener) => (whitener, 0.0),
            None => {
                let weight =
                    if least_weight > 0.0 { least_weight } else { tolerance::PROXIMAL_WEIGHT };
                regularise(hessian, &squared_scales(), &squared(&problem.hessian.roots), weight)?
            }
        };
        let reduced = vec![0.0; if elimination.is_some() { whitener.size() } else { 0 }];
        Ok(Self { elimination, whitener, proximal_weight, reduced, scratch: Vec::new() })
    }

    /// The number of whitened coordinates.
    pub fn size(&self) -> usize {
        self.whitener.size()
    }

    /// Begins to whiten a gradient or a normal; [`Self::finish`] completes many at once.
    pub fn begin(&mut self, vector: &[f64], whitened: &mut [f64]) {
        let Some(elimination) = &self.elimination else {
            return self.whitener.begin(vector, whitened);
        };
        elimination.reduce(vector, &mut self.reduced, &mut self.scratch);
        self.whitener.begin(&self.reduced, whitened);
    }

    /// Whether the unit normal that was last begun is a combination of the equalities' normals.
    pub fn was_eliminated(&self, problem: &Problem) -> bool {
        self.elimination.as_ref().is_some_and(|elimination| {
            let entries = elimination.kept.iter().zip(&self.reduced);
            let scaled = entries.map(|(&j, entry)| entry * problem.scaling.inverse_scales[j]);
            largest(scaled) <= tolerance::DEPENDENT
        })
    }

    pub fn finish(&self, vectors: &mut Stack, first: usize) {
        self.whitener.factor().solve_lower_many(vectors, first);
    }

    /// Whitens one gradient.
    pub fn whiten(&mut self, gradient: &[f64], whitened: &mut [f64]) {
        self.begin(gradient, whitened);
        self.whitener.factor().solve_lower(whitened);
    }

    /// Moves `x` by a whitened step, which is left zero.
    pub fn drain_step(&mut self, step: &mut [f64], x: &mut [f64]) {
        let Some(elimination) = &self.elimination else {
            return self.whitener.drain_step(step, x);
        };
        self.reduced.fill(0.0);
        self.whitener.drain_step(step, &mut self.reduced);
        elimination.add_step(&self.reduced, x, &mut self.scratch);
    }
}

/// Factors with the first weight, from `weight` upwards, that makes the matrix definite.
fn regularise(
    hessian: Columns,
    squared_scales: &[f64],
    curvatures: &[f64],
    mut weight: f64,
) -> Result<(Whitener, f64)> {
    loop {
        let shift = |(size, curvature)| weight * size + tolerance::LEAST_SHIFT * curvature;
        let shifts: Vec<f64> = squared_scales.iter().zip(curvatures).map(shift).collect();
        match Whitener::new(hessian, Some(&shifts), tolerance::LOST_PIVOT) {
            Ok(whitener) => return Ok((whitener, weight)),
            Err(variable) if weight > 1.0 => return Err(Error::Indefinite { variable }),
            Err(_) => weight *= WEIGHT_GROWTH,
        }
    }
}
