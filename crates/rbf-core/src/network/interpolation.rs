//! The network that passes through every row.

use faer::Mat;
use faer::linalg::solvers::{PartialPivLu, SolveCore};

use super::{Layer, Network};
use crate::kernel::centres::middle;
use crate::kernel::vector::add_multiple;
use crate::observations::merge_equal_rows;
use crate::ridge::MAX_UNITS;
use crate::tiles::take_rows;
use crate::{Basis, Error, Matrix, MatrixView, Observation, Result, Scaling, Units, Weights};

/// The largest miss, in standard deviations of the target, that still counts as passing through.
const TOLERANCE: f64 = 1e-6;
/// Gives the plane a slope of 0 across any direction in which the rows do not vary.
const PLANE_RIDGE: f64 = 1e-13;

/// Settings of exact interpolation, for values that are free of noise.
///
/// Every row becomes a centre, so the model holds the training rows. The columns are taken in
/// their own units. The network has a constant term, and with [`Basis::ThinPlate`] a plane.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Interpolation {
    /// The shape of the units.
    pub basis: Basis,
    /// Their width. A thin-plate interpolant does not depend on it.
    pub width: f64,
    /// Zero passes through the rows. More gives a smoother surface that only passes near them.
    pub smoothing: f64,
}

impl Default for Interpolation {
    fn default() -> Self {
        Self { basis: Basis::ThinPlate, width: 1.0, smoothing: 0.0 }
    }
}

impl Interpolation {
    /// Fits one output for each column of `y`, in time cubic in the rows.
    pub fn fit<'x, 'y>(
        &self,
        x: impl Into<MatrixView<'x>>,
        y: impl Into<MatrixView<'y>>,
    ) -> Result<Network> {
        self.fit_views(x.into(), y.into())
    }

    fn fit_views(&self, x: MatrixView<'_>, y: MatrixView<'_>) -> Result<Network> {
        Error::check_setting("smoothing", self.smoothing, 0.0..=1e100)?;
        let mut observations = Observation::distinct(x, y, Weights::Equal, 0)?;
        observations.sort_unstable_by_key(|seen| seen.row);
        Error::check_limit("distinct rows", MAX_UNITS, observations.len())?;
        x.check_measurable()?;

        let target_scaling = Scaling::standard(y, &observations)?;
        let rows = observations.iter().map(|seen| seen.row);
        let targets = target_scaling.take(y, rows.clone());
        let inputs = take_rows(&x, rows);
        let scaling = Scaling::shift(&middle(&inputs));
        let units = Units::new(self.basis, &scaling.apply(&inputs)?, self.width)?;
        let network = self.solve(Layer { scaling, units }, &targets);
        if self.smoothing == 0.0 {
            check_exact(&network, &inputs, &targets, &observations)?;
        }
        network?.in_units_of(&target_scaling)
    }

    /// Solves [K P; Pᵀ 0]·[weights; plane] = [targets; 0], where P holds 1 and perhaps the points.
    fn solve(&self, layer: Layer, targets: &Matrix) -> Result<Network> {
        let points = layer.units.centres();
        let kernel = layer.units.values(points)?;
        let (rows, outputs) = (points.rows(), targets.columns());
        let tilted = if self.basis == Basis::ThinPlate { points.columns() } else { 0 };
        let reach = points.as_faer().norm_max().max(f64::MIN_POSITIVE);
        let size = kernel.as_faer().norm_max().max(f64::MIN_POSITIVE.sqrt());
        // The multiquadric's matrix is negative where the others' are positive.
        let smoothing =
            if self.basis == Basis::Multiquadric { -self.smoothing } else { self.smoothing };

        let order = rows + 1 + tilted;
        let system = Mat::from_fn(order, order, |i, j| match (i.min(j), i.max(j)) {
            (i, j) if j < rows => (kernel[i][j] + smoothing * f64::from(i == j)) / size,
            (i, j) if i >= rows => -PLANE_RIDGE * f64::from(i == j && i > rows),
            (_, j) if j == rows => 1.0,
            (i, j) => points[i][j - rows - 1] / reach,
        });
        let mut solution =
            Mat::from_fn(order, outputs, |i, j| if i < rows { targets[i][j] } else { 0.0 });
        PartialPivLu::new(system.as_ref())
            .solve_in_place_with_conj(faer::Conj::No, solution.as_mut());

        let mut weights = Matrix::zeros(outputs, rows);
        let mut slopes = Matrix::zeros(outputs, points.columns());
        for output in 0..outputs {
            let (of_units, of_plane) = solution.col_as_slice(output).split_at(rows);
            add_multiple(&mut weights[output], size.recip(), of_units);
            add_multiple(&mut slopes[output], reach.recip(), &of_plane[1..]);
        }
        Network::new(layer, weights, slopes, solution.row(rows).iter().copied().collect())
    }
}

fn check_exact(
    network: &Result<Network>,
    inputs: &Matrix,
    targets: &Matrix,
    observations: &[Observation],
) -> Result<()> {
    let miss = match network {
        Ok(network) => (network.predict(inputs)?.as_faer() - targets.as_faer()).norm_max(),
        Err(_) => f64::INFINITY,
    };
    if miss <= TOLERANCE {
        return Ok(());
    }
    let places = merge_equal_rows(&[inputs.into()], &Weights::Equal.resolve(inputs.rows())?);
    Err(Error::Numerical(match places.iter().find(|place| place.repeats > 1.0) {
        Some(place) => format!(
            "row {} has the inputs of a later row but another target; add smoothing",
            observations[place.row].row
        ),
        None => "the units are too alike to pass through every row; \
                 narrow them, scale the columns or add smoothing"
            .into(),
    }))
}
