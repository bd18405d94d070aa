//! Distances from a tile of rows to every centre, by one matrix product.

use faer::linalg::matmul::matmul;
use faer::{Accum, Mat, MatMut, Par};

use super::vector::{GROUP, Group, add_multiple, at_least, dot, group, vectorised};
use crate::tiles::{fill_by_tiles, take_rows};
use crate::{Error, Matrix, MatrixView, Result};

/// ‖x‖² + ‖c‖² − 2x·c leaves rounding noise where x = c, which a square root would magnify to
/// 1e-8. Shrinking the norms by this much turns that noise into an exact zero.
const NORM_SHRINK: f64 = 1.0 - 8.0 * f64::EPSILON;

/// The squared Euclidean distance from each row to each centre, as a rows × centres matrix.
///
/// Large offsets, such as Unix times, cost no accuracy: the error is in proportion to the squared
/// distances from the middle of the centres.
pub fn squared_distances<'x, 'c>(
    x: impl Into<MatrixView<'x>>,
    centres: impl Into<MatrixView<'c>>,
) -> Result<Matrix> {
    let (x, centres) = (x.into(), Centres::new(&copy_points(centres.into())?));
    centres.check_rows(x)?;
    let mut distances = Matrix::zeros(x.rows(), centres.count());
    fill_by_tiles(distances.values_mut(), centres.count(), &|rows, tile| {
        centres.fill_squared_distances(&centres.shift(take_rows(&x, rows)), tile);
    });
    Ok(distances)
}

/// Copies rows between which distances can be taken.
pub(crate) fn copy_points(x: MatrixView<'_>) -> Result<Matrix> {
    x.check_not_empty()?;
    x.check_measurable()?;
    Ok(take_rows(&x, 0..x.rows()))
}

/// Each column's median. Unlike the mean, one wild point cannot move it far from the rest.
pub(crate) fn middle(points: &Matrix) -> Vec<f64> {
    /// Any point among the others will do, so a few rows are enough to find one.
    const SAMPLE_ROWS: usize = 64;
    let sample = points.iter_rows().step_by(points.rows().div_ceil(SAMPLE_ROWS));
    let median = |column: usize| {
        let mut values: Vec<f64> = sample.clone().map(|point| point[column]).collect();
        let half = values.len() / 2;
        *values.select_nth_unstable_by(half, f64::total_cmp).1
    };
    (0..points.columns()).map(median).collect()
}

/// Adds `sign` times an offset to every point.
pub(crate) fn translate(mut points: Matrix, sign: f64, offset: &[f64]) -> Matrix {
    points.iter_rows_mut().for_each(|point| add_multiple(point, sign, offset));
    points
}

/// Centres, measured from an origin in their midst so that large offsets do not cancel.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Centres {
    pub origin: Vec<f64>,
    /// One row for each centre, less the origin.
    pub shifted: Mat<f64>,
    groups: Vec<CentreGroup>,
}

#[derive(Clone, Debug, PartialEq)]
struct CentreGroup {
    squared_norms: Group,
    /// 1/width², by which squared distances are multiplied.
    sharpness: Group,
}

impl CentreGroup {
    /// Each r², given a point's squared norm and its products with the centres.
    #[inline(always)]
    fn squared(&self, point_norm: f64, products: &Group) -> Group {
        group(
            #[inline(always)]
            |i| {
                let squared = products[i].mul_add(-2.0, point_norm + self.squared_norms[i]);
                at_least(squared, 0.0) * self.sharpness[i]
            },
        )
    }
}

#[inline(always)]
fn padded(values: &[f64]) -> Group {
    let mut padded = [0.0; GROUP];
    padded[..values.len()].copy_from_slice(values);
    padded
}

impl Centres {
    /// Centres of width 1.
    pub fn new(centres: &Matrix) -> Self {
        Self::with_widths(centres, &vec![1.0; centres.rows()])
    }

    pub fn with_widths(centres: &Matrix, widths: &[f64]) -> Self {
        Self::around(middle(centres), centres, widths)
    }

    pub fn around(origin: Vec<f64>, centres: &Matrix, widths: &[f64]) -> Self {
        let shifted = translate(centres.clone(), -1.0, &origin);
        let norms: Vec<f64> = shifted.iter_rows().map(|row| NORM_SHRINK * dot(row, row)).collect();
        let sharpness: Vec<f64> = widths.iter().map(|width| 1.0 / (width * width)).collect();
        let groups = (norms.chunks(GROUP).zip(sharpness.chunks(GROUP)))
            .map(|(norms, sharpness)| CentreGroup {
                squared_norms: padded(norms),
                sharpness: padded(sharpness),
            })
            .collect();
        Self { origin, shifted: shifted.as_faer().to_owned(), groups }
    }

    pub fn count(&self) -> usize {
        self.shifted.nrows()
    }

    pub fn check_rows(&self, x: MatrixView<'_>) -> Result<()> {
        Error::check_length("columns", self.origin.len(), x.columns())?;
        x.check_measurable()
    }

    /// Measures points from the origin, as the methods below need them.
    pub fn shift(&self, points: Matrix) -> Matrix {
        translate(points, -1.0, &self.origin)
    }

    pub fn fill_squared_distances(&self, shifted_points: &Matrix, tile: &mut [f64]) {
        self.fill(shifted_points, tile, |squared, _| squared);
    }

    /// Fills a points × centres tile with a function of r² and of the dot product.
    #[inline(always)]
    pub fn fill(
        &self,
        shifted_points: &Matrix,
        tile: &mut [f64],
        cells: impl Fn(Group, Group) -> Group,
    ) {
        self.fill_products(shifted_points, tile);
        vectorised(
            #[inline(always)]
            || {
                let rows = tile.chunks_exact_mut(self.count());
                for (row, point) in rows.zip(shifted_points.iter_rows()) {
                    let point_norm = NORM_SHRINK * dot(point, point);
                    let (whole, rest) = row.as_chunks_mut::<GROUP>();
                    for (products, centres) in whole.iter_mut().zip(&self.groups) {
                        // Else the compiler vectorises across the groups, by slow gathers.
                        std::hint::black_box(());
                        *products = cells(centres.squared(point_norm, products), *products);
                    }
                    if let Some(centres) = self.groups.get(whole.len()) {
                        let products = padded(rest);
                        let last = cells(centres.squared(point_norm, &products), products);
                        rest.copy_from_slice(&last[..rest.len()]);
                    }
                }
            },
        );
    }

    fn fill_products(&self, points: &Matrix, tile: &mut [f64]) {
        let products = MatMut::from_column_major_slice_mut(tile, self.count(), points.rows());
        matmul(
            products,
            Accum::Replace,
            &self.shifted,
            points.as_faer().transpose(),
            1.0,
            Par::Seq,
        );
    }
}
