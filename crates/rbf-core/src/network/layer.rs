//! The hidden layer, and its training by a ridge readout.

use super::Network;
use crate::kernel::vector::{add_multiple, dot};
use crate::ridge::{Problem, Readout, Ridge};
use crate::{Error, Matrix, MatrixView, Observation, Result, Scaling, Tiles, Units};

/// A hidden layer: a scaling of the columns, and units in the scaled space.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Layer {
    /// Maps rows to the units' space.
    pub scaling: Scaling,
    /// The units.
    pub units: Units,
}

impl Layer {
    /// Fits the output weights, with the kernel φ(‖u − c‖) + u·c. The units must be of one width
    /// and of a basis that falls with distance. A layer can be fitted again with other weights.
    pub fn fit(
        &self,
        x: MatrixView<'_>,
        targets: &dyn Tiles,
        observations: &[Observation],
        ridge: &Ridge<'_>,
    ) -> Result<(Network, Readout)> {
        self.check()?;
        Error::check_length("columns", self.scaling.columns(), x.columns())?;
        Observation::check(observations, x.rows())?;
        x.check_finite(observations.iter().map(|seen| seen.row))?;

        let prepared = &self.units.prepared;
        let centres = prepared.shift(self.units.centres().clone());
        let mut kernel = Matrix::zeros(centres.rows(), centres.rows());
        self.units.fill(&centres, 1.0, kernel.values_mut());
        let features = &Kernel { layer: self, x };
        let readout =
            ridge.fit(Problem { features, targets, observations, centre_kernel: Some(&kernel) })?;

        // The kernel's dot products add up to one plane for each output.
        let mut slopes = Matrix::zeros(readout.weights.rows(), x.columns());
        let mut intercepts = readout.intercepts.clone();
        for (output, weights) in readout.weights.iter_rows().enumerate() {
            for (&weight, centre) in weights.iter().zip(centres.iter_rows()) {
                add_multiple(&mut slopes[output], weight, centre);
            }
            intercepts[output] -= dot(&slopes[output], &prepared.origin);
        }
        Ok((Network::new(self.clone(), readout.weights.clone(), slopes, intercepts)?, readout))
    }

    pub(super) fn check(&self) -> Result<()> {
        let columns = self.units.centres().columns();
        Error::check_length("columns in every centre", self.scaling.columns(), columns)
    }
}

struct Kernel<'a> {
    layer: &'a Layer,
    x: MatrixView<'a>,
}

impl Tiles for Kernel<'_> {
    fn shape(&self) -> (usize, usize) {
        (self.x.rows(), self.layer.units.count())
    }

    fn fill(&self, rows: &[usize], tile: &mut [f64]) {
        let Layer { scaling, units } = self.layer;
        units.fill(&units.prepared.shift(scaling.take(self.x, rows.iter().copied())), 1.0, tile);
    }
}
