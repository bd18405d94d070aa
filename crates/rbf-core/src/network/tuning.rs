//! Small pilot networks choose the columns' scales and the basis, by leave-one-out error.

use std::f64::consts::SQRT_2;

use rayon::prelude::*;

use super::{Layer, Network, Rbf};
use crate::levels::mean_and_deviation;
use crate::observations::effective_rows;
use crate::ridge::Ridge;
use crate::{Basis, FitOptions, Matrix, MatrixView, Observation, Result, Scaling, Tiles, Units};

/// The most units and rows of a pilot: together they cost less than the smallest full readout.
const PILOT_UNITS: usize = 300;
const PILOT_ROWS: usize = 2000;
/// The most gradients, over all rows and outputs, that relevance is averaged from.
const GRADIENTS: usize = 8000;

/// A basis, and its width as a multiple of the root mean square distance between rows.
type Shape = (Basis, f64);

/// Smooth enough to have gradients, and rough enough to suit most tables.
const PROBE: Shape = (Basis::Matern32, 1.0);
/// From rough to smooth, and then Gaussians of ever finer detail.
const SHAPES: [Shape; 6] = [
    (Basis::Exponential, 1.0),
    (Basis::Matern32, SQRT_2 / 2.0),
    (Basis::Gaussian, SQRT_2),
    (Basis::Gaussian, SQRT_2 / 2.0),
    (Basis::Gaussian, SQRT_2 / 4.0),
    (Basis::Gaussian, SQRT_2 / 8.0),
];

pub fn tune(
    settings: &Rbf,
    x: MatrixView<'_>,
    targets: &dyn Tiles,
    observations: &[Observation],
    options: FitOptions<'_>,
) -> Result<Layer> {
    options.report(0.0)?;
    let standard = Scaling::fenced(x, observations)?;
    let fitted = observations.iter().copied().filter(|seen| seen.weight > 0.0);
    let sample: Vec<Observation> = fitted.clone().take(PILOT_ROWS).collect();
    options.report(0.1)?;

    let units = settings.max_units.min(PILOT_UNITS);
    let pilots = Pilots { settings, x, targets, units, sample: &sample };
    let scaling = pilots.choose_scaling(&standard)?;
    options.report(0.5)?;

    // With more rows for each unit than the final network has, a pilot would favour smooth units.
    let rows = (fitted.count() * units / settings.max_units).max(PILOT_UNITS).min(sample.len());
    let shape = Pilots { sample: &sample[..rows], ..pilots }.choose_shape(&scaling)?;
    let centres =
        settings.placement.centres(x, observations, &scaling, settings.max_units, settings.seed)?;
    options.report(1.0)?;
    layer(&scaling, &centres, shape)
}

fn layer(scaling: &Scaling, centres: &Matrix, (basis, width): Shape) -> Result<Layer> {
    Ok(Layer { scaling: scaling.clone(), units: Units::new(basis, centres, width)? })
}

struct Pilots<'a> {
    settings: &'a Rbf,
    x: MatrixView<'a>,
    targets: &'a dyn Tiles,
    units: usize,
    sample: &'a [Observation],
}

impl Pilots<'_> {
    /// Scales the columns by their relevance, if that lowers the error by enough.
    fn choose_scaling(&self, standard: &Scaling) -> Result<Scaling> {
        let plain = self.normalised(standard);
        if plain.columns() == 1 {
            return Ok(plain);
        }
        let (probe, plain_error) = self.fit(&plain, &self.centres(&plain)?, PROBE)?;
        let relevant = self.normalised(&plain.stretched(self.relevance(&probe)?));
        let (_, error) = self.fit(&relevant, &self.centres(&relevant)?, PROBE)?;
        // The relevance has seen the targets. Unless it pays for its parameters, it learns noise.
        let hurdle = plain_error * (-(plain.columns() as f64) / effective_rows(self.sample)).exp();
        Ok(if error < hurdle { relevant } else { plain })
    }

    fn choose_shape(&self, scaling: &Scaling) -> Result<Shape> {
        let centres = self.centres(scaling)?;
        let try_shape = |&shape| Ok((self.fit(scaling, &centres, shape)?.1, shape));
        let trials: Vec<(f64, Shape)> = SHAPES.par_iter().map(try_shape).collect::<Result<_>>()?;
        Ok(trials.into_iter().min_by(|a, b| a.0.total_cmp(&b.0)).map_or(PROBE, |best| best.1))
    }

    /// Brings the mean squared distance between two rows to 1.
    fn normalised(&self, scaling: &Scaling) -> Scaling {
        let points = scaling.take(self.x, self.sample.iter().map(|seen| seen.row));
        let weights: Vec<f64> = self.sample.iter().map(|seen| seen.weight).collect();
        let variance = |column: usize| {
            mean_and_deviation(points.iter_rows().map(|point| point[column]), &weights).1.powi(2)
        };
        let distance = (2.0 * (0..points.columns()).map(variance).sum::<f64>()).sqrt();
        scaling.stretched(std::iter::repeat(if distance > 0.0 { distance.recip() } else { 1.0 }))
    }

    /// The root mean square slope along each scaled column, as a share of the steepest.
    fn relevance(&self, probe: &Network) -> Result<Vec<f64>> {
        let sample = &self.sample[..self.sample.len().min(GRADIENTS.div_ceil(probe.outputs()))];
        let points = probe.layer().scaling.take(self.x, sample.iter().map(|seen| seen.row));
        let mut squares = vec![0.0; points.columns()];
        for output in 0..probe.outputs() {
            let gradients = probe.scaled_gradients(&points, output)?;
            for (gradient, seen) in gradients.iter_rows().zip(sample) {
                let cells = squares.iter_mut().zip(gradient);
                cells.for_each(|(square, slope)| *square += seen.weight * slope * slope);
            }
        }
        let steepest = squares.iter().copied().fold(f64::MIN_POSITIVE, f64::max);
        Ok(squares.iter().map(|square| (square / steepest).sqrt()).collect())
    }

    fn centres(&self, scaling: &Scaling) -> Result<Matrix> {
        self.settings.placement.centres(
            self.x,
            self.sample,
            scaling,
            self.units,
            self.settings.seed,
        )
    }

    /// A pilot and its leave-one-out error.
    fn fit(&self, scaling: &Scaling, centres: &Matrix, shape: Shape) -> Result<(Network, f64)> {
        let layer = layer(scaling, centres, shape)?;
        let (network, readout) = layer.fit(self.x, self.targets, self.sample, &Ridge::default())?;
        Ok((network, readout.error))
    }
}
