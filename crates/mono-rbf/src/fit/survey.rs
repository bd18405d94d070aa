//! The first look at the columns: it checks every cell, and finds what values each column takes.

use rand::Rng;
use rayon::prelude::*;
use rbf_core::levels::{Level, Levels};
use rbf_core::{Error, MatrixView, Result, WeightedRows};

use super::binned::TILE_ROWS;
use crate::scoring::refuse_infinity;
use crate::{Effect, MAX_LEVELS};

/// Some 64 rows for each bin: more would place the edges no better.
const MAX_SAMPLE_ROWS: usize = 16_384;
/// Sorting is much of a wide table's fit, though most of its columns get only a trend. So past
/// this many cells the sample shrinks, down to 16 rows for each bin.
const SAMPLE_CELLS: usize = 1 << 22;
const MIN_SAMPLE_ROWS: usize = 4096;
/// Enough cells to repay handing them to another thread: to scan, and to sort.
const TASK_CELLS: usize = 50_000;
const TASK_SORTED_CELLS: usize = 6000;
/// The most tasks whose findings are held at once.
const MAX_TASKS: usize = 64;

/// What one column holds.
pub struct Profile {
    pub column: usize,
    pub effect: Effect,
    pub values: Values,
    /// The weight of the rows with a gap, on the scale of the levels' weights.
    pub gap_weight: f64,
}

pub enum Values {
    Numbers(Levels),
    /// The codes that occur, rising.
    Categories(Vec<Level>),
}

/// What only a look at every row can tell.
#[derive(Clone)]
struct Extent {
    lowest: f64,
    highest: f64,
    gap_weight: f64,
    code_weights: Vec<f64>,
}

/// Hands each column's profile to `digest`. Profiles are large, so they are not kept.
pub fn profile_columns<T: Send>(
    x: MatrixView<'_>,
    rows: &WeightedRows,
    effects: &[Effect],
    random: &mut impl Rng,
    digest: impl Fn(Profile) -> T + Sync,
) -> Result<Vec<T>> {
    let extents = scan(x, rows, effects)?;
    let size = (SAMPLE_CELLS / effects.len().max(1)).clamp(MIN_SAMPLE_ROWS, MAX_SAMPLE_ROWS);
    let sample = draw(rows, size, random);
    let task_columns = TASK_SORTED_CELLS / sample.rows.len();
    let columns = extents.into_par_iter().enumerate().with_min_len(task_columns);
    let profile = |(column, extent): (usize, Extent)| {
        let values = match effects[column] {
            Effect::Categorical => Values::Categories(extent.categories()),
            _ => Values::Numbers(sampled_levels(x, column, &sample, &extent)),
        };
        digest(Profile { column, effect: effects[column], values, gap_weight: extent.gap_weight })
    };
    Ok(columns.map(profile).collect())
}

/// A uniform sample, weighted to stand for all the rows.
fn draw(all: &WeightedRows, size: usize, random: &mut impl Rng) -> WeightedRows {
    let count = all.rows.len();
    if count <= size {
        return all.clone();
    }
    let mut picks = rand::seq::index::sample(random, count, size).into_vec();
    picks.sort_unstable();
    let scale = count as f64 / size as f64;
    let (rows, weights) = picks.iter().map(|&i| (all.rows[i], all.weights[i] * scale)).unzip();
    WeightedRows { rows, weights }
}

fn sampled_levels(x: MatrixView, column: usize, sample: &WeightedRows, extent: &Extent) -> Levels {
    let mut values = vec![0.0; sample.rows.len()];
    x.gather(column, sample.rows.iter().copied(), &mut values);
    let mut levels = Vec::with_capacity(values.len() + 2);
    let cells = values.iter().zip(&sample.weights).filter(|(value, _)| !value.is_nan());
    levels.extend(cells.map(|(&value, &weight)| Level { value, weight }));
    for value in [extent.lowest, extent.highest] {
        if value.is_finite() && !values.contains(&value) {
            let weight = sample.weights.iter().sum::<f64>() / values.len() as f64;
            levels.push(Level { value, weight });
        }
    }
    Levels::new(levels)
}

fn scan(x: MatrixView<'_>, all: &WeightedRows, effects: &[Effect]) -> Result<Vec<Extent>> {
    let task_rows = all.rows.len().div_ceil(MAX_TASKS).max(TASK_CELLS / effects.len().max(1));
    let task_rows = task_rows.next_multiple_of(TILE_ROWS);
    let tasks = all.rows.par_chunks(task_rows).zip(all.weights.par_chunks(task_rows));
    let parts: Vec<Result<Vec<Extent>>> =
        tasks.map(|(rows, weights)| scan_rows(x, rows, weights, effects)).collect();

    let mut extents = vec![Extent::EMPTY; effects.len()];
    for part in parts {
        extents.iter_mut().zip(part?).for_each(|(extent, part)| extent.merge(&part));
    }
    Ok(extents)
}

fn scan_rows(
    x: MatrixView<'_>,
    rows: &[usize],
    weights: &[f64],
    effects: &[Effect],
) -> Result<Vec<Extent>> {
    let mut extents = vec![Extent::EMPTY; effects.len()];
    let mut buffer = [0.0; TILE_ROWS];
    for (rows, weights) in rows.chunks(TILE_ROWS).zip(weights.chunks(TILE_ROWS)) {
        for (column, extent) in extents.iter_mut().enumerate() {
            let values = &mut buffer[..rows.len()];
            x.gather(column, rows.iter().copied(), values);
            refuse_infinity(values, rows.iter().copied(), column)?;
            extent.add_range_and_gaps(values, weights);
            if effects[column] == Effect::Categorical {
                extent.add_codes(values, weights).map_err(|position| Error::Value {
                    row: rows[position],
                    column,
                    value: values[position],
                    expected: "a category code, a whole number from 0 to 4095",
                })?;
            }
        }
    }
    Ok(extents)
}

impl Extent {
    const EMPTY: Self = Self {
        lowest: f64::INFINITY,
        highest: f64::NEG_INFINITY,
        gap_weight: 0.0,
        code_weights: Vec::new(),
    };

    fn add_range_and_gaps(&mut self, values: &[f64], weights: &[f64]) {
        // New extremes and gaps are rare, and this test for them vectorises.
        let inside = |value: f64| (value >= self.lowest) & (value <= self.highest);
        if values.iter().fold(true, |all, &value| all & inside(value)) {
            return;
        }
        for (&value, weight) in values.iter().zip(weights) {
            self.lowest = if value < self.lowest { value } else { self.lowest };
            self.highest = if value > self.highest { value } else { self.highest };
            self.gap_weight += weight * f64::from(value.is_nan());
        }
    }

    /// Fails with the position of a value that is no code.
    fn add_codes(&mut self, values: &[f64], weights: &[f64]) -> Result<(), usize> {
        for (position, (&value, weight)) in values.iter().zip(weights).enumerate() {
            let code = value as usize;
            if code as f64 == value && code < MAX_LEVELS {
                self.add_code(code, *weight);
            } else if !value.is_nan() {
                return Err(position);
            }
        }
        Ok(())
    }

    fn add_code(&mut self, code: usize, weight: f64) {
        if code >= self.code_weights.len() {
            self.code_weights.resize(code + 1, 0.0);
        }
        self.code_weights[code] += weight;
    }

    fn merge(&mut self, other: &Self) {
        self.lowest = self.lowest.min(other.lowest);
        self.highest = self.highest.max(other.highest);
        self.gap_weight += other.gap_weight;
        for (code, &weight) in other.code_weights.iter().enumerate() {
            self.add_code(code, weight);
        }
    }

    fn categories(&self) -> Vec<Level> {
        let present = self.code_weights.iter().enumerate().filter(|(_, weight)| **weight > 0.0);
        present.map(|(code, &weight)| Level { value: code as f64, weight }).collect()
    }
}
