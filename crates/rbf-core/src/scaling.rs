//! Bringing columns to a common scale.

use rayon::prelude::*;

use crate::levels::{Level, Levels, mean_and_deviation};
use crate::observations::total_weight;
use crate::tiles::{fill_by_tiles, take_rows};
use crate::{Error, Matrix, MatrixView, Observation, Result, Tiles};

/// Enough rows to place a column's mean within a sixtieth of its deviation.
const SAMPLE_ROWS: usize = 4096;
/// A column that varies by less than this share of its size varies only by rounding.
const ROUNDING: f64 = 16.0 * f64::EPSILON;
/// No scaled value lies further out than this, so that squares and products of them stay finite.
const FURTHEST: f64 = 1e50;

/// A map of each column x to (x − centre)·factor, held within limits. A constant column gives 0.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(try_from = "Vec<Axis>"))]
pub struct Scaling(Vec<Axis>);

#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
struct Axis {
    centre: f64,
    factor: f64,
    low: f64,
    high: f64,
}

impl TryFrom<Vec<Axis>> for Scaling {
    type Error = Error;

    fn try_from(axes: Vec<Axis>) -> Result<Self> {
        let is_sound = |&Axis { centre, factor, low, high }: &Axis| {
            centre.is_finite() && factor.is_finite() && [-FURTHEST, low, high, FURTHEST].is_sorted()
        };
        let sound = !axes.is_empty() && axes.iter().all(is_sound);
        Error::check_model(sound, "the scaling is empty, not finite or out of order")?;
        Ok(Self(axes))
    }
}

impl Scaling {
    /// Gives each column a weighted mean of 0 and a standard deviation of 1.
    pub fn standard(x: MatrixView<'_>, observations: &[Observation]) -> Result<Self> {
        let observations = fitted(observations, x)?;
        let weights: Vec<f64> = observations.iter().map(|seen| seen.weight).collect();
        let axes = map_columns(x, &observations, |values| {
            let (mean, deviation) = mean_and_deviation(values.iter().copied(), &weights);
            Axis::new(mean, deviation)
        });
        axes?.try_into()
    }

    /// Maps each column's range to [0, 1].
    pub fn min_max(x: MatrixView<'_>, observations: &[Observation]) -> Result<Self> {
        let axes = map_columns(x, &fitted(observations, x)?, |values| {
            let (low, high) = extremes(values);
            Axis::new(low, high - low)
        });
        axes?.try_into()
    }

    /// Standardises in a way that wild values cannot upset: they count, now and later, as lying
    /// about one range beyond the others. A column of two values is divided by half its range, so
    /// that a rare flag is not blown up. Moments come from the first observations, so shuffle them.
    pub fn fenced(x: MatrixView<'_>, observations: &[Observation]) -> Result<Self> {
        let observations = fitted(observations, x)?;
        let sample = &observations[..observations.len().min(SAMPLE_ROWS)];
        let mean_weight = total_weight(sample) / sample.len() as f64;
        let axes = map_columns(x, &observations, |values| {
            let mut levels: Vec<Level> = (values.iter().zip(sample))
                .map(|(&value, seen)| Level { value, weight: seen.weight })
                .collect();
            // The sample may have missed a rare flag.
            let (low, high) = extremes(values);
            let missed =
                [low, high].into_iter().filter(|end| !values[..sample.len()].contains(end));
            levels.extend(missed.map(|value| Level { value, weight: mean_weight }));
            Axis::fenced(&levels)
        });
        axes?.try_into()
    }

    /// The number of columns.
    pub fn columns(&self) -> usize {
        self.0.len()
    }

    /// The scaled rows.
    pub fn apply<'x>(&self, x: impl Into<MatrixView<'x>>) -> Result<Matrix> {
        let x = x.into();
        self.check_rows(x)?;
        let mut points = Matrix::zeros(x.rows(), x.columns());
        fill_by_tiles(points.values_mut(), x.columns(), &|rows, tile| {
            x.fill(&Vec::from_iter(rows), tile);
            self.apply_in_place(tile);
        });
        Ok(points)
    }

    /// The rows that scale to the given points.
    pub fn restore<'x>(&self, points: impl Into<MatrixView<'x>>) -> Result<Matrix> {
        let points = points.into();
        self.check_rows(points)?;
        let mut rows = take_rows(&points, 0..points.rows());
        for (value, axis) in rows.values_mut().iter_mut().zip(self.0.iter().cycle()) {
            *value = axis.centre + *value * axis.unit();
        }
        Ok(rows)
    }

    /// Leaves every column as it is, but for a shift.
    pub(crate) fn shift(origin: &[f64]) -> Self {
        let axis = |&centre| Axis { centre, factor: 1.0, low: -FURTHEST, high: FURTHEST };
        Self(origin.iter().map(axis).collect())
    }

    pub(crate) fn check_rows(&self, x: MatrixView<'_>) -> Result<()> {
        Error::check_length("columns", self.columns(), x.columns())?;
        x.check_finite(0..x.rows())
    }

    /// The given rows of `x`, scaled.
    pub(crate) fn take(&self, x: MatrixView, rows: impl IntoIterator<Item = usize>) -> Matrix {
        let mut points = take_rows(&x, rows);
        self.apply_in_place(points.values_mut());
        points
    }

    /// This scaling, with each column then multiplied by its own factor of zero or more.
    pub(crate) fn stretched(&self, stretches: impl IntoIterator<Item = f64>) -> Self {
        let stretch = |(axis, stretch): (&Axis, f64)| Axis {
            centre: axis.centre,
            factor: (axis.factor * stretch).min(f64::MAX),
            low: (axis.low * stretch).max(-FURTHEST),
            high: (axis.high * stretch).min(FURTHEST),
        };
        Self(self.0.iter().zip(stretches).map(stretch).collect())
    }

    /// Each column's centre, and the length that scales to 1. That is 0 for a constant column.
    pub(crate) fn centres_and_units(&self) -> impl Iterator<Item = (f64, f64)> {
        self.0.iter().map(|axis| (axis.centre, axis.unit()))
    }

    /// Turns a gradient at a scaled point into one in the original units.
    pub(crate) fn pull_back(&self, point: &[f64], gradient: &mut [f64]) {
        for ((slope, &value), axis) in gradient.iter_mut().zip(point).zip(&self.0) {
            *slope *= if axis.low < value && value < axis.high { axis.factor } else { 0.0 };
        }
    }

    fn apply_in_place(&self, tile: &mut [f64]) {
        for row in tile.chunks_exact_mut(self.columns()) {
            for (value, axis) in row.iter_mut().zip(&self.0) {
                // Halves cannot overflow.
                let scaled = (0.5 * *value - 0.5 * axis.centre) * axis.factor * 2.0;
                *value = scaled.max(axis.low).min(axis.high);
            }
        }
    }
}

impl Axis {
    fn new(centre: f64, spread: f64) -> Self {
        let varies = spread > ROUNDING * centre.abs() && spread.recip().is_finite();
        let factor = if varies { spread.recip() } else { 0.0 };
        Self { centre, factor, low: -FURTHEST, high: FURTHEST }
    }

    fn fenced(sample: &[Level]) -> Self {
        let levels = Levels::new(sample.to_vec());
        let (lowest, highest) = levels.tame_range().unwrap_or_default();
        let range = highest - lowest;
        let (low, high) = ((lowest - range).max(f64::MIN), (highest + range).min(f64::MAX));
        let values = sample.iter().map(|level| level.value.clamp(low, high));
        let weights: Vec<f64> = sample.iter().map(|level| level.weight).collect();
        let (mean, deviation) = mean_and_deviation(values, &weights);

        let two_valued = levels.tame.len() == 2;
        let axis =
            Self::new(mean, if two_valued { highest / 2.0 - lowest / 2.0 } else { deviation });
        if axis.factor == 0.0 {
            // The column's one value is a cell of every training row, and is not needed.
            return Self::default();
        }
        // Whole numbers do not give away the extreme rows. The nudge keeps a limit that is whole
        // already from depending on rounding.
        let reach = |distance: f64| (distance * axis.factor - 1e-6).ceil().min(FURTHEST);
        Self { low: -reach(mean - low), high: reach(high - mean), ..axis }
    }

    fn unit(&self) -> f64 {
        if self.factor == 0.0 { 0.0 } else { self.factor.recip() }
    }
}

/// The observations that carry weight.
fn fitted(observations: &[Observation], x: MatrixView<'_>) -> Result<Vec<Observation>> {
    x.check_not_empty()?;
    Observation::check(observations, x.rows())?;
    Ok(observations.iter().copied().filter(|seen| seen.weight > 0.0).collect())
}

/// Summarises each column's values at the observations.
fn map_columns(
    x: MatrixView<'_>,
    observations: &[Observation],
    summarise: impl Fn(&[f64]) -> Axis + Sync,
) -> Result<Vec<Axis>> {
    let axis = |column| {
        let mut values = vec![0.0; observations.len()];
        x.gather(column, observations.iter().map(|seen| seen.row), &mut values);
        match values.iter().zip(observations).find(|(value, _)| !value.is_finite()) {
            Some((&value, &Observation { row, .. })) => {
                Err(Error::Value { row, column, value, expected: "a finite number" })
            }
            None => Ok(summarise(&values)),
        }
    };
    let axes: Vec<Result<Axis>> = (0..x.columns()).into_par_iter().map(axis).collect();
    axes.into_iter().collect()
}

fn extremes(values: &[f64]) -> (f64, f64) {
    let fold = |start, pick: fn(f64, f64) -> f64| values.iter().copied().fold(start, pick);
    (fold(f64::MAX, f64::min), fold(f64::MIN, f64::max))
}
