//! A fitted network with any number of outputs.

use super::Layer;
use crate::kernel::vector::{add_multiple, dot, vectorised};
use crate::tiles::fill_by_tiles;
use crate::{Error, Matrix, MatrixView, Result, Scaling};

/// A hidden [`Layer`] with one or more outputs, each a weighted sum of the units plus a plane.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(try_from = "UncheckedNetwork"))]
pub struct Network {
    layer: Layer,
    /// A row for each output, with a weight for each unit.
    weights: Matrix,
    /// A row for each output, with a slope along each scaled column.
    slopes: Matrix,
    intercepts: Vec<f64>,
}

#[cfg(feature = "serde")]
#[derive(serde::Deserialize)]
struct UncheckedNetwork {
    layer: Layer,
    weights: Matrix,
    slopes: Matrix,
    intercepts: Vec<f64>,
}

#[cfg(feature = "serde")]
impl TryFrom<UncheckedNetwork> for Network {
    type Error = Error;

    fn try_from(saved: UncheckedNetwork) -> Result<Self> {
        Self::new(saved.layer, saved.weights, saved.slopes, saved.intercepts)
    }
}

impl Network {
    /// Assembles a network. `weights` has a row for each output and a column for each unit, and
    /// `slopes` a row for each output and a column for each scaled input.
    pub fn new(
        layer: Layer,
        weights: Matrix,
        slopes: Matrix,
        intercepts: Vec<f64>,
    ) -> Result<Self> {
        layer.check()?;
        Error::check_model(!intercepts.is_empty(), "the network has no outputs")?;
        Error::check_length("rows of weights", intercepts.len(), weights.rows())?;
        Error::check_length("rows of slopes", intercepts.len(), slopes.rows())?;
        Error::check_length("weights for each output", layer.units.count(), weights.columns())?;
        Error::check_length("slopes for each output", layer.scaling.columns(), slopes.columns())?;
        let numbers = [weights.as_row_major(), slopes.as_row_major(), &intercepts].concat();
        let size: f64 = numbers.iter().map(|number| number.abs()).sum();
        Error::check_model(size.is_finite(), "the weights are too large to add up")?;
        Ok(Self { layer, weights, slopes, intercepts })
    }

    /// A row of outputs for each row.
    pub fn predict<'x>(&self, x: impl Into<MatrixView<'x>>) -> Result<Matrix> {
        let x = x.into();
        self.layer.scaling.check_rows(x)?;
        let mut outputs = Matrix::zeros(x.rows(), self.outputs());
        fill_by_tiles(outputs.values_mut(), self.outputs(), &|rows, tile| {
            self.fill(&self.layer.scaling.take(x, rows), tile);
        });
        Ok(outputs)
    }

    /// The gradient of one output at each row, as a matrix of the shape of `x`.
    pub fn gradients<'x>(&self, x: impl Into<MatrixView<'x>>, output: usize) -> Result<Matrix> {
        Error::check_setting("output", output, 0..=self.outputs() - 1)?;
        let points = self.layer.scaling.apply(x)?;
        let mut gradients = self.scaled_gradients(&points, output)?;
        for (gradient, point) in gradients.iter_rows_mut().zip(points.iter_rows()) {
            self.layer.scaling.pull_back(point, gradient);
        }
        Ok(gradients)
    }

    /// The number of outputs.
    pub fn outputs(&self) -> usize {
        self.intercepts.len()
    }

    /// The scaling and the units.
    pub fn layer(&self) -> &Layer {
        &self.layer
    }

    pub(super) fn scaled_gradients(&self, points: &Matrix, output: usize) -> Result<Matrix> {
        let mut gradients = self.layer.units.gradients(points, &self.weights[output])?;
        gradients.iter_rows_mut().for_each(|row| add_multiple(row, 1.0, &self.slopes[output]));
        Ok(gradients)
    }

    /// Makes a network that was fitted to scaled targets predict them in their own units.
    pub(super) fn in_units_of(mut self, targets: &Scaling) -> Result<Self> {
        for (output, (centre, unit)) in targets.centres_and_units().enumerate() {
            let weights = self.weights[output].iter_mut().chain(&mut self.slopes[output]);
            weights.for_each(|weight| *weight *= unit);
            self.intercepts[output] = centre + unit * self.intercepts[output];
        }
        Self::new(self.layer, self.weights, self.slopes, self.intercepts)
            .map_err(|_| Error::Numerical("the targets are too large; scale them down".into()))
    }

    fn fill(&self, points: &Matrix, tile: &mut [f64]) {
        let units = &self.layer.units;
        let mut values = Matrix::zeros(points.rows(), units.count());
        units.fill(&units.prepared.shift(points.clone()), 0.0, values.values_mut());
        vectorised(
            #[inline(always)]
            || {
                for (row, cells) in tile.chunks_exact_mut(self.outputs()).enumerate() {
                    for (output, cell) in cells.iter_mut().enumerate() {
                        let plane = dot(&points[row], &self.slopes[output]);
                        let bumps = dot(&values[row], &self.weights[output]);
                        *cell = self.intercepts[output] + plane + bumps;
                    }
                }
            },
        );
    }
}
