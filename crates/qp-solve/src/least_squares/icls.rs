//! Least squares under linear inequalities.

use faer::Mat;

use super::{as_column, gram, linear_terms, residual};
use crate::audit::audit;
use crate::error::{check_length, check_vector};
use crate::problem::Problem;
use crate::{Error, MatrixView, Qp, Result, Solution, Status};

/// Inequality-constrained least squares: minimise ½‖y − Xβ‖² subject to Cβ ≥ d.
///
/// With β̂ the unconstrained solution, G = XᵀX, and some constraints C₂β = d₂ taken as active, the
/// optimality conditions have the closed form
///
/// ```text
/// β = β̂ + G⁻¹C₂ᵀμ,    μ = (C₂G⁻¹C₂ᵀ)⁻¹(d₂ − C₂β̂)
/// ```
///
/// which is the solution exactly when β is feasible and μ ≥ 0. Where an inverse does not exist, any
/// minimum subject to C₂β = d₂ stands in. Everything works from G, so directions in which X is
/// more than about 1e7 times weaker than in its strongest are not resolved.
///
/// ```
/// use qp_solve::Icls;
///
/// // The rising sequence that is nearest to (2, 3, 0).
/// let identity = [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]];
/// let rises = [[-1.0, 1.0, 0.0], [0.0, -1.0, 1.0]];
/// let problem = Icls::new(&identity, &[2.0, 3.0, 0.0], &rises, &[0.0, 0.0])?;
///
/// // Pooling the last two values, which are out of order, puts them below the first.
/// assert!(!problem.one_shot()?.is_optimal);
/// assert!(problem.solve()?.x.iter().all(|value| (value - 5.0 / 3.0).abs() < 1e-12));
/// # Ok::<(), qp_solve::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Icls<'a> {
    x: MatrixView<'a>,
    y: &'a [f64],
    c: MatrixView<'a>,
    d: &'a [f64],
    gram: Mat<f64>,
    linear: Mat<f64>,
}

/// The closed form of [`Icls`] on one choice of active constraints.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ClosedForm {
    /// β, which may violate the other constraints.
    pub coefficients: Vec<f64>,
    /// μ for each row of C: zero for those not taken as active.
    pub multipliers: Vec<f64>,
    /// Whether β is feasible and μ ≥ 0, so that β solves the problem.
    pub is_optimal: bool,
}

impl<'a> Icls<'a> {
    /// Checks the data and forms XᵀX.
    pub fn new(
        x: impl Into<MatrixView<'a>>,
        y: &'a [f64],
        c: impl Into<MatrixView<'a>>,
        d: &'a [f64],
    ) -> Result<Self> {
        let (x, c) = (x.into(), c.into());
        check_length("C", "columns, one for each of X's,", x.columns(), c.columns())?;
        check_vector("y", y, x.rows(), f64::is_finite)?;
        check_vector("d", d, c.rows(), f64::is_finite)?;
        x.check_finite("X")?;
        c.check_finite("C")?;
        Ok(Self { x, y, c, d, gram: gram(x.0)?, linear: linear_terms(x.0, as_column(y)) })
    }

    /// The exact solution. Its `x` is β, and its `row_multipliers` are −μ.
    pub fn solve(&self) -> Result<Solution> {
        let mut solution = self.unconstrained().row_lower(self.d).solve()?;
        if solution.status == Status::Unbounded {
            // A sum of squares is bounded: the ray is the rounding in XᵀX.
            (solution.status, solution.certificate) = (Status::Inaccurate, None);
        }
        if solution.status != Status::Infeasible {
            let residual = residual(self.x.0, &solution.x, as_column(self.y));
            solution.objective = 0.5 * residual.squared_norm_l2();
        }
        Ok(solution)
    }

    /// The closed form with the constraints that β̂ violates taken as active.
    ///
    /// Several papers stop here. Unless the columns of X are nearly orthogonal, the result is
    /// seldom optimal or even feasible: read [`ClosedForm::is_optimal`].
    pub fn one_shot(&self) -> Result<ClosedForm> {
        let estimate = self.closed_form(&[])?.coefficients;
        let shortfall = residual(self.c.0, &estimate, as_column(self.d));
        let violated: Vec<usize> =
            (0..self.d.len()).filter(|&row| shortfall[(row, 0)] > 0.0).collect();
        self.closed_form(&violated)
    }

    /// The closed form with these rows of C taken as active.
    ///
    /// If they cannot all hold with equality, as many as can do, and the result is not optimal.
    pub fn closed_form(&self, active: &[usize]) -> Result<ClosedForm> {
        let rows = self.d.len();
        let (mut lower, mut upper) = (vec![f64::NEG_INFINITY; rows], vec![f64::INFINITY; rows]);
        for &row in active {
            let &limit = self.d.get(row).ok_or(Error::NoSuchRow { row, rows })?;
            (lower[row], upper[row]) = (limit, limit);
        }
        let held = self.unconstrained().row_lower(&lower).row_upper(&upper).solve()?;

        let problem = Problem::new(&self.unconstrained().row_lower(self.d))?;
        let mut admissible = held.bound_multipliers;
        admissible.extend(held.row_multipliers.iter().map(|multiplier| multiplier.min(0.0)));
        let judged = audit(&problem, held.x, admissible, 0);
        Ok(ClosedForm {
            is_optimal: judged.status == Status::Solved,
            coefficients: judged.x,
            multipliers: held.row_multipliers.iter().map(|multiplier| 0.0 - multiplier).collect(),
        })
    }

    /// The objective and the rows of C, as yet without limits.
    fn unconstrained(&self) -> Qp<'_> {
        Qp::new(&self.gram, self.linear.col_as_slice(0)).rows(self.c)
    }
}
