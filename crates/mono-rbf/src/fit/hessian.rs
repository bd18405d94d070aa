//! The loss's Hessian in the offsets and the weights, summed over a sample of the rows.
//!
//! Units are centred on their curvature-weighted means. That only shifts the offsets, and it keeps
//! the single-precision products accurate. The sample and its columns are kept until the
//! curvatures have drifted, so that a new unit costs one new row of the matrix.

use faer::Mat;
use rand::rngs::ChaCha8Rng;
use rayon::prelude::*;
use rbf_core::vectorised;

use super::binned::Binned;
use super::chain::{Chain, Link, retain_marked};
use super::dictionary::Dictionary;
use super::kernels::{dot, sum, sum_pairs};
use super::loss::{LossTotals, spacing_terms};
use super::products::{lower_products, products};
use super::rows::{RowBlock, Rows};
use super::sample::{Sample, draw};

/// The sample has this many rows, or this share of them if that is more.
const SAMPLE_ROWS: usize = 8192;
const SAMPLE_SHARE: usize = 64;
/// The relative change of the curvatures that calls for a new Hessian. Below it, Newton steps
/// lose less to the old curvatures than they do to sampling.
const MAX_DRIFT: f64 = 0.15;
/// The diagonal is raised by this share, which outweighs the products' rounding. Steps are then
/// a little shorter, but lead to the same optimum.
const DAMPING: f64 = 2e-6;

/// A unit on the sample: (u − mean)·√(curvature/probability).
pub struct Column {
    pub values: Vec<f32>,
    pub mean: f64,
}

pub struct Hessian<'a> {
    pub sample: Sample<'a>,
    /// √(curvature/probability) for each sampled row.
    scales: Vec<f32>,
    /// Added to each unit's diagonal, for a unit that varies mostly on rows outside the sample.
    unseen_curvature: f64,
    /// The offsets' columns, then the units'.
    columns: Vec<Column>,
    pub offsets: usize,
    /// Symmetric, in the order of `columns`.
    pub matrix: Mat<f64>,
    /// Each offset's curvature on the sample.
    sampled_offset_curvature: Vec<f64>,
}

impl<'a> Hessian<'a> {
    /// The Hessian at the rows' last evaluation. It still needs [`set_offsets`](Self::set_offsets).
    pub fn new(
        binned: &'a Binned,
        rows: &mut Rows,
        dictionary: &Dictionary,
        chains: &[Chain],
        random: &mut ChaCha8Rng,
    ) -> Self {
        let remember =
            |block: &mut RowBlock| block.hessian_curvatures.clone_from(&block.curvatures);
        rows.blocks.par_iter_mut().for_each(remember);
        let importance = |block: &RowBlock, importances: &mut [f32]| {
            let rows = block.curvatures.iter().zip(&block.rarities);
            importances.iter_mut().zip(rows).for_each(|(out, (q, rarity))| *out = q * rarity);
        };
        let size = SAMPLE_ROWS.max(rows.count / SAMPLE_SHARE);
        let sample = Sample::new(binned, draw(rows, size, importance, random));

        let curvatures = sample.curvatures(rows);
        let unseen = sum(&curvatures) - sum(&sample.column(rows, |b, row, _| b.curvatures[row]));
        let scales: Vec<f32> = curvatures.iter().map(|curvature| curvature.sqrt()).collect();
        let columns = offset_columns(&sample, rows, &scales);
        let mut hessian = Self {
            unseen_curvature: 0.5 * unseen / sample.draws.len().max(1) as f64,
            sampled_offset_curvature: columns.iter().map(|c| -dot(&c.values, &scales)).collect(),
            offsets: columns.len(),
            matrix: Mat::zeros(columns.len(), columns.len()),
            sample,
            scales,
            columns,
        };
        hessian.extend(hessian.columns_of(chains, dictionary));
        hessian
    }

    /// Whether the rows' curvatures have moved too far from those that this was built from.
    pub fn is_stale(&self, rows: &Rows) -> bool {
        let excess_drift = |block: &RowBlock| {
            let excess = |now: f32, then: f32| (now - then).abs() - MAX_DRIFT as f32 * now;
            sum_pairs(&block.curvatures, &block.hessian_curvatures, excess)
        };
        rows.blocks.par_iter().map(excess_drift).collect::<Vec<f64>>().iter().sum::<f64>() > 0.0
    }

    /// Frees the columns, so that the next Hessian can reuse their memory.
    pub fn release(&mut self) {
        self.columns.clear();
    }

    /// Writes the block of the offsets, which is cheap enough to keep exact.
    pub fn set_offsets(&mut self, offsets: &[f64], totals: &LossTotals, class_weights: &[f64]) {
        for (k, sampled) in self.sampled_offset_curvature.iter().enumerate() {
            // Anything less than the sample's own figure could make the matrix indefinite.
            self.matrix[(k, k)] = totals.offset_curvature[k].max(*sampled) * (1.0 + DAMPING);
        }
        for (k, spacing) in spacing_terms(offsets, class_weights).enumerate() {
            self.matrix[(k, k)] += spacing.bend;
            self.matrix[(k + 1, k + 1)] += spacing.bend;
            self.matrix[(k, k + 1)] = -spacing.bend;
            self.matrix[(k + 1, k)] = -spacing.bend;
        }
    }

    /// Raises the diagonal by a share of itself.
    pub fn damp(&mut self, share: f64) {
        self.matrix.diagonal_mut().column_vector_mut().iter_mut().for_each(|d| *d *= 1.0 + share);
    }

    /// The means that the units were centred on.
    pub fn unit_means(&self) -> impl Iterator<Item = f64> {
        self.columns[self.offsets..].iter().map(|column| column.mean)
    }

    pub fn columns_of(&self, chains: &[Chain], dictionary: &Dictionary) -> Vec<Column> {
        let curvatures: Vec<f32> = self.scales.iter().map(|scale| scale * scale).collect();
        let total = sum(&curvatures).max(f64::MIN_POSITIVE);
        let links: Vec<&[Link]> = chains.iter().map(|chain| &chain.links[..]).collect();
        self.sample.map_chains(
            &links,
            dictionary,
            #[inline(always)]
            |_, mut values| {
                let mean = (dot(&values, &curvatures) / total) as f32;
                for (value, scale) in values.iter_mut().zip(&self.scales) {
                    *value = (*value - mean) * scale;
                }
                Column { values, mean: mean.into() }
            },
        )
    }

    /// The entries between new units (rows) and the parameters at the given positions (columns).
    pub fn between(&self, new: &[Column], positions: &[usize]) -> Mat<f64> {
        products(&slices(new), &slices(positions.iter().map(|&position| &self.columns[position])))
    }

    /// The entries among new units, on and below the diagonal.
    pub fn among(&self, new: &[Column]) -> Mat<f64> {
        let mut matrix = lower_products(&slices(new), &slices(new));
        for i in 0..new.len() {
            matrix[(i, i)] = matrix[(i, i)] * (1.0 + DAMPING) + self.unseen_curvature;
        }
        matrix
    }

    /// Adds units at the end.
    pub fn extend(&mut self, new: Vec<Column>) {
        let old = self.columns.len();
        let between = products(&slices(&self.columns), &slices(&new));
        let among = self.among(&new);
        self.matrix.resize_with(old + new.len(), old + new.len(), |i, j| {
            let (low, high) = (i.min(j), i.max(j));
            if low < old { between[(low, high - old)] } else { among[(high - old, low - old)] }
        });
        self.columns.extend(new);
    }

    /// Keeps the marked units.
    pub fn retain(&mut self, kept_units: &[bool]) {
        let kept = [&vec![true; self.offsets], kept_units].concat();
        let positions: Vec<usize> = (0..kept.len()).filter(|&position| kept[position]).collect();
        let size = positions.len();
        self.matrix = Mat::from_fn(size, size, |i, j| self.matrix[(positions[i], positions[j])]);
        retain_marked(&mut self.columns, &kept);
    }

    /// For each unit, the mean squared error of the rows on which it varies.
    pub fn local_squared_errors(&self, units: &[Column], rows: &Rows) -> Vec<f64> {
        let squared_error =
            |block: &RowBlock, row: usize, _| (block.residuals[row] / block.weights[row]).powi(2);
        let errors = self.sample.column(rows, squared_error);
        let local = |Column { values, .. }: &Column| {
            vectorised(
                #[inline(always)]
                || sum_pairs(values, &errors, |u, error| u * u * error) / dot(values, values),
            )
        };
        units.iter().map(local).collect()
    }
}

fn slices<'a>(columns: impl IntoIterator<Item = &'a Column>) -> Vec<&'a [f32]> {
    columns.into_iter().map(|column| &column.values[..]).collect()
}

/// Columns whose products with a unit's give ∂²loss/∂offset∂weight: minus each row's scale, times
/// the share of its curvature that is due to the offset.
fn offset_columns(sample: &Sample, rows: &Rows, scales: &[f32]) -> Vec<Column> {
    let offsets = rows.loss.offsets();
    let mut columns = vec![vec![0.0; scales.len()]; offsets];
    for (index, (draw, scale)) in sample.draws.iter().zip(scales).enumerate() {
        let (block, row) = rows.locate(draw.row);
        let lower = block.lower_curvatures.get(row).map_or(0.0, |q| q / block.curvatures[row]);
        let class = block.targets[row] as usize;
        columns[class.saturating_sub(1).min(offsets - 1)][index] -= scale * lower;
        columns[class.min(offsets - 1)][index] -= scale * (1.0 - lower);
    }
    columns.into_iter().map(|values| Column { values, mean: 0.0 }).collect()
}
