//! The atoms that a fit may use, tabulated over their planes' bins.

use rand::Rng;
use rbf_core::levels::{COARSE_CELLS, Level, Levels, mean_and_deviation};
use rbf_core::{MatrixView, Result, WeightedRows};

use super::plane::{BINS, CATEGORIES_PER_PLANE, GAP_BIN, Plane, Table};
use super::survey::{Profile, Values, profile_columns};
use crate::Effect;
use crate::atom::{Atom, Shape};

/// The cells of the fine steps, which large tables can afford.
const FINE_CELLS: usize = 48;
/// Widths of steps, as shares of their cells. Smooth steps overlap into a straight line.
const SMOOTH_WIDTH: f64 = 0.5;
/// Fine steps are for jumps, so they overlap less.
const FINE_WIDTH: f64 = 0.25;
/// A sharp step is all but 0 and 1 at the edges of its cell.
const SHARP_WIDTH: f64 = 0.15;
/// The trend's width in standard deviations: nearly straight over the data, and level beyond it.
const TREND_WIDTH: f64 = 3.0;
/// Smaller entries become 0, lest their products be subnormal, which is slow.
const NEGLIGIBLE: f64 = 1e-6;

/// A position in [`Dictionary::entries`].
pub type AtomId = usize;

pub struct Entry {
    pub atom: Atom,
    pub plane: usize,
    pub feature: usize,
    pub table: Box<Table>,
    pub constrained: bool,
    /// Over the training rows.
    pub mean: f64,
    pub variance: f64,
}

/// The atoms of a numeric column, or of one category of a categorical column.
#[derive(Default)]
pub struct Feature {
    pub steps: Vec<AtomId>,
    pub trend: Option<AtomId>,
    pub missing: Option<AtomId>,
    /// The atoms that chains may use.
    pub gates: Vec<AtomId>,
    /// Fine steps are tabulated only for the features that get them.
    fine_edges: Vec<f64>,
}

#[derive(Default)]
pub struct Dictionary {
    pub planes: Vec<Plane>,
    pub features: Vec<Feature>,
    pub entries: Vec<Entry>,
    /// The effect of each plane's column.
    effects: Vec<Effect>,
}

impl Dictionary {
    /// Checks the table, and tabulates its columns side by side.
    pub fn new(
        x: MatrixView<'_>,
        rows: &WeightedRows,
        effects: &[Effect],
        random: &mut impl Rng,
    ) -> Result<Self> {
        let columns = profile_columns(x, rows, effects, random, Self::of_column)?;
        Ok(columns.into_iter().fold(Self::default(), Self::append))
    }

    fn of_column(profile: Profile) -> Self {
        let mut dictionary = Self::default();
        match &profile.values {
            Values::Numbers(levels) => dictionary.add_numbers(&profile, levels),
            Values::Categories(categories) => dictionary.add_categories(&profile, categories),
        }
        dictionary
    }

    fn append(mut self, mut other: Self) -> Self {
        for entry in &mut other.entries {
            entry.plane += self.planes.len();
            entry.feature += self.features.len();
        }
        for Feature { steps, trend, missing, gates, .. } in &mut other.features {
            let atoms = steps.iter_mut().chain(trend).chain(missing).chain(gates);
            atoms.for_each(|atom| *atom += self.entries.len());
        }
        self.planes.append(&mut other.planes);
        self.features.append(&mut other.features);
        self.entries.append(&mut other.entries);
        self.effects.append(&mut other.effects);
        self
    }

    /// Tabulates a feature's fine steps, if it has enough levels for any.
    pub fn add_fine_steps(&mut self, feature: usize) -> Vec<AtomId> {
        let edges = std::mem::take(&mut self.features[feature].fine_edges);
        let Some(&step) = self.features[feature].steps.first() else { return vec![] };
        let steps = self.add_steps(self.entries[step].plane, &edges, FINE_WIDTH);
        steps.iter().for_each(|&step| self.entries[step].feature = feature);
        steps
    }

    fn add_numbers(&mut self, profile: &Profile, levels: &Levels) {
        let &Profile { column, effect, gap_weight, .. } = profile;
        if !varies(&levels.tame, gap_weight) {
            return;
        }
        let plane = self.add_plane(effect, Plane::of_numbers(column, levels, gap_weight));
        let edges = levels.edges(COARSE_CELLS);
        let mut feature = Feature::default();
        if levels.are_few() {
            feature.gates = self.add_steps(plane, &edges, SHARP_WIDTH);
        } else {
            feature.fine_edges = levels.edges(FINE_CELLS);
        }
        if levels.tame.len() > 2 {
            feature.steps = self.add_steps(plane, &edges, SMOOTH_WIDTH);
            feature.trend = Some(self.add_trend(plane));
        } else {
            feature.steps = feature.gates.clone();
        }
        if feature.gates.is_empty() {
            feature.gates = feature.steps.clone();
        }
        feature.missing = (gap_weight > 0.0).then(|| self.add(plane, Shape::Missing));
        feature.gates.extend(feature.missing);
        self.features.push(feature);
    }

    fn add_categories(&mut self, profile: &Profile, categories: &[Level]) {
        let &Profile { column, effect, gap_weight, .. } = profile;
        if !varies(categories, gap_weight) {
            return;
        }
        let total = categories.iter().map(|category| category.weight).sum();
        for group in categories.chunks(CATEGORIES_PER_PLANE) {
            let plane =
                self.add_plane(effect, Plane::of_categories(column, group, total, gap_weight));
            if categories.len() > 1 {
                group.iter().for_each(|code| self.add_marker(plane, Shape::Is(code.value as u32)));
            }
        }
        if gap_weight > 0.0 {
            self.add_marker(self.planes.len() - 1, Shape::Missing);
        }
    }

    /// A feature of one atom.
    fn add_marker(&mut self, plane: usize, shape: Shape) {
        let atom = self.add(plane, shape);
        self.features.push(Feature { steps: vec![atom], gates: vec![atom], ..Feature::default() });
    }

    fn add_plane(&mut self, effect: Effect, plane: Plane) -> usize {
        self.effects.push(effect);
        self.planes.push(plane);
        self.planes.len() - 1
    }

    /// One step in the middle of each cell.
    fn add_steps(&mut self, plane: usize, edges: &[f64], relative_width: f64) -> Vec<AtomId> {
        let step = |cell: &[f64]| {
            let width = cell[1] * relative_width - cell[0] * relative_width;
            self.add_step(plane, cell[0].midpoint(cell[1]), 1.0 / width)
        };
        edges.windows(2).map(step).collect()
    }

    fn add_trend(&mut self, plane: usize) -> AtomId {
        let Plane { values, weights, .. } = &self.planes[plane];
        let bins = values.iter().zip(weights).skip(GAP_BIN + 1);
        let (values, weights): (Vec<f64>, Vec<f64>) = bins.filter(|bin| *bin.1 > 0.0).unzip();
        let (mean, deviation) = mean_and_deviation(values.into_iter(), &weights);
        self.add_step(plane, mean, 1.0 / TREND_WIDTH / deviation)
    }

    fn add_step(&mut self, plane: usize, centre: f64, steepness: f64) -> AtomId {
        let steepness = steepness.min(f64::MAX);
        let falls = self.effects[plane] == Effect::Decreasing;
        self.add(plane, Shape::Step { centre, slope: if falls { -steepness } else { steepness } })
    }

    /// Tabulates an atom of the feature that is about to be pushed.
    fn add(&mut self, plane: usize, shape: Shape) -> AtomId {
        let Plane { column, values: inputs, weights, .. } = &self.planes[plane];
        let mut atom = Atom { column: *column, shape, gap: 1.0 };
        let values = &mut [0.0; BINS][..inputs.len()];
        atom.evaluate(inputs, values);
        if atom.reads_value() {
            let present = GAP_BIN + 1..;
            atom.gap = average(&values[present.clone()], &weights[present], |value| value).min(1.0);
            values[GAP_BIN] = atom.gap;
        }
        let mean = average(values, weights, |value| value);
        let variance = average(values, weights, |value| (value - mean).powi(2));

        let mut table = Box::new([0.0; BINS]);
        for (entry, &value) in table.iter_mut().zip(&*values) {
            *entry = if value < NEGLIGIBLE { 0.0 } else { value as f32 };
        }
        let constrained = atom.is_constrained(self.effects[plane]);
        let feature = self.features.len();
        self.entries.push(Entry { atom, plane, feature, table, constrained, mean, variance });
        self.entries.len() - 1
    }
}

fn varies(levels: &[Level], gap_weight: f64) -> bool {
    levels.len() + usize::from(gap_weight > 0.0) > 1
}

fn average(values: &[f64], weights: &[f64], of: impl Fn(f64) -> f64) -> f64 {
    let (sum, total) = values
        .iter()
        .zip(weights)
        .fold((0.0, 0.0), |(sum, total), (&value, w)| (sum + w * of(value), total + w));
    sum / total
}
