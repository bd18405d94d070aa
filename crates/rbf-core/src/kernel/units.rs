//! A set of radial units.

use faer::linalg::matmul::matmul;
use faer::{Accum, MatMut, Par};

use super::basis::{Basis, with_constant_basis};
use super::centres::{Centres, copy_points};
use super::vector::{Group, add_multiple, decay, group, sum};
use crate::tiles::{fill_by_tiles, take_rows};
use crate::{Error, Matrix, MatrixView, Result, Tiles};

/// Within these widths, no r² overflows.
const WIDTHS: std::ops::RangeInclusive<f64> = 1e-50..=1e100;

/// Radial units φ(‖x − cⱼ‖/widthⱼ) of one [`Basis`].
///
/// ```
/// use rbf_core::{Basis, Units};
///
/// let units = Units::new(Basis::Gaussian, &[[0.0, 0.0], [3.0, 4.0]], 5.0)?;
/// let values = units.values(&[[0.0, 0.0]])?;
/// assert_eq!(values[0][0], 1.0);
/// assert!((values[0][1] - f64::exp(-1.0)).abs() < 1e-12);
/// # Ok::<(), rbf_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(try_from = "UncheckedUnits"))]
pub struct Units {
    basis: Basis,
    centres: Matrix,
    widths: Vec<f64>,
    #[cfg_attr(feature = "serde", serde(skip))]
    pub(crate) prepared: Centres,
}

#[cfg(feature = "serde")]
#[derive(serde::Deserialize)]
struct UncheckedUnits {
    basis: Basis,
    centres: Matrix,
    widths: Vec<f64>,
}

#[cfg(feature = "serde")]
impl TryFrom<UncheckedUnits> for Units {
    type Error = Error;

    fn try_from(UncheckedUnits { basis, centres, widths }: UncheckedUnits) -> Result<Self> {
        Self::with_widths(basis, &centres, widths)
    }
}

impl Units {
    /// One unit for each row of `centres`, all of one width.
    pub fn new<'c>(basis: Basis, centres: impl Into<MatrixView<'c>>, width: f64) -> Result<Self> {
        let centres = centres.into();
        Self::with_widths(basis, centres, vec![width; centres.rows()])
    }

    /// One unit for each row of `centres`, each of its own width.
    pub fn with_widths<'c>(
        basis: Basis,
        centres: impl Into<MatrixView<'c>>,
        widths: Vec<f64>,
    ) -> Result<Self> {
        let centres = copy_points(centres.into())?;
        Error::check_length("widths", centres.rows(), widths.len())?;
        widths.iter().try_for_each(|&width| Error::check_setting("width", width, WIDTHS))?;
        let prepared = Centres::with_widths(&centres, &widths);
        Ok(Self { basis, centres, widths, prepared })
    }

    /// The shape of every unit.
    pub fn basis(&self) -> Basis {
        self.basis
    }

    /// One row for each unit.
    pub fn centres(&self) -> &Matrix {
        &self.centres
    }

    /// One width for each unit.
    pub fn widths(&self) -> &[f64] {
        &self.widths
    }

    /// The number of units.
    pub fn count(&self) -> usize {
        self.widths.len()
    }

    /// Each unit's value at each row, as a rows × units matrix.
    pub fn values<'x>(&self, x: impl Into<MatrixView<'x>>) -> Result<Matrix> {
        let x = x.into();
        let mut values = Matrix::zeros(x.rows(), self.count());
        self.values_into(x, values.values_mut())?;
        Ok(values)
    }

    /// Writes [`values`](Self::values) into a buffer, one row after another. Fresh memory costs
    /// more than the arithmetic, so this is much faster with a buffer that is used again.
    pub fn values_into<'x>(&self, x: impl Into<MatrixView<'x>>, out: &mut [f64]) -> Result<()> {
        let x = x.into();
        Error::check_length("cells in the buffer", x.rows() * self.count(), out.len())?;
        let values = self.tiles(x)?;
        fill_by_tiles(out, self.count(), &|rows, tile| values.fill(&Vec::from_iter(rows), tile));
        Ok(())
    }

    /// [`values`](Self::values) that are made only when asked for, as a
    /// [`Ridge`](crate::ridge::Ridge) takes them.
    pub fn tiles<'a>(&'a self, x: impl Into<MatrixView<'a>>) -> Result<impl Tiles + 'a> {
        let x = x.into();
        self.prepared.check_rows(x)?;
        Ok(UnitTiles { units: self, x })
    }

    /// The gradient of Σⱼ weightⱼ·unitⱼ at each row, as a matrix of the shape of `x`.
    pub fn gradients<'x>(&self, x: impl Into<MatrixView<'x>>, weights: &[f64]) -> Result<Matrix> {
        let x = x.into();
        self.prepared.check_rows(x)?;
        Error::check_length("weights", self.count(), weights.len())?;
        let mut gradients = Matrix::zeros(x.rows(), x.columns());
        fill_by_tiles(gradients.values_mut(), x.columns(), &|rows, tile| {
            self.fill_gradients(&self.prepared.shift(take_rows(&x, rows)), weights, tile);
        });
        Ok(gradients)
    }

    /// Fills a points × units tile with each unit's value, plus `linear` times the dot product of
    /// the shifted point and centre.
    pub(crate) fn fill(&self, shifted_points: &Matrix, linear: f64, tile: &mut [f64]) {
        with_constant_basis!(self.basis, BASIS => self.prepared.fill(
            shifted_points,
            tile,
            #[inline(always)]
            move |squared, products| {
                let decayed = decay_of(BASIS, squared);
                group(#[inline(always)] |i| products[i].mul_add(linear, BASIS.value(squared[i], decayed[i])))
            },
        ));
    }

    /// Uses Σⱼ pullⱼ·(x − cⱼ) = x·Σⱼ pullⱼ − Σⱼ pullⱼ·cⱼ, whose last term is a matrix product.
    fn fill_gradients(&self, shifted_points: &Matrix, weights: &[f64], tile: &mut [f64]) {
        let (rows, columns) = (shifted_points.rows(), shifted_points.columns());
        let mut pulls = Matrix::zeros(rows, self.count());
        with_constant_basis!(self.basis, BASIS => self.prepared.fill(
            shifted_points,
            pulls.values_mut(),
            #[inline(always)]
            |squared, _| {
                let decayed = decay_of(BASIS, squared);
                group(#[inline(always)] |i| BASIS.slope(squared[i], decayed[i]))
            },
        ));
        let factors: Vec<f64> = weights
            .iter()
            .zip(&self.widths)
            .map(|(weight, width)| weight / (width * width))
            .collect();
        for row in pulls.iter_rows_mut() {
            row.iter_mut().zip(&factors).for_each(|(pull, factor)| *pull *= factor);
        }
        let gradients = MatMut::from_row_major_slice_mut(&mut *tile, rows, columns);
        matmul(gradients, Accum::Replace, pulls.as_faer(), &self.prepared.shifted, -1.0, Par::Seq);
        for (row, gradient) in tile.chunks_exact_mut(columns).enumerate() {
            add_multiple(gradient, sum(&pulls[row]), &shifted_points[row]);
        }
    }
}

#[inline(always)]
fn decay_of(basis: Basis, squared: Group) -> Group {
    decay(group(
        #[inline(always)]
        |i| basis.exponent(squared[i]),
    ))
}

struct UnitTiles<'a> {
    units: &'a Units,
    x: MatrixView<'a>,
}

impl Tiles for UnitTiles<'_> {
    fn shape(&self) -> (usize, usize) {
        (self.x.rows(), self.units.count())
    }

    fn fill(&self, rows: &[usize], tile: &mut [f64]) {
        let points = take_rows(&self.x, rows.iter().copied());
        self.units.fill(&self.units.prepared.shift(points), 0.0, tile);
    }
}
