//! Ridge regression that picks its penalty by exact leave-one-out error.
//!
//! ```
//! use rbf_core::ridge::{Problem, Ridge};
//! use rbf_core::{Basis, MatrixView, Observation, Units};
//!
//! let x: Vec<[f64; 1]> = (0..100).map(|step| [f64::from(step) / 10.0]).collect();
//! let y: Vec<[f64; 1]> = x.iter().map(|[x]| [x.sin()]).collect();
//! let centres: Vec<[f64; 1]> = x.iter().copied().step_by(9).collect();
//! let units = Units::new(Basis::Gaussian, &centres, 2.0)?;
//! let observations: Vec<_> = (0..100).map(|row| Observation::once(row, 1.0)).collect();
//!
//! let readout = Ridge { reported_rows: 100, ..Ridge::default() }.fit(Problem {
//!     features: &units.tiles(&x)?,
//!     targets: &MatrixView::from(&y),
//!     observations: &observations,
//!     centre_kernel: Some(&units.values(&centres)?),
//! })?;
//! assert!(readout.residuals[50][0].abs() < 0.01);
//! # Ok::<(), rbf_core::Error>(())
//! ```

mod leave_out;
mod moments;
mod path;

use crate::{Error, FitOptions, Matrix, Observation, Observer, Result, Tiles};
use leave_out::Trial;
use moments::Moments;
use path::Path;

/// The most features or units that a fit takes. It holds several square matrices of this size.
pub const MAX_UNITS: usize = 8192;
/// The most targets or classes that a fit takes.
pub const MAX_OUTPUTS: usize = 1000;

/// 10⁻⁴ to 10³ in half powers of ten, which suits features and weights of about 1.
const PENALTIES: [f64; 15] = [
    1e-4, 3.16e-4, 1e-3, 3.16e-3, 1e-2, 3.16e-2, 0.1, 0.316, 1.0, 3.16, 10.0, 31.6, 100.0, 316.0,
    1e3,
];
/// The error is flat near its least, so more rows than this would hardly change the choice.
const JUDGED_ROWS: usize = 4096;

/// Settings of a ridge regression with a free intercept.
///
/// For each output it minimises Σᵢ wᵢ(yᵢ − b − fᵢ·α)² + λ·αᵀKα. K is the kernel between the
/// centres, or the identity. One factorisation serves every λ, and gives each row's residual under
/// the fit that leaves it out. Time is linear in the rows, and no rows × features matrix is held.
#[derive(Clone, Copy)]
pub struct Ridge<'a> {
    /// The positive values of λ to choose from. A single one takes a cheaper factorisation.
    pub penalties: &'a [f64],
    /// Whether each output chooses its own λ.
    pub separate_outputs: bool,
    /// How many observations, from the first, choose λ. Shuffle them if there are more.
    pub judged_rows: usize,
    /// How many observations, from the first, get their residuals reported.
    pub reported_rows: usize,
    /// Who hears of progress.
    pub observer: Option<&'a dyn Observer>,
}

impl Default for Ridge<'_> {
    fn default() -> Self {
        Self {
            penalties: &PENALTIES,
            separate_outputs: false,
            judged_rows: JUDGED_ROWS,
            reported_rows: 0,
            observer: None,
        }
    }
}

/// What a [`Ridge`] fits.
#[derive(Clone, Copy)]
pub struct Problem<'a> {
    /// One column for each feature or unit.
    pub features: &'a dyn Tiles,
    /// One column for each output.
    pub targets: &'a dyn Tiles,
    /// The rows of those two that take part.
    pub observations: &'a [Observation],
    /// The units' values at their own centres. With it the penalty measures the roughness of the
    /// fitted function, and without it the size of the weights.
    pub centre_kernel: Option<&'a Matrix>,
}

/// A fitted [`Ridge`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Readout {
    /// A row of feature weights for each output.
    pub weights: Matrix,
    /// One intercept for each output.
    pub intercepts: Vec<f64>,
    /// The λ of each output.
    pub penalties: Vec<f64>,
    /// Σ w·‖leave-one-out residual‖² over the judged observations.
    pub error: f64,
    /// For each reported observation, its targets less their predictions by a fit without it.
    pub residuals: Matrix,
    /// The variances of those residuals, as multiples of the noise variance.
    pub variances: Matrix,
}

impl Ridge<'_> {
    /// Fits the weights at the λ of least leave-one-out error.
    pub fn fit(&self, problem: Problem<'_>) -> Result<Readout> {
        /// About the share of a large fit's time that the pass over all rows takes.
        const MOMENTS_SHARE: f64 = 0.9;
        self.check(problem)?;
        let options = FitOptions { observer: self.observer, ..FitOptions::default() };
        let moments = Moments::new(problem, &|done| options.report(MOMENTS_SHARE * done))?;
        let check_in = || options.report(MOMENTS_SHARE);
        let path = Path::new(moments, problem.centre_kernel, self.penalties)?;
        check_in()?;
        let readout = Trial::new(self, problem, &path, &check_in)?.finish(&check_in)?;
        options.report(1.0)?;
        Ok(readout)
    }

    fn check(&self, problem: Problem<'_>) -> Result<()> {
        let ((rows, features), (target_rows, outputs)) =
            (problem.features.shape(), problem.targets.shape());
        Error::check_length("targets", rows, target_rows)?;
        Observation::check(problem.observations, rows)?;
        if features == 0 || outputs == 0 {
            return Err(Error::NoColumns);
        }
        Error::check_limit("features", MAX_UNITS, features)?;
        Error::check_limit("outputs", MAX_OUTPUTS, outputs)?;
        if let Some(kernel) = problem.centre_kernel {
            Error::check_length("rows of the centres' kernel", features, kernel.rows())?;
            Error::check_length("columns of the centres' kernel", features, kernel.columns())?;
        }
        Error::check_setting("the number of penalties", self.penalties.len(), 1..=1000)?;
        let check = |&penalty| Error::check_setting("penalty", penalty, 1e-100..=1e100);
        self.penalties.iter().try_for_each(check)
    }
}
